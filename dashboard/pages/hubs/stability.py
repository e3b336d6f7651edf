"""How stable each hub is, from the posterior or the subsamples."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.findings import condition_toolbar, explained
from dashboard.components.panels import content, figure, table
from dashboard.figures import hubs as figures
from dashboard.figures.theme import Figure
from dashboard.pages.hubs.ranks import chosen_top, top_picker
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(intervals(view), listing(view))]


@content("hubs-stability-controls")
def controls(view: View) -> Component:
    return condition_toolbar(view, top_picker(view))


@figure(
    "hubs-stability-intervals",
    "How stable each hub is",
    "The dot is its rank in the network, and the line spans 90% of plausible networks. The "
    "percentage says how often it stays a hub, above the dashed line.",
    12,
)
def intervals(view: View) -> Figure:
    found = view.analysis(engine.hub_stability, view.condition, chosen_top(view))
    view.say(*found.notes)
    hubs = found.table.query("degree > 0")
    return figures.stability(hubs, chosen_top(view), view.colours[view.condition])


@table(
    "hubs-stability-listing",
    "Stability of every gene",
    "Low and high bound the middle 90% of plausible networks.",
)
def listing(view: View) -> pd.DataFrame:
    return explained(
        view.analysis(engine.hub_stability, view.condition, chosen_top(view)).table,
        stability="The share of plausible networks in which the gene is a hub.",
        expected_degree="The sum of its pairs' probabilities, with those below the cut.",
    )
