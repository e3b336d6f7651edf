"""How alike all of a run's networks are."""

from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.panels import figure
from dashboard.figures.overlaps import similarity_map
from dashboard.figures.theme import Figure
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    return [cards(degrees(view), overlap(view))]


def _map(view: View, measure: str) -> Figure:
    if len(view.result.networks) < 2:
        raise Empty("This run has one network. Learn several to see how alike they are.", "learn")
    alike = view.analysis(engine.similarity)
    view.say(*alike.notes)
    return similarity_map(alike, measure, view.labels(alike.order))


@figure(
    "compare-similarity-degrees",
    "The same hubs?",
    "Near 1, two networks rank genes alike by degree. The tree joins the closest.",
)
def degrees(view: View) -> Figure:
    return _map(view, "kendall")


@figure(
    "compare-similarity-overlap",
    "The same edges?",
    "The share of the smaller network's edges that the other has too.",
)
def overlap(view: View) -> Figure:
    return _map(view, "overlap")
