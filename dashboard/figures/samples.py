"""The samples, by their principal components."""

from collections.abc import Mapping

import numpy as np

from dashboard.figures.theme import Figure, axis, chart, points
from engine.data.overview import Overview

MOST_IN_LEGEND = 16


def principal_components(overview: Overview, colours: Mapping[str, str]) -> Figure:
    traces = []
    for name, own in overview.samples.groupby("condition"):
        marker = {
            "color": colours[name],
            "symbol": np.where(own["outlying"], "x", "circle"),
            "size": np.where(own["outlying"], 12, 6 if len(overview.samples) > 100 else 9),
            "opacity": 0.75,
            "line": {"width": 0},
        }
        hints, title = [f"{sample}\n{name}" for sample in own.index], f"{name} ({len(own):,})"
        traces.append(points(own["pc1"].round(2), own["pc2"].round(2), marker, hints, name=title))
    x, y = (
        axis(f"Component {number} ({share:.0%} of the variance)", zeroline=False)
        for number, share in enumerate(overview.explained[:2], 1)
    )
    legend = len(traces) <= MOST_IN_LEGEND
    return chart(traces, x, y, 380, showlegend=legend, legend={"itemsizing": "constant"})
