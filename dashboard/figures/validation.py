"""Networks beside random graphs and outside evidence."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from dashboard.figures.genes import box
from dashboard.figures.ranks import LOG_TICKS
from dashboard.figures.theme import (
    FAINT,
    GREY,
    Figure,
    Trace,
    axis,
    bars,
    chart,
    gene_effects,
    line,
)

Colours = Mapping[str, str]
"""By the name of the condition."""


def _against_chance(
    tests: pd.DataFrame, found: Any, chance: Mapping[str, Any], colours: Colours, **more: Any
) -> list[Trace]:
    """A bar for each network, crossed by a mark for each of two expectations."""
    names, white = tests["network"], {"size": 11, "color": "#ffffff"}
    marks = [
        {"name": name, "x": names, "y": values, "mode": "markers", "cliponaxis": False}
        | {"marker": white | {"symbol": symbol, "line": {"color": "#2b3345", "width": 1.5}}}
        for (name, values), symbol in zip(chance.items(), ["circle", "diamond"], strict=True)
    ]
    return [bars(names, found, names.map(colours), showlegend=False, width=0.55, **more), *marks]


def property_bars(properties: pd.DataFrame, name: str, title: str, colours: Colours) -> Figure:
    """One column of `graph_properties`."""
    (_, learned), *models = properties.groupby("graph", sort=False)
    chance = {str(model): own[name] for model, own in models}
    traces = _against_chance(learned, learned[name], chance, colours, name="learned")
    return chart(traces, axis("Condition", type="category"), axis(title), 360)


def degree_curves(distribution: pd.DataFrame, colours: Colours) -> Figure:
    curves = [
        {
            "name": name,
            "x": own["degree"],
            "y": own["share_at_least"],
            "mode": "lines+markers",
            "line": {"color": colours[str(name)], "width": 1.5},
            "marker": {"size": 4},
        }
        for name, own in distribution.query("degree > 0").groupby("network", sort=False)
    ]
    x = axis("Degree (a gene's number of edges)", type="log", tickvals=LOG_TICKS)
    y = axis("Genes with at least that degree", type="log", dtick=1, tickformat="~%")
    return chart(curves, x, y, 360, showlegend=True)


def overlap_bars(tests: pd.DataFrame, colours: Colours) -> Figure:
    """From `known_overlap`."""
    found, text = tests["known"] / tests["edges"], [f"{n:,} edges" for n in tests["known"]]
    chance = {
        "random pairs": tests["expected"] / tests["edges"],
        "genes shuffled, keeping degrees": tests["shuffled"] / tests["edges"],
    }
    y = axis("Edges that are known interactions", tickformat=".1~%")
    x = axis("Condition", type="category")
    return chart(_against_chance(tests, found, chance, colours, name="known", text=text), x, y, 360)


def driver_curves(
    tests: pd.DataFrame, genes: pd.DataFrame, measure: str, colours: Colours
) -> Figure:
    """From `drivers_among_hubs`."""
    tested = tests.set_index("network").get("p_value", {})
    diagonal = line([0, 1], [0, 1], GREY, dash="dash", name="chance", showlegend=True)
    curves = [
        {
            "name": f"{name} (p = {tested[name]:.2g})" if name in tested else name,
            "x": [0, *own["share_of_all"].round(4)],
            "y": [0, *own["share_of_listed"].round(4)],
            "mode": "lines+markers",
            "line": {"color": colours[str(name)], "width": 1.5},
            "marker": {"size": 5},
            "hovertext": ["", *own["gene"]],
            "hoverinfo": "text",
            "customdata": [None, *gene_effects(own["gene"])],
        }
        for name, own in genes.groupby("network", sort=False)
    ]
    shares = {"tickformat": ".0%", "range": [-0.01, 1.02]}
    x = axis(f"Share of all genes, from the highest {measure}", **shares)
    return chart([diagonal, *curves], x, axis("Share of the listed genes found", **shares), 400)


def score_boxes(genes: pd.DataFrame, score: str, colours: Colours) -> Figure:
    """From `score_against_centrality`: the most central genes in colour, and the least in grey."""
    boxes = [
        box(colours[str(name)] if group == "Most central" else GREY, 3, own["gene"])
        | {"name": f"{name}: {str(group).lower()}", "offsetgroup": group, "alignmentgroup": "all"}
        | {"x": own["network"], "y": own["score"], "hoverinfo": "text+y"}
        | {"customdata": gene_effects(own["gene"])}
        for (name, group), own in genes.groupby(["network", "group"], sort=False)
    ]
    x, y = axis("Condition", type="category"), axis(score, zerolinecolor=FAINT)
    return chart(boxes, x, y, 400, boxmode="group", showlegend=False)
