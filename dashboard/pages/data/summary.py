"""What the prepared data look like."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, advised, does
from dashboard.components.blocks import note_list, stats
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import LINKS
from dashboard.figures.samples import principal_components
from dashboard.figures.theme import Figure
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import change, prepare_with, settings_of
from dashboard.store.memory import cached
from dashboard.view import View
from engine.data.overview import overview
from engine.messages import Advice, Note, count

_overview = cached(4)(overview)


@content("data-summary-summary")
def summary(view: View) -> Component:
    dataset, hierarchy = view.dataset, view.dataset.hierarchy
    sizes = {"genes": len(dataset.genes), "samples": len(dataset.sheet)}
    sizes |= {"conditions": len(hierarchy.leaves)} if hierarchy.levels else {}
    return stats({"the data in view": view.data_name, **sizes})


@content(
    "data-summary-report",
    "What was changed or left out",
    "This report is stored with every run on the data.",
    7,
)
def report(view: View) -> Component:
    notes = list(view.dataset.notes)
    if len(view.dataset.values) and (outliers := _overview(view.dataset).outliers):
        text = f"Kept {count(len(outliers), 'sample')} far from the rest of the condition"
        names = (*settings_of(view).exclude_samples, *outliers)
        advice = Advice("Leave out the outlying samples", "exclude_samples", names)
        notes.append(Note(text, outliers, True, advice))
    return note_list(notes, "Every gene and sample was used as given.", advised(prepare_with))


@action
def leave_out(view: View, request: Request) -> Changes:
    before = settings_of(view).exclude_samples
    return change(view, {"exclude_samples": (*before, *request.arguments)})


@figure(
    "data-summary-pca",
    "Samples by their expression",
    "Alike samples lie close together. A cross marks one that is far from its own condition.",
    5,
)
def pca(view: View) -> Figure:
    return principal_components(_overview(view.dataset), view.colours)


@table(
    "data-summary-samples",
    "Samples",
    "The sheet's rows for the samples in use. 'More settings' above brings any back.",
    7,
)
def samples(view: View) -> pd.DataFrame:
    view.dataset.require_samples()
    sheet = view.dataset.sheet
    numbers = sheet.apply(pd.to_numeric, errors="coerce")
    numeric = [name for name in sheet if (numbers[name].notna() == (sheet[name] != "")).all()]
    frame = sheet.assign(
        **{name: numbers[name] for name in numeric if not sheet[name].str.match(r"0\d").any()}
    )
    frame[LINKS] = [
        {"Leave out": does(leave_out, name, confirm=f"Leave out {name}?")} for name in sheet.index
    ]
    return frame.reset_index(names="sample name" if "sample" in frame else "sample")
