"""What the Hubs, Propagate and Validate pages share."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import toolbar
from dashboard.components.controls import condition_picker, conditions_picker, level_picker, select
from dashboard.view import View
from engine import MEASURES
from engine.results.tables import printable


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


def conditions_toolbar(view: View, *more: Component) -> Component:
    """The level and the conditions to set side by side, then further controls."""
    return toolbar(level_picker(view), conditions_picker(view), *more)


def condition_toolbar(view: View, *more: Component) -> Component:
    """The level and the one condition in focus, then further controls."""
    return toolbar(level_picker(view), condition_picker(view), *more)
