"""What the Hubs, Propagate and Validate pages share."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import toolbar
from dashboard.components.controls import (
    condition_picker,
    conditions_picker,
    level_picker,
    segments,
    select,
)
from dashboard.view import View
from engine import MEASURES
from engine.results.modules import Modules
from engine.results.tables import printable


def measure_picker(view: View, default: str | None = None) -> Component:
    titles = {name: name.capitalize() for name in MEASURES} | {"pagerank": "PageRank"}
    help_ = " ".join(f"{titles[name]}: {measure.summary}" for name, measure in MEASURES.items())
    chosen = view.choice("measure", titles, default)
    return select("measure", "Centrality", titles, chosen, help_, width=140)


def explained(table: pd.DataFrame, **help_: str) -> pd.DataFrame:
    """An analysis's table as a grid shows it, with help on the named columns."""
    frame = printable(table)
    frame.attrs["help"] = help_
    return frame


def with_factors(view: View, frame: pd.DataFrame) -> pd.DataFrame:
    """A table of genes that says which are transcription factors, if any is."""
    factors = view.dataset.annotation["transcription_factor"]
    if (marks := frame["gene"].map(factors).to_numpy(bool)).any():
        frame.insert(frame.columns.get_loc("gene") + 1, "TF", np.where(marks, "TF", ""))
        help_ = {"TF": "A transcription factor, by the Gene Ontology. It could drive its partners."}
        frame.attrs["help"] = frame.attrs.get("help", {}) | help_
    return frame


def arms_picker(view: View) -> Component | None:
    """Show or hide what copy number would explain, if the genes' chromosome arms are known."""
    if not view.dataset.annotation["arm"].any():
        return None
    options = {"show": "Show", "hide": "Hide"}
    help_ = (
        "Edges and modules within one chromosome arm. In tumours, gains and losses of an arm make "
        "its genes vary together without regulating each other."
    )
    return segments("arms", "Same arm", options, view.choice("arms", options), help_)


def hidden_modules(view: View, modules: Modules) -> list[str]:
    """The modules that lie on one chromosome arm, if the visitor hides those and has others."""
    arms = modules.arms(view.dataset.annotation["arm"]) if view.state.arms == "hide" else ()
    return [name for name, arm in zip(modules.names, arms, strict=False) if arm and not all(arms)]


def sized_labels(view: View) -> dict[str, str]:
    return {name: view.sized(name) for name in view.conditions}


def conditions_toolbar(view: View, *more: Component) -> Component:
    """The level and the conditions to set side by side, then further controls."""
    return toolbar(level_picker(view), conditions_picker(view), *more)


def condition_toolbar(view: View, *more: Component) -> Component:
    """The level and the one condition in focus, then further controls."""
    return toolbar(level_picker(view), condition_picker(view), *more)
