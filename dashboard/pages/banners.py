"""Above any page: what in the data shapes its results, with a button that changes that."""

from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, element
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import change, has_files, settings_of
from dashboard.view import View

RESULTS = ("network", "compare", "hubs", "propagate", "validate")
MOST_NAMED = 2


def _banner(text: str, remedy: Component | str) -> Component:
    return element("p", [html.Span(f"{text}. "), remedy], "banner")


@content("shell-confounding")
def confounding(view: View) -> list[Component] | None:
    """Name the columns of the sheet that explain much of the variation."""
    if not (view.state.run and view.state.page in RESULTS and len(view.dataset.values)):
        return None
    banners = []
    for factor in view.analysis(engine.confounders):
        if advice := factor.note(settings_of(view).covariates).advice:
            effect = does(learn_with, {advice.setting: advice.value}, advice.label)
            text = f"{factor.finding}, so it shapes the networks"
            banners.append(_banner(text, button(advice.label, effect, "link")))
    return banners[:MOST_NAMED]


@content("shell-left-out")
def left_out(view: View) -> list[Component] | None:
    """Say why a gene that was searched for is not in the data, and offer to add it."""
    if not view.state.genes or not (view.state.run or view.state.data):
        return None
    banners = []
    for note in view.dataset.why_absent(view.state.genes):
        remedy: Component | str = "To add a gene, load the data's files." if note.advice else ""
        if note.advice and has_files(view):
            genes = note.advice.value
            label = note.advice.label + (" and learn again" if view.state.run else "")
            remedy = button(
                label, does(learn_with, {"add_genes": genes}, note.advice.label), "link"
            )
        banners.append(_banner(note.text, remedy))
    return banners


@action
def learn_with(view: View, request: Request) -> Changes:
    """Prepare the data with the changes that a piece of advice names, and learn any run again."""
    changes, name = request.arguments
    if not view.state.run:
        return change(view, changes)
    run, settings = view.learned, settings_of(view).replace(changes)
    name = f"{view.data_name}, {name[0].lower()}{name[1:]}"
    return start_run(view, run.method, run.parameters, name=name, preparation=settings)
