"""Comparisons for a page: a worker runs the test once, and the web process labels the edges."""

from diskcache import Cache

from dashboard.jobs import tasks
from dashboard.store.memory import remembered
from dashboard.view import View
from engine.analysis.comparing.contrast import contrast
from engine.analysis.comparing.differences import Comparison, compare
from engine.analysis.fdr import FDR
from engine.execution import Context
from engine.results.result import Result

RATES = ["0.01", "0.05", "0.1", "0.2"]


def comparison_of(view: View, first: str, second: str | None, fdr: float = FDR) -> Comparison:
    """Compare two conditions of the run in view, or one with the rest if `second` is None."""
    dataset = view.dataset
    dataset.require_samples()
    contrast(dataset, first, second)  # Refuses a pair that cannot be compared, without a worker.
    arguments, key = (view.dataset_folder, first, second), (dataset.key, first, second)
    view.compute("Testing the differences", tasks.test_differences, *arguments, key=key)
    return _labelled(view.workspace.stages, view.result, first, second, fdr)


@remembered(24, key=lambda _, *compared: compared)
def _labelled(
    stages: Cache, result: Result, first: str, second: str | None, fdr: float
) -> Comparison:
    return compare(result, first, second, fdr=fdr, context=Context(cache=stages))
