"""Data: what was loaded, what was changed, and which samples form which conditions."""

from dash.development.base_component import Component

from dashboard.components.blocks import cards
from dashboard.pages.data.hierarchy import hierarchy_place
from dashboard.pages.data.loading import loader, preview_place
from dashboard.pages.data.preparing import preparation
from dashboard.pages.data.shortcut import shortcut_place
from dashboard.pages.data.summary import pca, report, samples, summary
from dashboard.view import View


def layout(view: View) -> list[Component]:
    return [
        cards(loader(view)),
        shortcut_place(view),
        preview_place(view),
        summary(view),
        cards(preparation(view), report(view)),
        hierarchy_place(view),
        cards(pca(view), samples(view)),
    ]
