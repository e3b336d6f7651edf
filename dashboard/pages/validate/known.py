"""The overlap of the edges with known interactions."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar, list_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.lists import chosen_list
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(bars(view), tests(view))]


def _overlap(view: View) -> engine.Findings:
    return view.analysis(engine.known_overlap, chosen_list(view, "known", "pairs"), view.conditions)


@content("validate-known-controls")
def controls(view: View) -> Component:
    help_ = "Pairs of genes known to interact. Upload a file with two columns of names."
    return conditions_toolbar(view, list_picker(view, "known", "pairs", "Interactions", help_))


@figure(
    "validate-known-bars",
    "Edges that are known interactions",
    "A bar above both marks recovers known biology beyond chance, and beyond well-studied hubs.",
    12,
)
def bars(view: View) -> Figure:
    found = _overlap(view)
    view.say(*found.notes)
    return figures.overlap_bars(found.table, view.colours)


@table(
    "validate-known-tests",
    "Tests of the overlap",
    "Pairs that the run was given as known are left out.",
)
def tests(view: View) -> pd.DataFrame:
    return explained(
        _overlap(view).table,
        known="The edges that are known interactions.",
        expected="How many would be, among as many random pairs.",
        fold="Known over expected.",
        shuffled="How many would be, with the genes shuffled among those of like degree.",
        p_value="From 199 such shuffles, so it is never below 0.005.",
    )
