// The page's state is the URL's query. Keys that begin with "_" last only until a reload.
// Dash loads these scripts in alphabetical order, so each adds its part to one object.
(() => {
  const app = (window.condnet ??= {});
  (window.dash_clientside ??= {}).condnet = app;

  // These follow the visitor from page to page. Other keys belong to one page.
  const CARRIED = ["run", "data", "job", "level", "condition", "conditions", "against", "fdr", "genes", "inspect"];
  // So do the inspector's gene sets, and the steps and cut that define a linked neighbourhood.
  CARRIED.push("collection", "steps", "probability", "frequency", "strength");
  const left = {};

  const asList = (value) => [value ?? []].flat().map(String).filter(Boolean);
  const keep = (query, test) => Object.fromEntries(Object.entries(query).filter(([k]) => test(k)));
  const carried = (key) => key.startsWith("_") || CARRIED.includes(key);

  app.query = {};
  app.same = (a, b) => JSON.stringify(a ?? []) === JSON.stringify(b ?? []);
  app.set = (id, data) => dash_clientside.set_props(id, { data });
  app.search = () => {
    const entries = Object.entries(keep(app.query, (key) => key !== "page" && key[0] !== "_"));
    return new URLSearchParams(entries.flatMap(([key, all]) => all.map((one) => [key, one])));
  };

  function readUrl() {
    const search = new URLSearchParams(location.search);
    const page = location.pathname.split("/").pop() || "network";
    app.query = { ...keep(app.query, (key) => key[0] === "_"), page: [page] };
    for (const key of search.keys()) if (key !== "page") app.query[key] = search.getAll(key);
    changed();
  }

  function changed() {
    for (const link of document.querySelectorAll("nav a")) {
      const here = link.dataset.page === app.query.page[0];
      link.ariaCurrent = here ? "page" : null;
      link.search = app.search();
      if (here) document.title = `${link.textContent} · condnet`;
    }
    app.followJob();
    app.restyleGraphs();
    app.refreshPanels();
  }

  let writing;
  function writeUrl(how) {
    clearTimeout(writing);
    const write = () => history[how](null, "", `${app.query.page[0]}?${app.search()}`);
    // Browsers limit how often the URL may change, and a slider would exceed that.
    if (how === "replaceLater") writing = setTimeout(() => writeUrl("replaceState"), 200);
    else write();
  }

  // Apply changes to the query, where null removes a key.
  app.update = (changes, how = "replaceState") => {
    const from = app.query.page[0];
    if (changes.page && changes.page !== from) {
      writeUrl("replaceState");
      left[from] = keep(app.query, (key) => !carried(key));
      app.query = { ...left[changes.page], ...keep(app.query, carried) };
      how = "pushState";
      scrollTo(0, 0);
    }
    if ("run" in changes) changes = { _preset: null, ...changes };
    for (const [key, value] of Object.entries(changes)) app.query[key] = asList(value);
    app.query = keep(app.query, (key) => app.query[key].length);
    writeUrl(how);
    changed();
  };

  // Lists of runs are drawn again whenever this key changes.
  app.revision = () => ({ _revision: `${Date.now()}${Math.random()}` });

  app.perform = (effect, value) => {
    if (!effect.action) return app.update(effect);
    if (effect.confirm && !confirm(effect.confirm)) return;
    if (effect.prompt && (value = prompt(effect.prompt, effect.initial)) === null) return;
    app.set("action", { ...effect, value, query: app.query, at: Date.now() });
  };

  app.acted = ({ _problem, _toast, _confirm, ...changes }) => {
    if (_problem) return app.toast(_problem, "problem");
    if (_toast) app.toast(_toast);
    if (_confirm) return app.perform(_confirm, _confirm.value);
    app.update(changes.job ? changes : { ...changes, ...app.revision() });
  };

  app.controlled = (value, { control: key }) => {
    const control = document.querySelector(`[data-key="${key}"]`);
    if (control?.dataset.slides) app.perform(JSON.parse(control.dataset.slides), value);
    else if (control) {
      if (!control.dataset.redraw) app.excuse(control, key, asList(value));
      app.update({ [key]: value }, "replaceLater");
    }
    return dash_clientside.no_update;
  };

  app.make = (tag, className = "", text = "") =>
    Object.assign(document.createElement(tag), { className, textContent: text });

  app.toast = (text, kind = "") => {
    const toast = app.make("button", `toast ${kind}`, text);
    toast.onclick = () => toast.remove();
    document.querySelector(".toasts").replaceChildren(toast);
    if (!kind) setTimeout(() => toast.remove(), 5000);
  };

  function applyTheme(theme) {
    document.documentElement.dataset.mantineColorScheme = theme;
    app.query._theme = [theme];
  }

  app.tools = Object.assign(app.tools ?? {}, {
    theme() {
      const theme = app.query._theme[0] === "dark" ? "light" : "dark";
      localStorage.setItem("mantine-color-scheme-value", theme);
      applyTheme(theme);
      changed();
    },
  });

  app.boot = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const saved = localStorage.getItem("mantine-color-scheme-value");
    applyTheme(["light", "dark"].includes(saved) ? saved : system);
    // Dash may call this before the layout is on the page.
    const start = () => (document.querySelector("nav") ? readUrl() : setTimeout(start, 10));
    start();
  };

  addEventListener("popstate", () => (clearTimeout(writing), readUrl()));
  addEventListener("click", (event) => {
    const target = event.target.closest("[data-effect], [data-tool], a[data-page]");
    // A click on a table's row takes its first link, unless that would change something.
    const link = event.target.closest(".ag-row")?.querySelector(".links [data-effect]");
    const effect = JSON.parse((target ?? link)?.dataset.effect ?? "null");
    if (target?.dataset.tool) app.tools[target.dataset.tool](target.closest(".panel"), target);
    else if (effect && (target || !effect.action)) app.perform(effect);
    else if (target && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      app.update({ page: target.dataset.page });
    }
  });
})();
