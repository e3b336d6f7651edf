"""The top hubs of each condition: which are conserved, and which change."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, row, stats
from dashboard.components.controls import conditions_toolbar, measure_picker, segments
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import group_buttons
from dashboard.components.tables import LINKS, explained, with_factors
from dashboard.figures.ranks import rank_dots, rank_map
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of
from dashboard.view import Buttons, Empty, View
from engine.messages import InputError

TOPS = ["10", "25", "50", "100"]


def layout(view: View) -> list[Component]:
    return [controls(view), totals(view), cards(heat_map(view), changes(view), listing(view))]


def chosen_top(view: View) -> int:
    return int(view.choice("top", TOPS))


def more_hubs(view: View) -> Buttons:
    most = TOPS[-1]
    return {} if str(chosen_top(view)) == most else {f"Take the top {most}": {"top": most}}


def top_picker(view: View) -> Component:
    help_ = "More samples give more edges, so a hub is defined by its rank within its condition."
    return segments("top", "Hubs are the top", TOPS, str(chosen_top(view)), help_)


@content("hubs-ranks-controls")
def controls(view: View) -> Component:
    return conditions_toolbar(view, measure_picker(view), top_picker(view))


@content("hubs-ranks-totals")
def totals(view: View) -> list[Component]:
    try:
        central = centralities_of(view)
    except InputError:  # The panels below say why.
        return []
    hubs = engine.top_hubs(central, chosen_top(view)).table
    group = "hubs", central.measure, str(chosen_top(view)), *central.values.columns
    buttons = row(html.Strong("These hubs"), *group_buttons(*group))
    if central.values.shape[1] < 2:
        return [buttons]
    counts = {
        "genes are a hub somewhere": len(hubs),
        "are conserved: a hub in every condition": int(hubs["conserved"].sum()),
        "are a hub in several": int((hubs["hub_in"] > 1).sum()),
        "are a hub in one only": int((hubs["hub_in"] == 1).sum()),
    }
    if central.values.shape[1] == 2:
        del counts["are a hub in several"]
    return [stats(counts), buttons]


@figure(
    "hubs-ranks-heat-map",
    "Top hubs",
    "Rank 1 is a condition's most central gene. A column of strong colour is conserved.",
    12,
)
def heat_map(view: View) -> Figure:
    central = centralities_of(view)
    hubs = engine.top_hubs(central, chosen_top(view))
    if hubs.table.empty:
        raise Empty(f"{hubs.notes[-1]}.", more_hubs(view) | view.more_edges)
    view.say(*hubs.notes)
    ranks = central.ranks.loc[hubs.table["gene"]]
    factors = view.dataset.annotation["transcription_factor"]
    return rank_map(
        ranks, view.labels(view.conditions), "Hub, grouped by where it ranks best", factors
    )


@figure(
    "hubs-ranks-changes",
    "Differentially central genes",
    "A long line is a gene that is central in one condition and not in another. Ranks also differ "
    "by chance: this is an ordering, and 'Specific hubs' has a test.",
    12,
)
def changes(view: View) -> Figure:
    central = centralities_of(view)
    genes = central.changes()["gene"]
    return rank_dots(central.ranks.loc[genes], view.colours, central.measure)


@table(
    "hubs-ranks-listing",
    "Centrality by condition",
    "The most conserved hubs come first. Click a row for its edges.",
)
def listing(view: View) -> pd.DataFrame:
    frame = explained(
        centralities_of(view).table(chosen_top(view)),
        hub_in="The number of conditions where the gene is a hub.",
        conserved="Whether it is a hub in all of them.",
        change="Differential centrality: how far its best rank stands out from its others.",
    )
    frame[LINKS] = [{"Neighbours": {"tab": "gene", "gene": gene}} for gene in frame["gene"]]
    return with_factors(view, frame)
