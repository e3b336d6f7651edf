"""Regress each gene on a few others, and read partial correlations from the residuals.

Values here are genes × samples in single precision, each row centred and of length 1 (or 0). A
graph is a list of pairs, m × 2 with a < b, the most needed first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis.pairs import pair_codes
from engine.arrays import Floats, Ints

RIDGE = 1e-3
"""Keeps a regression on near-duplicate genes solvable."""

MOST_NEIGHBOURS = 30
SAMPLES_A_NEIGHBOUR = 4

CHUNK = 2**18
"""Numbers in a temporary array: few enough to stay in the processor's cache."""


def _chunks(rows: int, width: int) -> Iterator[slice]:
    step = max(CHUNK // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def _row_dots(x: Floats, y: Floats) -> Floats:
    return np.einsum("ij,ij->i", x, y)


def paired_dots(values: Floats, pairs: Ints) -> Floats:
    """The dot product of each pair's two rows."""
    dots = np.empty(len(pairs))
    for part in _chunks(len(pairs), values.shape[1]):
        dots[part] = _row_dots(values[pairs[part, 0]], values[pairs[part, 1]])
    return dots


def unit_rows(values: Floats) -> Floats:
    """Scale each row to length 1, and leave at 0 one that holds only rounding error."""
    length = np.sqrt(_row_dots(values, values))
    return values * np.divide(1, length, out=np.zeros_like(length), where=length > 1e-6)[:, None]


@dataclass(frozen=True, eq=False)
class Regressions:
    """Every gene's least-squares fit on its neighbours in a graph.

    For each pair (a, b), `slopes` (m × 2) holds b's coefficient in a's fit and a's in b's, and
    `inflation` their variance inflation factors, which are 0 where a fit had no room. For each
    gene, `residuals` has length 1, `unexplained` is the share of variance that was left, and
    `freedom` its degrees of freedom.
    """

    values: Floats
    pairs: Ints
    slopes: Floats
    inflation: Floats
    residuals: Floats
    unexplained: Floats
    freedom: Floats

    @cached_property
    def _precisions(self) -> Floats:
        """How much more each slope tells of ρ than it would if all genes were neighbours."""
        spread = self.inflation * self.unexplained[self.pairs[:, ::-1]]
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        return gain * (1 - self.slopes.prod(axis=1).clip(0, 1))[:, None]

    @cached_property
    def _shares(self) -> Floats:
        """The weights of a pair's two estimates, which are optimal at ρ = 0."""
        weights = (self._precisions - 1).clip(0.05) * (self.inflation > 0)
        return weights / weights.sum(axis=1, keepdims=True).clip(0.05)

    @cached_property
    def estimates(self) -> Floats:
        """Each pair's partial correlation: a weighted mean of β_ab σ_b / σ_a and β_ba σ_a / σ_b."""
        noise = np.sqrt(self.unexplained / self.freedom)[self.pairs]
        estimates = (self._shares * self.slopes * noise[:, ::-1] / noise).sum(axis=1)
        crowded = ~self.inflation.any(axis=1)
        estimates[crowded] = paired_dots(self.residuals, self.pairs[crowded])
        return estimates.clip(-0.999, 0.999)

    def variances(self, partial: Floats) -> Floats:
        """The variances of the first estimates for Gaussian data, if `partial` is the truth.

        With h one over a slope's precision, each estimate has the variance (1 − ρ²)(h + ρ²(1 − 2h))
        over df, and the two covary by (1 − ρ²)(h h' + ρ²(h + h' − 2 h h' − 1)) over df.
        """
        part, square = slice(len(partial)), partial**2
        h, shares = 1 / self._precisions[part].clip(1), self._shares[part]
        both = h.prod(axis=1)
        own = (shares**2 * (h + square[:, None] * (1 - 2 * h))).sum(axis=1)
        joint = shares.prod(axis=1) * (both + square * (h.sum(axis=1) - 2 * both - 1))
        factor = np.where(shares.any(axis=1), own + 2 * joint, 1 - square)
        return (1 - square) * factor / self.freedom[self.pairs[part]].mean(axis=1)

    def partial_correlations(self, pairs: Ints) -> Floats:
        """The estimates of any pairs. Outside the graph, these are correlations of residuals."""
        partial = paired_dots(self.residuals, pairs).clip(-1, 1)
        _, here, there = np.intersect1d(
            pair_codes(pairs), pair_codes(self.pairs), return_indices=True
        )
        partial[here] = self.estimates[there]
        return partial


def regress(values: Floats, pairs: Ints, fewest_samples: int) -> Regressions:
    """Fit each gene on as many of its neighbours as `fewest_samples` can bear, in their order."""
    genes, samples = values.shape
    most = min(fewest_samples // SAMPLES_A_NEIGHBOUR, MOST_NEIGHBOURS)
    owners, neighbours = pairs.ravel(), pairs[:, ::-1].ravel()
    by_owner = np.argsort(owners, kind="stable")
    degrees = np.bincount(owners, minlength=genes)
    starts = np.cumsum(degrees) - degrees
    degrees = np.minimum(degrees, most)
    slopes, inflation, residuals = np.zeros(len(owners)), np.zeros(len(owners)), values.copy()
    for degree in np.unique(degrees[degrees > 0]):
        alike = np.flatnonzero(degrees == degree)
        ridge = RIDGE * np.eye(degree, dtype=np.float32)
        for part in _chunks(len(alike), degree * samples):
            fitted = alike[part]
            slots = by_owner[starts[fitted, None] + np.arange(degree)]
            design = values[neighbours[slots]]
            inverse = np.linalg.inv(design @ design.mT + ridge)
            solved = inverse @ (design @ values[fitted, :, None])
            slopes[slots], inflation[slots] = solved[:, :, 0], inverse.diagonal(axis1=1, axis2=2)
            residuals[fitted] -= (solved.mT @ design)[:, 0]
    penalty = RIDGE * (1 + np.bincount(owners, slopes**2, minlength=genes))
    return Regressions(
        values,
        pairs,
        slopes.reshape(-1, 2),
        inflation.reshape(-1, 2),
        unit_rows(residuals),
        unexplained=_row_dots(residuals, residuals) + penalty,
        freedom=samples - 1.0 - degrees,
    )
