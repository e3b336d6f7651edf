// The page's state is the URL's query. dashboard/state.py gives each key's rules, and those that
// begin with "_" stay out of the address.
// Dash loads these scripts in alphabetical order, so each adds its part to one object.
(() => {
  const app = (window.condnet ??= {});
  (window.dash_clientside ??= {}).condnet = app;

  const GESTURE_MILLISECONDS = 1000;
  const left = {};
  let rules, writing, gesture;

  const asList = (value) => [value ?? []].flat().map(String).filter(Boolean);
  const keep = (query, test) => Object.fromEntries(Object.entries(query).filter(([k]) => test(k)));
  const carried = (key) => ["site", "tab"].includes(rules[key]?.scope);

  app.query = {};
  app.same = (a, b) => JSON.stringify(a ?? []) === JSON.stringify(b ?? []);
  app.set = (id, data) => dash_clientside.set_props(id, { data });
  app.search = (query = app.query) => {
    const entries = Object.entries(keep(query, (key) => key !== "page" && key[0] !== "_"));
    return new URLSearchParams(entries.flatMap(([key, all]) => all.map((one) => [key, one])));
  };

  function readUrl() {
    const search = new URLSearchParams(location.search);
    const query = Object.fromEntries([...search.keys()].map((key) => [key, search.getAll(key)]));
    return { ...query, ...keep(app.query, (key) => key[0] === "_"), page: [location.pathname.split("/").pop()] };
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

  function writeUrl(how = "replaceState", query = app.query) {
    clearTimeout(writing);
    history[how](null, "", `${query.page[0]}?${app.search(query)}`);
  }

  // Apply changes to the query, where null removes a key. The moves of one `slider` that follow
  // each other closely are one step of the history.
  app.update = (changes, slider) => {
    const before = app.query;
    const moves = (key) => key in changes && !app.same(asList(changes[key]), before[key]);
    let query = { ...before };
    if (moves("page")) {
      left[before.page[0]] = keep(before, (key) => rules[key]?.scope === "page");
      query = { ...left[changes.page], ...keep(before, carried) };
      scrollTo(0, 0);
    }
    if (moves("run") || moves("data")) {
      for (const held of [query, ...Object.values(left)]) {
        for (const key in held) if (rules[key]?.ofRun) delete held[key];
      }
    }
    for (const [key, value] of Object.entries(changes)) {
      if (!rules[key]) console.error(`dashboard/state.py does not declare the key "${key}".`);
      query[key] = asList(value);
    }
    app.query = keep(query, (key) => query[key].length);

    const goesOn = slider && gesture?.slider === slider && Date.now() < gesture.until;
    if (slider) gesture = { slider, until: app.pressed ? Infinity : Date.now() + GESTURE_MILLISECONDS };
    if (!goesOn && Object.keys(changes).some((key) => rules[key]?.step && moves(key))) {
      if (!slider) gesture = null;
      writeUrl("replaceState", { ...before, job: [] });
      writeUrl("pushState");
      app.clearProblem();
    } else if (slider) {
      // Browsers limit how often the URL may change, and a slider would exceed that.
      clearTimeout(writing);
      writing = setTimeout(writeUrl, 200);
    } else writeUrl();
    changed();
  };

  // Lists of runs are drawn again whenever this key changes.
  app.revision = () => ({ _revision: `${Date.now()}${Math.random()}` });

  app.controlled = (value, { control: key }) => {
    const control = document.querySelector(`[data-key="${key}"]`);
    if (control?.dataset.slides) app.slide(control, value);
    else if (control) {
      if (!control.dataset.redraw) app.excuse(control, key, asList(value));
      app.update({ [key]: value }, control.querySelector(".slider"));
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

  app.clearProblem = () => document.querySelector(".toast.problem")?.remove();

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

  app.boot = (given) => {
    rules = given;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const saved = localStorage.getItem("mantine-color-scheme-value");
    applyTheme(["light", "dark"].includes(saved) ? saved : system);
    // Dash may call this before the layout is on the page.
    const start = () => (document.querySelector("nav") ? changed() : setTimeout(start, 10));
    app.query = readUrl();
    if (!app.query.page[0]) app.query.page = ["network"];
    start();
  };

  // A job under way is no part of the history, so it is followed wherever Back leads.
  addEventListener("popstate", () => {
    app.query = { ...readUrl(), job: app.query.job ?? [] };
    gesture = null;
    app.update({});
  });
  // A drag's last value can come just after the hand has let go.
  addEventListener("pointerup", () => gesture?.until === Infinity && (gesture.until = Date.now() + 200));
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
