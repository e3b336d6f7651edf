"""Pairs of hubs, by the neighbours that they share."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import condition_toolbar
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import LINKS, explained
from dashboard.figures.hubs import pair_bars, pair_effect
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of
from dashboard.pages.hubs.ranks import chosen_top, more_hubs, top_picker
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(bars(view), listing(view))]


def _pairs(view: View) -> pd.DataFrame:
    centralities_of(view, [view.condition], "degree")  # Refuses a network that is too sparse.
    found = view.analysis(engine.hub_pairs, view.condition, chosen_top(view))
    if found.table.empty:
        raise Empty(f"{found.notes[-1]}.", more_hubs(view) | view.more_edges)
    return found.table


@content("hubs-pairs-controls")
def controls(view: View) -> Component:
    return condition_toolbar(view, top_picker(view))


@figure(
    "hubs-pairs-bars",
    "Hubs that share neighbours",
    "Two hubs with many neighbours in common may act on one process. Click a bar to see both.",
    12,
)
def bars(view: View) -> Figure:
    return pair_bars(_pairs(view), view.colours[view.condition])


@table(
    "hubs-pairs-listing",
    "Pairs of hubs",
    "Hubs here are by degree. Click a row to see both on the network.",
)
def listing(view: View) -> pd.DataFrame:
    frame = explained(
        _pairs(view),
        shared="The number of neighbours that both have.",
        jaccard="The shared neighbours, over the neighbours of either.",
        linked="Whether an edge joins the two hubs.",
    )
    effects = map(pair_effect, frame["gene_a"], frame["gene_b"])
    frame[LINKS] = [{"Network": effect} for effect in effects]
    return frame
