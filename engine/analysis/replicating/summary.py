"""Every check in a second cohort, counted."""

from collections.abc import Callable

import pandas as pd

from engine.analysis.findings import Findings
from engine.analysis.replicating.differences import replicate_differences
from engine.analysis.replicating.networks import (
    Replication,
    replicate_edges,
    replicate_hubs,
    replicate_modules,
)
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
    checks: dict[str, Callable[..., Replication]] = {
        "Modules of ": replicate_modules,
        "Edges of ": replicate_edges,
        "Hubs of ": replicate_hubs,
        "": replicate_differences,
    }
    found = {}
    for (prefix, check), step in (context or Context()).each(checks.items()):
        try:
            found[prefix] = check(result, cohort, seed=seed, context=step)
        except InputError:
            if not found:  # The cohort itself is at fault.
                raise
    counts = [one.counts.add_prefix(prefix, axis=0) for prefix, one in found.items()]
    notes = dict.fromkeys(note for one in found.values() for note in one.notes)
    return Findings(pd.concat(counts).reset_index(names="finding"), tuple(notes))
