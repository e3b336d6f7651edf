// A network's edges, painted on a canvas behind its nodes. They are plain objects, not Cytoscape's,
// which takes half a second to take in a few thousand, and a quarter to restyle them.
(() => {
  const app = (window.condnet ??= {});
  const REACH = 5;

  // The edges that are shown, as lines in screen pixels. Lit ones come last, and so lie on top.
  app.edgeLines = ({ cy, edges }) => {
    const [zoom, pan, { faint, chosen }] = [cy.zoom(), cy.pan(), app.ink()];
    const lines = [[], []];
    for (const edge of edges) {
      const { off, ends, colour, width, faded, light, dashed, lit } = edge;
      if (off) continue;
      const [from, to] = ends.map((node) => node.position());
      lines[Number(Boolean(lit))].push({
        edge,
        x1: from.x * zoom + pan.x,
        y1: from.y * zoom + pan.y,
        x2: to.x * zoom + pan.x,
        y2: to.y * zoom + pan.y,
        width: width * zoom,
        colour: lit ? chosen : colour,
        opacity: lit ? 1 : faded ? faint : light ? 0.35 : 0.7,
        dashes: dashed ? [5, 3] : [],
      });
    }
    return lines.flat();
  };

  app.paintEdges = (graph) => {
    const pen = app.freshPen(graph, graph.backdrop);
    graph.lines = app.edgeLines(graph);
    const hairline = 1 / devicePixelRatio;
    for (const { x1, y1, x2, y2, width, colour, opacity, dashes } of graph.lines) {
      // A hairline is many times quicker to paint. A faint line looks the same with as much ink.
      const thin = opacity * width < hairline / 2 ? hairline : width;
      pen.strokeStyle = colour;
      pen.lineWidth = thin;
      pen.globalAlpha = (opacity * width) / thin;
      pen.setLineDash(dashes);
      pen.beginPath();
      pen.moveTo(x1, y1);
      pen.lineTo(x2, y2);
      pen.stroke();
    }
  };

  // The edge nearest to a point of the screen, if any is within reach.
  app.edgeAt = ({ lines }, { x, y }) => {
    let [found, least] = [undefined, REACH];
    for (const { edge, x1, y1, x2, y2, width } of lines) {
      const [dx, dy] = [x2 - x1, y2 - y1];
      const along = Math.min(Math.max(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy), 0), 1);
      const distance = Math.hypot(x1 + along * dx - x, y1 + along * dy - y) - width / 2;
      if (distance < least) [found, least] = [edge, distance];
    }
    return found;
  };
})();
