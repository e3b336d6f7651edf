"""False discovery rates."""

import numpy as np

from engine.arrays import Floats
from engine.messages import InputError

FDR = 0.1
"""The default false discovery rate of differences between conditions."""

LEVEL = 0.05
"""The p-value or q-value at which anything else counts as found."""


def check_rate(fdr: float) -> None:
    if not 0 < fdr < 1:
        raise InputError(f"The false discovery rate must lie between 0 and 1, not {fdr}.")


def benjamini_hochberg(p_values: Floats) -> Floats:
    """The q-values. SciPy has this too, but in a module that takes half a second to import."""
    order = np.argsort(-p_values)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return np.minimum(q_values, 1.0)
