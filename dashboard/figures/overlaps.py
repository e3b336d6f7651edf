"""How several networks overlap."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dashboard.figures.modules import branches
from dashboard.figures.theme import (
    ACCENT,
    FAINT,
    GREY,
    SEQUENTIAL,
    STRONG,
    Figure,
    axis,
    bars,
    chart,
    colour_bar,
    heat_map,
    line,
)
from engine import Similarity

MOST_BARS = 30
MOST_NUMBERED = 12
MEASURES = {"kendall": "Kendall's τ of degrees", "overlap": "Share of edges in common"}


def upset(
    parts: pd.DataFrame,
    labels: Mapping[str, str],
    colours: Mapping[str, str],
    chosen: Sequence[str],
) -> Figure:
    """A bar for each of the largest `parts`, above dots for the conditions (`labels`) in it."""
    parts, rows = parts.head(MOST_BARS), {name: row for row, name in enumerate(labels)}
    holders = parts["conditions"].tolist()
    effects = [{"part": [] if set(names) == set(chosen) else list(names)} for names in holders]
    fills = [
        ACCENT if set(names) == set(chosen) else colours[names[0]] if len(names) == 1 else GREY
        for names in holders
    ]
    hints = [f"Called in exactly: {', '.join(names)}" for names in holders]
    counts = bars(np.arange(len(parts)), parts["edges"], fills, text=parts["edges"])
    counts |= {"hovertext": hints, "hoverinfo": "text", "customdata": effects}
    lower = {"yaxis": "y2", "hoverinfo": "skip", "mode": "markers"}
    x, y = np.indices((len(holders), len(rows))).reshape(2, -1)
    empty = {"x": x, "y": y, "marker": {"color": FAINT, "size": 9}}
    dots = [
        lower
        | {"x": [column] * len(names), "y": [rows[name] for name in names], "mode": "lines+markers"}
        | {
            "line": {"color": GREY},
            "marker": {"color": [colours[n] for n in names], "size": 11, "opacity": 1},
        }
        for column, names in enumerate(holders)
    ]
    below, bare = 20 * len(rows), {"showgrid": False, "zeroline": False, "fixedrange": True}
    split = below / (below + 230)
    ticks = {"tickvals": list(rows.values()), "ticktext": list(labels.values())}
    return chart(
        [counts, lower | empty, *dots],
        axis("The conditions that call an edge", showticklabels=False, anchor="y2", **bare),
        axis("Edges", domain=[split + 0.03, 1], fixedrange=True),
        below + 290,
        yaxis2={"domain": [0, split], "range": [len(rows) - 0.5, -0.5]} | ticks | bare,
        showlegend=False,
        margin={"t": 22},
    )


def similarity_map(similarity: Similarity, measure: str, labels: Mapping[str, str]) -> Figure:
    """A heat map of one of `MEASURES`, under the dendrogram of the networks' degrees."""
    order = list(similarity.order)
    heat = heat_map(
        getattr(similarity, measure).loc[order, order].to_numpy().round(2),
        SEQUENTIAL,
        (0, 1),
        colorbar=colour_bar(MEASURES[measure]),
        texttemplate="%{z:.2f}" if len(order) <= MOST_NUMBERED else "",
        hovertext=[[f"{row} and {column}" for column in order] for row in order],
        hovertemplate="%{hovertext}: %{z}<extra></extra>",
    )
    tree = line(*branches(similarity.linkage), STRONG, 1.2, yaxis="y2")
    ticks = {"tickvals": list(range(len(order))), "showgrid": False, "zeroline": False}
    return chart(
        [heat, tree],
        axis("Network", ticktext=order, range=[-0.5, len(order) - 0.5], **ticks),
        {"ticktext": [labels[name] for name in order], "domain": [0, 0.82], "autorange": "reversed"}
        | ticks,
        max(440, 180 + 20 * len(order)),
        yaxis2={"domain": [0.83, 1], "visible": False},
        showlegend=False,
    )
