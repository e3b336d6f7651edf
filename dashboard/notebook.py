"""The dashboard from a notebook: a page's figures, or the whole of it in a browser."""

import atexit
import re
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import plotly.graph_objects as go

import engine
from dashboard.components.panels import CONTENT, FIGURE, GRAPH, PANELS
from dashboard.figures.graph_plot import as_figure
from dashboard.figures.theme import finish
from dashboard.jobs.analyses import Call, analyse
from dashboard.lookups.cohorts import HALVES
from dashboard.lookups.lists import KINDS, add_list
from dashboard.pages.shell import LAYOUTS
from dashboard.site import Site
from dashboard.state import KEYS
from dashboard.store.entries import Entry
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from dashboard.view import View
from engine.messages import InputError, some

LISTS = {"sets": "sets", "library": "sets", "known": "pairs", "scores": "scores"}
"""The kinds of list that keys name. Any other key with a file names genes."""

_until_exit = ExitStack()
atexit.register(_until_exit.close)
_server = _until_exit.enter_context(ExitStack())


def plot(result: engine.Result, page: str, **choices: Any) -> dict[str, go.Figure]:
    """The figures of one of the dashboard's pages, by title.

    Args:
        result: A run, from `engine.learn` or `engine.load`.
        page: 'data', 'modules', 'network', 'compare', 'hubs', 'propagate' or 'validate'.
        choices: The page's controls, by their names in its address, such as `tab`, `condition`,
            `against` or `genes`. A list of your own is a `Path`.
    """
    site = _site()
    query = {"page": [page], "run": [site.workspace.import_run(result, "Run", ADMINISTRATOR).id]}
    if page == "validate":
        query["cohort"] = [HALVES]  # A notebook has no box to drop a second cohort on.
    if "condition" in choices:
        query["level"] = [str(result.dataset.hierarchy[choices["condition"]].depth)]
    for name, value in choices.items():
        if (key := name.rstrip("_").replace("_", "-")) not in KEYS:
            raise InputError(f"No page has a control called '{name}'.")
        if isinstance(value, Path):
            kind = LISTS.get(key, "genes")
            entry = Entry(owner=ADMINISTRATOR, name=value.name, metadata={"kind": kind})
            add_list(site.workspace, entry, KINDS[kind].read(value))
            value = entry.id
        query[key] = [str(value)] if isinstance(value, str | int | float) else list(value)
    view, refusals = _View(site, query), list[InputError]()
    layout = LAYOUTS[
        view.choice("page", [name for name in LAYOUTS if name not in ("learn", "export")])
    ]
    figures = dict(_figures(layout(view), view, refusals))
    if refusals and not figures:
        raise refusals[0]
    return figures


def show(result: engine.Result, *options: str) -> str:
    """Open a run in the dashboard, and return its link. It serves until Python ends.

    Args:
        result: A run, from `engine.learn` or `engine.load`. It is copied into the workspace.
        options: Those of `condnet open`, such as '--no-browser'.
    """
    _server.close()  # The new one lists the earlier runs too.
    main = "import sys, dashboard.cli; sys.exit(dashboard.cli.main())"
    with TemporaryDirectory() as folder:
        engine.save(result, run := Path(folder, "From Python"))
        command = [sys.executable, "-P", "-c", main, "open", str(run), *options]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        _server.enter_context(process)
        _server.callback(process.terminate)
        said, line = process.stderr or iter(()), "The dashboard did not start."
        for line in said:
            if link := re.match(r"condnet is at (\S+)", line):
                Thread(target=sys.stderr.writelines, args=(said,), daemon=True).start()
                return link[1]
    raise InputError(line.strip())


class _Site(Site):
    def visitor(self) -> str:
        return ADMINISTRATOR


@cache
def _site() -> Site:
    root = Path(_until_exit.enter_context(TemporaryDirectory()))
    workspace = _until_exit.enter_context(Workspace(root))
    return _Site(workspace, None)  # type: ignore[arg-type]


class _View(View):
    """It has no workers to wait for, and no controls to show that a choice gave way."""

    def choice(self, key: str, options: Collection[str], default: str | None = None) -> str:
        if key in self.query and self.state[key] not in options and key != "level":
            raise InputError(f"{key} is one of {some(options, 30)}, not '{self.state[key]}'.")
        return super().choice(key, options, default)

    def value(self, call: Call) -> Any:
        return analyse(self.workspace, engine.Context(cache=self.workspace.stages), call)


def _figures(part: Any, view: View, refusals: list[InputError]) -> Iterator[tuple[str, go.Figure]]:
    """Draw the panels in a layout, as the browser would ask for them."""
    panel = PANELS.get(getattr(part, "data-panel", ""))
    try:
        if panel is None:
            inside = part if isinstance(part, list) else [getattr(part, "children", None)]
            for child in filter(lambda child: child is not None, inside):
                yield from _figures(child, view, refusals)
        elif panel.kind is CONTENT:
            yield from _figures(panel.draw(view), view, refusals)
        elif panel.kind in (FIGURE, GRAPH):
            drawn = panel.draw(view)
            drawn = as_figure(drawn, view.condition, view.cut) if panel.kind is GRAPH else drawn
            drawn["layout"]["title"] = {"text": panel.title, "y": 1, "yref": "container"}
            figure = go.Figure(finish(drawn, dark=False))
            figure.update_layout(title={"pad": {"t": 10}, "yanchor": "top"}, margin={"t": 64})
            yield panel.title, figure
    except InputError as refusal:
        refusals.append(refusal)
