"""Whether central genes differ in a score."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.components.controls import list_picker
from dashboard.components.findings import conditions_toolbar, explained, measure_picker
from dashboard.components.panels import content, figure, table
from dashboard.figures import validation as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import centralities_of
from dashboard.lookups.lists import chosen_id, chosen_list, list_options
from dashboard.view import Empty, View
from engine.analysis.validating.hub_validation import (
    HubCheck,
    mean_expression,
    score_against_centrality,
)


def layout(view: View) -> list[Component]:
    return [controls(view), cards(boxes(view), tests(view))]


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
def controls(view: View) -> Component:
    help_ = "A file of genes and numbers, such as CRISPR dependency. With none: mean expression."
    picker = list_picker(view, "scores", "scores", "Gene score", help_, optional=True)
    return conditions_toolbar(view, measure_picker(view), picker)


@figure(
    "A score against centrality",
    "In each condition, the most central genes are in colour and the least central in grey.",
    12,
)
def boxes(view: View) -> Figure:
    name, check = _score(view)
    if not chosen_id(view, "scores", "scores", optional=True):
        view.say(
            "This checks whether hubs are merely highly expressed. Upload a score of your own."
        )
    view.say(*check.notes)
    return figures.score_boxes(check.genes, name, view.colours)


@table("Tests of the score", "The 100 most and least central genes, with all that tie with them.")
def tests(view: View) -> pd.DataFrame:
    return explained(
        _score(view)[1].tests,
        most_central="The number of genes in this group.",
        least_central="The number of genes in this group.",
        auc="The chance that a central gene has the higher score. 0.5 is no difference.",
        p_value="Wilcoxon's two-sided rank-sum test.",
        q_value="The p-value, adjusted for testing every condition.",
    )
