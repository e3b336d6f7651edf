"""The calls that a notebook needs, as `engine.prepare`, `engine.learn` and so on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from engine import bundled
from engine.data import preparation
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation, Reading
from engine.data.source import read_source
from engine.execution import Context
from engine.learning import run_method
from engine.messages import InputError, some
from engine.methods import method_named
from engine.modules import detection
from engine.modules.parameters import ModuleSettings
from engine.results.modules import Modules
from engine.results.result import Result


def prepare(
    expression: str | Path | pd.DataFrame,
    samples: str | Path | pd.DataFrame | None = None,
    *,
    by: str | Sequence[str] = (),
    **settings: Any,
) -> Dataset:
    """Read and prepare a matrix (genes × samples) and its sheet (indexed by sample).

    Both are files, or both are data frames. `by` names the hierarchy's levels from the top, and
    `settings` are those of `Preparation` and `Reading`. The dataset's `notes` say what changed.
    """
    reading = {name: settings.pop(name) for name in Reading.model_fields if name in settings}
    chosen = Preparation.build(by=(by,) if isinstance(by, str) else by, **settings)
    if samples is not None and isinstance(expression, pd.DataFrame) != isinstance(
        samples, pd.DataFrame
    ):
        raise InputError("Give the matrix and the sheet both as files, or both as data frames.")
    if isinstance(expression, pd.DataFrame):
        if reading:
            raise InputError(
                f"Only files are read with {some(reading)}. Give a data frame as genes × samples."
            )
        return preparation.prepare(expression, samples, chosen)
    sheet = None if samples is None else Path(samples)
    return read_source(Path(expression), sheet, Reading.build(**reading)).prepare(chosen)


def demo(**settings: Any) -> Dataset:
    """The bundled breast tumours, by lineage and subtype unless `by` says otherwise."""
    settings = {"by": bundled.DEMO_LEVELS} | settings
    return prepare(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET, **settings)


def learn(
    dataset: Dataset,
    method: str = "shine",
    *,
    preset: str | None = None,
    context: Context | None = None,
    **parameters: Any,
) -> Result:
    """Learn one network per condition.

    Give the same `Context` to several calls, and they reuse each other's stages.
    """
    chosen = method_named(method).parameters.build(preset=preset, **parameters)
    return run_method(dataset, method, chosen, context or Context())


def find_modules(dataset: Dataset, *, context: Context | None = None, **settings: Any) -> Modules:
    """The co-expression modules of all samples together. `settings` are `ModuleSettings`."""
    dataset.require_samples()
    return detection.find_modules(dataset, ModuleSettings.build(**settings), context or Context())
