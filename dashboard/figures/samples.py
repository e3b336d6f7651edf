"""The samples, by their principal components."""

from collections.abc import Mapping

import numpy as np

from dashboard.figures.theme import Figure, axis, chart
from engine.data.overview import Overview

MOST_IN_LEGEND = 16


def principal_components(overview: Overview, colours: Mapping[str, str]) -> Figure:
    traces = [
        {
            "name": f"{name} ({len(own):,})",
            "x": own["pc1"].round(2),
            "y": own["pc2"].round(2),
            "mode": "markers",
            "marker": {
                "color": colours[name],
                "symbol": np.where(own["outlying"], "x", "circle"),
                "size": np.where(own["outlying"], 12, 6),
                "opacity": 0.75,
                "line": {"width": 0},
            },
            "hovertext": [f"{sample}\n{name}" for sample in own.index],
            "hoverinfo": "text",
        }
        for name, own in overview.samples.groupby("condition")
    ]
    x, y = (
        axis(f"Component {number} ({share:.0%} of the variance)", zeroline=False)
        for number, share in enumerate(overview.explained[:2], 1)
    )
    return chart(
        traces,
        x,
        y,
        380,
        showlegend=len(traces) <= MOST_IN_LEGEND,
        legend={"itemsizing": "constant"},
    )
