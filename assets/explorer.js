// The Network page holds every condition's pairs, so the condition, the cut, the colour and the
// size are applied here, with no request. dashboard/figures/network.py fills `explorer`.
(() => {
  const app = (window.condnet ??= {});
  const MODULES_IN_LEGEND = 24;
  const number = (value) => value.toLocaleString("en");

  app.explorerLook = ({ networks, condition, nearest, evidence, cut, cuts }) => {
    const first = (key) => app.query[key]?.[0];
    const wanted = Number.isFinite(parseFloat(first(evidence))) ? parseFloat(first(evidence)) : cut;
    const distances = cuts.map((step) => Math.abs(step - wanted));
    return {
      network: networks.indexOf(nearest[first("condition")] ?? condition),
      step: distances.indexOf(Math.min(...distances)),
      byDegree: first("colour") === "degree",
      byFit: first("size") === "membership",
      lighter: first("tentative") !== "hide" && wanted <= cut,
    };
  };

  // The genes within so many steps of the seeds, along the given edges.
  function reach({ seeds, steps }, edges) {
    let near = new Set(seeds);
    for (let step = 0; step < steps; step++) {
      const touching = edges.filter(({ source, target }) => near.has(source) || near.has(target));
      near = new Set([...near, ...touching.flatMap(({ source, target }) => [source, target])]);
    }
    return near;
  }

  app.explore = (graph, { network, step, byDegree, byFit, lighter }) => {
    const { cy, drawing } = graph;
    const { explorer } = drawing;
    const called = ({ evidence }) => evidence[network] > explorer.cuts[step];
    let edges = graph.edges.filter((edge) => called(edge) || (lighter && edge.tentative?.[network]));
    const loaded = edges.filter(called).length;
    const total = explorer.totals[network][step];
    const cropped = loaded < total;
    const near = explorer.seeds && reach(explorer, edges);
    if (near) edges = edges.filter(({ source, target }) => near.has(source) && near.has(target));

    const [shown, degrees] = [new Set(edges), new Map()];
    const ends = (some) => some.flatMap(({ source, target }) => [source, target]);
    const linked = new Set(ends(edges));
    edges = edges.filter(called);
    const tentative = shown.size - edges.length;
    for (const end of ends(edges)) degrees.set(end, (degrees.get(end) ?? 0) + 1);
    for (const edge of graph.edges) {
      const partial = edge.partial[network];
      edge.off = !shown.has(edge);
      edge.light = !called(edge);
      edge.colour = explorer.signs[Number(partial < 0)];
      edge.width = edge.light ? 0.9 : 0.9 + Math.round(4 * Math.abs(partial));
      edge.hint = `${edge.light ? "tentative, " : ""}partial correlation ${partial.toFixed(2)}`;
    }

    const most = Math.max(1, ...degrees.values());
    const band = Math.ceil((most + 1) / explorer.scale.length);
    const modules = new Set();
    app.assign(cy.nodes(), ({ id, module, membership }) => {
      const degree = degrees.get(Number(id)) ?? 0;
      modules.add(module);
      const own = byDegree ? explorer.scale[Math.floor(degree / band)] : explorer.modules.colours[module];
      const colour = explorer.overlay?.[0][id] ?? own;
      const size = 7 + 3 * Math.round(6 * (byFit ? membership ** 2 : (degree / most) ** 0.8));
      const hint = `${degree} neighbour${degree === 1 ? "" : "s"} shown, module ${explorer.modules.titles[module]}`;
      return { faded: !linked.has(Number(id)) && !explorer.overlay, colour, size, hint };
    });

    const dot = (label, colour) => ({ label, colour, mark: "dot" });
    const range = (n) => (band === 1 ? `${n}` : `${n * band}–${(n + 1) * band - 1}`);
    const listed = [...modules].sort((a, b) => (a || Infinity) - (b || Infinity));
    const items = byDegree
      ? explorer.scale.map((colour, n) => dot(range(n), colour)).slice(0, Math.floor(most / band) + 1)
      : listed.slice(0, MODULES_IN_LEGEND).map((m) => dot(explorer.modules.titles[m], explorer.modules.colours[m]));
    const more = !byDegree && listed.length > MODULES_IN_LEGEND ? ` (largest ${MODULES_IN_LEGEND})` : "";
    // The atlas writes each module's name above it.
    const colouring = byDegree || !drawing.titles.length ? [{ title: byDegree ? "Neighbours" : `Module${more}`, items }] : [];
    graph.legends = [
      ...(explorer.overlay?.slice(1) ?? colouring),
      { title: "Size", items: [dot(byFit ? "fit to its module" : `neighbours${cropped ? " shown" : ""}, up to ${most}`, "#9aa3b2")] },
      ...drawing.legends,
      ...(tentative ? [{ title: "Below the cut", items: [{ label: "tentative", colour: `${explorer.signs[0]}59`, mark: "line" }] }] : []),
    ];

    const name = explorer.networks[network];
    const expected = near ? null : explorer.falseEdges[network][step];
    const doubt = total && Number.isFinite(expected) ? ` (${explorer.falseWords.replace("{}", number(expected))})` : "";
    const counted = cropped
      ? `showing the ${near ? "nearest" : "strongest"} ${number(edges.length)} of ${number(total)} edges${doubt}. The table has them all`
      : `${number(edges.length)} edge${edges.length === 1 ? "" : "s"} among ${number(degrees.size)} genes${doubt}${tentative ? `, and ${number(tentative)} tentative` : ""}`;
    const faint = !explorer.overlay && linked.size < cy.nodes().length ? "Faint genes have no edge here." : "";
    const reading = drawing.titles.length ? "Each disc is a module, and edges between modules are faint." : faint;
    const lower = explorer.cuts[step] > 0.5 ? 0.5 : explorer.lowest;
    const advice = {
      ...(cropped && !near && { "Show the modules": { show: "overview" } }),
      ...(!edges.length && lower < explorer.cuts[step] && { [`Lower the cut to ${lower}`]: { [explorer.evidence]: lower } }),
      ...(!edges.length && explorer.upper),
    };
    app.caption(graph.panel, [`${name}: ${counted}. ${edges.length ? reading : ""}`], advice);
    graph.inView = name;
  };
})();
