"""What workers do. Each task is called as `task(workspace, context, ...)`.

A task that a user started returns the changes to the URL that show its outcome. Learners are
imported inside the tasks, since the web process imports this module too.
"""

from pathlib import Path
from typing import Any

from dashboard.store.memory import open_dataset, open_run
from dashboard.store.shelf import Entry
from dashboard.store.workspace import Workspace
from engine.analysis.comparing import differences
from engine.analysis.comparing.permutation import difference_test
from engine.execution import Context
from engine.methods import METHODS
from engine.modules.parameters import ModuleSettings
from engine.results.modules import Modules

Changes = dict[str, Any]


def learn(
    workspace: Workspace,
    context: Context,
    dataset: Path,
    method: str,
    parameters: ModuleSettings,
    entry: Entry,
) -> Changes:
    from engine.learning import run_method

    result = run_method(open_dataset(dataset), method, parameters, context.part(0, 0.98))
    context.part(0.98, 1, "Saving").report(0)
    workspace.add_run(result, entry, dataset)
    return {"run": entry.id, "data": None}


def modules(_: Workspace, context: Context, dataset: Path, settings: ModuleSettings) -> Modules:
    from engine.modules.detection import find_modules

    return find_modules(open_dataset(dataset), settings, context)


def test_differences(_: Workspace, context: Context, dataset: Path, a: str, b: str | None) -> bool:
    """Put the test's outcome in the cache."""
    difference_test(open_dataset(dataset), a, b, context=context)
    return True


def null_check(
    _: Workspace, context: Context, dataset: Path, a: str, b: str | None, fdr: float, seed: int
) -> differences.NullCheck:
    return differences.null_check(open_dataset(dataset), a, b, fdr=fdr, seed=seed, context=context)


def one_sided_by_chance(
    _: Workspace, context: Context, run: Path, a: str, b: str | None, seed: int
) -> int:
    from engine.analysis.comparing import chance

    return chance.one_sided_by_chance(open_run(run), a, b, seed=seed, context=context)


def warm_up(_: Workspace, __: Context, method: str | None) -> None:
    """Compile or load the kernels of a method, or with None of comparing, on a toy problem."""
    import numpy as np
    import pandas as pd

    from engine import api

    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.normal(size=(24, 40)) + rng.normal(size=(2, 40)).repeat(12, 0))
    dataset = api.prepare(expression, pd.DataFrame({"group": ["a", "b"] * 20}), by="group")
    if method:
        api.learn(dataset, method)
    else:
        difference_test(dataset, "a", "b")


WARM_UPS = [(warm_up, (method,)) for method in (None, *METHODS)]
