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
    columns = list(groupings(dataset.sheet).items())[:MOST_OFFERED]
    offers = [(f"Compare by {name} ({some(labels, 3)})", [name]) for name, labels in columns]
    pooled = "Modules and traits" if dataset.sheet.columns.size else "Modules"
    # Groups that only have numbers or dates for names are seldom what a study is about.
    named = columns and any(map(str.isalpha, "".join(columns[0][1])))
    offers.insert(len(offers) if named else 0, (f"{pooled} of all samples", []))
    looks = ["primary", *[""] * len(columns)]
    return row(
        *(button(label, does(find, *by), looks[at]) for at, (label, by) in enumerate(offers))
    )


@action
def find(view: View, request: Request) -> Changes:
    """Learn from the data in view, grouped by the argument's column if there is one."""
    grouped = settings_of(view).replace({"by": request.arguments}) if request.arguments else None
    levels = request.arguments or view.dataset.hierarchy.levels
    name = f"{view.data_name}, by {some(levels)}" if levels else view.data_name
    started = start_run(
        view, DEFAULT, METHODS[DEFAULT].parameters(), name=name, preparation=grouped
    )
    return started | {"page": "compare" if levels else "modules"}
