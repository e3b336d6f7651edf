"""Linear models of many outcomes at once, whose errors respect subjects and unequal variances."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import digamma, polygamma, stdtr

from engine.arrays import Floats, Ints

ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Slopes:
    """Each outcome's `slope` on one predictor, with its `variance` and their partial `correlation`.

    `freedom` is the variances' degrees of freedom.
    """

    slope: Floats
    variance: Floats
    correlation: Floats
    freedom: float

    @property
    def p_values(self) -> Floats:
        t = np.abs(self.slope) / np.sqrt(self.variance)
        return np.maximum(2 * stdtr(self.freedom, -t), np.finfo(float).tiny)

    @property
    def guarded_p_values(self) -> Floats:
        """P-values that are never below limma's, nor rest on moderation alone.

        Among genes kept for varying most, limma's are too small where samples are few (Bourgon et
        al. 2010). So a variance may only grow, and the plain test has half the say.
        """
        shrunk = self.moderated()
        grown = replace(shrunk, variance=np.maximum(shrunk.variance, self.variance)).p_values
        return np.sqrt(grown) * np.sqrt(np.maximum(grown, self.p_values))

    def moderated(self) -> "Slopes":
        """Shrink the variances towards each other, as limma does (Smyth 2004)."""
        from scipy.optimize import brentq

        if len(self.slope) < 3:
            return self
        half = self.freedom / 2
        floored = np.maximum(self.variance, 1e-5 * np.median(self.variance))
        logs = np.log(floored) - digamma(half) + np.log(half)
        excess = max(logs.var(ddof=1) - polygamma(1, half), 1e-6)
        prior = 2 * brentq(lambda x: polygamma(1, x) - excess, 1e-4, 1e7)
        typical = np.exp(logs.mean() + digamma(prior / 2) - np.log(prior / 2))
        variance = (prior * typical + self.freedom * self.variance) / (prior + self.freedom)
        freedom = min(self.freedom + prior, self.freedom * len(variance))
        return Slopes(self.slope, variance, self.correlation, freedom)


def slopes(outcomes: Floats, predictor: Floats, others: Floats, subjects: Ints) -> Slopes | None:
    """Regress each column of `outcomes` on the predictor, `others` and a constant.

    The variance is the cluster-robust CR2, with the degrees of freedom of Bell and McCaffrey
    (2002). For two groups that is Welch's variance, and for pairs the paired t-test. Returns None
    if the others explain the predictor, or too few subjects are left to measure the error.
    """
    nuisance = basis(np.column_stack([np.ones(len(predictor)), others]))
    own = predictor - nuisance @ (nuisance.T @ predictor)
    length = np.linalg.norm(own)
    if length <= 1e-6 * np.linalg.norm(predictor):
        return None
    span = np.column_stack([nuisance, own / length])
    fitted = span.T @ outcomes
    residuals = outcomes - span @ fitted

    subjects = np.unique(subjects, return_inverse=True)[1]
    weights = _inflated(own / length**2, span, subjects)
    by_subject = sparse.csr_array((weights, (subjects, np.arange(len(weights)))))
    alone, shared = np.bincount(subjects, weights**2), by_subject @ span
    explained = np.square(shared).sum(axis=1)
    mean = (alone - explained).sum()
    # Where the variance falls short of the slope's, some of the error cannot be seen.
    if mean * length**2 < 0.5:
        return None
    spread = alone @ (alone - 2 * explained) + np.square(shared.T @ shared).sum()

    floor = (ROUNDING * (1 + np.abs(outcomes).max(axis=0))) ** 2
    variance = np.square(by_subject @ residuals).sum(axis=0) / (mean * length**2)
    total = fitted[-1] ** 2 + np.square(residuals).sum(axis=0)
    correlation = fitted[-1] / np.sqrt(total + floor)
    return Slopes(fitted[-1] / length, variance + floor, correlation, float(mean**2 / spread))


def _inflated(weights: Floats, span: Floats, subjects: Ints) -> Floats:
    """Multiply each subject's weights by (I − H)^−½, H being its block of the hat matrix."""
    inflated = np.empty_like(weights)
    order = np.argsort(subjects, kind="stable")
    sizes = np.bincount(subjects)[subjects[order]]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        axes, singular, _ = np.linalg.svd(span[rows], full_matrices=False)
        left = 1 - singular**2
        gain = np.where(left > ROUNDING, left.clip(ROUNDING) ** -0.5, 0) - 1
        along = np.einsum("sij,si->sj", axes, weights[rows])
        inflated[rows] = weights[rows] + np.einsum("sij,sj->si", axes, gain * along)
    return inflated


def basis(design: Floats) -> Floats:
    """Orthonormal columns that span those of `design`."""
    axes, singular, _ = np.linalg.svd(design, full_matrices=False)
    return axes[:, singular > ROUNDING * singular[0]]


def indicators(labels: Ints) -> Floats:
    """A column of ones and zeros for each label."""
    return (labels[:, None] == np.unique(labels)).astype(float)
