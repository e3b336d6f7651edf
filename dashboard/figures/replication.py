"""Findings in the first cohort, beside the same in the second."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.ranks import LOG_TICKS, gene_effects
from dashboard.figures.scales import set_label
from dashboard.figures.theme import FAINT, GREY, Figure, axis, chart, guide, showing

MOST_MODULES = 14
MOST_POINTS = 3000
HEIGHT = 340


def _bars(labels: Any, lengths: Any, colours: Any, **more: Any) -> dict[str, Any]:
    bars = {"type": "bar", "orientation": "h", "y": labels, "x": lengths, "cliponaxis": False}
    return bars | {"marker": {"color": colours}, "showlegend": False} | more


def _rows() -> dict[str, Any]:
    return axis("", type="category", autorange="reversed")


def preservation_bars(modules: pd.DataFrame, colour: str) -> Figure:
    """From `replicate_modules`, for one network."""
    shown = modules.head(MOST_MODULES)
    bars = _bars(
        [set_label(row) for _, row in shown.assign(name=shown["module"]).iterrows()],
        shown["preservation"],
        np.where(shown["holds"], colour, FAINT),
        hovertext=[
            f"{n} genes, q = {q:.2g}" for n, q in shown[["genes", "q_value"]].to_numpy(object)
        ],
        hoverinfo="text",
    )
    more = {
        "shapes": [guide(x=2), guide(x=10)],
        "meta": showing(len(shown), len(modules), "modules"),
    }
    return chart([bars], axis("Preservation (Z)"), _rows(), HEIGHT, **more)


def _points(
    table: pd.DataFrame, columns: str, labels: Any, colour: str, clicks: Any = None
) -> list[dict[str, Any]]:
    """The columns `*_second` against `*_first`, in colour where the finding holds."""
    table = table.assign(label=labels, click=clicks)
    held, size = table["holds"], 8 if len(table) < 100 else 4
    return [
        {
            "name": name,
            "x": own[f"{columns}_first"].round(3),
            "y": own[f"{columns}_second"].round(3),
            "mode": "markers",
            "marker": {"color": shade, "size": size, "opacity": 0.7},
            "hovertext": own["label"],
            "hoverinfo": "text",
            "customdata": own["click"].tolist(),
        }
        for name, own, shade in [
            ("unconfirmed", table[~held], GREY),
            ("holds", table[held], colour),
        ]
    ]


def _side_by_side(traces: list[dict[str, Any]], what: str, total: int, **scale: Any) -> Figure:
    """Both axes have one range, and the dashed line marks equal effects."""
    values = np.concatenate([trace[side] for trace in traces for side in "xy"])
    ends = [
        min(values.min(), 0 if not scale else 1),
        values.max() if scale else max(values.max(), 0),
    ]
    line = {"color": GREY, "dash": "dash", "width": 1}
    equal = {"x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"}
    x, y = (axis(f"{what}, {place} cohort", **scale) for place in ("first", "second"))
    more = {
        "legend": {"traceorder": "reversed"},
        "meta": showing(len(values) // 2, total, "points"),
    }
    return chart([equal | {"showlegend": False}, *traces], x, y, HEIGHT, **more)


def edge_points(edges: pd.DataFrame, colour: str) -> Figure:
    shown = edges.sort_values("partial_first", key=abs, ascending=False).head(MOST_POINTS)
    ends = shown[["gene_a", "gene_b"]].to_numpy().tolist()
    clicks = [{"inspect": ["edge", *pair]} for pair in ends]
    traces = _points(shown, "partial", list(map(" – ".join, ends)), colour, clicks)
    return _side_by_side(traces, "Partial r", len(edges))


def hub_points(hubs: pd.DataFrame, colour: str) -> Figure:
    traces = _points(hubs, "rank", hubs["gene"], colour, gene_effects(hubs["gene"]))
    return _side_by_side(traces, "Rank", len(hubs), type="log", tickvals=LOG_TICKS)


def effect_points(found: pd.DataFrame, what: str, colour: str) -> Figure:
    """One kind of finding of `replicate_differences`."""
    shown = found.head(MOST_POINTS)
    traces = _points(shown, "effect", shown["name"], colour)
    return _side_by_side(traces, what, len(found))


def held_bars(kinds: dict[str, pd.DataFrame], chosen: str, colour: str) -> Figure:
    """The share of each kind of difference that holds. A click chooses the kind."""
    held = [int(own["holds"].sum()) for own in kinds.values()]
    totals = [len(own) for own in kinds.values()]
    clicks = {"customdata": [{"finding": kind} for kind in kinds], "hoverinfo": "none"}
    words = [f" {some:,} of {total:,}" for some, total in zip(held, totals, strict=True)]
    track = _bars(
        list(kinds), [1] * len(kinds), FAINT, text=words, textposition="outside", **clicks
    )
    bars = _bars(list(kinds), np.divide(held, totals), colour, **clicks)
    bars["marker"]["opacity"] = [1 if kind == chosen else 0.55 for kind in kinds]
    x = axis("Findings that hold", range=[0, 1.3], tickvals=[0, 0.5, 1], tickformat=".0%")
    return chart([track, bars], x, _rows(), HEIGHT, barmode="overlay")
