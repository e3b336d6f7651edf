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

  const chooseFiles = (multiple) =>
    new Promise((resolve) => {
      const input = Object.assign(app.make("input"), { type: "file", multiple });
      input.onchange = () => resolve([...input.files]);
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

  // Hands the stored files' ids to the button's action.
  async function uploadFiles(button, files) {
    const [effect, ids] = [JSON.parse(button.dataset.then), []];
    for (const file of files) ids.push((await upload(button, "upload/file", file))?.id);
    if (ids.length && ids.every(Boolean)) app.perform(effect, ids);
  }

  const menuOf = (button) => {
    const id = JSON.parse(button.dataset.menu);
    return { ...dash_component_api.getLayout(id).props, set: (props) => dash_clientside.set_props(id, props) };
  };

  app.tools = Object.assign(app.tools ?? {}, {
    file: async (_, button) => uploadFiles(button, await chooseFiles(true)),

    // Adds the uploaded list to the menu beside the button, and selects it.
    async list(_, button) {
      const { option } = (await upload(button, button.dataset.route, ...(await chooseFiles(false)))) ?? {};
      if (!option) return;
      menuOf(button).set({ data: [...menuOf(button).data, option], value: option.value });
      button.nextElementSibling.classList.remove("unused");
      app.clearProblem();
    },

    async unlist(_, button) {
      const { data, value, clearable, set } = menuOf(button);
      const chosen = data.find((option) => option.value === value);
      if (!chosen) return app.toast("Choose the list to remove in the menu first.");
      if (!confirm(`Remove ${chosen.label} for good?`)) return;
      const response = await fetch(`upload/list/${value}`, { method: "DELETE" });
      if (!response.ok) return app.toast(await response.text(), "problem");
      const rest = data.filter((option) => option !== chosen);
      set({ data: rest, value: clearable ? null : rest[0].value });
    },
  });

  // A file dropped anywhere else must not make the browser leave the page.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      const zone = event.target.closest(".drop");
      if (type === "drop" && zone) uploadFiles(zone, [...event.dataTransfer.files]);
    });
  }
})();
