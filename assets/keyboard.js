// Where the keyboard's focus goes, and what Escape closes. assets/tables.js has the keys of tables.
(() => {
  const app = (window.condnet ??= {});
  const stops = (panel) => [...(panel?.querySelectorAll("input, button, summary, [tabindex='0']") ?? [])];
  let byKeyboard, last, opener, inspected;

  addEventListener("pointerdown", () => (byKeyboard = false), true);
  addEventListener("keydown", () => (byKeyboard = true), true);
  addEventListener("focusin", ({ target }) => {
    const panel = target.closest(".panel:not(.table)");
    last = { target, panel, place: stops(panel).indexOf(target) };
    if (!target.closest(".inspector")) opener = target;
  });
  addEventListener("focusout", ({ target }) => target.classList.remove("dismissed"));

  // The focus follows the inspector in and out, and returns to a control that was drawn again.
  app.restoreFocus = (panel) => {
    const before = inspected;
    if (panel.matches(".frame > .panel")) inspected = app.query.inspect?.join();
    const moved = inspected !== before;
    requestAnimationFrame(() => {
      if (!byKeyboard) return;
      if (moved && inspected) document.querySelector(".inspector")?.focus();
      else if (document.activeElement !== document.body) return;
      else if (moved) opener?.focus();
      else if (last?.panel === panel && !last.target.isConnected) stops(panel)[last.place]?.focus();
    });
  };

  // One thing closes at a time. Menus of options and tables' filters close themselves.
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || target.closest("[data-expanded], .ag-popup")) return;
    const [share, toast] = [".share[open]", ".toast"].map((open) => document.querySelector(open));
    if (target.matches(".help:not(.dismissed)")) target.classList.add("dismissed");
    else if (share) {
      share.open = false;
      share.firstChild.focus();
    } else if (toast) toast.remove();
    else if (app.query.inspect) app.update({ inspect: null });
  }, true);

  app.tools = Object.assign(app.tools ?? {}, { skip: () => document.querySelector("main").focus() });
})();
