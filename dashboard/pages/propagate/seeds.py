"""Where the walk starts, and how it goes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from dash.development.base_component import Component

import engine
from dashboard.components.blocks import element, note_list, toolbar
from dashboard.components.controls import (
    gene_picker,
    list_picker,
    segments,
    select,
    slider,
    text_box,
)
from dashboard.components.panels import content
from dashboard.components.pathways import SETS_HELP
from dashboard.lookups.groups import Group, group_of
from dashboard.lookups.lists import chosen_id, chosen_list, stored_list
from dashboard.view import Empty, View
from engine.data.annotation import split_genes
from engine.messages import InputError, Note, count, some

SOURCES = {
    "hubs": "Top hubs",
    "selection": "Selection",
    "pasted": "Pasted genes",
    "set": "Gene set",
    "list": "Gene list",
}
SEED_HUBS = 10
RESTARTS = (0.1, 0.9, 0.05)
WALKS = {"weighted": "Weighted", "plain": "Edges only"}
NORMALISATIONS = {"symmetric": "Symmetric", "column": "By column"}


def _sources(view: View) -> dict[str, str]:
    """A 'Propagate from here' button adds its group of genes to the choice."""
    return SOURCES | ({"group": "Linked genes"} if view.state.group else {})


def _source(view: View) -> str:
    if (asked := view.state.from_) in _sources(view):
        return asked
    return "selection" if view.genes else "hubs"


def _sets(view: View) -> tuple[str, dict[str, str]]:
    """The collection that seeds come from, and the titles of its sets."""
    id_ = chosen_id(view, "library", "sets")
    collection = stored_list(view, "sets", id_).open()
    return id_, dict(zip(collection.names, collection.titles, strict=True))


def _hubs_of(view: View) -> str:
    return view.choice("hubs-of", view.networks, view.largest)


def _seeds(view: View) -> Group:
    """The seeds as they were given, so some may not be in the run."""
    source = _source(view)
    if source == "pasted":
        if not (genes := split_genes(view.state.pasted)):
            raise Empty("Paste gene names above, separated by spaces, commas or lines.")
        return Group("Pasted genes", genes)
    if source == "list":
        return Group("The gene list", tuple(chosen_list(view, "list", "genes").open()))
    if source == "set":
        sets, titles = _sets(view)
        return group_of(view, ["set", sets, view.choice("set", titles)])
    if source == "hubs":
        return group_of(view, ["hubs", "connectivity", str(SEED_HUBS), _hubs_of(view)])
    return group_of(view, view.state.group if source == "group" else ["selection"])


def _walk(view: View) -> str:
    return view.choice("walk", WALKS, "plain" if view.learned.parameters.as_published else None)


def walk(view: View) -> dict[str, Any]:
    """The arguments of the walk that the page's controls describe."""
    return {
        "seeds": _seeds(view).genes,
        "walk": _walk(view),
        "restart": view.state.restart,
        "normalisation": view.choice("normalisation", NORMALISATIONS),
    }


def propagation(view: View, networks: list[str]) -> engine.Propagation:
    return view.analysis(engine.propagate, networks=networks, **walk(view))


def _detail(view: View) -> list[Component]:
    source = _source(view)
    if source == "selection":
        return [gene_picker(view, "Selected genes")]
    if source == "pasted":
        return [text_box("pasted", "Genes", view.state.pasted, "ESR1, FOXA1, GATA3")]
    if source == "list":
        return [list_picker(view, "list", "genes", "List", "A file with one gene on each line.")]
    if source == "set":
        return [list_picker(view, "library", "sets", "Collection", SETS_HELP), set_picker(view)]
    if source == "hubs" and len(view.networks) > 1:
        return [select("hubs-of", "Hubs of", view.networks, _hubs_of(view), width=130)]
    return []


@content("propagate-seeds-set-picker")
def set_picker(view: View) -> Component:
    titles = _sets(view)[1]
    return select("set", "Set", titles, view.choice("set", titles), width=260)


@content("propagate-seeds-controls")
def controls(view: View) -> Component:
    seeds = (
        "A random walk starts from the seeds and follows edges. Genes it often visits are close."
    )
    restart = "How often the walk returns to the seeds. A higher value stays closer to them."
    kinds = (
        "Weighted follows edges and co-expression by their strength, and repeats far better in new "
        "samples. Edges only is the papers' plain walk."
    )
    weights = "Symmetric damps the pull of hubs, as in the SHINE paper. By column does not."
    normalisation = view.choice("normalisation", NORMALISATIONS)
    return toolbar(
        select("from", "Seeds", _sources(view), _source(view), seeds, redraw=True, width=140),
        *_detail(view),
        slider("restart", "Restart", view.state.restart, RESTARTS, restart),
        segments("walk", "Walk", WALKS, _walk(view), kinds),
        segments("normalisation", "Scaling", NORMALISATIONS, normalisation, weights),
    )


@content("propagate-seeds-summary")
def summary(view: View) -> Component:
    """Name the seeds, and every seed and condition that the walk has to do without."""
    seeds = _seeds(view)
    columns = view.dataset.match(seeds.genes)[0]
    genes = [view.dataset.genes[at] for at in columns]
    found = Note(f"{seeds.title}: {count(len(genes), 'seed')} ({some(genes, 8) or 'none'})")
    notes = view.dataset.gene_index.report(seeds.genes, "seed genes")
    with suppress(InputError):  # The panels below say why there is no walk at all.
        one = view.state.tab not in ("across", "pathways")
        spread = propagation(view, [view.condition] if one else view.conditions)
        more = [*spread.notes, *(note for note in spread.reach if note.names)]
        notes += [replace(note, caution=True) for note in more if note not in notes]
    spelt = [replace(note, text=str(note)) for note in notes]
    return element("div", note_list([found, *spelt]), "seeds")
