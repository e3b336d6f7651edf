"""Enrichment anywhere: the pathways of any of `dashboard.lookups.groups`, in the inspector."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import Effect, button, element, fold, gene_link, meter, row
from dashboard.components.controls import list_picker
from dashboard.components.inspector import inspects
from dashboard.components.panels import content, table
from dashboard.components.tables import LINKS
from dashboard.lookups.groups import Group, group_of
from dashboard.lookups.lists import chosen_id, list_options, stored_list
from dashboard.view import Buttons, Empty, View
from engine.messages import count, some

BEST = 8
SETS_HELP = "Hallmark has 50 broad programmes; Reactome and GO are finer. Or upload a GMT file."
HELP = {
    "q_value": "The false discovery rate at which this set would be called enriched.",
    "p_value": "The chance of an enrichment this strong, before allowing for the many sets tested.",
    "overlap": "The set's genes that are in the list, or near the top of the ranking.",
    "size": "The set's genes in this run.",
    "fold": "The overlap, over what chance would give.",
}


def other_sets(view: View, key: str) -> Buttons:
    """Advice for when the gene sets that `key` names give nothing."""
    options, chosen = list_options(view, "sets"), chosen_id(view, key, "sets")
    return {f"Try {title}": {key: id_} for id_, title in options.items() if id_ != chosen}


def pathways_of(*group: str) -> Effect:
    return {"inspect": ["pathways", *group]}


def on_network(*group: str) -> dict[str, Any]:
    return {"page": "network", "show": "group", "group": list(group)}


def propagated(*group: str) -> Effect:
    return {"page": "propagate", "tab": None, "from": "group", "group": list(group)}


def group_buttons(*group: str) -> list[Component]:
    return [
        button("Pathways", pathways_of(*group)),
        button("Propagate from here", propagated(*group)),
    ]


def part_links(kind: str, networks: Iterable[str], names: Iterable[str]) -> list[dict[str, Effect]]:
    """The `LINKS` of a table of communities or components."""
    return [
        {
            "Pathways": pathways_of(kind, network, name),
            "Network": on_network(kind, network, name) | {"condition": network},
        }
        for network, name in zip(networks, names, strict=True)
    ]


@inspects
def pathways(view: View) -> tuple[Any, list[Component]]:
    return "Pathways", [tested(view), collection(view), best_sets(view), all_sets(view)]


def _group(view: View) -> Group:
    return group_of(view, view.state.inspect[1:])


def _sets(view: View) -> str:
    return chosen_id(view, "collection", "sets")


def _enrichment(view: View) -> engine.Enrichment:
    sets = stored_list(view, "sets", _sets(view))
    return view.analysis(engine.enrich, _group(view).genes, sets=sets)


@content("pathways-tested")
def tested(view: View) -> list[Component]:
    group, words = _group(view), view.state.inspect[1:]
    links = [
        button("On the network", on_network(*words)),
        button("Propagate from here", propagated(*words)),
    ]
    return [html.H3([group.title, html.Small(count(len(group.genes), "gene"))]), row(*links)]


@content("pathways-collection")
def collection(view: View) -> Component:
    return list_picker(view, "collection", "sets", "Gene sets", SETS_HELP)


@content(
    "pathways-best-sets",
    "Most enriched",
    "Against the other genes of this data. A longer bar is surer. Click a name for its network.",
)
def best_sets(view: View) -> list[Component]:
    best = _enrichment(view).top(BEST)
    if best.table.empty:
        raise Empty("None of these genes is in one of these sets.", other_sets(view, "collection"))
    view.say(*(note for note in best.notes if note.caution))
    longest = max(-math.log10(best.table["q_value"].min()), 4)
    return [_entry(found, _sets(view), longest) for found in best.table.itertuples()]


def _entry(found: Any, sets: str, longest: float) -> Component:
    summary = f"{found.overlap} of its {found.size} genes, q = {found.q_value:.2g}"
    similar = [html.P(f"Similar sets: {some(found.similar, 4)}")] * bool(found.similar)
    parts = [
        button(found.title, on_network("set", sets, found.set), "link"),
        meter(abs(math.log10(found.q_value)) / longest),
        fold(summary, row(*map(gene_link, found.genes)), *similar),
    ]
    return element("div", parts, "pathway" if found.q_value <= engine.LEVEL else "pathway weak")


@table(
    "pathways-all-sets", "Every set", "All that hold one of the genes. Click a row for its network."
)
def all_sets(view: View) -> pd.DataFrame:
    tests = _enrichment(view).table.query("overlap > 0")
    if tests.empty:
        raise Empty("No set holds one of these genes.")
    return set_table(tests, _sets(view), ["q_value", "overlap", "size", "fold", "p_value"])


def set_table(tests: pd.DataFrame, sets: str, columns: list[str]) -> pd.DataFrame:
    """Tests of the collection `sets`, where a click on a row draws that set's genes."""
    frame = tests[["title", *columns]].rename(columns={"title": "pathway"})
    frame[LINKS] = [{"Network": on_network("set", sets, name)} for name in tests["set"]]
    frame.attrs["help"] = HELP
    return frame
