"""The gene sets that lie close to the seeds."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.controls import conditions_toolbar, list_picker
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import SETS_HELP, on_network, other_sets, set_table
from dashboard.components.tables import LINKS
from dashboard.figures.propagation import dot_plot
from dashboard.figures.theme import Figure, showing
from dashboard.lookups.lists import chosen_id, stored_list
from dashboard.pages.propagate import seeds
from dashboard.view import Empty, View
from engine import LEVEL
from engine.results.tables import printable

MOST_DOTS = 18


def layout(view: View) -> list[Component]:
    panels = cards(dots(view), listing(view))
    return [seeds.controls(view), controls(view), seeds.summary(view), panels]


def _sets(view: View) -> str:
    return chosen_id(view, "sets", "sets")


def _best(view: View) -> engine.Findings:
    sets = stored_list(view, "sets", _sets(view))
    best = view.analysis(
        engine.nearby_pathways, networks=view.conditions, sets=sets, **seeds.walk(view)
    )
    if best.table.empty:
        raise Empty(
            "None of these gene sets lies nearer the seeds than other genes do.",
            other_sets(view, "sets"),
        )
    return best


@content("propagate-pathways-controls")
def controls(view: View) -> Component:
    sets = list_picker(view, "sets", "sets", "Gene sets to test", SETS_HELP)
    return conditions_toolbar(view, sets)


@figure(
    "propagate-pathways-dots",
    "Pathways near the seeds",
    f"A larger dot lies closer, and a filled one is closer than to random seeds (q ≤ {LEVEL}). "
    "The seeds are left out. (+n) counts similar sets folded in. Click a dot for its genes.",
    12,
)
def dots(view: View) -> Figure:
    best, sets = _best(view), _sets(view)
    told = seeds.propagation(view, view.conditions).notes
    view.say(*(note for note in best.notes if note.caution and note not in told))
    view.say(showing(MOST_DOTS, best.table["set"].nunique(), "sets"))
    tests = best.table[best.table["set"].isin(best.table["set"].unique()[:MOST_DOTS])]
    labels = view.labels(name for name in view.conditions if name in set(tests["network"]))

    def effect(name: str, condition: str) -> dict[str, Any]:
        return on_network("set", sets, name) | {"condition": condition}

    return dot_plot(tests, labels, effect)


@table(
    "propagate-pathways-listing",
    "Pathways by condition",
    "The genes are those of the set that lie closest to the seeds.",
)
def listing(view: View) -> pd.DataFrame:
    tests = printable(_best(view).table)
    columns = ["network", "p_value", "q_value", "overlap", "size", "genes", "similar"]
    frame = set_table(tests, _sets(view), columns)
    for links, condition in zip(frame[LINKS], frame["network"], strict=True):
        links["Network"]["condition"] = condition
    return frame
