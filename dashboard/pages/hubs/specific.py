"""The genes that are hubs in one condition and not in another, by a test."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, toolbar
from dashboard.components.controls import pair_pickers
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import LINKS, explained
from dashboard.figures.hubs import rank_pairs
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of, two_networks
from dashboard.pages.hubs.ranks import chosen_top, more_hubs, top_picker
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(scatter(view), listing(view))]


def _hubs(view: View) -> engine.Findings:
    return view.analysis(engine.specific_hubs, two_networks(view), top=chosen_top(view))


@content("hubs-specific-controls")
def controls(view: View) -> Component:
    return toolbar(*pair_pickers(view), top_picker(view))


@figure(
    "hubs-specific-scatter",
    "Hubs here, and not there",
    "Each point is a hub of either condition. Ranks also differ by chance, so only the coloured "
    "ones are supported: they differ by more than when the subjects are shuffled.",
    12,
)
def scatter(view: View) -> Figure:
    pair, top = two_networks(view), chosen_top(view)
    each = [centralities_of(view, [name], "connectivity").ranks for name in pair]
    ranks = pd.concat(each, axis=1)
    found = _hubs(view)
    view.say(*found.notes)
    specific = found.table.set_index("gene")["network"]
    hubs = ranks[ranks.min(axis=1) <= top]
    return rank_pairs(hubs, specific, view.colours, "connectivity", "a hub only in", top)


@table(
    "hubs-specific-listing",
    "Specific hubs",
    "Each is a hub in one condition, and far from one in the other. Click a row for its edges.",
)
def listing(view: View) -> pd.DataFrame:
    if (hubs := _hubs(view).table).empty:
        raise Empty(
            "No hub differs by more than chance. More samples reveal more.", more_hubs(view)
        )
    frame = explained(
        hubs,
        rank="Its rank by connectivity where it is a hub.",
        rank_against="Its rank in the other condition.",
    )
    frame[LINKS] = [{"Neighbours": {"tab": "gene", "gene": gene}} for gene in frame["gene"]]
    return frame
