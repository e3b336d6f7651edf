"""Findings in the first cohort, beside the same in the second."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.ranks import LOG_TICKS
from dashboard.figures.scales import set_label
from dashboard.figures.theme import (
    ACCENT,
    FAINT,
    GREY,
    Figure,
    Trace,
    axis,
    bars,
    chart,
    gene_effects,
    guide,
    line,
    points,
    showing,
)

MOST_MODULES = 14
MOST_POINTS = 3000
HEIGHT = 340
ACROSS = {"orientation": "h", "showlegend": False}
ROWS = axis("", type="category", autorange="reversed")


def preservation_bars(modules: pd.DataFrame) -> Figure:
    """From `replicate_modules`, for one network."""
    shown = modules.head(MOST_MODULES)
    labels = [set_label(row) for _, row in shown.assign(name=shown["module"]).iterrows()]
    hints = [f"{row.genes} genes, q = {row.q_value:.2g}" for row in shown.itertuples()]
    trace = bars(shown["preservation"], labels, np.where(shown["holds"], ACCENT, FAINT), **ACROSS)
    trace |= {"hovertext": hints, "hoverinfo": "text"}
    guides, meta = [guide(x=2), guide(x=10)], showing(len(shown), len(modules), "modules")
    return chart([trace], axis("Preservation (Z)"), ROWS, HEIGHT, shapes=guides, meta=meta)


def _points(table: pd.DataFrame, columns: str, labels: Any, clicks: Any = None) -> list[Trace]:
    """The columns `*_second` against `*_first`, in colour where the finding holds."""
    table = table.assign(label=labels, click=clicks)
    held, size = table["holds"], 8 if len(table) < 100 else 4
    traces = []
    for name, own, shade in [("unconfirmed", table[~held], GREY), ("holds", table[held], ACCENT)]:
        x, y = own[f"{columns}_first"].round(3), own[f"{columns}_second"].round(3)
        marker = {"color": shade, "size": size, "opacity": 0.7}
        traces.append(points(x, y, marker, own["label"], name=name, customdata=own["click"]))
    return traces


def _side_by_side(traces: list[Trace], what: str, total: int, **scale: Any) -> Figure:
    """Both axes have one range, and the dashed line marks equal effects."""
    values = np.concatenate([trace[side] for trace in traces for side in "xy"])
    origin = 1 if scale else 0
    ends = [min(values.min(), origin), max(values.max(), origin)]
    x, y = (axis(f"{what}, {place} cohort", **scale) for place in ("first", "second"))
    traces, meta = (
        [line(ends, ends, GREY, dash="dash"), *traces],
        showing(len(values) // 2, total, "points"),
    )
    return chart(traces, x, y, HEIGHT, legend={"traceorder": "reversed"}, meta=meta)


def edge_points(edges: pd.DataFrame) -> Figure:
    shown = edges.sort_values("partial_first", key=abs, ascending=False).head(MOST_POINTS)
    ends = shown[["gene_a", "gene_b"]].to_numpy().tolist()
    clicks = [{"inspect": ["edge", *pair]} for pair in ends]
    traces = _points(shown, "partial", list(map(" – ".join, ends)), clicks)
    return _side_by_side(traces, "Partial r", len(edges))


def hub_points(hubs: pd.DataFrame) -> Figure:
    traces = _points(hubs, "rank", hubs["gene"], gene_effects(hubs["gene"]))
    return _side_by_side(traces, "Rank", len(hubs), type="log", tickvals=LOG_TICKS)


def effect_points(found: pd.DataFrame, what: str) -> Figure:
    """One kind of finding of `replicate_differences`."""
    shown = found.head(MOST_POINTS)
    traces = _points(shown, "effect", shown["name"])
    return _side_by_side(traces, what, len(found))


def held_bars(kinds: dict[str, pd.DataFrame], chosen: str) -> Figure:
    """The share of each kind of difference that holds. A click chooses the kind."""
    held = [int(own["holds"].sum()) for own in kinds.values()]
    totals = [len(own) for own in kinds.values()]
    clicks = {"customdata": [{"finding": kind} for kind in kinds], "hoverinfo": "none"}
    words = [f" {some:,} of {total:,}" for some, total in zip(held, totals, strict=True)]
    track = bars([1] * len(kinds), list(kinds), FAINT, text=words, **clicks, **ACROSS)
    shares = bars(np.divide(held, totals), list(kinds), ACCENT, **clicks, **ACROSS)
    shares["marker"]["opacity"] = [1 if kind == chosen else 0.55 for kind in kinds]
    x = axis("Findings that hold", range=[0, 1.3], tickvals=[0, 0.5, 1], tickformat=".0%")
    return chart([track, shares], x, ROWS, HEIGHT, barmode="overlay")
