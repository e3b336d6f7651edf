// Says when the server cannot be reached, and loads the page again once it can, or when a session
// has ended. The URL is the state, so the same view comes back.
(() => {
  const app = (window.condnet ??= {});
  const RETRY_MILLISECONDS = 1000;
  const LEAVING_MILLISECONDS = 300; // Leaving a page also breaks off its requests.
  const BAD_GATEWAY = 502; // A proxy's answer for a server that has stopped.
  const ADVICE =
    "What is behind this message may be out of date. If you stopped condnet, start it again. " +
    "Your runs are saved, and this view comes back by itself.";
  const send = window.fetch;
  let lost = false;

  const reach = (...request) =>
    send(...request).then((response) => (response.status === BAD_GATEWAY ? null : response), () => null);

  function awaitServer() {
    document.querySelector(".frame")?.toggleAttribute("inert", true);
    const words = [app.make("h2", "", "The condnet server is not answering"), app.make("p", "", ADVICE)];
    document.querySelector(".offline:empty")?.append(...words);
    setTimeout(async () => ((await reach("health")) ? location.reload() : awaitServer()), RETRY_MILLISECONDS);
  }

  window.fetch = async (...request) => {
    const response = await reach(...request);
    if (response?.status === 401) location.reload();
    if (response) return response;
    if (!lost) setTimeout(awaitServer, LEAVING_MILLISECONDS);
    lost = true;
    return new Promise(() => {}); // Whoever asked waits for the reload.
  };
})();
