// Streams a chosen file to the server. dashboard/uploads.py receives it.
(() => {
  const app = (window.condnet ??= {});

  // Resolves to the server's answer, or rejects with its reason. Only this API reports progress.
  app.send = (route, file, progressed) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("POST", `${route}?${new URLSearchParams({ name: file.name })}`);
      request.upload.onprogress = ({ loaded, total }) => progressed(loaded / total);
      request.onload = () =>
        request.status === 200 ? resolve(JSON.parse(request.response)) : reject(request.response);
      request.onerror = () => reject(`${file.name} did not reach the server. It may be too large.`);
      request.send(file);
    });

  app.chooseFile = () =>
    new Promise((resolve) => {
      const input = Object.assign(app.make("input"), { type: "file" });
      input.onchange = () => resolve(input.files[0]);
      input.click();
    });

  app.tools = Object.assign(app.tools ?? {}, {
    // Adds the uploaded list to the menu beside the button, and selects it.
    async list(_, button) {
      const file = await app.chooseFile();
      const menu = JSON.parse(button.dataset.menu);
      const show = (share) => button.style.setProperty("--sent", `${100 * share}%`);
      try {
        const { option } = await app.send(button.dataset.route, file, show);
        const data = [...dash_component_api.getLayout(menu).props.data, option];
        dash_clientside.set_props(menu, { data, value: option.value });
      } catch (reason) {
        app.toast(String(reason), "problem");
      }
      show(0);
    },
  });
})();
