"""The grid of penalties."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.theme import NEGATIVE, Figure, axis, chart, heat_map

CRITERIA = {"ebic": "Extended BIC", "bic": "BIC"}


def penalty_map(
    cells: pd.DataFrame,
    axes: Mapping[str, Sequence[float]],
    criterion: str,
    current: Mapping[str, Any],
    effect: Callable[[float, float], Mapping[str, Any]],
) -> Figure:
    """The criterion of each cell so far, on the grid's `axes`, with the `current` fit ringed.

    Colour follows the rank, since a few poor fits would otherwise flatten all the rest.
    """
    first, second = sorted(axes["lambda1"]), sorted(axes["lambda2"])
    first = first[max(first.index(cells["lambda1"].min()) - 1, 0) :]  # Most small ones never run.
    shade = np.full((len(second), len(first)), None)
    words = np.full(shade.shape, "", dtype=object)
    scores = cells[criterion].where(cells["converged"].astype(bool))
    for cell, rank in zip(cells.to_dict("records"), scores.rank(pct=True), strict=True):
        at = second.index(cell["lambda2"]), first.index(cell["lambda1"])
        shade[at] = None if np.isnan(rank) else 1 - rank
        score = (
            f"{CRITERIA[criterion]} {cell[criterion]:,.0f}"
            if cell["converged"]
            else "Not converged"
        )
        penalties = f"λ1 = {cell['lambda1']:.3g}, λ2 = {cell['lambda2']:.3g}"
        words[at] = f"{penalties}\n{score}\n{cell['edges']:,} edges"
    heat = heat_map(
        shade,
        {"tickvals": [0.05, 0.95], "ticktext": ["worse", "better"]},
        hovertext=words,
        hoverinfo="text",
        customdata=[[effect(one, two) for one in first] for two in second],
    )
    marks = []
    if current:
        ring = {"symbol": "circle-open", "size": 20, "color": NEGATIVE, "line": {"width": 3}}
        marks.append(_mark("this fit", current, first, second, ring))
    if scores.notna().any():
        outline = {"width": 1, "color": "#2b3345"}
        star = {"symbol": "star", "size": 12, "color": "#ffd43b", "line": outline}
        marks.append(
            _mark(f"lowest {CRITERIA[criterion]}", cells.loc[scores.idxmin()], first, second, star)
        )
    return chart(
        [heat, *marks],
        _axis("Sparsity λ1", first, tickangle=-45),
        _axis("Similarity λ2", second),
        showlegend=True,
    )


def _mark(
    name: str, fit: Any, first: list[float], second: list[float], marker: dict[str, Any]
) -> dict[str, Any]:
    x = np.interp(fit["lambda1"], first, range(len(first)))
    y = np.interp(fit["lambda2"], second, range(len(second)))
    return {
        "name": name,
        "x": [x],
        "y": [y],
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "skip",
    }


def _axis(title: str, values: list[float], **more: Any) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(values))), "ticktext": [f"{value:.2g}" for value in values]}
    return axis(
        title, range=[-0.5, len(values) - 0.5], showgrid=False, zeroline=False, **ticks | more
    )
