"""Drawings of learned networks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dashboard.figures import graph
from dashboard.figures.graph import MOST_EDGES, Drawing, Overlay
from dashboard.figures.theme import (
    ACCENT,
    GREY,
    NEGATIVE,
    POSITIVE,
    SEQUENTIAL,
    STRONG,
    WEAK,
    module_colour,
)
from engine.analysis.drawing.atlas import Atlas
from engine.analysis.drawing.union import EdgeUnion
from engine.arrays import Bools, Floats, Ints
from engine.messages import count
from engine.results.modules import Modules
from engine.results.result import Result

TITLE_GAP = 22


def module_titles(atlas: Atlas, titles: list[str]) -> list[dict[str, Any]]:
    """A title above each disc of the atlas."""
    return [
        {
            "text": titles[module] if module >= 0 else "no module",
            "x": x,
            "y": y - radius - TITLE_GAP,
            "room": 2 * (radius + TITLE_GAP),
            "colour": module_colour(module),
        }
        for module, (x, y), radius in zip(atlas.modules, atlas.centres, atlas.radii, strict=True)
    ]


def crossing(result: Result, ends: Ints) -> Bools:
    """Which pairs join two modules. The atlas draws those faintly, or they would hide it."""
    return np.asarray(result.module_labels[ends[:, 0]] != result.module_labels[ends[:, 1]])


def explorable(
    result: Result,
    pairs: EdgeUnion,
    genes: Ints,
    places: Floats | Atlas,
    titles: list[str],
    **explorer: Any,
) -> Drawing:
    """Every network's pairs among the sorted `genes`, for assets/explorer.js to filter and style.

    `titles` name the modules. `explorer` holds the default `condition`, the network `nearest`
    to each condition, any `overlay`, and for a neighbourhood its `seeds` and `steps`.
    """
    (evidence, cut), module = result.edge_rule, result.module_labels[genes]
    pairs = pairs.among(genes)
    cuts = sorted({*(step / 100 for step in range(101)), cut})
    ranked = np.sort(pairs.evidence, axis=0).T
    totals = [len(pairs) - np.searchsorted(column, cuts, side="right") for column in ranked]
    shown = pairs[:MOST_EDGES]
    membership = np.zeros(len(genes))
    if result.modules and result.modules.names:
        membership = np.where(module < 0, 0, result.modules.mm1[module, genes]).round(2)
    colours = list(map(module_colour, range(-1, len(titles))))
    explorer |= {
        "networks": pairs.networks,
        "evidence": evidence,
        "cut": cut,
        "cuts": cuts,
        "lowest": result.lowest_cut,
        "totals": [total.tolist() for total in totals],
        "falseWords": result.parameters.false_edges(),
        "falseEdges": [
            _false_edges(result, name, column, cuts)
            for name, column in zip(pairs.networks, ranked, strict=True)
        ],
        "modules": {"titles": ["none", *titles], "colours": colours},
        "scale": SEQUENTIAL,
        "signs": [POSITIVE, NEGATIVE],
    }
    labels = [result.genes[gene] for gene in genes]
    factors = result.dataset.annotation["transcription_factor"].to_numpy()[genes]
    shapes = np.where(factors, "diamond", "ellipse")
    on_one_arm = result.dataset.shared_arms(shown.ends) != ""
    marks = [
        {"label": label, "colour": GREY, "mark": mark}
        for label, mark, where in [
            ("transcription factor", "diamond", factors),
            ("same chromosome arm", "dashed", on_one_arm),
        ]
        if where.any()
    ]
    mapped = isinstance(places, Atlas)
    points = places.places if isinstance(places, Atlas) else places
    return graph.drawing(
        graph.nodes(genes, labels, points, module=module + 1, membership=membership, shape=shapes),
        graph.edges(
            shown.ends,
            # Rounding up keeps a pair on its side of the cut.
            evidence=np.ceil(shown.evidence * 1e4) / 1e4,
            partial=shown.partial_correlation.round(2),
            **({"tentative": shown.tentative.astype(int)} if shown.tentative.any() else {}),
            faded=crossing(result, shown.ends) & mapped,
            dashed=on_one_arm,
        ),
        [graph.SIGNS, *[{"title": "Marks", "items": marks}] * bool(marks)],
        titles=module_titles(places, titles) if isinstance(places, Atlas) else [],
        explorer=explorer,
    )


def _false_edges(result: Result, name: str, ranked: Floats, cuts: list[float]) -> list[int | None]:
    """The expected false edges at each cut, among pairs with this sorted evidence."""
    evidence, own = result.edge_rule
    if evidence == "probability":
        doubts = np.append(np.cumsum(1 - ranked[::-1])[::-1], 0)
        return [round(doubt) for doubt in doubts[np.searchsorted(ranked, cuts, side="right")]]
    whole = np.count_nonzero(ranked > own) == len(result.networks[name].edges)
    return [result.networks[name].false_edges if whole and cut == own else None for cut in cuts]


def module_overview(
    modules: Modules,
    titles: list[str],
    atlas: Atlas,
    ends: Ints,
    overlay: Overlay | None = None,
    hidden: Sequence[str] = (),
) -> Drawing:
    """Modules as nodes at their places on the atlas, joined by their edges `ends` (e × 2)."""
    labels = modules.labels[ends]
    counts = np.zeros((len(titles), len(titles)), dtype=np.int64)
    np.add.at(counts, tuple(np.sort(labels[(labels >= 0).all(axis=1)], axis=1).T), 1)
    kept = ~np.isin(modules.names, hidden)
    links = np.argwhere(np.triu(counts, 1) * np.outer(kept, kept))
    weights = counts[tuple(links.T)]
    real, sizes = (atlas.modules >= 0) & kept[atlas.modules], modules.core.sum(axis=1)
    shown = atlas.modules[real]
    return graph.drawing(
        graph.nodes(
            shown,
            [titles[module] for module in shown],
            atlas.centres[real],
            colour=[overlay[0][module] if overlay else module_colour(module) for module in shown],
            size=atlas.radii[real],
            hint=[
                f"{count(sizes[m], 'gene')}, {count(counts[m, m], 'edge')} inside" for m in shown
            ],
            effect=[{"show": "module", "module": modules.names[module]} for module in shown],
        ),
        graph.edges(
            links,
            width=1 + 30 * weights / weights.max(initial=1),
            faded=weights < weights.max(initial=0) / 10,
            hint=[count(weight, "edge") for weight in weights],
            effect=[{}] * len(links),
        ),
        [
            *(overlay or ())[1:],
            graph.legend("Area", {"genes in the module": GREY}),
            graph.legend("Width", {"edges between modules": POSITIVE}, "line"),
        ],
    )


def held_by(
    result: Result,
    edges: EdgeUnion,
    atlas: Atlas,
    titles: list[str],
    colours: Mapping[str, str],
    *,
    singled_out: bool = False,
) -> Drawing:
    """Edges on the atlas, coloured by the networks that hold them. `singled_out` fades none."""
    several = ACCENT if singled_out else WEAK
    shown = edges[:MOST_EDGES]
    holders, every = shown.called.sum(axis=1), len(shown.networks)
    own = np.array([colours[name] for name in shown.networks])[shown.called.argmax(axis=1)]
    key = {f"{name} only": colours[name] for name in shown.networks}
    key |= {"several": several} if every > 2 else {}
    degrees = np.bincount(shown.ends.ravel(), minlength=len(result.genes))
    widths = graph.edge_widths(np.abs(shown.partial_correlation).max(axis=1))
    faded = crossing(result, shown.ends) & (not singled_out)
    return graph.drawing(
        graph.nodes(
            np.arange(len(degrees)),
            result.genes,
            atlas.places,
            size=0.7 * graph.node_sizes(degrees),
            faded=degrees == 0,
        ),
        graph.edges(
            shown.ends,
            colour=np.select([holders == 1, holders < every], [own, several], STRONG),
            width=widths + ~faded,
            faded=faded,
        ),
        [graph.legend("Edge called in", key | {"all": STRONG}, "line")] if every > 1 else [],
        titles=module_titles(atlas, titles),
    )
