"""How runs are named and chosen."""

import time

from dash.development.base_component import Component

from dashboard.components.controls import select
from dashboard.shelf import Entry
from dashboard.view import View
from engine.methods import METHODS


def run_title(run: Entry) -> str:
    if run.name:
        return run.name
    clock = time.strftime("%d %b %H:%M:%S", time.localtime(run.created))
    return f"{METHODS[run.facts['method']].title}, {run.facts['settings']} ({clock})"


def run_picker(view: View) -> Component | None:
    """The kept runs, and the one in view."""
    current = view.text("run")
    titles = {run.id: run_title(run) for run in view.runs if not run.draft or run.id == current}
    chosen = current if current in titles else None
    return select("run", "Run", titles, chosen, width=310) if titles else None
