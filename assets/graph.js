// Draws a network on a panel's Cytoscape instance. dashboard/figures/graph.py describes the input.
(() => {
  const app = (window.condnet ??= {});
  const LEAST_SPAN = 220; // A few genes are magnified no further than if they were this far apart.
  const MOST_LIT = 5;
  const graphs = new WeakMap();

  const styles = ({ chosen }) => [
    ["node", { width: "data(size)", height: "data(size)", "background-color": "data(colour)" }],
    ["node[shape]", { shape: "data(shape)" }],
    ["node[?faded]", { "background-opacity": 0.3 }],
    ["node[?chosen]", { "border-width": 3, "border-color": chosen, "background-opacity": 1 }],
  ].map(([selector, style]) => ({ selector, style }));

  const live = () => [...document.querySelectorAll(".panel.graph")].map(app.graphOf).filter(Boolean);
  app.graphOf = (panel) => (graphs.get(panel)?.cy.destroyed() ? undefined : graphs.get(panel));

  // The node or the edge under the pointer, if any: what to say of it, and what a click does.
  function pointedAt(graph, { target, renderedPosition }) {
    const edge = target === graph.cy;
    const found = edge ? app.edgeAt(graph, renderedPosition) : { ...target.data(), ends: [target] };
    if (!found) return null;
    const names = found.ends.map((node) => node.data("label"));
    return {
      words: [names.join(" – "), found.hint].filter(Boolean).join(": "),
      effect: found.effect ?? { inspect: [edge ? "edge" : "gene", ...names] },
    };
  }

  function adopt(panel, canvas, cy) {
    // The component would copy every element and each pan back into Dash's props.
    cy.off("add remove dragfree mouseover mouseout tap select unselect viewport");
    cy.autounselectify(true).minZoom(0.03).maxZoom(6);
    const [backdrop, labels] = ["backdrop", "labels"].map((name) => app.make("canvas", name));
    const [hint, legend] = ["tip", "legend"].map((name) => app.make("div", name));
    for (const old of panel.querySelectorAll(".backdrop, .labels, .tip, .legend")) old.remove();
    canvas.parentElement.append(backdrop, labels, hint, legend);
    canvas.role = "img";
    canvas.ariaLabel = panel.querySelector("h2").textContent;
    const graph = { panel, cy, backdrop, labels, legend, ranked: [], edges: [], lines: [] };
    graphs.set(panel, graph);

    cy.on("viewport position resize", () => (graph.stale = true));
    cy.on("render", () => graph.stale && paint(graph));
    cy.on("tap", (event) => {
      const found = pointedAt(graph, event);
      if (found) app.perform(found.effect);
    });
    cy.on("mousemove", (event) => {
      const found = pointedAt(graph, event);
      const { x, y } = event.renderedPosition;
      hint.textContent = found?.words ?? "";
      hint.style.translate = `${x + 12}px ${y + 12}px`;
      canvas.style.cursor = found ? "pointer" : "";
    });
    cy.on("mouseout viewport", () => (hint.textContent = canvas.style.cursor = ""));
    cy.on("scrollzoom pinchzoom dragpan", () => {
      graph.moved = true;
      for (const other of linked(graph)) {
        other.moved = true;
        other.cy.viewport({ zoom: cy.zoom(), pan: { ...cy.pan() } });
      }
    });
    cy.on("drag", "node", ({ target }) => {
      for (const other of linked(graph)) other.cy.$id(target.id()).position({ ...target.position() });
    });
    const boxed = [];
    cy.on("box", "node", ({ target }) => {
      if (boxed.push(target.data("label")) > 1) return;
      setTimeout(() => app.update({ genes: [...new Set(boxed.splice(0))] }));
    });
    new ResizeObserver(() => {
      if (cy.destroyed() || !canvas.clientWidth) return;
      cy.resize();
      if (!graph.moved) fit(graph);
    }).observe(canvas);
    return graph;
  }

  function paint(graph) {
    graph.stale = false;
    app.paintEdges(graph);
    app.paintLabels(graph);
  }

  // A canvas's context, cleared, at the network's size and in the screen's resolution.
  app.freshPen = ({ cy }, canvas) => {
    canvas.width = cy.width() * devicePixelRatio;
    canvas.height = cy.height() * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  };

  const linked = (graph) =>
    live().filter((other) => other !== graph && other.drawing.link && other.drawing.link === graph.drawing.link);

  function fit(graph) {
    const { cy, drawing } = graph;
    const points = [...drawing.nodes, ...(drawing.titles ?? [])];
    if (!points.length) return;
    const span = (axis) => {
      const sorted = Float64Array.from(points, (point) => point[axis]).sort();
      return [sorted[0], sorted.at(-1)];
    };
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const rim = drawing.nodes.reduce((most, { size }) => Math.max(most, size), 26);
    const room = [(cy.width() - 70) / (right - left + rim), (cy.height() - 40) / (bottom - top + rim)];
    const zoom = Math.max(Math.min(...room, cy.height() / LEAST_SPAN), cy.minZoom());
    const pan = { x: (cy.width() - zoom * (left + right)) / 2, y: (cy.height() - zoom * (top + bottom)) / 2 };
    graph.moved = false;
    cy.viewport({ zoom, pan });
  }

  // Give each node `valuesOf(its data)`. Cytoscape restyles a node whenever its data is set, so
  // only real changes go through it, and a hint is not one.
  app.assign = (nodes, valuesOf) =>
    nodes.forEach((node) => {
      const data = node.data();
      const { hint = data.hint, ...values } = valuesOf(data);
      data.hint = hint;
      if (Object.keys(values).some((key) => (data[key] ?? false) !== values[key])) node.data(values);
    });

  app.drawGraph = (panel, drawing) => {
    const canvas = panel.querySelector(".canvas");
    const cy = canvas?._cyreg?.cy;
    if (!cy) return panel.isConnected && setTimeout(app.drawGraph, 20, panel, drawing);
    const graph = graphs.get(panel)?.cy === cy ? graphs.get(panel) : adopt(panel, canvas, cy);
    const samePlace = graph.drawing?.place === drawing.place;
    const dragged = new Map(samePlace ? cy.nodes().map((n) => [n.id(), n.position()]) : []);
    Object.assign(graph, { drawing, styledFor: null, legends: drawing.legends });
    cy.batch(() => {
      cy.nodes().remove();
      cy.style().fromJson(styles(app.ink()));
      const nodes = drawing.nodes.map(({ id, x, y, ...data }) => ({
        data: { ...data, id: String(id) },
        position: dragged.get(String(id)) ?? { x, y },
      }));
      cy.add(nodes);
      graph.edges = drawing.edges.map((edge) => ({ ...edge, ends: [edge.source, edge.target].map((id) => cy.$id(id)) }));
      restyle(graph);
    });
    cy.resize();
    if (!samePlace) fit(graph);
  };

  function restyle(graph) {
    const { cy, drawing } = graph;
    const look = drawing.explorer && app.explorerLook(drawing.explorer);
    const chosen = new Set([...(app.query.genes ?? []), ...(app.query.inspect ?? []).slice(1, 3)]);
    const styledFor = JSON.stringify([look, [...chosen]]);
    if (styledFor === graph.styledFor) return;
    graph.styledFor = styledFor;
    cy.batch(() => {
      if (look) app.explore(graph, look);
      app.assign(cy.nodes(), ({ label }) => ({ chosen: chosen.has(label) }));
    });
    // A few chosen genes light up their edges, and an inspected edge only itself.
    const lighting = drawing.titles?.length && !drawing.unlit && cy.nodes("[?chosen]").length <= MOST_LIT;
    const ends = app.query.inspect?.[0] === "edge" ? "every" : "some";
    for (const edge of graph.edges) edge.lit = lighting && edge.ends[ends]((node) => node.data().chosen);
    const weight = (data) => (data.chosen ? 1e6 : 0) + (data.faded ? 0 : 1e3) + data.size;
    graph.ranked = cy.nodes().toArray().sort((a, b) => weight(b.data()) - weight(a.data()));
    app.showLegend(graph);
    graph.stale = true;
    cy.forceRender();
  }

  // The wheel scrolls the page past a network. With Ctrl or ⌘, as in a pinch, it zooms.
  addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && event.target.closest?.(".canvas")) event.stopPropagation();
  }, { capture: true, passive: true });

  app.restyleGraphs = () => live().forEach(restyle);

  app.tools = Object.assign(app.tools ?? {}, {
    fit(panel) {
      const graph = app.graphOf(panel);
      if (graph) [graph, ...linked(graph)].forEach(fit);
    },
  });
})();
