"""Choose the conditions, genes and samples, and edit the hierarchy."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, row, toolbar
from dashboard.components.controls import labelled
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content, figure
from dashboard.components.starting import start_loading
from dashboard.figures.hierarchy import hierarchy_tree
from dashboard.figures.theme import Figure
from dashboard.jobs import loading
from dashboard.jobs.tasks import Changes
from dashboard.view import Empty, View
from engine.data.hierarchy import ROOT
from engine.data.parameters import Preparation
from engine.data.regrouping import FIXED, as_it_is
from engine.messages import InputError
from engine.results.storage import DATASET

UNEDITED = {"parents": (), "relabel": (), "cluster_conditions": False}
COLUMN_FIELDS = ("by", "covariates", "pair_by", "survival_time", "survival_event")


def _settings(view: View) -> Preparation:
    """The settings to start from. A run from elsewhere holds only its prepared data."""
    view.dataset.require_samples()
    return view.dataset.preparation if view.data.source else as_it_is(view.dataset)


def _has_files(view: View) -> bool:
    source = view.data.source
    return source is not None and not (view.workspace.sources.folder(source) / DATASET).exists()


def _prepare(view: View, settings: Preparation) -> Changes:
    origin = view.data.source or view.dataset_folder
    return start_loading(
        view, "Preparing the data", view.data_name, loading.prepare, origin, settings
    )


def change(view: View, values: Mapping[str, Any]) -> Changes:
    return _prepare(view, _settings(view).replace(values))


@content(
    "data-preparing-preparation",
    "Conditions and genes",
    "Each column that you group by is one more level of the hierarchy.",
    5,
)
def preparation(view: View) -> list[Component]:
    settings, sheet = _settings(view), view.dataset.sheet
    if len(view.dataset.hierarchy) == 1 and not sheet.columns.empty:
        view.say("Next: choose the column that names your conditions.")
    options: dict[str, Any] = dict.fromkeys(COLUMN_FIELDS, tuple(sheet))
    options["exclude_samples"] = [*dict.fromkeys([*settings.exclude_samples, *sheet.index])]
    buttons = row(button("Apply", does(prepare), "primary"), button("Go on to Learn", does(go_on)))
    if _has_files(view):
        return [form(view, settings, options, omit=UNEDITED), buttons]
    view.say("This data came prepared. To transform it differently, load its files.")
    return [form(view, settings, options, omit=[*UNEDITED, *FIXED]), buttons]


def _apply(view: View, request: Request) -> Changes:
    before = _settings(view)
    settings = read_form(view, request, before)
    if dict(settings) == dict(before):
        return {}
    return _prepare(view, settings if settings.by == before.by else settings.replace(UNEDITED))


@action
def prepare(view: View, request: Request) -> Changes:
    return _apply(view, request) or {"_toast": "Nothing was changed."}


@action
def go_on(view: View, request: Request) -> Changes:
    """Whatever was typed but not yet applied is applied on the way."""
    return _apply(view, request) | {"page": "learn"}


@figure(
    "data-preparing-tree",
    "Hierarchy",
    "Each filled circle gets a network, from all the samples below it.",
    7,
)
def tree(view: View) -> Figure:
    return hierarchy_tree(view.dataset, view.colours)


@content(
    "data-preparing-editor",
    "Edit the hierarchy",
    "Put related conditions under one parent, so that they learn from each other.",
    5,
)
def editor(view: View) -> list[Component]:
    settings = _settings(view)
    names = [condition.name for condition in view.dataset.hierarchy if condition.path]
    if len(names) < 2:
        raise Empty("Group the samples by a column first.")
    menu: dict[str, Any] = {"aria-label": "Take", "searchable": True, "allowDeselect": False}
    condition = dmc.Select(id={"field": "edited"}, data=names, value=None, w=150, **menu)
    text: dict[str, Any] = {"aria-label": "Name", "placeholder": "old or new"}
    target = dmc.Autocomplete(id={"field": "target"}, data=[ROOT, *names], value="", w=150, **text)
    edited = any(getattr(settings, name) for name in UNEDITED)
    return [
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
            button("Suggest from the data", does(suggest_hierarchy)),
            button("Undo all", does(reset_hierarchy)) if edited else None,
        ),
    ]


def _edit(request: Request) -> tuple[str, str]:
    edited, target = request.fields.get("edited"), (request.fields.get("target") or "").strip()
    if not edited or not target:
        raise InputError("Choose a condition under 'Take', and type a name beside it.")
    return edited, target


def _parents(view: View) -> dict[str, str]:
    """The edits so far. A suggested hierarchy becomes edits, so that it can be changed."""
    settings = _settings(view)
    if settings.cluster_conditions:
        return {c.name: c.parent for c in view.dataset.hierarchy if c.parent}
    return dict(settings.parents)


@action
def move_condition(view: View, request: Request) -> Changes:
    parents = _parents(view) | dict([_edit(request)])
    return change(view, {"parents": tuple(parents.items()), "cluster_conditions": False})


@action
def rename_condition(view: View, request: Request) -> Changes:
    edited, name = _edit(request)
    old, settings = view.dataset.hierarchy[edited].path[-1], _settings(view)
    labels = {label: name if to == old else to for label, to in settings.relabel}
    if (view.dataset.sheet[list(settings.by)] == old).any(axis=None) and old not in dict(
        settings.relabel
    ).values():
        labels[old] = name
    renamed = {edited: name}
    parents = {renamed.get(a, a): renamed.get(b, b) for a, b in _parents(view).items()}
    edits = {"relabel": tuple(labels.items()), "parents": tuple(parents.items())}
    return change(view, UNEDITED | edits)


@action
def suggest_hierarchy(view: View, _: Request) -> Changes:
    return change(view, {"parents": (), "cluster_conditions": True})


@action
def reset_hierarchy(view: View, _: Request) -> Changes:
    return change(view, UNEDITED)
