"""Say, above any page, why a gene that was searched for is not in the data, and offer to add it."""

from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, element
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import change, has_files, settings_of
from dashboard.view import View


@content("shell-left-out")
def left_out(view: View) -> Component | None:
    if not view.state.genes or not (view.state.run or view.state.data):
        return None
    banners = []
    for note in view.dataset.why_absent(view.state.genes):
        words: list[Component] = [html.Span(f"{note.text}. ")]
        if note.advice and has_files(view):
            label = note.advice.label + " and learn again" * bool(view.state.run)
            words.append(button(label, does(add_genes, *note.advice.value), "link"))
        elif note.advice:
            words.append(html.Span("To add a gene, load the data's files."))
        banners.append(element("p", words, "banner"))
    return html.Div(banners) if banners else None


@action
def add_genes(view: View, request: Request) -> Changes:
    more = {"add_genes": tuple(request.arguments)}
    if not view.state.run:
        return change(view, more)
    run, settings = view.learned, settings_of(view).replace(more)
    name = f"With {request.arguments[-1]}"
    return start_run(view, run.method, run.parameters, name=name, preparation=settings)
