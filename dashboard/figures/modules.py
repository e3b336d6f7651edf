"""How modules were found, and what Mp does to them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.special import logit

from dashboard.figures.theme import (
    ACCENT,
    GREY,
    STRONG,
    Figure,
    axis,
    bars,
    chart,
    gene_effects,
    guide,
    line,
    module_colour,
    points,
)
from engine.arrays import Floats
from engine.modules.extension import Extended, membership_posterior
from engine.modules.power import GOOD_FIT
from engine.results.modules import Detection, Modules

ADVISED_SIZE = 300
BOUNDARY_POINTS = 50


def scale_free_fit(detection: Detection) -> Figure:
    fit = detection.scale_free
    chosen = fit["power"] == detection.power
    marker = {
        "color": np.where(chosen, ACCENT, GREY),
        "size": np.where(chosen, 14, 7),
        "opacity": 1,
    }
    hints = [
        f"β = {row.power}: R² = {row.r_squared:.2f}\nmean connectivity {row.mean_connectivity:.3g}"
        for row in fit.itertuples()
    ]
    label = np.where(chosen, f"β = {detection.power}", "")
    dots = points(
        fit["power"], fit["r_squared"], marker, hints, text=label, textposition="top left"
    )
    dots |= {"mode": "lines+markers+text", "line": {"color": GREY, "width": 1}}
    x, y = axis("Soft power β"), axis("Scale-free fit, R²", range=[0, 1.08])
    return chart([dots], x, y, shapes=[guide(y=GOOD_FIT, label=f"{GOOD_FIT:.2f}")])


def branches(linkage: Floats, hang: float | None = None) -> tuple[list[Any], list[Any]]:
    """A dendrogram as one broken line: its places along the leaves, and its heights.

    Leaves reach down to 0, or hang this far below their joins.
    """
    leaves = len(linkage) + 1
    place = [*np.argsort(leaves_list(linkage)).tolist(), *[0.0] * len(linkage)]
    along: list[Any] = []
    up: list[Any] = []
    for node, (left, right, height, _) in enumerate(linkage.tolist(), leaves):
        pair = int(left), int(right)
        foot = 0 if hang is None else height - hang
        low = [foot if child < leaves else linkage[child - leaves, 2] for child in pair]
        first, second = (place[child] for child in pair)
        place[node] = (first + second) / 2
        along += [first, first, second, second, None]
        up += [*(round(float(h), 4) for h in (low[0], height, height, low[1])), None]
    return along, up


def dendrogram(modules: Modules, detection: Detection) -> Figure:
    x, y = branches(detection.linkage, 0.03 * float(np.ptp(detection.linkage[:, 2]) or 1))
    order = modules.labels[leaves_list(detection.linkage)].tolist()
    runs = [(module, len(list(run))) for module, run in groupby(order)]
    widths = np.array([width for _, width in runs])
    colours = [module_colour(m) for m, _ in runs]
    strip = bars(np.cumsum(widths) - widths / 2 - 0.5, [1] * len(runs), colours, width=widths) | {
        "yaxis": "y2",
        "hovertext": [modules.names[m] if m >= 0 else "no module" for m, _ in runs],
        "hoverinfo": "text",
        "customdata": [{"module": modules.names[m]} if m >= 0 else {} for m, _ in runs],
    }
    strip["marker"] = {"color": colours, "line": {"width": 0}, "cornerradius": 0}
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return chart(
        [line(x, y, STRONG, 0.6), strip],
        axis("Genes, coloured by module", anchor="y2", **bare),
        axis("1 − topological overlap", domain=[0.13, 1]),
        yaxis2={"domain": [0, 0.1], "visible": False, "fixedrange": True},
        showlegend=False,
    )


def module_sizes(modules: Modules, extended: Extended) -> Figure:
    core, total = modules.core.sum(axis=1), extended.members.sum(axis=1)
    colours = [module_colour(module) for module in range(len(core))]
    effects = [{"module": module} for module in modules.names]
    traces = [
        bars(modules.names, genes, [c + opacity for c in colours], name=name, customdata=effects)
        | {"hovertemplate": "%{x}: %{y} " + name + "<extra></extra>"}
        for name, genes, opacity in [("primary members", core, ""), ("added", total - core, "66")]
    ]
    advice = [guide(y=ADVISED_SIZE, label="SHINE's advised limit")]
    return chart(
        traces,
        axis("Module", type="category", tickangle=-45),
        axis("Genes"),
        360,
        barmode="stack",
        legend={"traceorder": "normal"},
        shapes=advice if total.max() > 0.7 * ADVISED_SIZE else [],
    )


def membership(
    modules: Modules, extended: Extended, module: int, mp: float, genes: Sequence[str]
) -> Figure:
    """Every gene on the module's (MM1, MM2), and the line where its posterior is Mp."""
    core, members, colour = modules.core[module], extended.members[module], module_colour(module)
    groups = [
        ("outside", ~members, {"color": GREY, "size": 4, "opacity": 0.45}),
        ("added", members & ~core, {"color": colour, "size": 7, "symbol": "circle-open"}),
        ("primary members", core, {"color": colour, "size": 7}),
    ]
    traces: list[dict[str, Any]] = []
    for name, chosen, marker in groups:
        names = [genes[gene] for gene in np.flatnonzero(chosen).tolist()]
        x, y = modules.mm1[module, chosen].round(3), modules.mm2[module, chosen].round(3)
        title = f"{name} ({len(names):,})"
        traces.append(points(x, y, marker, names, name=title, customdata=gene_effects(names)))
    if 0 < mp < 1:
        steps = np.linspace(0, 1, BOUNDARY_POINTS)
        posterior = membership_posterior(modules, module, steps, steps[:, None])
        traces.append(
            {
                "type": "contour",
                "name": f"Mp = {mp:g}",
                "x": steps,
                "y": steps,
                "z": logit(posterior.clip(1e-12, 1 - 1e-12)).round(2),
                "contours": {"start": logit(mp), "end": logit(mp), "size": 1, "coloring": "none"},
                "line": {"color": STRONG, "width": 1.5, "dash": "dash"},
                "hoverinfo": "skip",
            }
        )
    return chart(
        traces,
        axis(f"MM1: correlation with {modules.names[module]}'s first component", range=[0, 1.01]),
        axis("MM2: with its second", range=[0, 1.01]),
        360,
    )
