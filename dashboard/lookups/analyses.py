"""The analyses that several pages show, with the choices that the URL makes for them."""

from collections.abc import Sequence

import engine
from dashboard.view import View

RATES = ["0.01", "0.05", "0.1", "0.2"]
"""The false discovery rates on offer."""


def chosen_measure(view: View) -> str:
    return view.choice("measure", engine.MEASURES)


def centralities_of(view: View, networks: Sequence[str] = ()) -> engine.Centralities:
    """The chosen measure in some networks: by default, the chosen ones."""
    return view.analysis(engine.centralities, chosen_measure(view), networks or view.conditions)


def modules_of(view: View) -> engine.Modules:
    """The run's modules, or else those that the default settings find in the data."""
    if view.state.run and view.result.modules:
        return view.result.modules
    return view.analysis(engine.find_modules)
