"""The grid of penalties."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.theme import NEGATIVE, SEQUENTIAL, Figure, axis, chart, colour_bar, heat_map
from engine.results.result import TuningGrid


def penalty_map(
    grid: TuningGrid,
    current: Mapping[str, Any],
    effect: Callable[[dict[str, float]], Mapping[str, Any]],
) -> Figure:
    """The score of each cell so far, with the `current` fit ringed.

    Colour follows the rank, since a few poor fits would otherwise flatten all the rest.
    """
    cells, titles, name = pd.DataFrame(grid["cells"]), grid["titles"], grid["score_name"]
    (x, first), (y, second) = grid["axes"].items()
    first = first[max(first.index(cells[x].min()) - 1, 0) :]  # Most small ones never run.
    shade = np.full((len(second), len(first)), None)
    words = np.full(shade.shape, "", dtype=object)
    scores = cells["score"].where(cells["flaw"] == "")
    for cell, rank in zip(grid["cells"], scores.rank(pct=True), strict=True):
        at = second.index(cell[y]), first.index(cell[x])
        shade[at] = None if np.isnan(rank) else 1 - rank
        score = cell["flaw"] or f"{name} {cell['score']:,.0f}"
        place = ", ".join(f"{title} = {cell[setting]:.3g}" for setting, title in titles.items())
        words[at] = f"{place}\n{score}\n{cell['edges']:,} edges"
    heat = heat_map(
        shade,
        SEQUENTIAL,
        (0, 1),
        colorbar=colour_bar("", tickvals=[0.05, 0.95], ticktext=["worse", "better"]),
        hovertext=words,
        hoverinfo="text",
        customdata=[[effect({x: one, y: two}) for one in first] for two in second],
    )

    def mark(label: str, fit: Any, marker: dict[str, Any]) -> dict[str, Any]:
        place = {
            side: [np.interp(fit.get(setting, 0), values, range(len(values)))]
            for side, setting, values in (("x", x, first), ("y", y, second))
        }
        return {"name": label, "mode": "markers", "marker": marker, "hoverinfo": "skip", **place}

    marks = []
    if current:
        ring = {"symbol": "circle-open", "size": 20, "color": NEGATIVE, "line": {"width": 3}}
        marks.append(mark("this fit", current, ring))
    if scores.notna().any():
        outline = {"width": 1, "color": "#2b3345"}
        star = {"symbol": "star", "size": 12, "color": "#ffd43b", "line": outline}
        marks.append(mark(f"lowest {name}", cells.loc[scores.idxmin()], star))
    axes = _axis(titles[x], first, tickangle=-45), _axis(titles[y], second)
    return chart([heat, *marks], *axes, showlegend=True)


def _axis(title: str, values: list[float], **more: Any) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(values))), "ticktext": [f"{value:.2g}" for value in values]}
    return axis(
        title, range=[-0.5, len(values) - 0.5], showgrid=False, zeroline=False, **ticks | more
    )
