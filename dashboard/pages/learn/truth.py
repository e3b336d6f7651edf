"""How well a run on simulated data matches the networks that the data came from."""

from contextlib import suppress

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import stats
from dashboard.components.panels import content
from dashboard.jobs.analyses import Stored
from dashboard.view import View
from engine.messages import InputError
from engine.simulate.accuracy import overall


def scores(view: View) -> pd.DataFrame | None:
    """A row for each network with a truth, or None if the data are not simulated."""
    with suppress(InputError):
        if truth := view.workspace.truth(view.run.source):
            return view.analysis(engine.accuracy, Stored(pd.read_parquet, truth))
    return None


@content("learn-truth-against-truth")
def against_truth(view: View) -> Component | None:
    if (table := scores(view)) is None:
        return None
    score = overall(table)
    return stats(
        {
            "precision: the called edges that are true": f"{score.precision:.0%}",
            "recall: the true edges that are called": f"{score.recall:.0%}",
            "F1, which balances the two": f"{score.f1:.2f}",
        }
    )
