"""The colours and the look that all figures share.

Figures are plain dicts, which are many times quicker to build than Plotly's classes. A point's
`customdata` is the effect of a click on it.
"""

import colorsys
import html
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.data.hierarchy import Hierarchy

Figure = dict[str, Any]
Trace = dict[str, Any]

ACCENT = "#4263eb"
GREY = "#9aa3b2"
FAINT = "rgba(140, 150, 170, 0.35)"
POSITIVE, NEGATIVE = "#8593ab", "#e0592a"
BLUE, RED = "#2578dd", "#dc3545"

# These run from weak to strong, so each has a twin that does so on a dark page.
PALEST, WEAK, STRONG = "#f1f5fa", "#b9c0cd", "#66738a"
SEQUENTIAL = ["#cfe3f2", "#7fc0d4", "#3a8fc0", "#2557a7", "#1b2a6b"]
DIVERGING = ["#1f5fb8", "#79aee8", PALEST, "#f0907f", "#c4242f"]
TWINS = (
    {PALEST: "#232b3b", WEAK: "#5f6b82", STRONG: "#aab4c6"}
    | {DIVERGING[1]: "#244673", DIVERGING[3]: "#772a35"}
    | dict(zip(SEQUENTIAL, ["#3b4a68", "#305a92", "#2a70b8", "#2489d6", "#8ff3f5"], strict=True))
)

