"""Hubs: their neighbours in each condition, their stability, their pairs and survival."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures import graph
from dashboard.figures.graph import Drawing
from dashboard.figures.ranks import MOST_GENES, gene_axis, rank_axis, whiskers
from dashboard.figures.theme import (
    BLUE,
    GREY,
    NEGATIVE,
    POSITIVE,
    RED,
    Figure,
    axis,
    bars,
    chart,
    gene_effects,
    guide,
    points,
    showing,
)
from engine import LEVEL
from engine.analysis.drawing.union import EdgeUnion
from engine.messages import count

MOST_NEIGHBOURS = 48
MOST_PAIRS = 20
LABELLED = 4
STABLE = 0.8
RADIUS = 125
CELL = 2.9 * RADIUS


def side_by_side(
    genes: tuple[str, ...], centre: int, edges: EdgeUnion, colours: Mapping[str, str]
) -> Drawing:
    """A star for each network, from the `edges` at `centre`. Neighbours go round by name."""
    shown = edges[:MOST_NEIGHBOURS]
    others, stars = shown.ends.sum(axis=1) - centre, len(shown.networks)
    turns = np.argsort(np.argsort(others)) / len(shown)
    ring = RADIUS * np.column_stack([np.sin(2 * np.pi * turns), -np.cos(2 * np.pi * turns)])
    everywhere = (shown.called.sum(axis=1) == stars) & (stars > 1)
    across = stars if stars <= 4 else int(np.ceil(np.sqrt(3 * stars)))
    nodes, lines, titles = [], [], []
    for k, name in enumerate(shown.networks):
        middle, held = CELL * np.array([k % across, k // across]), shown.called[:, k]
        members, partial = np.r_[centre, others[held]], shown.partial_correlation[held, k]
        ids = members + k * len(genes)
        nodes += graph.nodes(
            ids,
            [genes[gene] for gene in members],
            middle + np.vstack([[0, 0], ring[held]]),
            colour=np.where(np.r_[False, everywhere[held]], GREY, colours[name]),
            size=np.where(members == centre, 26, 13),
        )
        lines += graph.edges(
            np.column_stack([np.full(len(partial), ids[0]), ids[1:]]),
            colour=np.where(partial > 0, POSITIVE, NEGATIVE),
            width=1.5 * graph.edge_widths(partial),
            hint=[f"partial correlation {r:+.2f}" for r in partial],
        )
        text = f"{name}: {count(int(edges.called[:, k].sum()), 'neighbour')}"
        place = {"x": middle[0], "y": middle[1] - 1.35 * RADIUS, "room": CELL}
        titles.append({"text": text, "colour": colours[name]} | place)
    key = {"in every condition (those in colour are in only some)": GREY}
    shared = [graph.legend("Neighbour", key)] * (stars > 1)
    return graph.drawing(nodes, lines, [graph.SIGNS, *shared], titles=titles, unlit=True)


def stability(hubs: pd.DataFrame, top: int, measure: str, colour: str) -> Figure:
    """From `hub_stability`: the first genes' ranks, with their intervals."""
    meta = showing(MOST_GENES, min(top, len(hubs)), "hubs")
    hubs = hubs.head(min(top, MOST_GENES))
    symbols = np.where(hubs["stability"] >= STABLE, "circle", "circle-open")
    ring = {"color": colour, "size": 10, "symbol": symbols, "line": {"width": 1.5, "color": colour}}
    hints = [
        f"{hub.gene}: rank {hub.rank:g}, and a {hub.stability:.0%} chance of staying a hub"
        for hub in hubs.itertuples()
    ]
    dots = points(hubs["gene"], hubs["rank"], ring, hints, customdata=gene_effects(hubs["gene"]))
    shares = [
        {"x": at, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        | {"text": f"{share:.0%}", "font": {"size": 11}}
        for at, share in enumerate(hubs["stability"])
    ]
    return chart(
        [whiskers(hubs["gene"], hubs["rank_low"], hubs["rank_high"]), dots],
        gene_axis("Hub, from the best", hubs["gene"]),
        rank_axis(f"Rank by {measure}"),
        360,
        shapes=[guide(y=top)],
        annotations=shares,
        meta=meta,
        margin={"t": 24},
        showlegend=False,
    )


def rank_pairs(
    ranks: pd.DataFrame,
    sides: pd.Series,
    colours: Mapping[str, str],
    measure: str,
    verdict: str,
    top: int | None = None,
) -> Figure:
    """Ranks in two conditions. `sides` names, for a gene that differs, where it ranks better."""
    first, second = ranks.columns
    sides = sides.reindex(ranks.index).fillna("")
    kinds = {"": ("no supported difference", GREY)}
    kinds |= {name: (f"{verdict} {name}", colours[name]) for name in ranks}
    traces, places = [], [("top center", "bottom center"), ("middle right", "middle left")]
    for side, (title, colour) in kinds.items():
        own = ranks[sides == side].sort_values(side or first)
        named = np.arange(len(own)) < 2 * LABELLED * bool(side)
        marker = {"color": colour, "size": 10 if side else 7, "opacity": 0.85}
        hints = [
            f"{gene}: rank {a:g} in {first}, {b:g} in {second}" for gene, a, b in own.itertuples()
        ]
        dots = points(own[first], own[second], marker, hints, text=np.where(named, own.index, ""))
        dots["textposition"] = np.resize(places[side == second], len(own))
        traces.append(dots | {"name": title, "customdata": gene_effects(own.index)})
    span = {"autorange": False, "range": [np.log10(ranks.max(axis=None)) + 0.1, -0.1]}
    x, y = (rank_axis(f"Rank by {measure} in {name}") | span for name in ranks)
    lines = [guide(x=top), guide(y=top)] if top else []
    return chart(traces, x, y, 480, shapes=lines, showlegend=True)


def pair_effect(first: str, second: str) -> dict[str, Any]:
    return {"page": "network", "show": "neighbourhood", "steps": None, "genes": [first, second]}


def pair_bars(pairs: pd.DataFrame, colour: str) -> Figure:
    """From `hub_pairs`."""
    pairs, meta = pairs.head(MOST_PAIRS), showing(MOST_PAIRS, len(pairs), "pairs")
    names = pairs["gene_a"] + " & " + pairs["gene_b"]
    effects = list(map(pair_effect, pairs["gene_a"], pairs["gene_b"]))
    shared = bars(names, pairs["shared"], colour, customdata=effects)
    y = axis("Shared neighbours", dtick=max(1, int(pairs["shared"].max()) // 6))
    return chart([shared], gene_axis("Pair of hubs", names), y, 340, meta=meta)


def survival_scatter(genes: pd.DataFrame, measure: str) -> Figure:
    """`genes` has the column `measure` beside the Cox models of `hub_survival`."""
    strength = -np.log10(genes["p_value"])
    named = genes.index.isin([*strength.nlargest(LABELLED).index, genes[measure].idxmax()])
    passing, worse = genes["q_value"] <= LEVEL, genes["hazard_ratio"] > 1
    kinds = [
        (f"q > {LEVEL}", ~passing, GREY),
        ("more expression, more risk", passing & worse, RED),
        ("more expression, less risk", passing & ~worse, BLUE),
    ]
    traces = [
        points(
            genes[measure][kind],
            strength[kind].round(2),
            {"color": colour, "size": 6 if colour == GREY else 9, "opacity": 0.7},
            genes["gene"][kind],
            name=name,
            text=genes["gene"].where(named, "")[kind],
            textposition="top center",
            customdata=gene_effects(genes["gene"][kind]),
        )
        for name, kind, colour in kinds
    ]
    x, y = axis(measure.capitalize(), zeroline=False), axis("Association with survival (−log₁₀ p)")
    return chart(traces, x, y, 400, showlegend=True)
