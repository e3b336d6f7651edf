"""The networks' shape, beside that of random graphs."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar, select
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import part_links
from dashboard.components.tables import LINKS, explained
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of
from dashboard.view import View

PROPERTIES = {
    "transitivity": "The share of two-edge paths that close into a triangle.",
    "clustering": "The share of a gene's pairs of neighbours that are linked, on average.",
    "assortativity": "Above 0, hubs link to hubs; below 0, to genes with few edges.",
    "max_degree": "The edges of the largest hub.",
    "largest_component": "The genes in the largest connected part.",
}


def layout(view: View) -> list[Component]:
    return [
        controls(view),
        cards(against_random(view), degrees(view), properties(view), components(view)),
    ]


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _shaped(view: View) -> list[str]:
    """The chosen networks that are not too sparse."""
    central = centralities_of(view, measure="degree")
    view.say(*central.notes)
    return list(central.values)


def _properties(view: View) -> engine.Findings:
    return view.analysis(engine.graph_properties, _shaped(view))


@content("validate-shape-controls")
def controls(view: View) -> Component:
    titles = {name: _title(name) for name in PROPERTIES}
    help_ = " ".join(f"{titles[name]}: {meaning}" for name, meaning in PROPERTIES.items())
    chosen = view.choice("property", PROPERTIES)
    return conditions_toolbar(view, select("property", "Property", titles, chosen, help_))


@figure(
    "validate-shape-against-random",
    "Against random graphs",
    "Bars are the networks. Marks are random graphs of the same size.",
)
def against_random(view: View) -> Figure:
    found, name = _properties(view), view.choice("property", PROPERTIES)
    view.say(PROPERTIES[name], *found.notes)
    return figures.property_bars(found.table, name, _title(name), view.colours)


@figure(
    "validate-shape-degrees",
    "Degree distribution",
    "A long, straight tail means that a few genes have very many edges.",
)
def degrees(view: View) -> Figure:
    distribution = view.analysis(engine.degree_distribution, _shaped(view))
    return figures.degree_curves(distribution.table, view.colours)


@table(
    "validate-shape-properties",
    "Graph properties",
    "Erdős–Rényi graphs join genes at random, and Barabási–Albert graphs grow hubs. Biology has "
    "more triangles than either.",
)
def properties(view: View) -> pd.DataFrame:
    density = "The share of all pairs that are edges."
    return explained(_properties(view).table, density=density, **PROPERTIES)


@table(
    "validate-shape-components",
    "Components",
    "The connected parts of each network. Click a row for its pathways.",
)
def components(view: View) -> pd.DataFrame:
    frame = explained(view.analysis(engine.components, view.conditions).table)
    frame[LINKS] = part_links("component", frame["network"], frame["component"])
    return frame
