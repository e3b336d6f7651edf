"""Proximity to seeds, the pathways that lie close, and disease neighbourhoods."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures import graph
from dashboard.figures.graph import MOST_EDGES, Drawing
from dashboard.figures.ranks import LOG_TICKS
from dashboard.figures.theme import (
    BLUE,
    FAINT,
    GREY,
    RED,
    WEAK,
    Figure,
    axis,
    bars,
    blend,
    chart,
    colour_bar,
    colour_scale,
    gene_effects,
    points,
    shortened,
    showing,
)
from engine import LEVEL
from engine.analysis.drawing.layout import positions
from engine.analysis.drawing.union import EdgeUnion
from engine.arrays import Ints
from engine.data.dataset import Dataset

SEED = RED
NEARNESS = [GREY, BLUE]
MOST_SEEDS = 25
MOST_CLOSEST = 40
MOST_POINTS = 300
MOST_COMMUNITIES = 14
LONGEST_TITLE = 60


def proximity_network(
    dataset: Dataset,
    edges: EdgeUnion,
    scores: pd.Series,
    seeds: Collection[str],
    seed_label: str,
    druggable: Collection[str] = (),
    routes: Callable[[Ints], Ints] | None = None,
) -> Drawing:
    """The genes with the highest `scores`, and the `seeds` with the most edges to them.

    Those of the walk's `routes` among them that are not edges are dashed.
    """
    closest = scores[scores > 0].nlargest(MOST_CLOSEST)
    near, starts = dataset.match(closest.index)[0], dataset.match(seeds)[0]
    touching = edges.ends[np.isin(edges.ends, near).any(axis=1)]
    ties = np.bincount(touching.ravel(), minlength=len(dataset.genes))[starts]
    genes = np.union1d(near, starts[np.argsort(-ties, kind="stable")[:MOST_SEEDS]])
    names = pd.Index([dataset.genes[gene] for gene in genes])
    share = closest.rank(pct=True).reindex(names, fill_value=0).to_numpy()
    seed, inside = np.isin(genes, starts), edges.among(genes)[:MOST_EDGES]
    called = set(map(tuple, inside.ends.tolist()))
    steps = [pair for pair in (routes(genes).tolist() if routes else []) if (*pair,) not in called]
    others = np.array(steps, dtype=int).reshape(-1, 2)
    linked = [graph.legend("Not an edge", {"strong co-expression": WEAK}, "dashed")] * bool(steps)
    scale = {seed_label: SEED, "closest": NEARNESS[-1], "further": NEARNESS[0]}
    marked = [graph.legend("Shape", {"druggable": GREY}, "diamond")] * bool(len(druggable))
    return graph.drawing(
        graph.nodes(
            genes,
            list(names),
            positions(len(genes), np.searchsorted(genes, np.vstack([inside.ends, others]))),
            colour=np.where(seed, SEED, blend(NEARNESS, share)),
            size=np.where(seed, 22, 11 + 15 * share).round(1),
            shape=np.where(names.isin(druggable), "diamond", "ellipse"),
            hint=[f"proximity {closest[n]:.2g}" if n in closest else seed_label for n in names],
        ),
        graph.edges(others, colour=WEAK, dashed=True) + graph.edges(inside.ends, width=2),
        [graph.legend("Gene", scale), *marked, *linked],
    )


def surprise_scatter(genes: pd.DataFrame, colour: str) -> Figure:
    """The first genes of `Propagation.table`, without the seeds."""
    meta = showing(MOST_POINTS, len(genes), "genes")
    genes = genes[genes["fold"] > 0].head(MOST_POINTS)
    beyond = genes["p_value"] <= LEVEL
    kinds = [("as for random seeds", genes[~beyond], GREY), (f"p ≤ {LEVEL}", genes[beyond], colour)]
    traces = [
        points(
            own["score"],
            own["fold"].round(2),
            {"color": shade, "size": 7, "opacity": 0.75},
            [f"{g.gene}: p = {g.p_value:.2g}" for g in own.itertuples()],
            name=name,
            customdata=gene_effects(own["gene"]),
        )
        for name, own, shade in kinds
    ]
    x = axis("Proximity to the seeds", type="log", tickvals=LOG_TICKS, exponentformat="e")
    y = axis("Times closer than to random seeds", type="log", tickvals=LOG_TICKS)
    return chart(traces, x, y, 480, showlegend=True, meta=meta)


def dot_plot(
    tests: pd.DataFrame, labels: Mapping[str, str], effect: Callable[[str, str], Any]
) -> Figure:
    """From `nearby_pathways`. `labels` name the networks, and `effect(set, network)` a click."""
    sets = tests.drop_duplicates("set")
    row_of = {name: row for row, name in enumerate(sets["set"])}
    strength, passing = np.abs(np.log10(tests["q_value"])), tests["q_value"] <= LEVEL
    marker = {
        "size": (7 + 17 * np.sqrt((tests["statistic"] - 1).clip(0, 1))).round(1),
        "symbol": np.where(passing, "circle", "circle-open"),
        "color": strength.round(2),
        "cmin": 0,
        "cmax": max(strength.max(), 3),
        "colorscale": colour_scale(NEARNESS),
        "colorbar": colour_bar("−log₁₀ q"),
        "opacity": 1,
        "line": {"width": np.where(passing, 0, 1.2)},
    }
    hints = [
        f"{t.title} in {t.network}\n{t.overlap} of its {t.size} genes are among the closest "
        f"{t.depth}\np = {t.p_value:.2g}, q = {t.q_value:.2g}"
        for t in tests.itertuples()
    ]
    dots = points(tests["network"].map(labels), tests["set"].map(row_of), marker, hints)
    dots["customdata"] = list(map(effect, tests["set"], tests["network"]))
    titles = [
        shortened(title, LONGEST_TITLE) + (f" (+{len(similar)})" if similar else "")
        for title, similar in zip(sets["title"], sets["similar"], strict=True)
    ]
    columns = {"categoryarray": list(labels.values()), "range": [-0.5, len(labels) - 0.5]}
    rows = {"tickvals": list(row_of.values()), "ticktext": titles, "range": [len(sets) - 0.4, -0.6]}
    return chart(
        [dots],
        axis("Condition", type="category", **columns),
        axis("Gene set", zeroline=False, **rows),
        90 + 27 * max(len(sets), 5),
    )


def community_bars(communities: pd.DataFrame) -> Figure:
    """From `DiseaseNeighbourhoods.communities`."""
    shown = communities[communities["overlap"] > 0].head(MOST_COMMUNITIES)
    names, q_values = shown["community"], [f"q = {q:.2g}" for q in shown["q_value"]]
    across = {"orientation": "h", "customdata": [{"community": name} for name in names]}
    found = bars(shown["overlap"], names, SEED, name="found", text=q_values, **across)
    found["marker"]["opacity"] = np.where(shown["enriched"], 1, 0.5)
    chance = bars(shown["expected"].round(1), names, FAINT, name="by chance", **across)
    x = axis("Disease genes in the community", range=[0, 1.25 * shown["overlap"].max()])
    y = {"type": "category", "range": [max(len(shown), 6) - 0.5, -0.5]}
    meta = showing(len(shown), (communities["overlap"] > 0).sum(), "communities that have some")
    return chart([found, chance], x, y, 480, meta=meta)
