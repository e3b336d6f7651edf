"""What surrounds every page: the navigation, the run in view, progress and messages."""

from contextlib import suppress
from importlib import import_module
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, element, row
from dashboard.components.inspector import inspector
from dashboard.components.panels import content
from dashboard.components.run_picker import run_picker
from dashboard.figures.theme import FONT
from dashboard.jobs.tasks import Changes
from dashboard.limits import GUEST
from dashboard.pages import PAGES
from dashboard.pages.banners import confounding, left_out
from dashboard.state import RULES
from dashboard.view import View
from engine.messages import InputError

LAYOUTS = {name: import_module(f"dashboard.pages.{name}").layout for name in PAGES}
AS_A_GUEST = (
    "You are a guest here, and see only the demo. If this dashboard is yours, open the link that "
    "condnet printed in its terminal. This browser will then remember you."
)
STORES = ["action", "action-outcome", "job-followed", "job-progress", "job-outcome"]
INPUTS = [
    "Select",
    "MultiSelect",
    "NumberInput",
    "TextInput",
    "TagsInput",
    "Autocomplete",
    "SegmentedControl",
]
THEME: Any = {
    "primaryColor": "indigo",
    "fontFamily": FONT,
    "defaultRadius": "md",
    "fontSizes": {"xs": "13px"},
    "components": {name: {"defaultProps": {"size": "xs"}} for name in INPUTS},
}


def _link(name: str, title: str) -> Component:
    """The title also shows on hover, for when the navigation shrinks to its icons."""
    page: dict[str, Any] = {"data-page": name}
    return html.A(title, href=name, title=title, className=f"icon-{name}", **page)


def shell() -> Component:
    links = [_link(name, page.title) for name, page in PAGES.items()]
    theme = element("button", "Light or dark", "icon-theme", tool="theme")
    skip = element("button", "Skip to the page", "skip", tool="skip")
    navigation = html.Nav([skip, element("div", "condnet", "brand"), *links, theme])
    # assets/jobs.js fills in the empty parts.
    progress = [
        element("div", [element("strong", None), element("span", None)], "words"),
        element("div", element("span", None), "meter"),
        button("Cancel", does(cancel)),
    ]
    job = element("div", progress, "job", role="status")
    above = [header(None), confounding(None), left_out(None)]
    main = html.Main([*above, running(None), job, page(None)], tabIndex=-1)
    toasts = element("div", None, "toasts", role="alert")
    frame = element("div", [navigation, main, inspector(None), toasts], "frame")
    stores = [dcc.Store("boot", data=RULES), *map(dcc.Store, STORES)]
    offline = element("div", None, "offline", role="alert")
    spare = html.Div(id="spare", hidden=True)  # assets/panels.js loads Plotly here.
    parts = [frame, offline, spare, *stores]
    return dmc.MantineProvider(parts, theme=THEME, defaultColorScheme="auto")


@content("shell-header")
def header(view: View) -> list[Component]:
    here = PAGES[view.choice("page", PAGES)]
    heading = html.Div([html.H1(here.title), html.P(here.question)])
    top = html.Header([heading, run_picker(view)], className="top")
    banners: list[Any] = []
    if view.site.access.personal and view.visitor.startswith(GUEST):
        banners.append(AS_A_GUEST)
    with suppress(InputError):  # The page says what is wrong with the run.
        if view.state.page not in ("data", "modules", "network") and view.state.run:
            name, own = view.learned.edge_rule
            if view.cut != own:
                undo = button(f"Go back to the run's own, {own:g}", {name: None}, "link")
                banners.append([f"Edges here have a {name} above {view.cut:g}, your cut. ", undo])
    return [top, *(element("p", words, "banner") for words in banners)]


@content("shell-page")
def page(view: View) -> Any:
    return LAYOUTS[view.choice("page", PAGES)](view)


@content("shell-running")
def running(view: View) -> Component | None:
    """The visitor's runs that this page is not following. Lists follow when one ends."""
    followed, jobs = view.state.job, view.site.pool.active(view.visitor)
    view.watched = [job.id for job in jobs if job.id != followed and job.kind == "run"]
    if not view.watched:
        return None
    view.ask_again = 1
    links = [button(job.title, {"job": job.id}) for job in jobs if job.id in view.watched]
    return row(html.Span("Also running:"), *links)


@action
def cancel(view: View, _: Request) -> Changes:
    if view.job:
        view.site.pool.cancel(view.job)
    return {"_toast": "Cancelled."} if view.job and view.job.state == "cancelled" else {}
