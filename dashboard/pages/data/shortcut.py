"""From data that were just loaded to their findings, in one click."""

from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, cards, row
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import settings_of
from dashboard.view import View
from engine.data.columns import groupings
from engine.messages import some
from engine.methods import DEFAULT, METHODS

MOST_OFFERED = 4


@content("data-shortcut-place")
def shortcut_place(view: View) -> Component | None:
    return cards(shortcut(view)) if view.state.data and not view.state.run else None


@content(
    "data-shortcut",
    "Get the findings",
    "One click learns the networks at the default settings. Or adjust the data below first.",
)
def shortcut(view: View) -> Component:
    dataset = view.dataset
    if levels := dataset.hierarchy.levels:
        return row(button(f"Compare by {some(levels)}", does(find), "primary"))
    offers = [
        button(f"Compare by {column} ({some(labels, 3)})", does(find, column), "primary" * (not at))
        for at, (column, labels) in enumerate(list(groupings(dataset.sheet).items())[:MOST_OFFERED])
    ]
    pooled = "Modules and traits" if dataset.sheet.columns.size else "Modules"
    return row(*offers, button(f"{pooled} of all samples", does(find), "primary" * (not offers)))


@action
def find(view: View, request: Request) -> Changes:
    """Learn from the data in view, grouped by the argument's column if there is one."""
    grouped = settings_of(view).replace({"by": request.arguments}) if request.arguments else None
    levels = request.arguments or view.dataset.hierarchy.levels
    name = f"By {some(levels)}" if levels else "All samples"
    started = start_run(
        view, DEFAULT, METHODS[DEFAULT].parameters(), name=name, preparation=grouped
    )
    return started | {"page": "compare" if levels else "modules"}
