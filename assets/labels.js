// A network's labels and legend. Labels keep their size at any zoom, and never overlap: the
// selected and the largest nodes get theirs first, and zooming in makes room for more.
(() => {
  const app = (window.condnet ??= {});
  const SIZE = 11.5;
  const AREA_A_LABEL = 22000;
  const TITLE_WIDTH = 104;
  const LEAST_ROOM = 28;
  const ruler = document.createElement("canvas").getContext("2d");

  app.ink = () => {
    const style = getComputedStyle(document.body);
    const [paper, text, faint] = ["--card", "--text", "--faint-edge"].map((name) => style.getPropertyValue(name));
    return { paper, text, faint: Number(faint), chosen: "#f03e7e", family: style.fontFamily };
  };

  app.textWidth = (text, font) => {
    ruler.font = font;
    return ruler.measureText(text).width;
  };

  // At most two lines, the second cut short if need be.
  function wrap(text, font, width) {
    const fits = (line) => app.textWidth(line, font) <= width;
    const words = text.split(" ");
    const first = Math.max(1, words.findLastIndex((_, n) => fits(words.slice(0, n + 1).join(" "))) + 1);
    let second = words.slice(first).join(" ");
    while (second.length > 4 && !fits(second)) second = `${second.slice(0, -2)}…`;
    return [words.slice(0, first).join(" ").replace(/ ·$/, ""), second].filter(Boolean);
  }

  // A colour moved towards the ink, so that pale ones can be read as text.
  function towards(colour, ink) {
    const channel = (hex, at) => parseInt(hex.trim().slice(at, at + 2), 16);
    const mixed = [1, 3, 5].map((at) => Math.round(0.65 * channel(colour, at) + 0.35 * channel(ink, at)));
    return `rgb(${mixed})`;
  }

  // The labels that fit, as centred text in screen pixels.
  app.placeLabels = ({ cy, ranked, drawing }) => {
    const [zoom, pan, width, height] = [cy.zoom(), cy.pan(), cy.width(), cy.height()];
    const { text: colour, family } = app.ink();
    const placed = [];
    const free = ({ x, y, half }) =>
      !placed.some((o) => Math.abs(o.x - x) < o.half + half + 3 && Math.abs(o.y - y) < SIZE + 2);
    for (const { text, x, y, colour: own, room = Infinity } of drawing.titles ?? []) {
      const font = `700 ${SIZE}px ${family}`;
      const lines = (words) =>
        wrap(words, font, Math.max(room * zoom, TITLE_WIDTH)).map((line, number, { length }) => ({
          text: line,
          font,
          colour: towards(own, colour),
          half: app.textWidth(line, font) / 2,
          x: x * zoom + pan.x,
          y: y * zoom + pan.y - 12 * (length - 1 - number),
        }));
      // Where its pathway has no room, a module goes by its name alone, or waits for a zoom.
      const roomy = room * zoom > LEAST_ROOM;
      placed.push(...([text, text.split(" · ")[0]].map(lines).find((own) => roomy && own.every(free)) ?? []));
    }
    const inside = ({ x, y }) => x > 0 && y > 0 && x < width && y < height;
    const visible = ranked.filter((node) => inside(node.renderedPosition()));
    const few = visible.length < 150;
    const most = placed.length + (width * height) / AREA_A_LABEL;
    const dots = few ? visible.map((node) => node.renderedPosition()) : [];
    const bare = ({ x, y, half }) =>
      x > half && x < width - half && !dots.some((dot) => Math.abs(dot.x - x) < half + 3 && Math.abs(dot.y - y) < 8);
    for (const node of visible.slice(0, 400)) {
      const { label: text, size, chosen, faded } = node.data();
      if (!few && !chosen && (faded || placed.length >= most)) break;
      const font = `${chosen ? 700 : 500} ${chosen ? SIZE + 1.5 : SIZE}px ${family}`;
      const half = app.textWidth(text, font) / 2;
      const { x, y } = node.renderedPosition();
      const away = ((size + (chosen ? 3 : 0)) * zoom) / 2 + 8;
      const beside = few || chosen ? [[away + half - 4, 0], [4 - away - half, 0]] : [];
      const spots = [[0, -away], [0, away], ...beside].map(([dx, dy]) => ({ x: x + dx, y: y + dy, half })).filter(free);
      const spot = spots.find(bare) ?? spots[0];
      if (spot) placed.push({ ...spot, text, font, colour: faded ? "#9aa3b2" : colour });
    }
    return placed;
  };

  app.paintLabels = (graph) => {
    const pen = app.freshPen(graph, graph.labels);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { lineWidth: 3, strokeStyle: app.ink().paper });
    for (const { text, font, colour, x, y } of app.placeLabels(graph)) {
      Object.assign(pen, { font, fillStyle: colour });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  };

  app.showLegend = ({ legend, legends }) => {
    const entry = ({ label, colour, mark }) => {
      const swatch = app.make("span", `mark ${mark}`);
      swatch.style.color = colour;
      const item = app.make("span", "entry", label);
      item.prepend(swatch);
      return item;
    };
    legend.replaceChildren(
      ...legends.map(({ title, items }) => {
        const group = app.make("div", "group");
        group.append(app.make("strong", "", title), ...items.map(entry));
        return group;
      }),
    );
  };
})();
