"""The tree of conditions."""

from collections.abc import Mapping

from dashboard.figures.theme import FAINT, Figure, axis, chart, line, points
from engine.data.dataset import Dataset


def hierarchy_tree(dataset: Dataset, colours: Mapping[str, str]) -> Figure:
    hierarchy = dataset.hierarchy
    conditions, learnable = list(hierarchy), dataset.learnable()
    height = {leaf.name: float(row) for row, leaf in enumerate(hierarchy.leaves)}
    for condition in reversed(conditions):
        if below := [height[child.name] for child in hierarchy.children(condition.name)]:
            height[condition.name] = (min(below) + max(below)) / 2
    x: list[float | None] = []
    y: list[float | None] = []
    for condition in conditions:
        if condition.parent:
            depth, top, own = condition.depth, height[condition.parent], height[condition.name]
            x += [depth - 1, depth - 0.3, depth - 0.3, depth, None]
            y += [top, top, own, own, None]
    leaves = hierarchy.leaves
    marker = {
        "color": [colours[condition.name] for condition in conditions],
        "size": [9 + 25 * (c.size / hierarchy.root.size) ** 0.5 for c in conditions],
        "symbol": ["circle" if c in learnable else "circle-open" for c in conditions],
        "opacity": 1,
    }
    dots = points(
        [condition.depth for condition in conditions],
        [height[condition.name] for condition in conditions],
        marker,
        [f"{condition.name}: {condition.size:,} samples" for condition in conditions],
        text=[f"{c.path[-1] if c.path else 'all'} · {c.size:,}" for c in conditions],
        textposition=["middle right" if c in leaves else "top center" for c in conditions],
        customdata=[
            {"page": "network", "level": c.depth, "condition": c.name} if c in learnable else {}
            for c in conditions
        ],
    )
    levels = ["all samples", *hierarchy.levels]
    ticks = {"tickvals": list(range(len(levels))), "ticktext": levels}
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    return chart(
        [line(x, y, FAINT, 2), dots],
        axis("Level", range=[-0.3, len(levels) - 0.35], **ticks, **plain),
        {"visible": False, "range": [len(leaves) - 0.5, -0.7], "fixedrange": True},
        max(300, 70 + 24 * len(leaves)),
        showlegend=False,
    )
