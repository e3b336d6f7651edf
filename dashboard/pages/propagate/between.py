"""The genes and pathways that lie closer to the seeds in one condition than in another."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, toolbar
from dashboard.components.controls import list_picker, pair_pickers
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import SETS_HELP, set_table
from dashboard.components.tables import explained
from dashboard.figures.hubs import rank_pairs
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import two_networks
from dashboard.lookups.lists import chosen_id, stored_list
from dashboard.pages.propagate import seeds
from dashboard.view import View

NEAR = 100


def layout(view: View) -> list[Component]:
    panels = cards(scatter(view), genes(view), pathways(view))
    return [seeds.controls(view), controls(view), seeds.summary(view), panels]


def _tested(view: View, sets: object = None) -> engine.Findings:
    a, b = two_networks(view)
    return view.analysis(engine.compare_proximity, a=a, b=b, sets=sets, **seeds.walk(view))


def _help(view: View) -> dict[str, str]:
    typical = "A typical correlation with the seeds, without its sign. This is what is tested."
    closer = {"closer_in": f"Where it is closer to the seeds, if q ≤ {engine.LEVEL}."}
    return closer | {f"r_in_{name}": typical for name in two_networks(view)}


@content("propagate-between-controls")
def controls(view: View) -> Component:
    return toolbar(
        *pair_pickers(view), list_picker(view, "sets", "sets", "Gene sets to test", SETS_HELP)
    )


@figure(
    "propagate-between-scatter",
    "Closer here than there",
    f"Each point is among the {NEAR} closest genes of either condition. Ranks also differ by "
    "chance, so only the coloured ones are supported by shuffling the subjects.",
    12,
)
def scatter(view: View) -> Figure:
    found, pair = _tested(view), two_networks(view)
    view.say(*(note for note in found.notes[:-1] if note.caution), found.notes[-1])
    tests = found.table.set_index("gene")
    ranks = tests[[f"rank_in_{name}" for name in pair]].set_axis(pair, axis=1)
    near = ranks[ranks.min(axis=1) <= NEAR]
    return rank_pairs(near, tests["closer_in"], view.colours, "proximity", "closer in")


@table("propagate-between-genes", "Genes", "Those that differ come first, the closest at the top.")
def genes(view: View) -> pd.DataFrame:
    return explained(_tested(view).table, **_help(view))


@table(
    "propagate-between-pathways",
    "Pathways",
    "A set must move by more than other genes do. Its rank is the median of its genes'.",
)
def pathways(view: View) -> pd.DataFrame:
    sets = chosen_id(view, "sets", "sets")
    found = _tested(view, stored_list(view, "sets", sets))
    view.say(found.notes[-1])
    frame = set_table(found.table, sets, list(found.table.columns.drop(["set", "title"])))
    frame.attrs["help"] = _help(view)
    return frame
