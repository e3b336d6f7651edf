"""Remove the effect of covariates, such as batch or age, from every gene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.columns import coded
from engine.data.dataset import Dataset
from engine.data.samples import column_named
from engine.messages import InputError, Note, count, some


def design_matrix(sheet: pd.DataFrame, covariates: Sequence[str], notes: list[Note]) -> Floats:
    """Samples × the columns that code the covariates."""
    columns = [coded(sheet[name], notes).to_numpy() for name in covariates]
    return np.hstack([np.empty((len(sheet), 0)), *columns])


def covariate_design(dataset: Dataset) -> Floats:
    """The `design_matrix` of a dataset's covariates, less any that averaging replicates emptied."""
    sheet = dataset.sheet
    names = [column_named(sheet, name) for name in dataset.preparation.covariates]
    return design_matrix(sheet, [name for name in names if sheet[name].ne("").any()], [])


def without_effects(values: Floats, design: Floats, groups: Ints) -> tuple[Floats, int]:
    """Subtract the design's least-squares effects, fitted beside one mean for each group.

    Returns the adjusted values and the number of effects.
    """
    within = design - pd.DataFrame(design).groupby(groups).transform("mean").to_numpy()
    basis, sizes, _ = np.linalg.svd(within, full_matrices=False)
    basis = basis[:, sizes > 1e-9 * np.sqrt(len(design))]
    return values - basis @ (basis.T @ values), basis.shape[1]


def regress_out(
    values: Floats, design: Floats, covariates: Sequence[str], groups: Ints, notes: list[Note]
) -> tuple[Floats, int]:
    """The values `without_effects`, if enough of them is left."""
    adjusted, effects = without_effects(values, design, groups)
    if effects > (len(values) - len(np.unique(groups))) / 2:
        raise InputError(
            f"Regressing out {some(covariates)} takes {effects} coefficients, which is too many "
            f"for {len(values)} samples. Choose columns with fewer distinct values."
        )
    notes.append(Note(f"Regressed out {some(covariates)} ({count(effects, 'coefficient')} a gene)"))
    return adjusted, effects
