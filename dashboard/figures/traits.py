"""How modules follow the columns of the sample sheet."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.genes import sample_boxes
from dashboard.figures.scales import set_label
from dashboard.figures.theme import (
    ACCENT,
    BLUE,
    CONDITIONS,
    DIVERGING,
    RED,
    STRONG,
    Figure,
    axis,
    chart,
    colour_bar,
    heat_map,
    line,
    points,
    shortened,
)

MOST_MODULES = 24
MOST_COLUMNS = 32
MOST_WITH_NUMBERS = 13


def trait_label(trait: str, group: str, kind: str) -> str:
    return f"{trait}: {group}" if group else f"risk ({trait})" if kind == "survival" else trait


def trait_map(
    cells: pd.DataFrame, modules: pd.DataFrame, level: float, chosen: tuple[str, str]
) -> Figure:
    """Modules × traits and their groups: those with the surest links, in their own order."""
    names = cells[["trait", "group", "kind"]].to_numpy()
    cells = cells.assign(column=[trait_label(*parts) for parts in names])
    if cells["column"].nunique() > MOST_COLUMNS:  # Then each trait keeps its surest group.
        surest = cells.sort_values("p_value", kind="stable").drop_duplicates("trait")
        cells = cells[cells["column"].isin(surest["column"])]
    for side, most in (("column", MOST_COLUMNS), ("module", MOST_MODULES)):
        best = cells.groupby(side)["p_value"].min().nsmallest(most).index
        cells = cells[cells[side].isin(best)]
    rows, columns = cells["module"].unique(), cells["column"].unique()
    r, q, trait = (
        cells.pivot(index="module", columns="column", values=name).loc[rows, columns].to_numpy()
        for name in ("r", "q_value", "trait")
    )
    described = modules.set_index("name", drop=False)
    labels = [set_label(described.loc[name]) for name in rows]
    roomy = len(columns) <= MOST_WITH_NUMBERS
    numbers = np.char.replace(np.char.mod("%.2f", r), "-", "−")
    tiles = heat_map(r.round(3), DIVERGING, (-1, 1), colorbar=colour_bar("r")) | {
        "text": np.where(q <= level, numbers if roomy else "●", ""),
        "texttemplate": "%{text}",
        "textfont": {"size": 10.5},
        "hovertext": [
            [f"{m} and {c}: r = {r[i, j]:.2f}, q = {q[i, j]:.2g}" for j, c in enumerate(columns)]
            for i, m in enumerate(rows)
        ],
        "hoverinfo": "text",
        "customdata": [
            [{"module": module, "trait": name} for name in own]
            for module, own in zip(rows, trait, strict=True)
        ],
    }
    down, across = np.nonzero((np.asarray(rows)[:, None] == chosen[0]) & (trait == chosen[1]))
    frames = [
        {"type": "rect", "x0": across.min() - 0.5, "x1": across.max() + 0.5}
        | {"y0": row - 0.5, "y1": row + 0.5, "line": {"color": ACCENT, "width": 2}}
        for row in down[:1].tolist()
    ]
    plain = {"showgrid": False, "zeroline": False, "ticks": "", "tickfont": {"size": 11}}
    x = plain | {
        "tickvals": np.arange(len(columns)),
        "ticktext": [shortened(c, 26) for c in columns],
    }
    x |= {"side": "top", "tickangle": -60 if len(columns) > 16 else -35 if len(columns) > 4 else 0}
    y = plain | {"tickvals": np.arange(len(rows)), "ticktext": labels, "autorange": "reversed"}
    height = max(130 + 21 * len(rows), min(110 + 60 * len(rows), 550))
    return chart([tiles], x, y, height, shapes=frames, margin={"t": 70 if x["tickangle"] else 24})


def trait_samples(
    scores: pd.Series,
    values: pd.Series,
    kind: str,
    events: pd.Series | None,
    colours: Mapping[str, str],
) -> Figure:
    """A module's scores by a trait's groups, against its values, or as survival curves."""
    known = values.notna()
    scores, values, title = scores[known], values[known], f"Score in {scores.name}"
    if kind == "groups":
        groups = {str(name): own for name, own in scores.groupby(values)}
        own = {name: CONDITIONS[(6 + at) % len(CONDITIONS)] for at, name in enumerate(groups)}
        fills = colours if set(groups) <= set(colours) else own
        return sample_boxes(groups, fills, title, max(440, 30 * len(groups)))
    if events is not None:
        high = scores > scores.median()
        curves = [
            _survival(values[half], events[known][half], f"{name} ({half.sum():,})", colour)
            for name, half, colour in (("low score", ~high, BLUE), ("high score", high, RED))
        ]
        y = axis("Share without the event", range=[0, 1.02])
        return chart(curves, axis(str(values.name), rangemode="tozero"), y, 440)
    marker = {"color": ACCENT, "size": 7 if len(scores) < 200 else 4, "opacity": 0.6}
    ends = np.array([values.min(), values.max()])
    fit = line(ends, np.polynomial.Polynomial.fit(values, scores, 1)(ends), STRONG, 1.5)
    x, y = axis(str(values.name), zeroline=False), axis(title, zeroline=False)
    return chart([points(values, scores, marker, scores.index), fit], x, y, 440, showlegend=False)


def _survival(times: pd.Series, events: pd.Series, name: str, colour: str) -> dict[str, Any]:
    """Kaplan and Meier's curve."""
    at = events.groupby(times).agg(["sum", "size"])
    left = (1 - at["sum"] / at["size"][::-1].cumsum()[::-1]).cumprod()
    steps = {"shape": "hv", "color": colour, "width": 2}
    return {"x": [0, *left.index], "y": [1, *left], "name": name, "mode": "lines", "line": steps}
