// Copies the link to this view.
(() => {
  const app = (window.condnet ??= {});

  function copy(text) {
    // The clipboard API needs HTTPS or localhost, and a lab's server may have neither.
    const field = Object.assign(app.make("textarea", "unseen"), { value: text });
    document.body.append(field);
    field.select();
    const done = document.execCommand("copy");
    field.remove();
    if (!done) prompt("Copy this link", text);
  }

  app.tools = Object.assign(app.tools ?? {}, {
    link(_, button) {
      const search = app.search();
      search.delete("job");
      copy(new URL(`${app.query.page[0]}?${search}`, location.href).href);
      app.perform(JSON.parse(button.dataset.effect));
    },
  });

  addEventListener("click", ({ target }) => {
    const menu = document.querySelector(".share[open]");
    if (menu && (!menu.contains(target) || target.closest("button"))) menu.open = false;
  });
})();
