"""How stable each hub is, from learning again on halves of the subjects."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import condition_toolbar, measure_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures import hubs as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of, chosen_measure
from dashboard.pages.hubs.ranks import chosen_top, top_picker
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(intervals(view), listing(view))]


@content("hubs-stability-controls")
def controls(view: View) -> Component:
    return condition_toolbar(view, measure_picker(view), top_picker(view))


def _stability(view: View) -> engine.Findings:
    measure = centralities_of(view, [view.condition]).measure
    return view.analysis(engine.hub_stability, view.condition, chosen_top(view), measure=measure)


@figure(
    "hubs-stability-intervals",
    "Would these hubs repeat?",
    "The dot is a hub's rank here, and the line spans its likely ranks in a new study of this "
    f"size. The percentage is its chance of staying above the dashed line: filled from "
    f"{figures.STABLE:.0%}.",
    12,
)
def intervals(view: View) -> Figure:
    found, measure = _stability(view), chosen_measure(view)
    view.say(*found.notes)
    hubs = found.table[found.table[measure] > 0]
    return figures.stability(hubs, chosen_top(view), measure, view.colours[view.condition])


@table("hubs-stability-listing", "Stability of every gene", "The best hub comes first.")
def listing(view: View) -> pd.DataFrame:
    return explained(
        _stability(view).table,
        stability="The chance that the gene is a hub in a new study of this size.",
        rank_low="With 'Rank high', this bounds its rank in about nine such studies of ten.",
    )
