// What the server does for the visitor: their actions, in the order given, and the job that the URL
// names, as the server's background callback reports it.
(() => {
  const app = (window.condnet ??= {});
  const SILENT_MILLISECONDS = 8000;
  const LOST_MILLISECONDS = 20000;
  const waiting = [];
  let unsent, sent, followed, watchdog;

  // While sliders are ahead of the run in view, `app.tuning` holds their panel, which is left as it
  // is, with the values that moved. Then it is drawn again, unless it shows the run already.
  function endTuning(shown) {
    if (app.tuning) app.catchUp(app.tuning.panel, shown && "run");
    app.tuning = null;
  }

  app.slide = (control, value) => {
    const moves = { ...app.tuning?.moves, [control.dataset.key]: value };
    app.tuning = { panel: control.closest(".panel"), moves, run: app.query.run };
    unsent = { ...JSON.parse(control.dataset.slides), slides: true };
    if (!app.pressed) letGo();
  };

  function letGo() {
    const effect = app.tuning && unsent;
    unsent = null;
    if (!effect) return;
    if (waiting.at(-1)?.slides) waiting.pop();
    app.perform(effect, app.tuning.moves);
  }
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(letGo));

  app.perform = (effect, value) => {
    if (!effect.action) return app.update(effect);
    if (effect.confirm && !confirm(effect.confirm)) return effect.slides && endTuning();
    if (effect.prompt && (value = prompt(effect.prompt, effect.initial)) === null) return;
    waiting.push({ ...effect, value });
    if (!sent || Date.now() - sent.at > LOST_MILLISECONDS) sendNext();
  };

  // One at a time: Dash drops the answer to a request that another overtakes.
  function sendNext() {
    sent = waiting.length ? { ...waiting.shift(), query: app.query, at: Date.now() } : null;
    if (sent) app.set("action", sent);
    else if (!followed && !unsent) endTuning(app.tuning?.drawn);
  }

  app.acted = ({ _problem, _toast, _confirm, ...changes }) => {
    const dropped = sent?.slides && !app.tuning;
    const overtaken = dropped || (sent?.slides && (unsent || waiting.some(({ slides }) => slides)));
    if (sent?.slides ? _problem && !overtaken : changes.job) endTuning();
    if (_problem) app.toast(_problem, "problem");
    else if (_confirm && !overtaken) app.perform(_confirm, _confirm.value);
    else if (!_confirm && !dropped) {
      app.clearProblem();
      if (_toast) app.toast(_toast);
      app.update(changes.job ? changes : { ...changes, ...app.revision() });
    }
    sendNext();
    app.refreshPanels();
  };

  // After a silence, as when the server restarts or the laptop sleeps, ask afresh.
  function expectNews() {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => followed && ask(), SILENT_MILLISECONDS);
  }

  function ask() {
    app.set("job-followed", { job: followed, at: Date.now() });
    expectNews();
  }

  app.followJob = () => {
    if (app.tuning && !app.same(app.tuning.run, app.query.run)) {
      endTuning(); // The visitor has opened another run, which the step must not replace.
      return app.update({ job: null });
    }
    const id = app.query.job?.[0];
    if (id === followed) return;
    followed = id;
    document.querySelector(".job").classList.toggle("shown", Boolean(id));
    if (!id) return;
    app.progressed({ job: id, title: "Working", stage: "Starting", fraction: 0 });
    ask();
  };

  app.progressed = (status) => {
    if (!followed || status?.job !== followed) return;
    expectNews();
    const banner = document.querySelector(".job");
    banner.querySelector(".words strong").textContent = status.title;
    banner.querySelector(".words span").textContent = status.stage;
    banner.querySelector(".meter span").style.width = `${100 * status.fraction}%`;
  };

  app.ended = ({ job, state, message, changes: outcome }) => {
    const { _toast, ...changes } = outcome ?? {};
    if (job !== followed) return;
    if (state === "running") return ask();
    if (state === "failed") app.toast(message, "problem");
    if (app.tuning) {
      if (changes.run) app.tuning.run = [changes.run];
      app.tuning.drawn = state === "done" && !sent?.slides;
    }
    if (state === "done") app.clearProblem();
    if (_toast) app.toast(_toast);
    app.update({ job: null, ...changes, ...app.revision() });
    if (!sent) sendNext();
    app.refreshPanels();
  };
})();
