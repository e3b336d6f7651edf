"""What the Hubs, Propagate and Validate pages share."""

from collections.abc import Callable, Mapping

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import toolbar
from dashboard.components.controls import segments, select
from dashboard.view import View
from engine.analysis.centrality import MEASURES
from engine.analysis.findings import printable

Tabs = Mapping[str, tuple[str, Callable[[View], list[Component]]]]
"""Each view of a page, by its name in the URL: its title, and its layout."""


def tab_picker(view: View, tabs: Tabs) -> Component:
    titles = {name: title for name, (title, _) in tabs.items()}
    return toolbar(segments("tab", "View", titles, view.choice("tab", tabs)))


def tab_layout(view: View, tabs: Tabs) -> list[Component]:
    return tabs[view.choice("tab", tabs)][1](view)


def measure_picker(view: View) -> Component:
    titles = {name: name.capitalize() for name in MEASURES} | {"pagerank": "PageRank"}
    help_ = " ".join(f"{titles[name]}: {measure.summary}" for name, measure in MEASURES.items())
    return select("measure", "Centrality", titles, view.choice("measure", titles), help_, width=140)


def explained(table: pd.DataFrame, **help_: str) -> pd.DataFrame:
    """An analysis's table as a grid shows it, with help on the named columns."""
    frame = printable(table)
    frame.attrs["help"] = help_
    return frame


def sized_labels(view: View) -> dict[str, str]:
    return {name: view.sized(name) for name in view.conditions}
