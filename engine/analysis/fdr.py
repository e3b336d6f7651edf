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


def two_stage(p_values: Floats) -> Floats:
    """The q-values of Benjamini, Krieger and Yekutieli (2006), which gain where much is true.

    At rate q, a first pass of Benjamini–Hochberg at q / (1 + q) finds r of m, and a second runs at
    m / (m − r) times that. No q-value is let fall below its p-value.
    """
    plain, tests = benjamini_hochberg(p_values), len(p_values)
    steps = np.sort(plain)
    # With j found, the level is max(steps[j − 1], plain × (m − j) / m): least where these cross.
    found = np.searchsorted(steps[:-1] * tests / np.arange(tests - 1, 0, -1), plain, side="right")
    level = np.minimum(plain * (tests - found) / max(tests, 1), steps[found])
    return np.maximum(level / np.maximum(1 - level, level), p_values)
