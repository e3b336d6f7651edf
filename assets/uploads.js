// Streams a chosen file to the server. dashboard/serving/uploads.py receives it.
(() => {
  const app = (window.condnet ??= {});

  // Resolves to the server's answer, or rejects with its reason. Only this API reports progress.
  const send = (route, file, progressed) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("POST", `${route}?${new URLSearchParams({ name: file.name })}`);
      request.upload.onprogress = ({ loaded, total }) => progressed(loaded / total);
      request.onload = () =>
        request.status === 200 ? resolve(JSON.parse(request.response)) : reject(request.response);
      request.onerror = () => reject(`${file.name} did not reach the server. It may be too large.`);
      request.send(file);
    });

  const chooseFile = () =>
    new Promise((resolve) => {
      const input = Object.assign(app.make("input"), { type: "file" });
      input.onchange = () => resolve(input.files[0]);
      input.click();
    });

  // The button fills up as the file goes. Resolves to nothing if the upload fails.
  async function upload(button, route, file) {
    const show = (share) => button.style.setProperty("--sent", `${100 * share}%`);
    button.disabled = true;
    try {
      return await send(route, file, show);
    } catch (reason) {
      app.toast(String(reason), "problem");
    } finally {
      button.disabled = false;
      show(0);
    }
  }

  // Hands the stored file's id to the button's action.
  async function uploadFile(button, file) {
    const effect = JSON.parse(button.dataset.then);
    const stored = await upload(button, "upload/file", file);
    if (stored) app.perform(effect, stored.id);
  }

  app.tools = Object.assign(app.tools ?? {}, {
    file: async (_, button) => uploadFile(button, await chooseFile()),

    // Adds the uploaded list to the menu beside the button, and selects it.
    async list(_, button) {
      const { option } = (await upload(button, button.dataset.route, await chooseFile())) ?? {};
      if (!option) return;
      const menu = JSON.parse(button.dataset.menu);
      const data = [...dash_component_api.getLayout(menu).props.data, option];
      dash_clientside.set_props(menu, { data, value: option.value });
    },
  });

  // A file dropped anywhere else must not make the browser leave the page.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      const [zone, [file]] = [event.target.closest(".drop"), event.dataTransfer.files];
      if (type === "drop" && zone && file) uploadFile(zone, file);
    });
  }
})();
