"""Sliders that refit the run in view, and what follows them."""

from contextlib import suppress
from typing import Any

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, stats, toolbar
from dashboard.components.controls import slider
from dashboard.components.panels import content, figure, graph
from dashboard.figures.graph import Drawing
from dashboard.figures.network import held_by
from dashboard.figures.theme import Figure
from dashboard.figures.tuning import penalty_map
from dashboard.jobs.runs import start_run
from dashboard.jobs.tasks import Changes
from dashboard.pages.learn.history import rename_effect
from dashboard.parameters import describe
from dashboard.store.memory import open_atlas, open_union
from dashboard.view import Empty, View
from engine.messages import InputError
from engine.results.result import Result

SPANS = {"mp": (0, 1, 0.01), "lambda1": (0.02, 1, 0.01), "lambda2": (0, 0.2, 0.002)}
GRID_POLL_SECONDS = 0.3
PREVIEW_EDGES = 2500
"""Drawing more would take longer than the fit."""


def _tunable(result: Result) -> dict[str, float]:
    """The values in use, whether given or chosen from the data."""
    settings = dict(result.parameters) | result.chosen
    return {name: settings[name] for name in SPANS if name in settings}


@content()
def sliders(view: View) -> Component | None:
    if not view.text("run") or not (values := _tunable(view.result)):
        return None
    described = {parameter.name: parameter for parameter in describe(type(view.result.parameters))}
    controls = [
        slider(
            f"tune-{name}",
            described[name].title,
            float(f"{value:.3g}"),
            (min(SPANS[name][0], value), max(SPANS[name][1], value), SPANS[name][2]),
            described[name].description,
            effect=does(tune),
        )
        for name, value in values.items()
    ]
    keep = button("Keep this step", rename_effect(view.run)) if view.run.draft else None
    return toolbar(*controls, keep, button("Explore", {"page": "network"}))


def _origin(view: View) -> Result:
    """The run that the one in view was tuned from, or else itself."""
    with suppress(InputError):
        return view.other_result(view.run.facts.get("tuned_from", ""))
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
    if view.job and not view.job.slot and not view.job.ended.is_set():
        raise InputError("The grid is still running. Its cells open once it ends.")
    values = dict(zip(["lambda1", "lambda2"], request.arguments, strict=True))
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
    if diagnostics.get("score") is not None:
        tiles[diagnostics["score_name"]] = f"{diagnostics['score']:,.0f}"
    ending = "to learn" if diagnostics.get("converged", True) else "and NOT converged"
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


def _growing(view: View) -> dict[str, Any] | None:
    """The cells so far of a grid that is running."""
    if view.job and not view.job.slot and not view.job.ended.is_set():
        view.ask_again = GRID_POLL_SECONDS
        return view.job.partial
    return None


def _searched(view: View) -> Result | None:
    return _origin(view) if view.text("run") and "grid" in _origin(view).tables else None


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
    def effect(lambda1: float, lambda2: float) -> dict[str, Any]:
        return does(open_cell, str(lambda1), str(lambda2))

    if (partial := _growing(view)) and partial["grid"]:
        criterion = view.job.arguments[2].criterion if view.job else "ebic"
        return penalty_map(pd.DataFrame(partial["grid"]), partial, criterion, {}, effect)
    if not (result := _searched(view)):
        raise Empty("The grid fills in as it runs.")
    cells = result.tables["grid"]
    axes = {name: cells[name].unique().tolist() for name in ("lambda1", "lambda2")}
    current = {"lambda2": 0} | _tunable(view.result)
    return penalty_map(cells, axes, dict(result.parameters)["criterion"], current, effect)
