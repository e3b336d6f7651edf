"""Hubs of the edges that a test finds stronger in one condition than in all other samples."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.findings import conditions_toolbar, explained
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import pathways_of
from dashboard.components.tables import LINKS
from dashboard.figures.hubs import specific_bars
from dashboard.figures.theme import Figure
from dashboard.view import Empty, View

MOST_CONDITIONS = 8
"""Each takes a test of its own."""


def layout(view: View) -> list[Component]:
    return [controls(view), cards(bars(view), listing(view))]


def _hubs(view: View) -> engine.Findings:
    if not all(view.dataset.hierarchy[name].path for name in view.conditions):
        raise Empty("This network holds all samples. Specific edges need conditions to compare.")
    if len(view.conditions) > MOST_CONDITIONS:
        first = {
            f"Test the first {MOST_CONDITIONS}": {"conditions": view.conditions[:MOST_CONDITIONS]}
        }
        raise Empty(f"Each condition takes a test. Choose up to {MOST_CONDITIONS} above.", first)
    found = view.analysis(engine.specific_hubs, view.conditions)
    if found.table.empty:
        raise Empty(f"{found.notes[-1]}. More samples reveal more.", view.upper_level)
    return found


@content("hubs-specific-controls")
def controls(view: View) -> Component:
    return conditions_toolbar(view)


@figure(
    "hubs-specific-bars",
    "Hubs of the condition-specific edges",
    "An edge counts only where a test finds it stronger in one condition than in the rest.",
    12,
)
def bars(view: View) -> Figure:
    found = _hubs(view)
    view.say(found.notes[-1])
    return specific_bars(found.table, view.colours)


@table(
    "hubs-specific-listing",
    "Genes with specific edges",
    "The most come first. The Compare page shows each edge's test.",
)
def listing(view: View) -> pd.DataFrame:
    hubs = _hubs(view).table
    links = [
        {"Pathways": pathways_of("genes", gene, *partners)}
        for gene, partners in zip(hubs["gene"], hubs["partner_genes"], strict=True)
    ]
    return explained(
        hubs.assign(**{LINKS: links}),
        specific="The gene's edges that are stronger in this condition than in the rest.",
        weaker="Its edges that are weaker here than in the rest.",
        shared="Its edges that both have, with no supported difference.",
        partner_genes="The other ends of its specific edges.",
    )
