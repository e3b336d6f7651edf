"""Whether the genes of a list are central."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar, list_picker, measure_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of, chosen_measure
from dashboard.lookups.lists import chosen_list
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(curves(view), tests(view), ranks(view))]


def _drivers(view: View) -> engine.HubCheck:
    drivers, measure = chosen_list(view, "drivers", "genes"), chosen_measure(view, "degree")
    networks = list(centralities_of(view, measure=measure).values)
    return view.analysis(engine.drivers_among_hubs, drivers, networks, measure=measure)


@content("validate-drivers-controls")
def controls(view: View) -> Component:
    help_ = "Genes expected to be central, such as cancer drivers. Upload a file with one a line."
    drivers = list_picker(view, "drivers", "genes", "Driver genes", help_)
    return conditions_toolbar(view, measure_picker(view, "degree"), drivers)


@figure(
    "validate-drivers-curves",
    "Driver genes among hubs",
    "A curve above the diagonal finds the listed genes among the central ones.",
    12,
)
def curves(view: View) -> Figure:
    check, measure = _drivers(view), chosen_measure(view, "degree")
    view.say(*check.notes)
    return figures.driver_curves(check.table, check.genes, measure, view.colours)


@table(
    "validate-drivers-tests",
    "Tests of the ranking",
    "Whether the listed genes rank higher than the rest.",
    7,
)
def tests(view: View) -> pd.DataFrame:
    return explained(
        _drivers(view).table.drop(columns="listed"),
        statistic="The listed genes' greatest lead over the others, from 0 to 1.",
        p_value="The one-sided Kolmogorov–Smirnov test, allowing for co-expressed genes.",
        q_value="The p-value, adjusted for testing every condition.",
    )


@table(
    "validate-drivers-ranks", "The listed genes", "Rank 1 is the most central gene of a network.", 5
)
def ranks(view: View) -> pd.DataFrame:
    return _drivers(view).genes[["gene", "network", "rank"]].sort_values("rank", kind="stable")
