"""Sliders that refit the run in view, and what follows them."""

from contextlib import suppress
from typing import Any

from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, stats, toolbar
from dashboard.components.controls import slider
from dashboard.components.panels import content, figure, graph
from dashboard.components.starting import start_run
from dashboard.figures.graph import Drawing
from dashboard.figures.network import held_by
from dashboard.figures.theme import Figure
from dashboard.figures.tuning import penalty_map
from dashboard.jobs.tasks import Changes
from dashboard.pages.learn.history import rename_effect
from dashboard.parameters import describe
from dashboard.store.memory import open_atlas, open_union
from dashboard.view import Empty, View
from engine.messages import InputError
from engine.results.result import Result, TuningGrid

GRID_POLL_SECONDS = 0.3
PREVIEW_EDGES = 2500
"""Drawing more would take longer than the fit."""


def _tunable(result: Result) -> dict[str, float]:
    """The values in use, whether given or chosen from the data."""
    settings = dict(result.parameters) | result.chosen
    return {p.name: settings[p.name] for p in describe(type(result.parameters)) if p.slider}


@content()
def sliders(view: View) -> Component | None:
    if not view.text("run") or not (values := _tunable(view.result)):
        return None
    controls = [
        slider(
            f"tune-{setting.name}",
            setting.title,
            float(f"{(value := values[setting.name]):.3g}"),
            (min(span[0], value), max(span[1], value), span[2]),
            setting.description,
            effect=does(tune),
        )
        for setting in describe(type(view.result.parameters))
        if (span := setting.slider)
    ]
    keep = button("Keep this step", rename_effect(view.run)) if view.run.draft else None
    return toolbar(*controls, keep, button("Explore", {"page": "network"}))


def _origin(view: View) -> Result:
    """The run that the one in view was tuned from, or else itself."""
    with suppress(InputError):
        return view.other_run(view.run.facts.get("tuned_from", "")).open()
    return view.result


def _refit(view: View, **values: Any) -> Changes:
    result = view.result
    chosen = result.parameters.replace(_tunable(result) | values)
    return start_run(view, result.method, chosen, draft=True)


@action
def tune(view: View, request: Request) -> Changes:
    """Refit with every slider's value, since an earlier step may not have ended yet."""
    return _refit(view, **{name: request.fields[f"tune-{name}"] for name in _tunable(view.result)})


@action
def open_cell(view: View, request: Request) -> Changes:
    if view.job and view.job.kind == "run" and not view.job.ended.is_set():
        raise InputError("The grid is still running. Its cells open once it ends.")
    values = dict(zip(request.arguments[::2], request.arguments[1::2], strict=True))
    return _refit(view, **{name: values[name] for name in _tunable(view.result)})


@content()
def counts(view: View) -> Component | None:
    if not view.text("run"):
        return None
    holders = open_union(view.result, tuple(view.networks)).edges.called.sum(axis=1)
    tiles: dict[str, str | int] = {"gene pairs with an edge": len(holders)}
    if len(view.networks) > 1:
        tiles["shared by all conditions"] = int((holders == len(view.networks)).sum())
        tiles["in one only, untested"] = int((holders == 1).sum())
    diagnostics = view.result.diagnostics
    tiles[diagnostics["score_name"]] = f"{diagnostics['score']:,.0f}"
    ending = "to learn" if diagnostics["converged"] else "and NOT converged"
    return stats(tiles | {ending: f"{diagnostics['seconds']:.2f} s"})


@graph(
    "All conditions at once",
    "Genes stay in place as you tune. Compare tests whether an edge really differs.",
)
def preview(view: View) -> Drawing:
    result = view.result
    edges = open_union(result, tuple(view.networks)).edges
    if len(edges) > PREVIEW_EDGES:
        view.say(f"Showing the strongest {PREVIEW_EDGES:,} of {len(edges):,} edges.")
    return held_by(
        result,
        edges[:PREVIEW_EDGES],
        open_atlas(_origin(view), 1.7),
        view.module_titles,
        view.colours,
    )


def _growing(view: View) -> Any:
    """The cells so far of a grid that is running."""
    if view.job and view.job.kind == "run" and not view.job.ended.is_set():
        view.ask_again = GRID_POLL_SECONDS
        return view.job.partial
    return None


def _searched(view: View) -> TuningGrid | None:
    return _origin(view).parameters.grid(_origin(view)) if view.text("run") else None


@content()
def grid_place(view: View) -> Component | None:
    if _growing(view):
        view.ask_again = None  # From here on the grid follows the job by itself.
        return grid(view)
    return grid(view) if _searched(view) and not view.ask_again else None


@figure(
    "Grid of penalties",
    "Stronger colours balance fit and size better. Click a cell to open its fit.",
    12,
)
def grid(view: View) -> Figure:
    def effect(place: dict[str, float]) -> dict[str, Any]:
        return does(open_cell, *(str(word) for setting in place.items() for word in setting))

    if (growing := _growing(view)) and growing["cells"]:
        return penalty_map(growing, {}, effect)
    if not (searched := _searched(view)):
        raise Empty("The grid fills in as it runs.")
    return penalty_map(searched, _tunable(view.result), effect)
