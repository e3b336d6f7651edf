// A network's labels and legend. Labels keep their size at any zoom, and never overlap: the
// selected and the largest nodes get theirs first, and zooming in makes room for more.
(() => {
  const app = (window.condnet ??= {});
  const SIZE = 11.5;
  const AREA_A_LABEL = 12000;
  const TITLE_WIDTH = 104;
  const ruler = document.createElement("canvas").getContext("2d");

  app.ink = () => {
    const style = getComputedStyle(document.body);
    const [paper, text] = ["--card", "--text"].map((name) => style.getPropertyValue(name));
    return { paper, text, family: style.fontFamily };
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
    const placed = (drawing.titles ?? []).flatMap(({ text, x, y, colour: own, room = Infinity }) => {
      const font = `700 11.5px ${family}`;
      return wrap(text, font, Math.max(room * zoom, TITLE_WIDTH)).map((line, number, { length }) => ({
        text: line,
        font,
        colour: towards(own, colour),
        half: app.textWidth(line, font) / 2,
        x: x * zoom + pan.x,
        y: y * zoom + pan.y - 12 * (length - 1 - number),
      }));
    });
    const inside = ({ x, y }) => x > 0 && y > 0 && x < width && y < height;
    const visible = ranked.filter((node) => inside(node.renderedPosition()));
    const most = visible.length < 150 ? Infinity : (width * height) / AREA_A_LABEL;
    for (const node of visible.slice(0, 400)) {
      const { label: text, size, chosen, faded } = node.data();
      if (placed.length >= most || (faded && !chosen && most < Infinity)) break;
      const font = `${chosen ? 700 : 500} ${chosen ? SIZE + 1.5 : SIZE}px ${family}`;
      const half = app.textWidth(text, font) / 2;
      const { x, y } = node.renderedPosition();
      const free = (top) =>
        !placed.some((o) => Math.abs(o.x - x) < o.half + half + 3 && Math.abs(o.y - top) < SIZE + 2);
      const top = [-1, 1].map((side) => y + side * ((size * zoom) / 2 + 7)).find(free);
      if (top !== undefined) placed.push({ text, font, half, x, y: top, colour: faded ? "#9aa3b2" : colour });
    }
    return placed;
  };

  app.paintLabels = (graph) => {
    const { labels, cy } = graph;
    labels.width = cy.width() * devicePixelRatio;
    labels.height = cy.height() * devicePixelRatio;
    const pen = labels.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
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
