"""Propagate: what lies close to some genes, and in which pathways."""

from dash.development.base_component import Component

from dashboard.components.findings import Tabs, tab_layout, tab_picker
from dashboard.components.panels import content
from dashboard.pages.propagate import across, closest, disease, pathways
from dashboard.view import View

TABS: Tabs = {
    "closest": ("Closest genes", closest.layout),
    "across": ("Across conditions", across.layout),
    "pathways": ("Pathways", pathways.layout),
    "disease": ("Disease neighbourhoods", disease.layout),
}


def layout(view: View) -> list[Component]:
    view.result  # noqa: B018  Without a run, the whole page says what to do.
    return [tabs(view), body(view)]


@content()
def tabs(view: View) -> Component:
    return tab_picker(view, TABS)


@content()
def body(view: View) -> list[Component]:
    return tab_layout(view, TABS)
