// Shows the job that the URL names, as the server's background callback reports it.
(() => {
  const app = (window.condnet ??= {});
  const SILENT_MILLISECONDS = 8000;
  let followed, watchdog;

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

  app.ended = ({ job, state, message, changes }) => {
    if (job !== followed) return;
    if (state === "running") return ask();
    if (state === "failed") app.toast(message, "problem");
    if (state === "cancelled") app.toast("Cancelled.");
    app.update({ job: null, ...changes, ...app.revision() });
  };
})();
