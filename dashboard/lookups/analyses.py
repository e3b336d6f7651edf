"""The analyses that several pages show, with the choices that the URL makes for them."""

from collections.abc import Sequence

import engine
from dashboard.view import Empty, View
from engine.messages import InputError

RATES = ["0.01", "0.05", "0.1", "0.2"]
"""The false discovery rates on offer."""


def chosen_measure(view: View, default: str | None = None) -> str:
    return view.choice("measure", engine.MEASURES, default)


def centralities_of(
    view: View, networks: Sequence[str] = (), measure: str | None = None
) -> engine.Centralities:
    """A measure in those of some networks that are not too sparse. Both default to the chosen."""
    measure, networks = measure or chosen_measure(view), networks or view.conditions
    central = view.analysis(engine.centralities, measure, networks)
    try:
        return central.rankable()
    except InputError as error:
        other = (
            {}
            if measure == "connectivity"
            else {"Rank by connectivity": {"measure": "connectivity"}}
        )
        offered = other if "measure" in view.state.used else {}
        raise Empty(str(error), offered | view.more_edges) from None


def two_networks(view: View) -> list[str]:
    """The network in focus, and another of its level: at first, the largest."""
    first, hierarchy = view.condition, view.dataset.hierarchy
    if not (others := [name for name in view.networks if name != first]):
        lower = (
            {} if view.level == list(view.levels)[-1] else {"Go to the conditions": {"level": None}}
        )
        raise Empty("This compares two conditions, and this level has one network.", lower)
    return [first, view.choice("against", others, max(others, key=lambda n: hierarchy[n].size))]


def modules_of(view: View) -> engine.Modules:
    """The run's modules, or else those that the default settings find in the data."""
    if view.state.run and view.result.modules:
        return view.result.modules
    return view.analysis(engine.find_modules)
