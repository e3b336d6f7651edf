"""The data behind one gene or one edge."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.theme import GREY, Figure, Trace, axis, chart, points
from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, correlation, standardise

Groups = Mapping[str, Ints]
"""Samples by the name of their condition."""


def expression_boxes(
    dataset: Dataset, gene: int, groups: Groups, colours: Mapping[str, str], height: int = 0
) -> Figure:
    values = pd.Series(dataset.expression[:, gene], dataset.sheet.index)
    own = {name: values.iloc[samples] for name, samples in groups.items()}
    title = f"Expression of {dataset.genes[gene]}"
    return sample_boxes(own, colours, title, height or 80 + 36 * len(own))


def box(colour: str, size: int, hints: Any, **more: Any) -> Trace:
    """A box with all its points on it."""
    dots = {"boxpoints": "all", "pointpos": 0, "jitter": 0.7, "hoveron": "points"}
    look = {"line": {"width": 1.2}, "marker": {"color": colour, "size": size, "opacity": 0.65}}
    return {"type": "box", "hovertext": hints} | dots | look | more


def sample_boxes(
    groups: Mapping[str, pd.Series], colours: Mapping[str, str], title: str, height: int
) -> Figure:
    """Each group's samples as points, on a box."""
    few = sum(map(len, groups.values())) <= 100
    boxes = [
        box(colours.get(name, GREY), 7 if few else 4, scores.index, x=scores, hoverinfo="text+x")
        | {"name": f"{name} ({len(scores):,})"}
        for name, scores in groups.items()
    ]
    y = {"autorange": "reversed", "type": "category"}
    return chart(boxes, axis(title, zeroline=False), y, height, showlegend=False)


def scatter_plots(
    dataset: Dataset, a: int, b: int, groups: Groups, colours: Mapping[str, str]
) -> Figure:
    """Gene b against gene a, in a small plot for each condition, all on the same axes."""
    across = min(len(groups), 2)
    down = -(-len(groups) // across)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for number, (name, samples) in enumerate(groups.items()):
        values, own = dataset.expression[samples][:, [a, b]], str(number + 1) * (number > 0)
        r = correlation(standardise(dataset.values[samples][:, [a, b]]))[0, 1]
        marker = {"color": colours.get(name, GREY), "size": 4, "opacity": 0.6}
        dots = points(values[:, 0], values[:, 1], marker, dataset.sheet.index[samples])
        traces.append(dots | {"xaxis": f"x{own}", "yaxis": f"y{own}"})
        lowest, leftmost = number + across >= len(groups), number % across == 0
        for letter, gene, outer in [("x", a, lowest), ("y", b, leftmost)]:
            layout[f"{letter}axis{own}"] = axis(
                dataset.genes[gene] if outer else "",
                range=_span(dataset.expression[:, gene]),
                showticklabels=outer,
                zeroline=False,
            )
        place = {"xref": f"x{own} domain", "yref": f"y{own} domain", "x": 0, "y": 1}
        title = {"text": f"{name}, r = {r:.2f}", "showarrow": False, "yanchor": "bottom"}
        layout["annotations"].append(place | title | {"xanchor": "left"})
    layout["grid"] = {"rows": down, "columns": across, "pattern": "independent"}
    layout["grid"] |= {"xgap": 0.08, "ygap": 0.2}
    x, y = layout.pop("xaxis"), layout.pop("yaxis")
    return chart(traces, x, y, 60 + 160 * down, showlegend=False, margin={"t": 24}, **layout)


def _span(values: Floats) -> list[float]:
    margin = 0.05 * float(np.ptp(values))
    return [float(values.min()) - margin, float(values.max()) + margin]
