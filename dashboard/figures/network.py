"""Drawings of learned networks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dashboard.figures import graph
from dashboard.figures.graph import MOST_EDGES, Drawing
from dashboard.figures.theme import GREY, NEGATIVE, POSITIVE, SEQUENTIAL, module_colour
from engine.analysis.layout import positions
from engine.analysis.union import Union, evidence_of
from engine.arrays import Floats, Ints
from engine.messages import count
from engine.results.modules import Modules
from engine.results.result import Result

SEVERAL = "#56627a"


def homes(result: Result) -> Ints:
    """Each gene's primary module, or -1."""
    return result.modules.home if result.modules else np.full(len(result.genes), -1)


def explorable(
    result: Result, pairs: Union, genes: Ints, places: Floats, titles: list[str], **explorer: Any
) -> Drawing:
    """Every network's pairs among the sorted `genes`, for assets/explorer.js to filter and style.

    `titles` name the modules. `explorer` holds the default `condition`, and for a neighbourhood
    its `seeds` and `steps`.
    """
    evidence, home = evidence_of(result), homes(result)[genes]
    pairs = pairs.among(genes)
    cuts = sorted({*(step / 100 for step in range(101)), evidence.cut})
    ranked = np.sort(pairs.evidence, axis=0).T
    totals = [len(pairs) - np.searchsorted(column, cuts, side="right") for column in ranked]
    shown = pairs[:MOST_EDGES]
    membership = np.zeros(len(genes))
    if result.modules and result.modules.names:
        membership = np.where(home < 0, 0, result.modules.mm1[home, genes]).round(2)
    colours = [module_colour(module) for module in range(-1, len(titles))]
    explorer |= {
        "networks": pairs.networks,
        "evidence": evidence.name,
        "cut": evidence.cut,
        "cuts": cuts,
        "totals": [total.tolist() for total in totals],
        "modules": {"titles": ["none", *titles], "colours": colours},
        "scale": SEQUENTIAL,
        "signs": [POSITIVE, NEGATIVE],
    }
    labels = [result.genes[gene] for gene in genes]
    return graph.drawing(
        graph.nodes(genes, labels, places, module=home + 1, membership=membership),
        graph.edges(
            shown.ends,
            # Rounding up keeps a pair on its side of the cut.
            evidence=np.ceil(shown.evidence * 1e4) / 1e4,
            partial=shown.partial_correlation.round(2),
        ),
        [graph.SIGNS],
        explorer=explorer,
    )


def module_overview(modules: Modules, titles: list[str], every: Ints, shown: Ints) -> Drawing:
    """Modules as nodes, placed by `every` network's edges and joined by those `shown` (e × 2)."""
    home, number = modules.home, len(titles)

    def between(ends: Ints) -> Ints:
        inside = home[ends[(home[ends] >= 0).all(axis=1)]]
        counts = np.zeros((number, number), dtype=np.int64)
        np.add.at(counts, tuple(np.sort(inside, axis=1).T), 1)
        return counts

    overall, counts = np.triu(between(every), 1), between(shown)
    strongest = (overall > 0) & (overall >= np.sort(overall + overall.T)[:, -2:][:, :1])
    places = 2.6 * positions(number, np.argwhere(strongest))
    sizes, links = modules.core.sum(axis=1), np.argwhere(np.triu(counts, 1))
    weights = counts[tuple(links.T)]
    return graph.drawing(
        graph.nodes(
            np.arange(number),
            titles,
            places,
            colour=[module_colour(module) for module in range(number)],
            size=2.4 * graph.node_sizes(sizes),
            hint=[
                f"{count(size, 'gene')}, {count(inner, 'edge')} inside"
                for size, inner in zip(sizes, np.diag(counts), strict=True)
            ],
            effect=[{"show": "module", "module": name} for name in modules.names],
        ),
        graph.edges(
            links,
            width=1 + 9 * np.sqrt(weights / weights.max(initial=1)),
            hint=[count(weight, "edge") for weight in weights],
            effect=[{}] * len(links),
        ),
        [
            graph.legend("Area", {"genes in the module": GREY}),
            graph.legend("Width", {"edges between modules": POSITIVE}, "line"),
        ],
    )


def held_by(result: Result, edges: Union, places: Floats, colours: Mapping[str, str]) -> Drawing:
    """Edges on all the genes, coloured by the networks that hold them."""
    shown = edges[:MOST_EDGES]
    holders = shown.called.sum(axis=1)
    own = np.array([colours[name] for name in shown.networks])[shown.called.argmax(axis=1)]
    colour = np.select([holders == 1, holders < len(shown.networks)], [own, GREY], SEVERAL)
    key = {f"{name} only": colours[name] for name in shown.networks}
    key |= {"several": GREY} if len(key) > 2 else {}
    degrees = np.bincount(shown.ends.ravel(), minlength=len(result.genes))
    return graph.drawing(
        graph.nodes(
            np.arange(len(degrees)),
            result.genes,
            places,
            size=0.7 * graph.node_sizes(degrees),
            faded=degrees == 0,
        ),
        graph.edges(
            shown.ends,
            colour=colour,
            width=graph.edge_widths(np.abs(shown.partial_correlation).max(axis=1)),
        ),
        [graph.legend("Edge called in", key | {"all": SEVERAL}, "line")] if len(key) > 1 else [],
    )
