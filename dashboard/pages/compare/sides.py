"""The two sides' networks, on one map."""

from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.components.panels import content, graph
from dashboard.figures.comparison import one_side
from dashboard.figures.graph import MOST_EDGES, Drawing
from dashboard.pages.compare.pair import comparison, controls, regulated, require_edges, totals
from dashboard.store.memory import open_atlas
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [controls(view), panels(view)]


@content("compare-sides")
def panels(view: View) -> list[Component]:
    require_edges(view)
    return [totals(view), cards(first(view), second(view))]


def _side(view: View, side: str) -> Drawing:
    compared, result = comparison(view), view.result
    own, edges = getattr(compared, side), int(compared.edges[f"called_{side}"].sum())
    shown = f", the strongest {MOST_EDGES // 2:,} shown" if edges > MOST_EDGES // 2 else ""
    view.say(f"{own.name} (n = {own.size:,}): {edges:,} edges{shown}")
    titles = list(result.modules.names) if result.modules else []
    return one_side(
        result, compared, side, regulated(view), open_atlas(result, 1.25), titles, view.colours
    )


@graph(
    "compare-sides-first",
    "The condition",
    "Zoom (Ctrl+scroll) or drag in one, and the other follows.",
    6,
)
def first(view: View) -> Drawing:
    return _side(view, "first")


@graph(
    "compare-sides-second",
    "What it is compared against",
    "Only the thick edges are supported as different.",
    6,
)
def second(view: View) -> Drawing:
    return _side(view, "second")
