"""The analyses that several pages show, shared between their panels."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from dashboard.jobs import analyses as tasks
from dashboard.jobs.tasks import modules
from dashboard.lookups.lists import read_list
from dashboard.store.memory import remembered
from dashboard.view import View
from engine.analysis.enriching.gene_sets import Collection, index_sets
from engine.analysis.ranking.centrality import MEASURES, Centralities
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.modules.parameters import ModuleSettings
from engine.results.modules import Modules
from engine.settings import GeneSets

Value = TypeVar("Value")

MANY_EDGES = 60_000
"""Past this many in all, an analysis of several networks is left to a worker."""


def analysed(
    view: View,
    title: str,
    task: Callable[..., Value],
    *arguments: Any,
    slow: bool,
    key: Hashable = None,
) -> Value:
    """The value of a task of `jobs.analyses` on the run: from a worker only if it is `slow`.

    `key` stands for arguments that are large.
    """
    key = view.run_folder, arguments if key is None else key
    if slow:
        return view.compute(title, task, view.run_folder, *arguments, key=key)
    return _here(task, key, view.workspace, Context(), view.run_folder, *arguments)


@remembered(24, key=lambda task, key, *_: (task, key))
def _here(task: Callable[..., Value], _: Hashable, *arguments: Any) -> Value:
    return task(*arguments)


def is_large(view: View, networks: Sequence[str]) -> bool:
    return sum(len(view.result.network(name).edges) for name in networks) > MANY_EDGES


def centralities_of(view: View, networks: Sequence[str] = (), measure: str = "") -> Centralities:
    """A measure in some networks. By default, both are the chosen ones."""
    measure = measure if measure in MEASURES else view.choice("measure", MEASURES)
    networks = tuple(networks or view.conditions)
    slow = MEASURES[measure].slow or (measure != "degree" and is_large(view, networks))
    found = analysed(view, f"Measuring {measure}", tasks.centrality, measure, networks, slow=slow)
    return Centralities(view.dataset, measure, found.table, found.notes)


def modules_of(view: View) -> Modules:
    """The run's modules, or else those that the default settings find in the data."""
    if view.text("run") and view.result.modules:
        return view.result.modules
    return view.compute("Finding modules", modules, view.dataset_folder, ModuleSettings())


def collection_of(view: View, id_: str) -> Collection:
    """The gene sets with this id, on the genes in view."""
    return _indexed(view.dataset, id_, read_list(view, "sets", id_))


@remembered(8, key=lambda dataset, id_, _: (dataset, id_))
def _indexed(dataset: Dataset, _: str, sets: GeneSets) -> Collection:
    return index_sets(dataset, sets)
