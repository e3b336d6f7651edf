"""How runs are named and chosen."""

import time
from contextlib import suppress

from dash.development.base_component import Component

from dashboard.components.blocks import element
from dashboard.components.controls import select
from dashboard.components.sharing import account, share_menu
from dashboard.store.entries import Entry
from dashboard.view import View
from engine.messages import InputError
from engine.methods import METHODS


def run_title(run: Entry) -> str:
    if run.name:
        return run.name
    clock = time.strftime("%d %b %H:%M:%S", time.localtime(run.created))
    return f"{METHODS[run.metadata['method']].title}, {run.metadata['settings']} ({clock})"


def run_picker(view: View) -> Component:
    """The kept runs and the one in view, which may be one that someone shared."""
    titles = {run.id: run_title(run) for run in view.runs if not run.draft}
    chosen = None
    with suppress(InputError):
        chosen = view.run.id
        titles.setdefault(chosen, run_title(view.run))
    menu = select("run", "Run", titles, chosen, width=370, redraw=True) if titles else None
    return element("div", [menu, share_menu(view), account(view)], "subject")
