"""Data: what was loaded, what was changed, and which samples form which conditions."""

from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.pages.data.hierarchy import editor, tree
from dashboard.pages.data.loading import loader, preview_place
from dashboard.pages.data.preparing import preparation
from dashboard.pages.data.shortcut import shortcut_place
from dashboard.pages.data.summary import costs, pca, report, samples, summary
from dashboard.view import View


def layout(view: View) -> list[Component]:
    panels = [preparation, tree, editor, report, pca, costs, samples]
    return [
        cards(loader(view)),
        shortcut_place(view),
        preview_place(view),
        summary(view),
        cards(*(panel(view) for panel in panels)),
    ]
