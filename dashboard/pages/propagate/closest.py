"""The genes closest to the seeds in one condition."""

from functools import partial

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.components.controls import condition_toolbar
from dashboard.components.panels import content, figure, graph, table
from dashboard.components.tables import explained
from dashboard.figures import propagation as figures
from dashboard.figures.graph import Drawing
from dashboard.figures.theme import Figure
from dashboard.pages.propagate import seeds
from dashboard.store.memory import open_union
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    panels = cards(network(view), surprise(view), listing(view))
    return [seeds.controls(view), controls(view), seeds.summary(view), panels]


def _reached(view: View) -> pd.DataFrame:
    spread = seeds.propagation(view, [view.condition])
    genes = spread.table(view.condition).query("score > 0 and not seed").drop(columns="seed")
    if genes.empty:
        raise Empty(
            f"In {view.condition}, the seeds' edges lead to no other gene.", view.more_edges
        )
    return genes


@content("propagate-closest-controls")
def controls(view: View) -> Component:
    return condition_toolbar(view)


@graph(
    "propagate-closest-network",
    "Around the seeds",
    f"The {figures.MOST_CLOSEST} closest genes, and up to {figures.MOST_SEEDS} seeds beside them. "
    "Larger and bluer is closer.",
    7,
)
def network(view: View) -> Drawing:
    scores, spread = _reached(view).set_index("gene"), seeds.propagation(view, [view.condition])
    view.say(*(note for note in spread.reach if not note.names))
    edges = open_union(view.result, (view.condition,)).edges
    routes = partial(spread.routes, view.condition)
    return figures.proximity_network(
        view.dataset, edges, scores["score"], spread.seeds, "seed", routes=routes
    )


@figure(
    "propagate-closest-surprise",
    "Close, or only a hub?",
    "Hubs are near any seeds. Genes high up are near these ones.",
    5,
)
def surprise(view: View) -> Figure:
    genes = _reached(view)
    view.say(seeds.propagation(view, [view.condition]).chance(view.condition))
    return figures.surprise_scatter(genes, view.colours[view.condition])


@table(
    "propagate-closest-listing", "Proximity", "Every gene that the walk reaches, the closest first."
)
def listing(view: View) -> pd.DataFrame:
    return explained(
        _reached(view),
        score="The share of the walk's time spent at this gene.",
        fold="The score, over its mean for random seeds with as many edges.",
        p_value="How often such random seeds are as close. It is not adjusted over the genes.",
    )
