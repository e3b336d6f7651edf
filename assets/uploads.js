// Streams chosen files to the server. dashboard/serving/uploads.py receives it.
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

  // Many files travel as one tar archive: a header of 512 bytes before each, in GNU's format.
  function packed(files) {
    const encode = (text) => new TextEncoder().encode(text);
    const entry = (kind, content, size) => {
      const header = new Uint8Array(512);
      const fields = { 0: "file", 124: size.toString(8), 148: " ".repeat(8), 156: kind, 257: "ustar  " };
      for (const [at, text] of Object.entries(fields)) header.set(encode(text), +at);
      header.set(encode(`${header.reduce((sum, byte) => sum + byte, 0).toString(8)}\0`), 148);
      return [header, content, new Uint8Array(-size & 511)];
    };
    const parts = files.flatMap((file) => {
      const name = encode(file.place ?? file.name);
      return [...entry("L", name, name.length), ...entry("0", file, file.size)];
    });
    return new File([...parts, new Uint8Array(1024)], `${files.length} files`);
  }

  // The files that were dropped, with those inside folders.
  async function dropped(entry) {
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
      return [Object.assign(file, { place: entry.fullPath })];
    }
    const [reader, files] = [entry.createReader(), []];
    const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch; (batch = await next()).length; )
      for (const inner of batch) files.push(...(await dropped(inner)));
    return files.filter((file) => !file.name.startsWith("."));
  }

  // Hands the stored files' ids to the button's action: a matrix's, and perhaps a sheet's.
  // A table of probes beside them becomes a further argument.
  async function uploadFiles(button, files) {
    const [effect, ids] = [JSON.parse(button.dataset.then), []];
    const tables = files.filter(({ name }) => /probe|platform|^GPL\d|\.chip/i.test(name));
    if (tables.length === 1 && files.some(({ size }) => size > tables[0].size)) {
      const table = await upload(button, "upload/file", tables[0]);
      if (!table) return;
      effect.arguments.push(table.id);
      files = files.filter((file) => file !== tables[0]);
    }
    if (files.length > 2) {
      const named = files.filter(({ name }) => /samples|sheet|metadata|pheno|clinical|series_m/i.test(name));
      const sheet = named.length === 1 ? named : [];
      files = [packed(files.filter((file) => !sheet.includes(file))), ...sheet];
    }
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
      const { option, notes } = (await upload(button, button.dataset.route, ...(await chooseFiles(false)))) ?? {};
      if (!option) return;
      menuOf(button).set({ data: [...menuOf(button).data, option], value: option.value });
      button.nextElementSibling.classList.remove("unused");
      app.clearProblem();
      for (const note of notes) app.toast(`${note}.`);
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
    addEventListener(type, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      const zone = event.target.closest(".drop");
      if (type !== "drop" || !zone) return;
      const found = [...event.dataTransfer.items]
        .filter((item) => item.kind === "file")
        .map((item) => (item.webkitGetAsEntry() ? dropped(item.webkitGetAsEntry()) : item.getAsFile()));
      uploadFiles(zone, (await Promise.all(found)).flat());
    });
  }
})();
