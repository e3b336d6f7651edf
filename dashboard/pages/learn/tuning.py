"""Sliders that refit the run in view, and what follows them."""

from contextlib import suppress
from typing import Any

from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, row, stats, toolbar
from dashboard.components.controls import slider
from dashboard.components.panels import content, figure, graph
from dashboard.components.starting import start_run
from dashboard.figures.graph import Drawing
from dashboard.figures.network import held_by
from dashboard.figures.theme import Figure
from dashboard.figures.tuning import penalty_map
from dashboard.jobs.tasks import Changes
from dashboard.parameters import describe
from dashboard.store.entries import LONGEST_NAME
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


@content("learn-tuning-sliders")
def sliders(view: View) -> Component | None:
    if not view.state.run or not (values := _tunable(view.learned)):
        return None
    controls = [
        slider(
            setting.name,
            setting.title,
            float(f"{(value := values[setting.name]):.3g}"),
            (min(span[0], value), max(span[1], value), span[2]),
            setting.description,
            effect=does(tune),
        )
        for setting in describe(type(view.learned.parameters))
        if (span := setting.slider)
    ]
    return toolbar(*controls)


@content("learn-tuning-onward")
def onward(view: View) -> Component | None:
    if not view.state.run:
        return None
    keep = button("Keep this step", does(keep_step, prompt="Name this run", initial=""))
    stepping = view.run.draft or (view.job and view.job.kind == "step")
    return row(keep if stepping else None, button("Explore", {"page": "network"}))


@action
def keep_step(view: View, request: Request) -> Changes:
    """The step is the one that the sliders show, even if it has not ended."""
    job, name = view.job, " ".join(str(request.value).split())[:LONGEST_NAME]

    def keep(id_: str) -> None:
        view.workspace.runs.relabel(id_, view.visitor, name=name, draft=False)

    if job and job.kind == "step":
        view.site.pool.keep(job, lambda: keep(job.id))
    else:
        keep(view.run.id)
    return {}


def _origin(view: View) -> Result:
    """The run that the one in view was tuned from, or else itself."""
    with suppress(InputError):
        return view.other_run(view.run.metadata.get("tuned_from", "")).open()
    return view.learned


def _refit(view: View, **values: Any) -> Changes:
    result = view.learned
    chosen = result.parameters.replace(_tunable(result) | values)
    return start_run(view, result.method, chosen, draft=True)


@action
def tune(view: View, request: Request) -> Changes:
    """The value holds every slider that has moved, since an earlier step may not have ended."""
    return _refit(view, **request.value)


@action
def open_cell(view: View, request: Request) -> Changes:
    if view.job and view.job.kind == "run" and not view.job.ended.is_set():
        raise InputError("The grid is still running. Its cells open once it ends.")
    values = dict(zip(request.arguments[::2], request.arguments[1::2], strict=True))
    return _refit(view, **{name: values[name] for name in _tunable(view.learned)})


@content("learn-tuning-counts")
def counts(view: View) -> Component | None:
    if not view.state.run:
        return None
    holders = open_union(view.result, tuple(view.networks)).edges.called.sum(axis=1)
    tiles: dict[str, str | int] = {"gene pairs with an edge": len(holders)}
    if len(view.networks) > 1:
        tiles["shared by all conditions"] = int((holders == len(view.networks)).sum())
        tiles["in one only, untested"] = int((holders == 1).sum())
    diagnostics = view.learned.diagnostics
    tiles[diagnostics["score_name"]] = f"{diagnostics['score']:,.0f}"
    ending = (
        "to learn" if diagnostics["converged"] else "to learn, but not converged: see the notes"
    )
    return stats(tiles | {ending: f"{diagnostics['seconds']:.2f} s"})


@graph(
    "learn-tuning-preview",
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
    return _origin(view).parameters.grid(_origin(view)) if view.state.run else None


@content("learn-tuning-grid-place")
def grid_place(view: View) -> Component | None:
    if _growing(view):
        view.ask_again = None  # From here on the grid follows the job by itself.
        return grid(view)
    return grid(view) if _searched(view) and not view.ask_again else None


@figure(
    "learn-tuning-grid",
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
    return penalty_map(searched, _tunable(view.learned), effect)
