// Keeps panels up to date. Each answer says which keys of the query it was drawn from; a panel is
// asked again when one of them changes, with at most one request under way.
(() => {
  const app = (window.condnet ??= {});
  const LOST_MILLISECONDS = 20000;
  const LULL_MILLISECONDS = 250;
  const IDLE_MILLISECONDS = 1500;
  const GLIMPSE = 70;
  const known = new WeakMap();
  let waiting, idle;

  const parentOf = (panel) => panel.parentElement.closest(".panel");
  const part = (panel, name) => panel.querySelector(`:scope > .${name}`);
  const busy = (panel) => Date.now() - (known.get(panel)?.asked ?? 0) < LOST_MILLISECONDS;
  const insideBusy = (panel) => !!panel && (busy(panel) || insideBusy(parentOf(panel)));

  function stale(panel) {
    const state = known.get(panel);
    // Dash itself asks for a panel that the server placed. The outermost ones are ours to start.
    if (!state) return !parentOf(panel);
    const moved = ([key, value]) => !app.same(value, app.query[key]);
    return state.due || Object.entries(state.used).some(moved);
  }

  function ask(panel) {
    known.set(panel, { used: {}, ...known.get(panel), asked: Date.now() });
    app.set(`${panel.dataset.panel}-ask`, { ...app.query, _at: [String(performance.now())] });
  }

  app.inSight = (panel) => {
    const { top, bottom } = panel.getBoundingClientRect();
    return top < innerHeight - GLIMPSE && bottom >= 0;
  };

  // Cards that are out of sight wait for a lull, so that those in sight answer sooner.
  app.refreshPanels = (lull = false) => {
    clearTimeout(waiting);
    for (const panel of document.querySelectorAll(".panel")) {
      // Drawing a control again would snatch it from the hand that drags it.
      if (panel === app.pressed || panel === app.tuning?.panel || insideBusy(panel)) continue;
      panel.ariaBusy = stale(panel) ? "true" : null;
      if (!panel.ariaBusy) continue;
      if (lull === true || !panel.matches(".card") || app.inSight(panel)) ask(panel);
      else {
        clearTimeout(waiting);
        waiting = setTimeout(app.refreshPanels, LULL_MILLISECONDS, true);
      }
    }
  };

  // A panel already shows what its own control says.
  app.excuse = (control, key, value) => {
    const state = known.get(control.closest(".panel"));
    if (state) state.used[key] = value;
  };

  // Have a panel drawn again, unless it already shows the present value of `key`.
  app.catchUp = (panel, key) => {
    const state = known.get(panel);
    if (state && key) state.used[key] = app.query[key];
    else if (state) state.due = true;
  };

  const buttons = (advice = {}) =>
    Object.entries(advice).map(([label, effect]) => {
      const button = app.make("button", "button", label);
      button.dataset.effect = JSON.stringify(effect);
      return button;
    });

  app.caption = (panel, lines, advice) =>
    part(panel, "caption").replaceChildren(...lines.map((line) => app.make("p", "", line)), ...buttons(advice));

  function explain(panel, { state, message, advice, job }) {
    const parts = [];
    if (state === "waiting") {
      const meter = app.make("div", "meter");
      meter.append(app.make("span"));
      meter.firstChild.style.width = `${100 * job.fraction}%`;
      parts.push(app.make("p", "", `${job.title}: ${job.stage}`), meter);
    } else if (message) parts.push(app.make("p", "", message), ...buttons(advice));
    part(panel, "notice").replaceChildren(...parts);
  }

  // Loading Plotly is half the wait for the first figure. A page without one does it in a pause.
  function preload() {
    clearTimeout(idle);
    if (window.Plotly) return;
    const children = { namespace: "dash_core_components", type: "Graph", props: { responsive: false } };
    idle = setTimeout(() => window.Plotly || dash_clientside.set_props("spare", { children }), IDLE_MILLISECONDS);
  }

  app.answered = (answer) => {
    if (!answer) return;
    preload();
    const panel = document.querySelector(`[data-panel="${answer.panel}"]`);
    if (!panel) return;
    const ended = known.get(panel)?.watched?.some((id) => !answer.watched?.includes(id));
    const state = { used: answer.used, watched: answer.watched };
    known.set(panel, state);
    if (answer.state !== "waiting") {
      for (const inner of panel.querySelectorAll(".panel")) known.delete(inner);
    }
    panel.dataset.state = answer.state;
    panel.ariaBusy = null;
    app.caption(panel, answer.captions ?? [], answer.captions && answer.advice);
    panel.fileWords = answer.file;
    explain(panel, answer);
    app.restoreFocus(panel);
    if (answer.graph) app.drawGraph(panel, answer.graph);
    if (answer.again) {
      setTimeout(() => {
        state.due = true;
        app.refreshPanels();
      }, 1000 * answer.again);
    }
    if (ended) app.update(app.revision());
    else app.refreshPanels();
  };

  addEventListener("pointerdown", ({ target }) => {
    app.pressed = target.closest(".slider")?.closest(".panel");
  }, true);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      app.pressed = null;
      setTimeout(app.refreshPanels, 50);
    });
  }

  // A figure's point carries the effect of a click on it.
  const clicked = ({ points }) => points[0].customdata && app.perform(points[0].customdata);
  addEventListener("pointerover", ({ target }) => {
    const plot = target.closest?.(".js-plotly-plot");
    plot?.removeListener?.("plotly_click", clicked);
    plot?.on?.("plotly_click", clicked);
  });
})();
