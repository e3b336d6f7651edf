"""Compare: which edges are shared, and which really differ."""

from dash.development.base_component import Component

from dashboard.components.blocks import toolbar
from dashboard.components.controls import segments
from dashboard.components.panels import content
from dashboard.pages.compare import differences, partition, sides, similarity
from dashboard.view import Empty, View

TABS = {
    "differences": ("Supported differences", differences.layout),
    "sides": ("Side by side", sides.layout),
    "partition": ("Edge overlap (untested)", partition.layout),
    "similarity": ("Similarity of networks", similarity.layout),
}


def layout(view: View) -> list[Component]:
    if len(view.result.dataset.hierarchy) < 2:
        raise Empty("All samples form one condition. Group them by a column of the sheet.", "data")
    return [tabs(view), body(view)]


@content()
def tabs(view: View) -> Component:
    titles = {name: title for name, (title, _) in TABS.items()}
    return toolbar(segments("tab", "View", titles, view.choice("tab", TABS)))


@content()
def body(view: View) -> list[Component]:
    return TABS[view.choice("tab", TABS)][1](view)
