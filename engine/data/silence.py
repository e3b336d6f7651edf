"""Where a gene was not really measured: switched off in a condition, or missed in a sample."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Bools, Ints
from engine.data.dataset import Dataset
from engine.data.genes import constant, members

NEAR_FLOOR = 0.25
"""Of the way from the matrix's floor to its usual level. A gene below this is background."""


def switched_off(dataset: Dataset, sides: Sequence[Ints]) -> Bools:
    """The genes that are off among one side's samples. Losing their partners is not rewiring.

    Such a gene is silent or constant there, or else at the matrix's floor in three quarters of the
    samples and four times lower than on another side. Centred data have no floor.
    """
    off = np.any([constant(dataset.values[rows]) for rows in sides], axis=0)
    shown = dataset.expression[np.concatenate(sides)]
    floor, usual = np.quantile(shown[:, :: 1 + shown.size // 10**6], [0.01, 0.5])
    levels = np.array([np.quantile(dataset.expression[rows], 0.75, axis=0) for rows in sides])
    spread = min(np.median(dataset.expression[rows].std(axis=0)) for rows in sides)
    if usual - floor < 3 * spread:
        return off
    low = levels.min(axis=0) < floor + NEAR_FLOOR * (usual - floor)
    return off | (low & (np.ptp(levels, axis=0) > 2))


def dropouts(dataset: Dataset) -> Bools:
    """Samples × genes: the gaps that were filled, and the zeros that are failures to detect.

    A low gene's zeros have many small values beside them, and dropouts do not. Where a quarter of
    a condition's genes have dropouts, so do the others.
    """
    floor = dataset.expression.min(axis=0)
    zeros = dataset.expression == floor
    zeros &= (zeros.sum(axis=0) > 1) | (floor == floor.min())
    found = np.empty_like(zeros)
    for rows in members(dataset.hierarchy.groups):
        shown, lost = dataset.expression[rows], zeros[rows]
        least = np.where(lost, np.inf, shown).min(axis=0)
        small = (~lost & (shown < least + shown.std(axis=0) / 2)).sum(axis=0)
        apart = (lost.sum(axis=0) > 3 * small) | (least - floor > 2 * shown.std(axis=0))
        apart &= lost.any(axis=0) & (lost.mean(axis=0) < 0.5)
        found[rows] = lost & (apart | (apart.mean() > 0.25))
        found[rows] |= np.abs(shown - shown.mean(axis=0)) < 1e-10
    return found
