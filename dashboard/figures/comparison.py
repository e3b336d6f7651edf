"""Two conditions, and the differences that a test supports."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dashboard.figures import graph
from dashboard.figures.graph import MOST_EDGES, Drawing, Overlay
from dashboard.figures.network import crossing, module_titles
from dashboard.figures.scales import side_colours
from dashboard.figures.theme import (
    RED,
    STRONG,
    WEAK,
    Figure,
    axis,
    bars,
    chart,
    gene_effects,
    points,
)
from engine import Comparison
from engine.analysis.drawing.atlas import Atlas
from engine.analysis.drawing.layout import positions
from engine.results.result import Result

MOST_DIFFERENCES = 50
MOST_REWIRED = 15
LABELLED = 4


def difference_network(
    result: Result, comparison: Comparison, regulation: Overlay, colours: Mapping[str, str]
) -> Drawing:
    """The supported differences, with the shared edges among their genes."""
    different = comparison.differences.head(MOST_DIFFERENCES)
    genes, degrees = np.unique(different[["a", "b"]], return_counts=True)
    shared = comparison.edges[comparison.edges["status"] == "shared"]
    shared = shared[shared["a"].isin(genes) & shared["b"].isin(genes)].head(len(genes))
    edges = pd.concat([shared, different])
    ends, sides = edges[["a", "b"]].to_numpy(), side_colours(comparison, colours)
    fills, key = regulation
    lines = {f"stronger in {name}": colour for name, colour in sides.items()}
    thick = max(4, len(genes) ** 0.5 / 1.5)  # More genes are drawn smaller.
    return graph.drawing(
        graph.nodes(
            genes,
            [result.genes[gene] for gene in genes],
            1.5 * positions(len(genes), np.searchsorted(genes, ends)),
            colour=np.array(fills)[genes],
            size=8 + 0.8 * graph.node_sizes(degrees),
        ),
        graph.edges(
            ends,
            colour=edges["stronger_in"].map(sides).fillna(STRONG),
            width=np.where(edges["status"] == "shared", 1, thick),
            effect=[{"inspect": ["difference", result.genes[a], result.genes[b]]} for a, b in ends],
        ),
        [graph.legend("Edge", lines | {"shared": STRONG}, "line"), key],
    )


def one_side(
    result: Result,
    comparison: Comparison,
    side: str,
    regulation: Overlay,
    atlas: Atlas,
    titles: list[str],
    colours: Mapping[str, str],
) -> Drawing:
    """The edges of the `side` ('first' or 'second') on the atlas, with its differences marked."""
    name, edges = getattr(comparison, side).name, comparison.edges
    stronger = edges["stronger_in"] == name
    others = edges[edges[f"called_{side}"] & (edges["status"] != "different")]
    others = others.sort_values(f"partial_{side}", key=abs).tail(MOST_EDGES // 2)
    shown = pd.concat([others, edges[stronger].head(MOST_EDGES // 2)])
    ends, status = shown[["a", "b"]].to_numpy(), shown["status"].to_numpy()
    own = side_colours(comparison, colours)[name]
    lines = {f"stronger in {name}": own, "shared": STRONG, "undecided": WEAK}
    fills, key = regulation
    marked = ends[status == "different"] if stronger.any() else ends
    degrees = np.bincount(marked.ravel(), minlength=len(result.genes))
    return graph.drawing(
        graph.nodes(
            np.arange(len(degrees)),
            result.genes,
            atlas.places,
            colour=fills,
            size=6 + graph.node_sizes(degrees),
        ),
        graph.edges(
            ends,
            colour=shown["status"].map(lines).fillna(own),
            width=np.where(status == "different", 9, 1.5),
            faded=crossing(result, ends) & (status != "different"),
        ),
        [graph.legend("Edge", lines, "line"), key],
        titles=module_titles(atlas, titles),
        link="sides",
    )


def rewired_bars(genes: pd.DataFrame, sides: Mapping[str, str]) -> Figure:
    top = genes[genes["different"] > 0].head(MOST_REWIRED)
    clicks = {"orientation": "h", "customdata": gene_effects(top["gene"])}
    traces = [
        bars(
            top[f"stronger_{side}"], top["gene"], sides[name], name=f"stronger in {name}", **clicks
        )
        for side, name in zip(["first", "second"], sides, strict=True)
    ]
    x = axis("Supported differences at the gene", dtick=max(1, int(top["different"].max()) // 6))
    y = {"type": "category", "range": [MOST_REWIRED - 0.4, -0.6]}
    return chart(traces, x, y, 490, barmode="stack", legend={"traceorder": "normal"})


def degree_scatter(genes: pd.DataFrame) -> Figure:
    """Specific against shared degree. `genes` come the most rewired first."""
    genes = genes[genes["different"] > 0]
    nudge = np.random.default_rng(0).uniform(-0.22, 0.22, (2, len(genes))).round(2)
    across = genes["shared"].to_numpy() + nudge[0]
    below = across[:LABELLED].argsort().argsort() % 2  # Neighbouring labels take turns.
    dots = points(
        across,
        genes["different"] + nudge[1],
        {"color": RED, "size": 7},
        genes["gene"],
        text=genes["gene"].where(np.arange(len(genes)) < LABELLED, ""),
        textposition=np.resize(np.where(below, "bottom center", "top center"), len(genes)),
        textfont={"size": 11},
        customdata=gene_effects(genes["gene"]),
    )
    whole = {"zeroline": False, "tickformat": "d"}
    y = axis("Condition-specific edges", dtick=max(1, int(genes["different"].max()) // 6), **whole)
    return chart([dots], axis("Shared edges", **whole), y, 400)
