"""The analyses that several pages show, with the choices that the URL makes for them."""

from collections.abc import Sequence

import engine
from dashboard.view import Buttons, Empty, View
from engine.messages import InputError, some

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
        other = measure != "connectivity" and "measure" in view.state.used
        offered: Buttons = {"Rank by connectivity": {"measure": "connectivity"}} if other else {}
        raise Empty(str(error), offered | view.more_edges) from None


def without_networks(view: View) -> str:
    """A sentence on the conditions that are too small for a network, if any is."""
    least = view.dataset.preparation.min_samples
    small = [view.sized(c.name) for c in view.dataset.hierarchy.leaves if c.path and c.size < least]
    return (
        f"A network takes {least} samples, so there is none for {some(small, 4)}." if small else ""
    )


def two_networks(view: View) -> list[str]:
    """The network in focus, and another of its level: at first, the largest."""
    first, hierarchy = view.condition, view.dataset.hierarchy
    if not (others := [name for name in view.networks if name != first]):
        if view.level != list(view.levels)[-1]:
            raise Empty("This compares conditions.", {"Go to the conditions": {"level": None}})
        raise Empty(f"This compares two networks, and there is only one. {without_networks(view)}")
    return [first, view.choice("against", others, max(others, key=lambda n: hierarchy[n].size))]


def hidden_modules(view: View, modules: engine.Modules) -> list[str]:
    """The modules that lie on one chromosome arm, if the visitor hides those and has others."""
    arms = modules.arms(view.dataset.annotation["arm"]) if view.state.arms == "hide" else ()
    return [name for name, arm in zip(modules.names, arms, strict=False) if arm and not all(arms)]


def modules_of(view: View) -> engine.Modules:
    """The run's modules, or else those that the default settings find in the data."""
    if view.state.run and view.result.modules:
        return view.result.modules
    return view.analysis(engine.find_modules)
