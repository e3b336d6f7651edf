"""Proximity to the seeds, compared across conditions by rank."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures.ranks import rank_dots, rank_map
from dashboard.figures.theme import Figure
from dashboard.pages.propagate import seeds
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    panels = cards(heat_map(view), changes(view), listing(view))
    return [seeds.controls(view), controls(view), seeds.summary(view), panels]


@content("propagate-across-controls")
def controls(view: View) -> Component:
    return conditions_toolbar(view)


@figure(
    "propagate-across-heat-map",
    "Closest in each condition",
    "Rank 1 is closest. A column of strong colour is close everywhere.",
    12,
)
def heat_map(view: View) -> Figure:
    spread = seeds.propagation(view, view.conditions)
    reached = spread.ranks[spread.scores.loc[spread.ranks.index].any(axis=1)]
    if reached.empty:
        raise Empty("The seeds' edges lead to no other gene.", view.more_edges)
    return rank_map(reached, view.labels(view.conditions), "Gene, grouped by where it is closest")


@figure(
    "propagate-across-changes",
    "Where proximity changes",
    "A long line is a gene that is close in one condition and far in another. Ranks also differ by "
    "chance: this is an ordering, and 'Two conditions' has a test.",
    12,
)
def changes(view: View) -> Figure:
    spread = seeds.propagation(view, view.conditions)
    return rank_dots(spread.ranks.loc[spread.differences()["gene"]], view.colours, "proximity")


@table("propagate-across-listing", "Proximity by condition", "The greatest change comes first.")
def listing(view: View) -> pd.DataFrame:
    return explained(
        seeds.propagation(view, view.conditions).across(),
        change="How far the gene's best rank stands out from its others.",
        highest_in="The condition where it ranks closest to the seeds.",
    )
