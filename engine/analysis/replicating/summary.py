"""Every check in a second cohort, counted."""

from contextlib import suppress

import pandas as pd

from engine.analysis.findings import Findings
from engine.analysis.replicating.differences import replicate_differences
from engine.analysis.replicating.networks import replicate_edges, replicate_hubs, replicate_modules
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.messages import InputError
from engine.results.result import Result


def summarise_replication(
    result: Result, cohort: Dataset | None = None, *, seed: int = 0, context: Context | None = None
) -> Findings:
    """For each kind of `finding`, how many were `checked` in a second cohort, and how many `hold`.

    Kinds that these cohorts cannot check are left out.
    """
    context = context or Context()
    found = {"Modules": replicate_modules(result, cohort, seed=seed, context=context.part(0, 0.25))}
    others = {"Edges": replicate_edges, "Hubs": replicate_hubs, "": replicate_differences}
    for at, (kind, check) in enumerate(others.items(), 1):
        with suppress(InputError):
            step = context.part(at / 4, (at + 1) / 4)
            found[kind] = check(result, cohort, seed=seed, context=step)  # type: ignore[operator]
    counts = [one.counts.rename((kind and f"{kind} of ").__add__) for kind, one in found.items()]
    notes = dict.fromkeys(note for one in found.values() for note in one.notes)
    return Findings(pd.concat(counts).reset_index(names="finding"), tuple(notes))
