"""Tests that SciPy has too, but is slow to import or to run on thousands of gene sets."""

import numpy as np
from numpy.typing import ArrayLike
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
    log_factorials = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: Ints | int, k: Ints) -> Floats:
        return log_factorials[n] - log_factorials[k] - log_factorials[n - k]

    starts = np.cumsum(terms) - terms
    inside = np.arange(terms.sum()) + np.repeat(hits - starts, terms)
    marked, drawn = marked.repeat(terms), drawn.repeat(terms)
    ways = log_choose(marked, inside) + log_choose(total - marked, drawn - inside)
    p_values[tested] = np.add.reduceat(np.exp(ways - log_choose(total, drawn)), starts)
    return np.clip(p_values, np.finfo(float).tiny, 1)


def kolmogorov_smirnov(depths: Ints, genes: int) -> tuple[float, float]:
    """The one-sided statistic and p-value for whether some of the `genes` lie high in a ranking.

    `depths` counts, for each of them, the genes that rank at least as high. Tied genes are thus
    passed in one step, and their order cannot look like enrichment. The p-value is Smirnov's for
    the effective size k(p − k)/p, but no less than the exact chance of the hits at the peak.
    """
    size, depths = len(depths), np.sort(depths)
    excess = np.arange(1, size + 1) * genes - depths * size
    peak, pairs = excess.argmax(), size * (genes - size)
    statistic = max(excess[peak], 0) / pairs
    exact = hypergeometric_tail([peak + 1], size, depths[peak], genes)[0]
    return statistic, max(smirnov(max(round(pairs / genes), 1), statistic), exact)


def rank_sum(first: Floats, second: Floats) -> tuple[float, float]:
    """The AUC, counting ties as half, and the p-value of Wilcoxon's two-sided test.

    That is by the normal curve, with corrections for ties and continuity.
    """
    _, value, tied = np.unique(np.r_[first, second], return_inverse=True, return_counts=True)
    ranks = (tied.cumsum() - (tied - 1) / 2)[value]
    total, pairs = len(ranks), len(first) * len(second)
    wins = ranks[: len(first)].sum() - len(first) * (len(first) + 1) / 2
    variance = pairs / 12 * (total + 1 - (tied**3 - tied).sum() / (total * (total - 1)))
    excess = abs(wins - pairs / 2) - 0.5
    return wins / pairs, 2 * ndtr(-excess / np.sqrt(variance)) if excess > 0 else 1.0
