// The download buttons of figures, networks and tables.
(() => {
  const app = (window.condnet ??= {});
  const PNG_SCALE = 3;
  const HEAD = 54;
  const LINE = 20;

  const titleOf = (panel) => panel.querySelector("h2").textContent;

  app.save = (name, blob) => {
    const link = Object.assign(app.make("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };

  // The run, the conditions and the title.
  function fileName(panel, suffix) {
    const words = panel.fileWords.toSpliced(-1, 0, app.graphOf(panel)?.inView ?? "");
    return `${words.join(" ").match(/[\p{L}\p{N}.+]+/gu).join("-").slice(-180)}.${suffix}`;
  }

  // The server works from the URL's query, so a download is whole and of the view on screen.
  async function fetchFile(route, query, name) {
    const response = await fetch(`download/${route}?${app.search(query)}`);
    if (!response.ok) return app.toast(await response.text(), "problem");
    name ??= response.headers.get("Content-Disposition").split("filename=")[1];
    app.save(name, await response.blob());
  }

  function saveTable(panel, suffix) {
    const api = dash_ag_grid.getApi(`${panel.dataset.panel}-body`);
    const sorted = api.getColumnState().filter(({ sort }) => sort).sort((a, b) => a.sortIndex - b.sortIndex);
    const grid = [JSON.stringify([api.getFilterModel(), sorted.map(({ colId, sort }) => [colId, sort])])];
    fetchFile(`table/${panel.dataset.panel}.${suffix}`, { ...app.query, grid }, fileName(panel, suffix));
  }

  function shape(tag, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    return made;
  }

  function mark(kind, colour, x, y, size, more = {}) {
    const half = size / 2;
    if (kind === "diamond") {
      const points = `${x - half},${y} ${x},${y - half} ${x + half},${y} ${x},${y + half}`;
      return shape("polygon", { points, fill: colour, ...more });
    }
    if (kind !== "line" && kind !== "dashed") return shape("circle", { cx: x, cy: y, r: half, fill: colour, ...more });
    const dashes = kind === "dashed" ? "4 2" : "none";
    return shape("line", { x1: x - 7, x2: x + 7, y1: y, y2: y, stroke: colour, "stroke-width": 3, "stroke-dasharray": dashes });
  }

  function networkShapes(graph) {
    const { cy } = graph;
    const { paper, chosen: ring } = app.ink();
    const edges = app.edgeLines(graph).map(({ x1, y1, x2, y2, width, colour, opacity, dashes }) => {
      const look = { stroke: colour, "stroke-width": width, opacity, "stroke-dasharray": dashes.join(" ") || "none" };
      return shape("line", { x1, y1, x2, y2, ...look });
    });
    const nodes = cy.nodes().map((node) => {
      const { colour, size, faded, chosen, shape: kind } = node.data();
      const { x, y } = node.renderedPosition();
      const more = chosen ? { stroke: ring, "stroke-width": 2 } : { opacity: faded ? 0.3 : 1 };
      return mark(kind, colour, x, y, size * cy.zoom(), more);
    });
    const labels = app.placeLabels(graph).map(({ text, font, colour, x, y }) => {
      const halo = { stroke: paper, "stroke-width": 3, "paint-order": "stroke", "stroke-linejoin": "round" };
      return shape("text", { x, y: y + 4, "text-anchor": "middle", style: `font: ${font}`, fill: colour, ...halo }, text);
    });
    const picture = shape("svg", { width: cy.width(), height: cy.height() });
    for (const part of [...edges, ...nodes, ...labels]) picture.append(part);
    return picture;
  }

  // The legend's entries, wrapped into lines from `top`. Returns them and where they end.
  function legendShapes(legends, width, top) {
    const { text: fill, family } = app.ink();
    const shapes = [];
    let [x, y] = [12, top + LINE];
    const write = (text, weight, before) => {
      const font = `${weight} 12px ${family}`;
      const needed = before + app.textWidth(text, font) + 12;
      if (x + needed > width) [x, y] = [12, y + LINE];
      shapes.push(shape("text", { x: x + before, y, fill, style: `font: ${font}` }, text));
      return (x += needed) - needed;
    };
    for (const { title, items } of legends) {
      write(title, 600, 0);
      for (const item of items) shapes.push(mark(item.mark, item.colour, write(item.label, 400, 18) + 7, y - 4, 10));
      x += 12;
    }
    return { shapes, bottom: legends.length ? y + 12 : top };
  }

  // The panel as one SVG: its title and caption, the picture, and a network's legend.
  app.picture = async (panel) => {
    const graph = app.graphOf(panel);
    const plot = panel.querySelector(".js-plotly-plot");
    let picture;
    if (graph) picture = networkShapes(graph);
    else {
      const size = { width: plot.clientWidth, height: plot.clientHeight };
      const text = await Plotly.toImage(plot, { format: "svg", imageDataOnly: true, ...size });
      picture = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    }
    const [width, height] = ["width", "height"].map((name) => parseFloat(picture.getAttribute(name)));
    const { paper, text: fill, family } = app.ink();
    const { shapes, bottom } = legendShapes(graph?.legends ?? [], width, HEAD + height);
    const caption = panel.querySelector(".caption p")?.textContent ?? "";
    const whole = shape("svg", { width, height: bottom, viewBox: `0 0 ${width} ${bottom}` });
    picture.setAttribute("y", HEAD);
    whole.append(
      shape("rect", { width, height: bottom, fill: paper }),
      shape("text", { x: 12, y: 24, fill, style: `font: 600 15px ${family}` }, titleOf(panel)),
      shape("text", { x: 12, y: 43, fill, style: `font: 12px ${family}` }, caption),
      picture,
      ...shapes,
    );
    return new XMLSerializer().serializeToString(whole);
  };

  const svgOf = async (panel) => new Blob([await app.picture(panel)], { type: "image/svg+xml" });

  async function savePng(panel) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(await svgOf(panel)) });
    await image.decode();
    const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    app.save(fileName(panel, "png"), await canvas.convertToBlob());
  }

  app.tools = Object.assign(app.tools ?? {}, {
    csv: (panel) => saveTable(panel, "csv"),
    xlsx: (panel) => saveTable(panel, "xlsx"),
    svg: async (panel) => app.save(fileName(panel, "svg"), await svgOf(panel)),
    png: savePng,
    export: (_, { dataset }) => fetchFile(`run/${dataset.format}`, { network: [dataset.network], ...app.query }),
  });
})();
