"""The gene sets that lie close to the seeds."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.components.controls import list_picker
from dashboard.components.findings import conditions_toolbar, sized_labels
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import SETS_HELP, on_network, set_table
from dashboard.components.tables import LINKS
from dashboard.figures.propagation import dot_plot
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import collection_of
from dashboard.lookups.lists import chosen_id
from dashboard.pages.propagate import seeds
from dashboard.store.memory import remembered
from dashboard.view import Empty, View
from engine.analysis.enriching.enrichment import FDR
from engine.analysis.enriching.gene_sets import Collection
from engine.analysis.findings import Findings, printable
from engine.analysis.propagating.propagation import Propagation

MOST_DOTS = 18
MOST_LISTED = 60


def layout(view: View) -> list[Component]:
    panels = cards(dots(view), listing(view))
    return [seeds.controls(view), controls(view), seeds.summary(view), panels]


def _sets(view: View) -> str:
    return chosen_id(view, "sets", "sets")


@remembered(8)
def _folded(spread: Propagation, collection: Collection) -> Findings:
    return spread.enrichment(collection).top(MOST_LISTED)


def _best(view: View) -> Findings:
    best = _folded(seeds.propagation(view, view.conditions), collection_of(view, _sets(view)))
    if best.table.empty:
        raise Empty(
            "None of these gene sets lies nearer the seeds than other genes do. Try others."
        )
    return best


@content()
def controls(view: View) -> Component:
    sets = list_picker(view, "sets", "sets", "Gene sets to test", SETS_HELP)
    return conditions_toolbar(view, sets)


@figure(
    "Pathways near the seeds",
    f"A larger dot ranks further ahead of other genes, and a filled one has q ≤ {FDR}. The seeds "
    "are left out. (+n) counts similar sets folded in. Click a dot for its network.",
    12,
)
def dots(view: View) -> Figure:
    best, sets = _best(view), _sets(view)
    view.say(*(note for note in best.notes if note.caution))
    tests = best.table[best.table["set"].isin(best.table["set"].unique()[:MOST_DOTS])]
    labels = {
        name: text for name, text in sized_labels(view).items() if name in set(tests["group"])
    }

    def effect(name: str, condition: str) -> dict[str, Any]:
        return on_network("set", sets, name) | {"condition": condition}

    return dot_plot(tests, labels, effect)


@table("Pathways by condition", "The genes are those of the set that lie closest to the seeds.")
def listing(view: View) -> pd.DataFrame:
    tests = printable(_best(view).table).rename(columns={"group": "network"})
    columns = ["network", "q_value", "overlap", "size", "genes", "similar"]
    frame = set_table(tests, _sets(view), columns)
    for links, condition in zip(frame[LINKS], frame["network"], strict=True):
        links["Network"]["condition"] = condition
    return frame
