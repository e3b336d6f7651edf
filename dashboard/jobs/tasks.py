"""What workers do. Each task is called as `task(workspace, context, ...)`.

A task that a user started returns the changes to the URL that show its outcome. Learners are
imported inside the tasks, since the web process imports this module too.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from dashboard.store.entries import Entry
from dashboard.store.memory import open_dataset
from dashboard.store.workspace import Workspace
from engine.execution import Context, fingerprint
from engine.messages import InputError
from engine.methods import MAIN, METHODS
from engine.modules.parameters import ModuleSettings
from engine.simulate.accuracy import accuracy, overall

Changes = dict[str, Any]

DEMO_SETTINGS: dict[str, Any] = {"cfgl": {"lambda1": 0.5, "lambda2": 0.05}}
"""Penalties are given, since a grid would keep the first visitor's computer busy."""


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
    if truth := workspace.truth(entry.source):
        with suppress(InputError):  # The samples were grouped otherwise than the truth is.
            f1 = overall(accuracy(result, pd.read_parquet(truth))).f1
            entry = entry.model_copy(update={"metadata": entry.metadata | {"f1": f1}})
    workspace.add_run(result, entry, dataset)
    return {"run": entry.id, "data": None}


def learn_demo(
    workspace: Workspace, context: Context, dataset: Path, methods: list[str], like: Entry
) -> Changes:
    """Add the demo's runs of these methods. The default's counts as the latest."""
    for method, part in context.each(methods):
        own = {"id": fingerprint(like.id, method)[: len(like.id)], "name": demo_run(method)}
        entry = like.model_copy(update=own | {"created": like.created - MAIN.index(method)})
        parameters = METHODS[method].parameters(**DEMO_SETTINGS.get(method, {}))
        changes = learn(workspace, part, dataset, method, parameters, entry)
    return changes


def demo_run(method: str) -> str:
    return f"Breast cancer subtypes ({METHODS[method].title})"


def warm_up(_: Workspace, __: Context, method: str | None) -> None:
    """Compile or load the kernels of a method, or with None of comparing, on a toy problem."""
    import numpy as np

    import engine

    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.normal(size=(24, 40)) + rng.normal(size=(2, 40)).repeat(12, 0))
    dataset = engine.prepare(expression, pd.DataFrame({"group": ["a", "b"] * 20}), by="group")
    if method:
        engine.learn(dataset, method)
    else:
        engine.null_check(dataset, "a", "b")


WARM_UPS = [(warm_up, (method,)) for method in (None, *METHODS)]
