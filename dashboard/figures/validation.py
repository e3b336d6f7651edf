"""Networks beside random graphs and outside evidence."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from dashboard.figures.ranks import LOG_TICKS, gene_effects
from dashboard.figures.theme import FAINT, GREY, Figure, axis, chart

Colours = Mapping[str, str]
"""By the name of the condition."""


def _against_chance(
    tests: pd.DataFrame, found: dict[str, Any], chance: Mapping[str, Any], colours: Colours
) -> list[dict[str, Any]]:
    """A bar for each network, crossed by a mark for each of two expectations."""
    bars = {"type": "bar", "x": tests["network"], "showlegend": False, "width": 0.55}
    bars["marker"] = {"color": tests["network"].map(colours)}
    marks = [
        {
            "name": name,
            "x": tests["network"],
            "y": values,
            "mode": "markers",
            "marker": {"symbol": symbol, "size": 11, "color": "#ffffff"}
            | {"line": {"color": "#2b3345", "width": 1.5}},
            "cliponaxis": False,
        }
        for (name, values), symbol in zip(chance.items(), ["circle", "diamond"], strict=True)
    ]
    return [bars | found, *marks]


def property_bars(properties: pd.DataFrame, name: str, title: str, colours: Colours) -> Figure:
    """One column of `graph_properties`."""
    (_, learned), *models = properties.groupby("graph", sort=False)
    found = {"name": "learned", "y": learned[name]}
    traces = _against_chance(learned, found, {str(m): own[name] for m, own in models}, colours)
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
    found = {
        "name": "known",
        "y": tests["known"] / tests["edges"],
        "text": [f"{known:,} edges" for known in tests["known"]],
        "textposition": "outside",
        "cliponaxis": False,
    }
    chance = {
        "random pairs": tests["expected"] / tests["edges"],
        "genes shuffled, keeping degrees": tests["shuffled"] / tests["edges"],
    }
    y = axis("Edges that are known interactions", tickformat=".1~%")
    x = axis("Condition", type="category")
    return chart(_against_chance(tests, found, chance, colours), x, y, 360)


def driver_curves(
    tests: pd.DataFrame, genes: pd.DataFrame, measure: str, colours: Colours
) -> Figure:
    """From `drivers_among_hubs`."""
    tested = tests.set_index("network").get("p_value", {})
    diagonal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "name": "chance", "hoverinfo": "skip"}
    dashed = {"line": {"color": GREY, "dash": "dash", "width": 1}}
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
    return chart(
        [diagonal | dashed, *curves], x, axis("Share of the listed genes found", **shares), 400
    )


def score_boxes(genes: pd.DataFrame, score: str, colours: Colours) -> Figure:
    """From `score_against_centrality`: the most central genes in colour, and the least in grey."""
    boxes = [
        {
            "type": "box",
            "name": f"{name}: {str(group).lower()}",
            "offsetgroup": group,
            "alignmentgroup": "all",
            "x": own["network"],
            "y": own["score"],
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.6,
            "line": {"width": 1.2},
            "marker": {"color": colours[str(name)] if most else GREY, "size": 3, "opacity": 0.6},
            "hovertext": own["gene"],
            "hoverinfo": "text+y",
            "hoveron": "points",
            "customdata": gene_effects(own["gene"]),
        }
        for (name, group), own in genes.groupby(["network", "group"], sort=False)
        for most in [group == "Most central"]
    ]
    x, y = axis("Condition", type="category"), axis(score, zerolinecolor=FAINT)
    return chart(boxes, x, y, 400, boxmode="group", showlegend=False)
