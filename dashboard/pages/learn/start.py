"""The form that starts a run."""

from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, row
from dashboard.components.controls import select
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.store.entries import new_id
from dashboard.view import View
from engine.methods import METHODS
from engine.modules.parameters import ModuleSettings


def _start_from(view: View) -> tuple[str, ModuleSettings]:
    """The method and settings that fill the form: a preset's, or else those of the run in view."""
    current = view.learned if view.state.run else None
    method = view.choice("method", METHODS, current.method if current else None)
    preset = next(iter(view.state.preset), "")
    if current and current.method == method and not preset:
        return method, current.parameters
    return method, METHODS[method].parameters.build(
        preset=preset if preset == "published" else None
    )


@content("learn-start-settings", "New run", "The defaults find almost no edges in noise.")
def settings(view: View) -> list[Component]:
    method, values = _start_from(view)
    titles = {name: method.title for name, method in METHODS.items()}
    conditions = [condition.name for condition in view.dataset.learnable()]
    options = {"level": view.dataset.hierarchy.levels, "conditions": conditions}
    if "published" in view.state.preset:
        view.say("These are the paper's settings. They also find edges in pure noise.")
    return [
        select("method", "Method", titles, method, redraw=True, width=240),
        html.P(METHODS[method].summary, className="hint"),
        form(view, values, options),
        row(
            button("Learn networks", does(learn), "primary"),
            button("Defaults", does(fill_form, "defaults")),
            button("Paper's settings", does(fill_form, "published")),
        ),
    ]


@action
def fill_form(view: View, request: Request) -> Changes:
    """The second word makes each press a change, so that typed values always give way."""
    return {"_preset": [request.arguments[0], new_id()]}


@action
def learn(view: View, request: Request) -> Changes:
    method, values = _start_from(view)
    return start_run(view, method, read_form(view, request, values))
