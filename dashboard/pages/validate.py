"""Validate: whether the networks look like biology."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.analyses import MANY_EDGES, analysed, centralities_of, is_large
from dashboard.components.blocks import cards, toolbar
from dashboard.components.controls import conditions_picker, level_picker, list_picker, select
from dashboard.components.findings import Tabs, explained, measure_picker, tab_layout, tab_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import part_links
from dashboard.components.tables import LINKS
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.jobs import analyses as tasks
from dashboard.lists import chosen_id, chosen_list, list_options
from dashboard.view import Empty, View
from engine.analysis.communities import component_table
from engine.analysis.findings import Findings
from engine.analysis.hub_validation import (
    HubCheck,
    drivers_among_hubs,
    mean_expression,
    score_against_centrality,
)
from engine.analysis.topology import degree_distribution

PROPERTIES = {
    "transitivity": "The share of two-edge paths that close into a triangle.",
    "clustering": "The share of a gene's pairs of neighbours that are linked, on average.",
    "assortativity": "Above 0, hubs link to hubs; below 0, to genes with few edges.",
    "max_degree": "The edges of the largest hub.",
    "largest_component": "The genes in the largest connected part.",
}
Q_VALUE = "The p-value, adjusted for testing every condition."
TABS: Tabs = {
    "shape": (
        "Shape",
        lambda v: [
            shape_controls(v),
            cards(against_random(v), degrees(v), properties(v), components(v)),
        ],
    ),
    "known": (
        "Known interactions",
        lambda v: [known_controls(v), cards(known(v), known_tests(v))],
    ),
    "drivers": (
        "Driver genes",
        lambda v: [driver_controls(v), cards(drivers(v), driver_tests(v), driver_ranks(v))],
    ),
    "score": ("Gene score", lambda v: [score_controls(v), cards(scores(v), score_tests(v))]),
}


def layout(view: View) -> list[Component]:
    view.result  # noqa: B018  Without a run, the whole page says what to do.
    return [tabs(view), body(view)]


@content()
def tabs(view: View) -> Component:
    return tab_picker(view, TABS)


@content()
def body(view: View) -> list[Component]:
    return tab_layout(view, TABS)


def _toolbar(view: View, *more: Component) -> Component:
    return toolbar(level_picker(view), conditions_picker(view), *more)


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _properties(view: View) -> Findings:
    networks = tuple(view.conditions)
    return analysed(
        view, "Drawing random graphs", tasks.properties, networks, slow=is_large(view, networks)
    )


@content()
def shape_controls(view: View) -> Component:
    titles = {name: _title(name) for name in PROPERTIES}
    help_ = " ".join(f"{titles[name]}: {meaning}" for name, meaning in PROPERTIES.items())
    chosen = view.choice("property", PROPERTIES)
    return _toolbar(view, select("property", "Property", titles, chosen, help_))


@figure("Against random graphs", "Bars are the networks. Marks are random graphs of the same size.")
def against_random(view: View) -> Figure:
    found, name = _properties(view), view.choice("property", PROPERTIES)
    view.say(PROPERTIES[name], *found.notes)
    return figures.property_bars(found.table, name, _title(name), view.colours)


@figure("Degree distribution", "A long, straight tail means that a few genes have very many edges.")
def degrees(view: View) -> Figure:
    distribution = degree_distribution(view.result, view.conditions)
    return figures.degree_curves(distribution.table, view.colours)


@table(
    "Graph properties",
    "Erdős–Rényi graphs join genes at random, and Barabási–Albert graphs grow hubs. Biology has "
    "more triangles than either.",
)
def properties(view: View) -> pd.DataFrame:
    density = "The share of all pairs that are edges."
    return explained(_properties(view).table, density=density, **PROPERTIES)


@table("Components", "The connected parts of each network. Click a row for its pathways.")
def components(view: View) -> pd.DataFrame:
    frame = explained(component_table(view.result, view.conditions).table)
    frame[LINKS] = part_links("component", frame["network"], frame["component"])
    return frame


def _overlap(view: View) -> Findings:
    pairs, networks = chosen_list(view, "known", "pairs"), tuple(view.conditions)
    key = chosen_id(view, "known", "pairs"), networks
    slow = len(pairs) > MANY_EDGES or is_large(view, networks)
    return analysed(view, "Rewiring", tasks.overlap, pairs, networks, slow=slow, key=key)


@content()
def known_controls(view: View) -> Component:
    help_ = "Pairs of genes known to interact. Upload a file with two columns of names."
    return _toolbar(view, list_picker(view, "known", "pairs", "Interactions", help_))


@figure(
    "Edges that are known interactions",
    "A bar above both marks recovers known biology beyond chance, and beyond well-studied hubs.",
    12,
)
def known(view: View) -> Figure:
    found = _overlap(view)
    view.say(*found.notes)
    return figures.overlap_bars(found.table, view.colours)


@table("Tests of the overlap", "Pairs that the run was given as known are left out.")
def known_tests(view: View) -> pd.DataFrame:
    return explained(
        _overlap(view).table,
        known="The edges that are known interactions.",
        expected="How many would be, among as many random pairs.",
        fold="Known over expected.",
        p_value="Fisher's one-sided test.",
        rewired_expected="How many would be, with the edges shuffled and every degree kept.",
        rewired_p_value="From 200 such shuffles, so it is never below 0.005.",
    )


def _drivers(view: View) -> HubCheck:
    return drivers_among_hubs(centralities_of(view), chosen_list(view, "drivers", "genes"))


@content()
def driver_controls(view: View) -> Component:
    help_ = "Genes expected to be central, such as cancer drivers. Upload a file with one a line."
    drivers = list_picker(view, "drivers", "genes", "Driver genes", help_)
    return _toolbar(view, measure_picker(view), drivers)


@figure(
    "Driver genes among hubs",
    "A curve above the diagonal finds the listed genes among the central ones.",
    12,
)
def drivers(view: View) -> Figure:
    check, measure = _drivers(view), centralities_of(view).measure
    view.say(*check.notes)
    return figures.driver_curves(check.tests, check.genes, measure, view.colours)


@table("Tests of the ranking", "Whether the listed genes rank higher than the rest.", 7)
def driver_tests(view: View) -> pd.DataFrame:
    return explained(
        _drivers(view).tests.drop(columns="listed"),
        statistic="The listed genes' greatest lead over the others, from 0 to 1.",
        p_value="The one-sided Kolmogorov–Smirnov test.",
        q_value=Q_VALUE,
    )


@table("The listed genes", "Rank 1 is the most central gene of a network.", 5)
def driver_ranks(view: View) -> pd.DataFrame:
    return _drivers(view).genes[["gene", "network", "rank"]].sort_values("rank", kind="stable")


def _score(view: View) -> tuple[str, HubCheck]:
    """The score's name and its test. With none uploaded, the score is mean expression."""
    if id_ := chosen_id(view, "scores", "scores", optional=True):
        name, values = list_options(view, "scores")[id_], chosen_list(view, "scores", "scores")
    elif len(view.dataset.values):
        name, values = "Mean expression", mean_expression(view.dataset)
    else:
        raise Empty("Upload a file of genes and their scores, such as CRISPR dependency.")
    return name, score_against_centrality(centralities_of(view), values)


@content()
def score_controls(view: View) -> Component:
    help_ = "A file of genes and numbers, such as CRISPR dependency. With none: mean expression."
    picker = list_picker(view, "scores", "scores", "Gene score", help_, optional=True)
    return _toolbar(view, measure_picker(view), picker)


@figure(
    "A score against centrality",
    "In each condition, the most central genes are in colour and the least central in grey.",
    12,
)
def scores(view: View) -> Figure:
    name, check = _score(view)
    if not chosen_id(view, "scores", "scores", optional=True):
        view.say(
            "This checks whether hubs are merely highly expressed. Upload a score of your own."
        )
    view.say(*check.notes)
    return figures.score_boxes(check.genes, name, view.colours)


@table("Tests of the score", "The 100 most and least central genes, with all that tie with them.")
def score_tests(view: View) -> pd.DataFrame:
    return explained(
        _score(view)[1].tests,
        most_central="The number of genes in this group.",
        least_central="The number of genes in this group.",
        auc="The chance that a central gene has the higher score. 0.5 is no difference.",
        p_value="Wilcoxon's two-sided rank-sum test.",
        q_value=Q_VALUE,
    )
