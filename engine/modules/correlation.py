"""Pearson's and the biweight midcorrelation, both as inner products of unit vectors."""

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import CONSTANT, standardise

BIWEIGHT_REACH = 9
"""A sample this many median absolute deviations from the median has no weight."""


def unit_profiles(values: Floats, correlation: str) -> Floats:
    """Turn the columns of `values` (n × p) into rows (p × n) whose products are correlations.

    For "bicor" (Langfelder and Horvath 2012) a row is (x − median)(1 − u²)² where |u| < 1, with
    u = (x − median) / (9 MAD). A column whose MAD is 0 is centred on its mean, as for "pearson".
    A constant column becomes 0, and correlates with nothing.
    """
    profiles = np.ascontiguousarray(standardise(values).T)
    if correlation == "bicor":
        deviations = profiles - _median(profiles)
        mad = _median(np.abs(deviations))
        robust = mad > CONSTANT
        scaled = deviations / (BIWEIGHT_REACH * np.where(robust, mad, 1.0))
        np.copyto(profiles, deviations * np.maximum(1 - scaled**2, 0) ** 2, where=robust)
    length = np.linalg.norm(profiles, axis=1, keepdims=True)
    return profiles / np.where(length > 0, length, 1.0)


def _median(rows: Floats) -> Floats:
    """Each row's median, as a column. A vectorised sort is much quicker than `np.median`."""
    size = rows.shape[1]
    return np.sort(rows, axis=1)[:, [(size - 1) // 2, size // 2]].mean(axis=1, keepdims=True)
