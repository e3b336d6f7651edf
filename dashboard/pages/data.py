"""Data: what was loaded, what was changed, and which samples form which conditions."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, cards, note_list, row, stats
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content, figure, table
from dashboard.figures.hierarchy import hierarchy_tree
from dashboard.figures.theme import Figure
from dashboard.jobs import tasks
from dashboard.jobs.job import Job
from dashboard.jobs.tasks import Changes
from dashboard.shelf import Entry
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [summary(view), cards(preparation(view), tree(view), report(view), samples(view))]


@content()
def summary(view: View) -> Component:
    dataset = view.dataset
    return stats(
        {
            "data": view.data_name,
            "genes": len(dataset.genes),
            "samples": len(dataset.sheet),
            "networks to learn": len(dataset.learnable()),
        }
    )


@content("Conditions and genes", "Each column that you add is one more level of the hierarchy.", 5)
def preparation(view: View) -> list[Component]:
    columns = list(view.dataset.sheet.columns)
    options = dict.fromkeys(["by", "covariates", "pair_by"], columns)
    apply = button("Apply", does(prepare), "primary")
    return [form(view, view.dataset.preparation, options), row(apply)]


@action
def prepare(view: View, request: Request) -> Changes:
    settings = read_form(view, request, view.dataset.preparation)
    entry = Entry(owner=view.visitor, name=view.data_name, source=view.data.source, draft=True)
    job = Job(view.visitor, "Preparing", tasks.prepare, (settings, entry), quick=True, slot="data")
    return {"job": view.site.pool.submit(job).id}


@figure("Hierarchy", "Each filled circle gets a network, from all the samples below it.", 7)
def tree(view: View) -> Figure:
    return hierarchy_tree(view.dataset, view.colours)


@content("What was changed or left out", "This report is stored with every run on the data.")
def report(view: View) -> Component:
    return note_list(view.dataset.notes, "Every gene and sample was used as given.")


@table("Samples", "The sheet's rows for the samples in use.")
def samples(view: View) -> pd.DataFrame:
    view.dataset.require_samples()
    return view.dataset.sheet.reset_index(allow_duplicates=True)
