"""Tests that SciPy has too, but is slow to import or to run on thousands of gene sets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaln, ndtr, smirnov

from engine.arrays import Floats, Ints


def hypergeometric_tail(hits: ArrayLike, marked: ArrayLike, drawn: ArrayLike, total: int) -> Floats:
    """P(at least `hits` of the `marked` are among `drawn` of `total`), for each element.

    This sums log factorials, which is many times quicker than `scipy.stats.hypergeom`.
    """
    hits, marked, drawn = np.broadcast_arrays(hits, marked, drawn)
    p_values = np.ones(hits.shape)
    tested = hits > np.maximum(marked + drawn - total, 0)
    if not tested.any():
        return p_values
    hits, marked, drawn = hits[tested], marked[tested], drawn[tested]
    terms = np.minimum(marked, drawn) - hits + 1
    # A table is quicker, unless it would be longer than the sums.
    table = gammaln(np.arange(total + 1) + 1) if total < terms.sum() else None

    def log_factorial(n: Ints | int) -> Floats:
        return gammaln(n + 1) if table is None else table[n]

    def log_choose(n: Ints | int, k: Ints) -> Floats:
        return log_factorial(n) - log_factorial(k) - log_factorial(n - k)

    starts = np.cumsum(terms) - terms
    inside = np.arange(terms.sum()) + np.repeat(hits - starts, terms)
    marked, drawn = marked.repeat(terms), drawn.repeat(terms)
    ways = log_choose(marked, inside) + log_choose(total - marked, drawn - inside)
    p_values[tested] = np.add.reduceat(np.exp(ways - log_choose(total, drawn)), starts)
    return np.clip(p_values, np.finfo(float).tiny, 1)


@dataclass(frozen=True, eq=False)
class KolmogorovSmirnov:
    """For each set: the one-sided `statistic`, the `depth` in the ranking where it
    is reached, and its `hits` down to there."""

    statistic: Floats
    depth: Ints
    hits: Ints
    p_value: Floats


def kolmogorov_smirnov(members: sparse.csr_array, depths: Ints) -> KolmogorovSmirnov:
    """Test whether each set (sets × genes; none empty or full) lies high in a ranking.

    `depths` counts, for each gene, the genes that rank at least as high. Tied genes are thus passed
    in one step, and their order cannot look like enrichment. The statistic is the largest excess of
    the set's distribution function over that of the other genes. Its p-value is Smirnov's for the
    effective size k(p − k)/p, but no less than the exact chance of the hits at that one depth.
    """
    genes, sizes, starts = len(depths), np.diff(members.indptr), members.indptr[:-1]
    offsets = np.repeat(np.arange(len(sizes)) * (genes + 1), sizes)
    depth = np.sort(offsets + depths[members.indices]) - offsets
    hits = np.arange(len(depth)) - starts.repeat(sizes) + 1
    excess = hits * genes - depth * sizes.repeat(sizes).astype(np.int64)
    largest = np.maximum.reduceat(excess, starts)
    peaks = np.flatnonzero(excess == largest.repeat(sizes))
    peaks = peaks[np.searchsorted(peaks, starts)]

    pairs = sizes * (genes - sizes.astype(np.int64))
    statistic = np.maximum(largest, 0) / pairs
    p_value = np.maximum(
        smirnov(np.maximum(np.rint(pairs / genes), 1).astype(int), statistic),
        hypergeometric_tail(hits[peaks], sizes, depth[peaks], genes),
    )
    return KolmogorovSmirnov(statistic, depth[peaks], hits[peaks], p_value)


@dataclass(frozen=True)
class RankSum:
    """`auc` is the chance that a value of the first group is the higher, counting ties as half."""

    auc: float
    p_value: float


def rank_sum(first: Floats, second: Floats) -> RankSum:
    """Wilcoxon's two-sided test, by the normal curve with corrections for ties and continuity."""
    _, value, tied = np.unique(np.r_[first, second], return_inverse=True, return_counts=True)
    ranks = (tied.cumsum() - (tied - 1) / 2)[value]
    total, pairs = len(ranks), len(first) * len(second)
    wins = ranks[: len(first)].sum() - len(first) * (len(first) + 1) / 2
    variance = pairs / 12 * (total + 1 - (tied**3 - tied).sum() / (total * (total - 1)))
    excess = abs(wins - pairs / 2) - 0.5
    return RankSum(wins / pairs, 2 * ndtr(-excess / np.sqrt(variance)) if excess > 0 else 1.0)
