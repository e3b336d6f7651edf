// Shows the job that the URL names, as the server's background callback reports it.
(() => {
  const app = (window.condnet ??= {});
  let followed;

  app.followJob = () => {
    const id = app.query.job?.[0];
    if (id === followed) return;
    followed = id;
    document.querySelector(".job").classList.toggle("shown", Boolean(id));
    if (!id) return;
    app.progressed({ job: id, title: "Working", stage: "Starting", fraction: 0 });
    app.set("job-followed", id);
  };

  app.progressed = (status) => {
    if (!followed || status?.job !== followed) return;
    const banner = document.querySelector(".job");
    banner.querySelector(".words strong").textContent = status.title;
    banner.querySelector(".words span").textContent = status.stage;
    banner.querySelector(".meter span").style.width = `${100 * status.fraction}%`;
  };

  app.ended = ({ job, state, message, changes }) => {
    if (job !== followed) return;
    if (state === "failed") app.toast(message, "problem");
    if (state === "cancelled") app.toast("Cancelled.");
    app.update({ job: null, ...changes, ...app.revision() });
  };
})();
