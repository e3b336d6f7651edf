"""Whether central genes differ in a score."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar, list_picker, measure_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import explained
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of, chosen_measure
from dashboard.lookups.lists import chosen_id, chosen_list, list_options
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    return [controls(view), cards(boxes(view), tests(view))]


def _score(view: View) -> tuple[str, engine.HubCheck]:
    """The score's name and its test. With none uploaded, the score is mean expression."""
    id_ = chosen_id(view, "scores", "scores", optional=True)
    if not id_ and not len(view.dataset.values):
        raise Empty("Upload a file of genes and their scores, such as CRISPR dependency.")
    scores = chosen_list(view, "scores", "scores", optional=True)
    measure = chosen_measure(view, "degree")
    networks = list(centralities_of(view, measure=measure).values)
    check = view.analysis(engine.score_against_centrality, scores, networks, measure=measure)
    return list_options(view, "scores").get(id_, "Mean expression"), check


@content("validate-score-controls")
def controls(view: View) -> Component:
    help_ = "A file of genes and numbers, such as CRISPR dependency. With none: mean expression."
    picker = list_picker(view, "scores", "scores", "Gene score", help_, optional=True)
    return conditions_toolbar(view, measure_picker(view, "degree"), picker)


@figure(
    "validate-score-boxes",
    "A score against centrality",
    "In each condition, the most central genes are in colour and the least central in grey.",
    12,
)
def boxes(view: View) -> Figure:
    name, check = _score(view)
    if not chosen_id(view, "scores", "scores", optional=True):
        view.say("This checks whether hubs are merely highly expressed. Upload a score to test.")
    view.say(*check.notes)
    return figures.score_boxes(check.genes, name, view.colours)


@table(
    "validate-score-tests",
    "Tests of the score",
    "The most and the least central genes: up to 100 each, and any that tie with them.",
)
def tests(view: View) -> pd.DataFrame:
    return explained(
        _score(view)[1].table,
        most_central="The number of genes in this group.",
        least_central="The number of genes in this group.",
        auc="The chance that a central gene has the higher score. 0.5 is no difference.",
        p_value="Wilcoxon's two-sided rank-sum test, allowing for co-expressed genes.",
        q_value="The p-value, adjusted for testing every condition.",
    )
