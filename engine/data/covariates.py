"""Remove the effect of covariates, such as batch or age, from every gene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.samples import as_numbers, column_named, one_spelling
from engine.messages import InputError, Note, count, some


def regress_out(
    values: Floats, sheet: pd.DataFrame, covariates: Sequence[str], groups: Ints, notes: list[Note]
) -> tuple[Floats, int]:
    """Subtract the covariates' least-squares effects, fitted beside one mean for each group.

    Returns the adjusted values and the number of effects.
    """
    design = pd.concat([_coded(sheet[column_named(sheet, c)], notes) for c in covariates], axis=1)
    within = (design - design.groupby(groups).transform("mean")).to_numpy()
    coefficients, _, effects, _ = np.linalg.lstsq(within, values, rcond=1e-9)
    if effects > (len(values) - len(np.unique(groups))) / 2:
        raise InputError(
            f"Regressing out {some(covariates)} takes {effects} coefficients, which is too many "
            f"for {len(values)} samples. Choose columns with fewer distinct values."
        )
    notes.append(Note(f"Regressed out {some(covariates)} ({count(effects, 'coefficient')} a gene)"))
    return values - within @ coefficients, int(effects)


def _coded(column: pd.Series, notes: list[Note]) -> pd.DataFrame:
    """A measurement as one column; labels as one column each. Batch numbers count as labels."""
    known = column != ""
    if not known.any():
        raise InputError(f"The covariate '{column.name}' is empty for every sample.")
    numbers = as_numbers(column)
    numeric = numbers[known].notna().all() and numbers.nunique() > 1
    measured = numeric and ((numbers[known] % 1 != 0).any() or numbers.nunique() > 12)
    kind = "a measurement" if measured else f"{count(column[known].nunique(), 'group')}"
    notes.append(Note(f"Read the covariate '{column.name}' as {kind}"))
    if not known.all():
        fate = "took the mean" if measured else "form a group of their own"
        text = f"Samples with no '{column.name}' {fate}"
        notes.append(Note(text, tuple(column.index[~known]), caution=True))
    if measured:
        return (numbers.fillna(numbers.mean()) / numbers.std()).to_frame()
    return pd.get_dummies(one_spelling(column, notes), dtype=float)
