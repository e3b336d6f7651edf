"""The form that starts a run."""

from collections.abc import Iterable
from contextlib import suppress

from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, element, row
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.store.entries import new_id
from dashboard.view import View
from engine.costs import duration
from engine.messages import InputError
from engine.methods import MAIN, METHODS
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


def _choices(names: Iterable[str], chosen: str) -> Component:
    def choice(name: str) -> Component:
        words = [html.Strong(METHODS[name].title), html.Span(METHODS[name].summary)]
        shown = button(words, {"method": name}, "choice")
        setattr(shown, "aria-label", METHODS[name].title)
        setattr(shown, "aria-pressed", str(name == chosen).lower())
        return shown

    return element("div", [*map(choice, names)], "choices")


@content("learn-start-settings", "New run", "The defaults find almost no edges in noise.")
def settings(view: View) -> list[Component]:
    method, values = _start_from(view)
    conditions = [condition.name for condition in view.dataset.learnable()]
    options = {"level": view.dataset.hierarchy.levels, "conditions": conditions}
    if "published" in view.state.preset:
        view.say("These are the paper's settings. They also find edges in pure noise.")
    with suppress(InputError):  # Starting the run says why it cannot be learned.
        view.dataset.require_samples()
        cost = METHODS[method].estimate(view.dataset, values)
        view.say(f"Takes {duration(cost.wall_seconds)} and {0.3 + cost.memory / 1e9:.1f} GB here.")
    return [
        _choices(MAIN, method),
        html.Details(
            [html.Summary("Baselines"), _choices([m for m in METHODS if m not in MAIN], method)],
            open=method not in MAIN,
            className="fold baselines",
        ),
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
