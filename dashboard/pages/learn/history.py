"""Earlier runs: reopen, name, pin, delete and compare them."""

import time

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import toolbar
from dashboard.components.controls import select
from dashboard.components.panels import content, table
from dashboard.components.run_picker import run_title
from dashboard.components.tables import LINKS
from dashboard.jobs.analyses import Stored
from dashboard.jobs.tasks import Changes
from dashboard.store.entries import LONGEST_NAME
from dashboard.store.memory import open_at_cut
from dashboard.view import Empty, View
from engine.methods import METHODS


@table(
    "learn-history-history",
    "History",
    "Slider steps are drafts, and the oldest are cleared. Name or pin one to keep it.",
)
def history(view: View) -> pd.DataFrame:
    if not view.runs:
        raise Empty("Runs are listed here once you have learned one.")
    rows = []
    for run in view.runs:
        metadata, links = run.metadata, {"Open": {"run": run.id, "data": None}}
        if run.owner == view.visitor:
            links["Name"] = does(rename_run, run.id, prompt="Name this run", initial=run.name)
            links["Unpin" if run.pinned else "Pin"] = does(pin_run, run.id)
            links["Delete"] = does(delete_run, run.id, confirm=f"Delete {run_title(run)} for good?")
        by = metadata.get("by", "")
        marks = [
            ("in view", run.id == view.state.run),
            ("pinned", run.pinned),
            ("draft", run.draft),
            ("not converged", metadata["converged"] is False),
        ]
        rows.append(
            {
                "run": run.name or time.strftime("%d %b %H:%M:%S", time.localtime(run.created)),
                "status": ", ".join(mark for mark, holds in marks if holds),
                "data": f"{metadata['data']}: {metadata['genes']} genes{by and f', by {by}'}",
                "settings": f"{METHODS[metadata['method']].title}: {metadata['settings']}",
                "F1": metadata.get("f1"),
                "edges": metadata["edges"],
                "score": metadata["score"],
                "seconds": metadata["seconds"],
                LINKS: links,
            }
        )
    frame = pd.DataFrame(rows).dropna(axis=1, how="all")
    frame.attrs["wrapped"] = ["run", "status", "data", "settings"]
    names = {
        f"{METHODS[r.metadata['method']].title}: {r.metadata['score_name']}" for r in view.runs
    }
    frame.attrs["help"] = {
        "score": f"Comparable only within one method and one dataset. {'; '.join(sorted(names))}.",
        "F1": "How well the edges match the simulation's true ones, from 0 to 1.",
        "edges": "Summed over the run's networks.",
    }
    return frame


@action
def rename_run(view: View, request: Request) -> Changes:
    name = " ".join(str(request.value).split())[:LONGEST_NAME]
    view.workspace.runs.relabel(request.arguments[0], view.visitor, name=name, draft=False)
    return {}


@action
def pin_run(view: View, request: Request) -> Changes:
    run = view.workspace.runs.entry(request.arguments[0], view.visitor)
    view.workspace.runs.relabel(run.id, view.visitor, pinned=not run.pinned, draft=False)
    return {}


@action
def delete_run(view: View, request: Request) -> Changes:
    runs, id_ = view.workspace.runs, request.arguments[0]
    if id_ in view.site.pool.inputs():
        runs.relabel(id_, view.visitor, deleted=True, shared=False, published=False)
    else:
        runs.remove(id_, view.visitor)
    if id_ != view.state.run:
        return {}
    if view.runs:
        return {"run": view.runs[0].id}
    return {"run": None, "data": view.workspace.demo().id}


def _others(view: View) -> dict[str, str]:
    return {run.id: run_title(run) for run in view.runs if run.id != view.state.run}


@content("learn-history-earlier-run")
def earlier_run(view: View) -> Component | None:
    if not view.state.run or not (others := _others(view)):
        return None
    chosen = view.state.before
    label = "Compare the run in view with"
    return toolbar(select("before", label, others, chosen if chosen in others else None, width=420))


@table(
    "learn-history-changed-edges",
    "Edges that changed between two runs",
    "Gained edges are in the run in view only, and lost ones in the other only.",
)
def changed_edges(view: View) -> pd.DataFrame:
    if view.state.before not in _others(view):
        raise Empty("Once you have two runs, choose the other one above to see what changed.")
    other, (name, own) = view.other_run(view.state.before), view.learned.edge_rule
    if view.cut != own and other.open().edge_rule[0] == name:  # The cut on screen holds for both.
        other = Stored(open_at_cut, *other.arguments, view.cut)
    changes = view.analysis(engine.edge_changes, other)
    totals = changes["change"].value_counts()
    counts = [f"{totals.get(word, 0):,} {word}" for word in ("gained", "lost", "kept")]
    view.say(f"{', '.join(counts)}.")
    return changes[changes["change"] != "kept"]
