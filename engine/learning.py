"""Run any method on a dataset."""

import time
from dataclasses import replace

from engine.data.dataset import Dataset
from engine.execution import Context, one_blas_thread
from engine.methods import method_named
from engine.modules.detection import find_modules
from engine.modules.parameters import ModuleSettings
from engine.results.result import Result

MODULES_SHARE = 0.1


def run_method(
    dataset: Dataset, method: str, parameters: ModuleSettings, context: Context
) -> Result:
    """Learn the networks. Modules come first for every method, since the pages colour by them."""
    dataset.require_subjects()
    method_named(method).estimate(dataset, parameters)  # Refuses at once what is past a limit.
    start = time.perf_counter()
    with one_blas_thread():
        modules = find_modules(
            dataset, parameters, context.part(0, MODULES_SHARE, "Finding modules")
        )
        learner = method_named(method).learner
        result = learner(dataset, parameters, context.part(MODULES_SHARE, 1, "Learning networks"))
    result.diagnostics["seconds"] = time.perf_counter() - start
    return replace(result, modules=modules)


def learn_again(result: Result, dataset: Dataset, context: Context) -> Result:
    """The run's method on other samples, at the run's cut."""
    method, parameters = result.method, result.parameters
    stage = "again", dataset.key, method, parameters
    again = context.cached(stage, lambda: run_method(dataset, method, parameters, context))
    return again.at_cut(result.edge_rule[1])
