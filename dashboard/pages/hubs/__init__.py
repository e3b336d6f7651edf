"""Hubs: which genes are central, and where that changes."""

from dash.development.base_component import Component

from dashboard.components.findings import Tabs, tab_layout, tab_picker
from dashboard.components.panels import content
from dashboard.pages.hubs import firmness, gene, pairs, ranks, specific, survival
from dashboard.view import View

TABS: Tabs = {
    "ranks": ("Across conditions", ranks.layout),
    "gene": ("One gene", gene.layout),
    "specific": ("Specific edges", specific.layout),
    "firmness": ("Firmness", firmness.layout),
    "pairs": ("Pairs of hubs", pairs.layout),
    "survival": ("Survival", survival.layout),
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
