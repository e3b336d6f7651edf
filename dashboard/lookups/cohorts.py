"""The second cohorts that a visitor can check a run against."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import engine
from dashboard.jobs.analyses import Stored
from dashboard.lookups.comparisons import chosen_pair, chosen_rate
from dashboard.lookups.lists import any_sets
from dashboard.store.entries import Entry
from dashboard.store.memory import cached, open_dataset
from dashboard.view import Value, View
from engine.reading.source import load_source
from engine.results.storage import DATASET

HALVES = "halves"


def _own(view: View) -> dict[str, Entry]:
    """The visitor's own data, each as it was last prepared, but for that of the run in view."""
    view.state.read("_revision")
    entries = [*view.workspace.datasets.entries(view.visitor), *view.runs]
    own = (e for e in entries if e.owner == view.visitor and e.id != view.run.id)
    latest = {e.source or e.id: e for e in sorted(own, key=lambda entry: entry.created)}
    latest.pop(view.run.source or "", None)
    chosen = (e for e in entries if e.id == view.state.cohort and e.owner == view.visitor)
    return {entry.id: entry for entry in (*reversed(latest.values()), *chosen)}


def cohort_options(view: View) -> dict[str, str]:
    names = {id_: entry.metadata.get("data", entry.name) for id_, entry in _own(view).items()}
    return {HALVES: "Half of this study's subjects"} | names


def chosen_cohort(view: View) -> str | None:
    return view.state.cohort if view.state.cohort in cohort_options(view) else None


def cohort_argument(view: View) -> Stored | None:
    """The chosen cohort, as an argument of `view.analysis`. None stands for the halves."""
    if not (entry := _own(view).get(view.state.cohort)):
        return None
    workspace = view.workspace
    store = workspace.datasets if entry.id in workspace.datasets else workspace.runs
    prepared = store.folder(entry.id) / DATASET
    if entry.source in workspace.sources.ids():
        source = workspace.sources.folder(entry.source or "")
        if not (source / DATASET).exists():
            return Stored(_prepared_again, source, prepared, view.dataset_folder)
    return Stored(open_dataset, prepared)


@cached(2)
def _prepared_again(source: Path, prepared: Path, first: Path) -> engine.Dataset:
    """From its files, so that it has all of the run's genes and not just its own most variable."""
    settings = open_dataset(prepared).preparation.for_genes(open_dataset(first).genes)
    return load_source(source).prepare(settings)


def replicated_differences(view: View) -> engine.Replication:
    sets, fdr = any_sets(view, "collection"), chosen_rate(view)
    return replicated(view, engine.replicate_differences, *chosen_pair(view), sets=sets, fdr=fdr)


def replicated(view: View, check: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
    return view.analysis(check, cohort_argument(view), *arguments, **options)
