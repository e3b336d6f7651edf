"""Grow a graph by forward selection, on one set of samples or on several at once."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import chdtri

from engine.analysis.comparing.neighbourhoods import regress
from engine.analysis.pairs import joined
from engine.arrays import Floats, Ints


def search(
    sides: Sequence[Floats], chance: float, rounds: int, report: Callable[[float], None]
) -> Ints:
    """Grow one graph for all the sides, which are genes × samples with rows of length 1.

    In a round, each gene may name its best further neighbour, if that has a p-value below `chance`.
    """
    # Reading a finished test must not load numba.
    from engine.analysis.comparing.partners import best_partners, correlate

    fewest, threshold = min(side.shape[1] for side in sides), chdtri(len(sides), chance)
    correlations = correlate(sides, lambda done: report(done / 2))
    pairs: Ints = np.empty((0, 2), dtype=np.int64)
    changed: Ints = np.arange(len(sides[0]))
    for done in range(rounds):
        report((1 + done / rounds) / 2)
        fits = [regress(side, pairs, fewest) for side in sides]
        best, scores = best_partners(correlations, fits, changed, threshold)
        chosen = np.argsort(-scores, kind="stable")[: np.count_nonzero(best >= 0)]
        if not len(chosen):
            break
        named = np.sort(np.column_stack([changed[chosen], best[chosen]]), axis=1)
        pairs, changed = joined(pairs, named), np.unique(named)
    return pairs
