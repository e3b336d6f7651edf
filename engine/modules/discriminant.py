"""Quadratic discriminant analysis of a module's members against all other genes."""

import numpy as np

from engine.arrays import Bools, Floats

LEAST_VARIANCE = 1e-8
"""Keeps a class's density finite where its genes lie on a line or a point, as two genes do."""


def member_probability(memberships: Floats, core: Bools, points: Floats) -> Floats:
    """P(member | point), for two Gaussian classes with equal priors and their own covariances.

    The classes are fitted to `memberships` (p × 2), split by `core`. `points` is … × 2.
    """
    if core.all():
        return np.ones(points.shape[:-1])
    log_odds = _log_density(memberships[core], points) - _log_density(memberships[~core], points)
    return np.exp(-np.logaddexp(0, -log_odds))


def _log_density(sample: Floats, points: Floats) -> Floats:
    mean = sample.mean(axis=0)
    centred = sample - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / max(len(sample) - 1, 1))
    variances = np.maximum(variances, LEAST_VARIANCE)
    return -0.5 * (((points - mean) @ axes) ** 2 @ (1 / variances) + np.log(variances).sum())
