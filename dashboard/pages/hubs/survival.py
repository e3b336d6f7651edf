"""Centrality against each gene's association with survival."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, toolbar
from dashboard.components.controls import condition_toolbar, measure_picker, segments, select
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures.hubs import survival_scatter
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of, chosen_measure
from dashboard.view import Empty, View
from engine.data.hierarchy import ROOT
from engine.data.survival import likely_columns

AMONG = {"all": "All samples", "own": "This condition"}


def layout(view: View) -> list[Component]:
    return [controls(view), cards(scatter(view), listing(view))]


def _columns(view: View) -> list[str | None]:
    """The sheet's columns for the time and the event: as chosen, or else as their names suggest."""
    sheet = view.dataset.sheet
    likely = zip(["time", "event"], likely_columns(sheet, view.dataset.preparation), strict=True)
    return [view.state[key] if view.state[key] in sheet else column for key, column in likely]


def _survival(view: View) -> engine.HubSurvival:
    view.dataset.require_samples()
    if view.dataset.sheet.columns.empty:
        raise Empty("This needs a sample sheet with a follow-up time and an event.", "data")
    centralities_of(view, [view.condition])  # Refuses a network that is too sparse.
    among = ROOT if view.choice("among", AMONG) == "all" else view.condition
    return view.analysis(
        engine.hub_survival,
        *_columns(view),
        among=among,
        measure=chosen_measure(view),
        networks=view.condition,
    )


def _genes(view: View) -> pd.DataFrame:
    return _survival(view).table.rename(columns={view.condition: chosen_measure(view)})


@content("hubs-survival-controls")
def controls(view: View) -> list[Component]:
    (time, event), columns = _columns(view), list(view.dataset.sheet)
    among = "Whose survival is modelled. All samples give more events, and so more power."
    return [
        condition_toolbar(view, measure_picker(view)),
        toolbar(
            select("time", "Follow-up time", columns, time, "A column of times, in any unit."),
            select("event", "Event", columns, event, "1 or 'dead' for an event; 0 or 'alive'."),
            segments("among", "Patients", AMONG, view.choice("among", AMONG), among),
        ),
    ]


@figure(
    "hubs-survival-scatter",
    "Centrality against survival",
    "Each point is a gene. If hubs matter for survival, the points rise to the right.",
    12,
)
def scatter(view: View) -> Figure:
    view.say(*_survival(view).notes)
    return survival_scatter(_genes(view), chosen_measure(view))


@table(
    "hubs-survival-listing",
    "Survival of every gene",
    "One Cox model a gene, the strongest association first.",
)
def listing(view: View) -> pd.DataFrame:
    return explained(
        _genes(view),
        hazard_ratio="The factor on the risk for each standard deviation of expression.",
        p_value="From the likelihood-ratio test.",
        q_value="The p-value, adjusted for testing every gene.",
    )
