"""One gene's neighbourhood in every condition."""

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, row
from dashboard.components.controls import conditions_toolbar, select
from dashboard.components.panels import content, graph, table
from dashboard.components.pathways import group_buttons
from dashboard.components.tables import LINKS, explained
from dashboard.figures.graph import Drawing
from dashboard.figures.hubs import MOST_NEIGHBOURS, side_by_side
from dashboard.store.memory import open_union
from dashboard.view import Empty, View
from engine.analysis.drawing.union import EdgeUnion
from engine.messages import some


def layout(view: View) -> list[Component]:
    return [controls(view), buttons(view), cards(stars(view), listing(view))]


def _gene(view: View) -> str:
    """The gene asked for, or else the first selected, or else the one with the most edges."""
    if len(asked := view.dataset.match([view.state.gene])[0]):
        return view.dataset.genes[asked[0]]
    if view.genes:
        return view.genes[0]
    edges = open_union(view.result, tuple(view.networks)).edges
    totals = np.bincount(edges.ends.ravel(), edges.called.sum(axis=1).repeat(2), minlength=1)
    return view.dataset.genes[totals.argmax()]


def _edges(view: View) -> EdgeUnion:
    edges = open_union(view.result, tuple(view.conditions)).edges
    return edges[np.asarray((edges.ends == view.dataset.position[_gene(view)]).any(axis=1))]


@content("hubs-gene-controls")
def controls(view: View) -> Component:
    picker = select("gene", "Gene", view.dataset.genes, _gene(view))
    return conditions_toolbar(view, picker)


@content("hubs-gene-buttons")
def buttons(view: View) -> Component | None:
    genes, edges = view.dataset.genes, _edges(view)[:MOST_NEIGHBOURS]
    shown = dict.fromkeys([_gene(view), *(genes[end] for end in edges.ends.ravel())])
    return row(html.Strong("These genes"), *group_buttons("genes", *shown)) if len(edges) else None


@graph(
    "hubs-gene-stars",
    "Neighbours in each condition",
    "A neighbour keeps its place in every star. One that is missing may only lack samples: click "
    "an edge for its support.",
)
def stars(view: View) -> Drawing:
    centre, edges = view.dataset.position[_gene(view)], _edges(view)
    if not len(edges):
        raise Empty(f"{_gene(view)} has no edges in {some(view.conditions)}.", view.more_edges)
    if len(edges) > MOST_NEIGHBOURS:
        view.say(f"Showing the strongest {MOST_NEIGHBOURS} of {len(edges):,} neighbours.")
    return side_by_side(view.dataset.genes, centre, edges, view.colours)


@table(
    "hubs-gene-listing",
    "Neighbours",
    "The partial correlation in each condition, or 0 where there is no edge.",
)
def listing(view: View) -> pd.DataFrame:
    gene = _gene(view)
    frame = explained(
        view.analysis(engine.neighbours, gene, view.conditions).table,
        neighbour_in="The number of conditions that have this edge.",
    )
    frame[LINKS] = [{"Details": {"inspect": ["edge", gene, other]}} for other in frame["gene"]]
    return frame
