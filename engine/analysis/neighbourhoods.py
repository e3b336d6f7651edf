"""Regress each gene on a few others, and read partial correlations from the residuals.

Values here are genes × samples in single precision, each row centred and of length 1 (or 0). A
graph is a list of pairs, m × 2 with a < b, the most needed first.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from engine.analysis.pairs import pair_codes
from engine.arrays import Floats, Ints

RIDGE = 1e-3
"""Keeps a regression on near-duplicate genes solvable."""

MOST_NEIGHBOURS = 30
SAMPLES_A_NEIGHBOUR = 4
SEARCH_ROUNDS = 10
FALSE_NEIGHBOURS = 0.025
"""The chance that a round of the search gives an isolated gene a neighbour."""

CHUNK = 2**18
"""Numbers in a temporary array: few enough to stay in the processor's cache."""


def chunks(rows: int, width: int) -> Iterator[slice]:
    step = max(CHUNK // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def row_dots(x: Floats, y: Floats) -> Floats:
    return np.einsum("ij,ij->i", x, y)


def unit_rows(values: Floats) -> Floats:
    """Scale each row to length 1, and leave at 0 one that holds only rounding error."""
    length = np.sqrt(row_dots(values, values))
    return values * np.divide(1, length, out=np.zeros_like(length), where=length > 1e-6)[:, None]


@dataclass(frozen=True, eq=False)
class Regressions:
    """Every gene's least-squares fit on its neighbours in a graph.

    `slopes` (m × 2) holds, for each pair (a, b), b's coefficient in a's fit and a's in b's.
    `degrees` counts the neighbours that each gene's fit used.
    """

    values: Floats
    pairs: Ints
    slopes: Floats
    residuals: Floats
    degrees: Ints

    def remainders(self, pairs: Ints, slopes: Floats) -> tuple[Floats, Floats]:
        """Both genes of each pair, free of all neighbours but each other, at length 1.

        With residuals r these are r_a + β_ab r_b and r_b + β_ba r_a. Their dot product is the
        partial correlation, and an error in either fit changes it only in the second order.
        """
        first, second = self.residuals[pairs[:, 0]], self.residuals[pairs[:, 1]]
        return unit_rows(first + slopes[:, :1] * second), unit_rows(second + slopes[:, 1:] * first)

    def partial_correlations(self, pairs: Ints) -> Floats:
        """The partial correlation of any pairs, in the graph or not."""
        slopes = np.zeros(pairs.shape, dtype=np.float32)
        _, here, there = np.intersect1d(
            pair_codes(pairs), pair_codes(self.pairs), return_indices=True
        )
        slopes[here] = self.slopes[there]
        partial = np.empty(len(pairs))
        for part in chunks(len(pairs), self.values.shape[1]):
            partial[part] = row_dots(*self.remainders(pairs[part], slopes[part]))
        return partial.clip(-1, 1)


def regress(values: Floats, pairs: Ints, fewest_samples: int) -> Regressions:
    """Fit each gene on as many of its neighbours as `fewest_samples` can bear, in their order."""
    genes, samples = values.shape
    most = min(fewest_samples // SAMPLES_A_NEIGHBOUR, MOST_NEIGHBOURS)
    owners, neighbours = pairs.ravel(), pairs[:, ::-1].ravel()
    by_owner = np.argsort(owners, kind="stable")
    degrees = np.bincount(owners, minlength=genes)
    starts = np.cumsum(degrees) - degrees
    degrees = np.minimum(degrees, most)
    slopes, residuals = np.zeros(len(owners), dtype=np.float32), values.copy()
    for degree in np.unique(degrees[degrees > 0]):
        alike = np.flatnonzero(degrees == degree)
        ridge = RIDGE * np.eye(degree, dtype=np.float32)
        for part in chunks(len(alike), degree * samples):
            fitted = alike[part]
            slots = by_owner[starts[fitted, None] + np.arange(degree)]
            design = values[neighbours[slots]]
            solved = np.linalg.solve(design @ design.mT + ridge, design @ values[fitted, :, None])
            slopes[slots] = solved[:, :, 0]
            residuals[fitted] -= (solved.mT @ design)[:, 0]
    return Regressions(values, pairs, slopes.reshape(-1, 2), residuals, degrees)


def further_pairs(fits: Sequence[Regressions], threshold: float) -> Ints:
    """Each gene's best further neighbour, if it scores above `threshold`, the best first.

    The fits share one graph. With r the correlation of a gene's residual with another gene, the
    score is −df·log(1 − r²) summed over the fits: about χ², with one degree of freedom a fit.
    """
    genes, known = len(fits[0].values), fits[0].pairs
    owners, neighbours = known.ravel(), known[:, ::-1].ravel()
    best, top = np.empty(genes, dtype=np.int64), np.empty(genes)
    for rows in np.array_split(np.arange(genes), -(-genes // 256)):
        scores = np.zeros((len(rows), genes), dtype=np.float32)
        for fit in fits:
            gain = unit_rows(fit.residuals[rows]) @ fit.values.T
            np.subtract(1.0001, np.square(gain, out=gain), out=gain)
            np.log(gain, out=gain)
            gain *= (fit.values.shape[1] - 2 - fit.degrees[rows, None]).astype(np.float32)
            scores -= gain
        inside = (owners >= rows[0]) & (owners <= rows[-1])
        scores[owners[inside] - rows[0], neighbours[inside]] = scores[rows - rows[0], rows] = 0
        best[rows], top[rows] = scores.argmax(axis=1), scores.max(axis=1)
    chosen = np.argsort(-top, kind="stable")[: np.count_nonzero(top > threshold)]
    pairs = np.sort(np.column_stack([chosen, best[chosen]]), axis=1)
    return pairs[np.sort(np.unique(pair_codes(pairs), return_index=True)[1])]


def search(values: Floats, report: Callable[[float], None], weakest: float = 0.0) -> Ints:
    """Grow a graph by forward selection: in a round, each gene may name one new neighbour.

    Its correlation with the gene's residual must be significant, and above `weakest`.
    """
    genes, samples = values.shape
    threshold = max(chdtri(1, FALSE_NEIGHBOURS / genes), -samples * np.log1p(-(weakest**2)))
    pairs = np.empty((0, 2), dtype=np.int64)
    for done in range(SEARCH_ROUNDS):
        report(done / SEARCH_ROUNDS)
        further = further_pairs([regress(values, pairs, samples)], threshold)
        if not len(further):
            break
        pairs = np.concatenate([pairs, further])
    return pairs
