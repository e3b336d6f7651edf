"""How well a run on simulated data matches the networks that the data came from."""

from contextlib import suppress

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import stats
from dashboard.components.panels import content
from dashboard.jobs.analyses import Stored
from dashboard.jobs.loading import TRUTH
from dashboard.view import View
from engine.messages import InputError


def scores(view: View) -> pd.DataFrame | None:
    """A row for each network with a truth, or None if the data are not simulated."""
    with suppress(InputError):
        truth = view.workspace.sources.folder(view.run.source or "") / TRUTH
        if truth.exists():
            return view.analysis(engine.accuracy, Stored(pd.read_parquet, truth))
    return None


@content("learn-truth-against-truth")
def against_truth(view: View) -> Component | None:
    if (table := scores(view)) is None:
        return None
    true, called, correct = table[["true", "called", "correct"]].sum()
    return stats(
        {
            "precision: the called edges that are true": f"{correct / max(called, 1):.0%}",
            "recall: the true edges that are called": f"{correct / max(true, 1):.0%}",
            "F1, which balances the two": f"{2 * correct / max(called + true, 1):.2f}",
        }
    )
