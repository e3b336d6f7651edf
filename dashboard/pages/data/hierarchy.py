"""Show the hierarchy, and edit it: leave groups out, move them and rename them."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, cards, element, row, toolbar
from dashboard.components.controls import labelled
from dashboard.components.panels import content, figure
from dashboard.figures.hierarchy import hierarchy_tree
from dashboard.figures.theme import Figure
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import UNEDITED, change, has_files, prepare_with, settings_of
from dashboard.store.memory import cached, open_dataset
from dashboard.view import View
from engine.data.hierarchy import ROOT
from engine.data.samples import column_named, label_key, label_samples, one_spelling
from engine.messages import InputError
from engine.reading.source import stored_sheet
from engine.results.storage import DATASET

_stored_sheet = cached(4)(stored_sheet)


def _as_given(view: View) -> pd.DataFrame:
    """The columns that group the samples, before any was left out or any label renamed."""
    sheet, by = view.dataset.sheet, settings_of(view).by
    if view.data.source and by:
        folder = view.workspace.sources.folder(view.data.source)
        sheet = _stored_sheet(folder) if has_files(view) else open_dataset(folder / DATASET).sheet
    return pd.DataFrame(
        {(name := column_named(sheet, c)): one_spelling(sheet[name], []) for c in by}
    )


def _toggles(view: View) -> list[Component]:
    """For each column, a button for each label that leaves its samples out, or brings them back."""
    settings, rows = settings_of(view), []
    for column, labels in _as_given(view).items():
        chips = []
        for label, size in sorted(labels[labels != ""].value_counts().items()):
            rule, key = f"{column}!={label}", label_key(label)
            others = [text for text in settings.where if label_key(text) != label_key(rule)]
            out = len(others) < len(settings.where)
            changes: dict[str, Any] = {"where": others if out else [*others, rule]}
            for edit in ("relabel", "parents"):  # An edit cannot name what is left out.
                pairs = getattr(settings, edit)
                changes[edit] = [p for p in pairs if f"/{key}/" not in f"/{label_key(p[0])}/"]
            look = "chip out" if out else "chip"
            chips.append(button([label, html.Small(size)], does(prepare_with, changes), look))
        rows.append(labelled(f"Groups of {column}", row(*chips)))
    return rows


@content("data-hierarchy-place")
def hierarchy_place(view: View) -> Component | None:
    return cards(tree(view), editor(view)) if view.dataset.hierarchy.levels else None


@figure(
    "data-preparing-tree",
    "Hierarchy",
    "Each filled circle gets a network. An open one has too few samples.",
    7,
)
def tree(view: View) -> Figure:
    return hierarchy_tree(view.dataset, view.colours)


@content(
    "data-preparing-editor",
    "Edit the hierarchy",
    "Click a group to leave it out. Related conditions under one parent learn from each other.",
    5,
)
def editor(view: View) -> list[Component]:
    settings = settings_of(view)
    names = [condition.name for condition in view.dataset.hierarchy if condition.path]
    menu: dict[str, Any] = {"aria-label": "Take", "searchable": True, "allowDeselect": False}
    condition = dmc.Select(id={"field": "edited"}, data=names, value=None, w=150, **menu)
    text: dict[str, Any] = {"aria-label": "Name", "placeholder": "old or new"}
    target = dmc.Autocomplete(id={"field": "target"}, data=[ROOT, *names], value="", w=150, **text)
    edited = any(getattr(settings, name) for name in UNEDITED)
    return [
        element("div", _toggles(view), "groups"),
        toolbar(
            labelled("Take", condition),
            labelled(
                "Name",
                target,
                "Move under this parent, or rename to this. Conditions with one name merge.",
            ),
        ),
        row(
            button("Move under it", does(move_condition)),
            button("Rename to it", does(rename_condition)),
            button(
                "Suggest from the data",
                does(prepare_with, {"parents": (), "cluster_conditions": True}),
            ),
            button("Undo all", does(prepare_with, UNEDITED)) if edited else None,
        ),
    ]


def _edit(request: Request) -> tuple[str, str]:
    edited, target = request.fields.get("edited"), (request.fields.get("target") or "").strip()
    if not edited or not target:
        raise InputError("Choose a condition under 'Take', and type a name beside it.")
    return edited, target


def _parents(view: View) -> dict[str, str]:
    """The edits so far. A suggested hierarchy becomes edits, so that it can be changed."""
    settings = settings_of(view)
    if settings.cluster_conditions:
        return {c.name: c.parent for c in view.dataset.hierarchy if c.parent}
    return dict(settings.parents)


@action
def move_condition(view: View, request: Request) -> Changes:
    parents = _parents(view) | dict([_edit(request)])
    return change(view, {"parents": tuple(parents.items()), "cluster_conditions": False})


@action
def rename_condition(view: View, request: Request) -> Changes:
    """A condition is named by its path of original labels, since a label can stand in several."""
    (edited, name), settings, sheet = _edit(request), settings_of(view), view.dataset.sheet
    before = label_samples(sheet, settings.by, (), [])[1]
    known = {condition.name: condition for condition in before if condition.path}
    relabel, renamed = dict(settings.relabel), {edited: name}
    if condition := known.get(edited):  # Or else it is a group that a move has made.
        label = known[name].path[-1] if name in known else name
        given = _as_given(view).reindex(sheet.index[condition.samples]).dropna()
        relabel |= {"/".join(path): label for path in given.to_numpy()[:, : condition.depth]}
        after = label_samples(sheet, settings.by, (("/".join(condition.path), label),), [])[1]
        names = {(c.depth, sample): c.name for c in after for sample in c.samples}
        renamed = {old: names[c.depth, c.samples[0]] for old, c in known.items()}
    parents = {renamed.get(a, a): renamed.get(b, b) for a, b in _parents(view).items()}
    edits = {"relabel": tuple(relabel.items()), "parents": tuple(parents.items())}
    return change(view, UNEDITED | edits)
