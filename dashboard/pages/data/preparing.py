"""Choose the conditions, genes and samples."""

from collections.abc import Mapping
from typing import Any

from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, row
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content
from dashboard.components.starting import start_loading
from dashboard.jobs import loading
from dashboard.jobs.tasks import Changes
from dashboard.view import View
from engine.data.parameters import Preparation
from engine.data.regrouping import FIXED, as_it_is
from engine.results.storage import DATASET

UNEDITED = {"parents": (), "relabel": (), "cluster_conditions": False}
COLUMN_FIELDS = ("by", "covariates", "pair_by", "survival_time", "survival_event")


def settings_of(view: View) -> Preparation:
    """The settings to start from. A run from elsewhere holds only its prepared data."""
    view.dataset.require_samples()
    return view.dataset.preparation if view.data.source else as_it_is(view.dataset)


def has_files(view: View) -> bool:
    source = view.data.source
    return source is not None and not (view.workspace.sources.folder(source) / DATASET).exists()


def _prepare(view: View, settings: Preparation) -> Changes:
    origin = view.data.source or view.dataset_folder
    return start_loading(
        view, "Preparing the data", view.data_name, loading.prepare, origin, settings
    )


def change(view: View, values: Mapping[str, Any]) -> Changes:
    return _prepare(view, settings_of(view).replace(values))


@action
def prepare_with(view: View, request: Request) -> Changes:
    """Prepare the data in view again, with the settings that the argument holds."""
    return change(view, request.arguments[0])


@content(
    "data-preparing-preparation",
    "Conditions and genes",
    "Each column that you group by is one more level of the hierarchy.",
    5,
)
def preparation(view: View) -> list[Component]:
    settings, sheet = settings_of(view), view.dataset.sheet
    options: dict[str, Any] = dict.fromkeys(COLUMN_FIELDS, tuple(sheet))
    options["exclude_samples"] = [*dict.fromkeys([*settings.exclude_samples, *sheet.index])]
    buttons = row(button("Apply", does(prepare), "primary"), button("Go on to Learn", does(go_on)))
    if has_files(view):
        return [form(view, settings, options, omit=UNEDITED), buttons]
    view.say("This data came prepared. To transform it differently, load its files.")
    return [form(view, settings, options, omit=[*UNEDITED, *FIXED]), buttons]


def _apply(view: View, request: Request) -> Changes:
    before = settings_of(view)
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