# After Okabe and Ito's palette, then Paul Tol's, which are safe for colour-blind readers. Their
# darkest colours are lightened, so that a condition has one colour on light and dark pages.
CONDITIONS = [
    *("#1482cc", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#8468d6", "#999933", "#b5446e", "#44aa99", "#ddcc77", "#bb55aa"),
]
MODULES = [
    *("#5a8bc0", "#f28e2b", "#59a14f", "#e15759", "#b07aa1", "#3bb3b0", "#e5bf32", "#ab8169"),
    *("#ff9da7", "#8a76e0", "#8cc5ee", "#a2c94f", "#d0478f", "#ffbe7d", "#38977f", "#c9a8e8"),
]
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', sans-serif"
INK = {False: ("#ffffff", "#2b3345", "#e9ecf2"), True: ("#1c212c", "#d5dae5", "#2d3443")}
MARKUP = {"hovertemplate", "texttemplate", "customdata", "family"}
COLOURED = {
    *("data", "marker", "line", "color", "colorscale"),
    *("edges", "legends", "items", "colour", "explorer", "scale"),
}
"""The keys of figures, and then of drawings, under which a colour may have a twin."""


def _colour(palette: list[str], number: int) -> str:
    """Past the palette, hues go round by the golden angle and lightness alternates."""
    if number < len(palette):
        return palette[number]
    rgb = colorsys.hls_to_rgb(number * 0.381966 % 1, (0.5, 0.59, 0.68)[number % 3], 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)


def condition_colours(hierarchy: Hierarchy) -> dict[str, str]:
    """The leaves take the first, most distinct colours."""
    order = dict.fromkeys([*hierarchy.leaves, *hierarchy])
    colours = {c.name: _colour(CONDITIONS, n) for n, c in enumerate(c for c in order if c.path)}
    return {hierarchy.root.name: "#7b88a1"} | colours


def module_colour(number: int) -> str:
    """-1 stands for no module."""
    return GREY if number < 0 else _colour(MODULES, number)


def blend(scale: list[str], shares: Iterable[float]) -> list[str]:
    """The colours at these shares (0 to 1) of a scale."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in scale])
    at = np.nan_to_num(np.fromiter(shares, float)) * (len(scale) - 1)
    rgb = np.column_stack([np.interp(at, range(len(scale)), channel) for channel in stops.T])
    return ["#" + bytes(row).hex() for row in rgb.round().astype(np.uint8)]


def colour_scale(scale: list[str]) -> list[list[Any]]:
    return [[number / (len(scale) - 1), colour] for number, colour in enumerate(scale)]


def gene_effects(genes: Iterable[str]) -> list[dict[str, Any]]:
    return [{"inspect": ["gene", gene]} for gene in genes]


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def points(x: Any, y: Any, marker: Trace, hints: Any, **more: Any) -> Trace:
    """Markers that show their `hints` on hover. `more` may label them with `text`."""
    mode = {"mode": "markers+text", "cliponaxis": False} if "text" in more else {"mode": "markers"}
    return {"x": x, "y": y, "marker": marker, "hovertext": hints, "hoverinfo": "text"} | mode | more


def line(x: Any, y: Any, colour: str, width: float = 1, dash: str = "solid", **more: Any) -> Trace:
    """A line that is no data of its own. None breaks it."""
    look = {"mode": "lines", "line": {"color": colour, "width": width, "dash": dash}}
    return {"x": x, "y": y, "hoverinfo": "skip", "showlegend": False} | look | more


def bars(x: Any, y: Any, colours: Any, **more: Any) -> Trace:
    """With `orientation="h"` they run across. Any `text` stands beyond their ends."""
    labels = {"textposition": "outside", "cliponaxis": False} if "text" in more else {}
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colours}} | labels | more


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    heading = {"text": title, "side": "right" if len(title) > 2 else "top"}
    return {"title": heading, "thickness": 10, "outlinewidth": 0} | more


def heat_map(z: Any, scale: list[str], span: tuple[float, float], **more: Any) -> Trace:
    tiles = {"type": "heatmap", "z": z, "zmin": span[0], "zmax": span[1], "xgap": 2, "ygap": 2}
    return tiles | {"colorscale": colour_scale(scale), "showscale": "colorbar" in more} | more


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | options


def chart(
    traces: list[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 320, **layout: Any
) -> Figure:
    """Long, slanted names add to the height, or they would take it from the plot."""
    if x.get("tickangle") and (names := x.get("categoryarray")):
        height += 5 * min(max(max(map(len, names)) - 8, 0), 30)
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "height": height} | layout}


def showing(shown: int, total: int, things: str) -> str:
    """For a figure's `meta`, which its panel prints: what it has no room for, if anything."""
    return f"Showing the first {shown:,} of {total:,} {things}." if shown < total else ""


def guide(*, x: float | None = None, y: float | None = None, label: str = "") -> dict[str, Any]:
    """A dashed line across the plot, for `shapes`."""
    across = {"xref": "x domain", "x0": 0, "x1": 1, "y0": y, "y1": y}
    down = {"yref": "y domain", "y0": 0, "y1": 1, "x0": x, "x1": x}
    text = {"text": label, "textposition": "end", "yanchor": "top", "font": {"size": 11}}
    dashed = {"color": GREY, "width": 1, "dash": "dash"}
    return {"type": "line", "line": dashed, "label": text} | (across if x is None else down)


def finish(figure: Figure, *, dark: bool) -> Figure:
    """Apply the theme, and escape every string, since Plotly reads HTML in labels."""
    paper, ink, rule = INK[dark]
    ruled = {"gridcolor": rule, "linecolor": rule, "zerolinecolor": FAINT, "automargin": True}
    ruled |= {"title": {"standoff": 8, "font": {"size": 12}}, "ticklabelstandoff": 3}
    template = {
        "font": {"family": FONT, "size": 12, "color": ink},
        "paper_bgcolor": paper,
        "plot_bgcolor": paper,
        "colorway": [ACCENT, *CONDITIONS[1:]],
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "xaxis": ruled,
        "yaxis": ruled,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": paper, "bordercolor": GREY, "font": {"color": ink}},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "barcornerradius": 2,
    }
    finished = _escaped(figure)
    finished["layout"]["template"] = {"layout": template}
    return darkened(finished) if dark else finished


def darkened(value: Any) -> Any:
    """A figure or a drawing, with the twins of its colours."""
    if isinstance(value, dict):
        return value | {key: darkened(value[key]) for key in COLOURED.intersection(value)}
    if isinstance(value, list):
        return [darkened(part) for part in value]
    return TWINS.get(value, value) if isinstance(value, str) else value


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, dict):
        return {key: part if key in MARKUP else _escaped(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(part) for part in value]
    if hasattr(value, "dtype"):
        return value.tolist() if value.dtype.kind in "biuf" else _escaped(value.tolist())
    return value
