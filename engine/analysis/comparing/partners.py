"""Each gene's best further neighbour, for a round of forward selection.

A residual's correlation with every gene is a sum of a few rows of the correlation matrix. So the
samples are multiplied once, and a round costs genes² × neighbours.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from engine.analysis.comparing.neighbourhoods import Regressions
from engine.arrays import Floats, Ints
from engine.kernels import kernel

UNIT = 32_000
"""Correlations are stored as 16-bit multiples of 1/UNIT, which halves their memory."""

BLOCK = 512
"""Genes that are worked on between two reports."""


def correlate(sides: Sequence[Floats], report: Callable[[float], None]) -> Ints:
    """Sides × genes × genes, in multiples of 1/UNIT."""
    genes = len(sides[0])
    correlations = np.empty((len(sides), genes, genes), dtype=np.int16)
    for start in range(0, genes, BLOCK):
        report((start / genes) ** 2)
        rows, done = slice(start, start + BLOCK), slice(start + BLOCK)
        for side, matrix in zip(sides, correlations, strict=True):
            block = UNIT * side[rows] @ side[done].T
            matrix[rows, done] = np.rint(block, out=block)
            matrix[:start, rows] = matrix[rows, :start].T
    return correlations


def best_partners(
    correlations: Ints, fits: Sequence[Regressions], genes: Ints, threshold: float
) -> tuple[Ints, Floats]:
    """Each of these genes' best partner outside the fits' graph, or −1, and its score.

    With r the correlation of the gene's residual with the partner, the score is −df·log(1 − r²)
    summed over the fits: about χ², with one degree of freedom a fit. It must exceed `threshold`.
    """
    every, pairs = np.arange(correlations.shape[1]), fits[0].pairs
    owners = np.concatenate([every, pairs.ravel()])
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(len(every) + 1))
    members = np.concatenate([every, pairs[:, ::-1].ravel()])[order]
    weights = np.empty((len(fits), len(owners)), dtype=np.float32)
    for row, fit in zip(weights, fits, strict=True):
        terms = np.concatenate([np.ones(len(every)), -fit.slopes.ravel()])
        row[:] = (terms / np.sqrt(fit.unexplained[owners]) / UNIT)[order]
    freedom = np.array([fit.freedom - 1 for fit in fits], dtype=np.float32)
    best, scores = np.full(len(genes), -1), np.full(len(genes), threshold)
    work = np.empty((len(fits) + 1, len(every)), dtype=np.float32)
    _scan(correlations, starts, members, weights, freedom, genes, work, best, scores)
    return best, scores


@kernel
def _scan(
    correlations: Ints,
    starts: Ints,
    members: Ints,
    weights: Floats,
    freedom: Floats,
    genes: Ints,
    work: Floats,
    best: Ints,
    scores: Floats,
) -> None:
    """A gene's residual on each side is Σ weight · member, over its stretch of `members`.

    `work` holds each side's r²/(1 − r²), and then their sum by df. That bounds the score from
    above, so few partners need a logarithm.
    """
    sides, total = correlations.shape[:2]
    for at in range(len(genes)):
        gene = genes[at]
        for side in range(sides + 1):
            for other in range(total):
                work[side, other] = 0
        for side in range(sides):
            for entry in range(starts[gene], starts[gene + 1]):
                member, weight = members[entry], weights[side, entry]
                for other in range(total):
                    work[side, other] += weight * np.float32(correlations[side, member, other])
            degrees = freedom[side, gene]
            for other in range(total):
                square = min(work[side, other] * work[side, other], np.float32(0.9999))
                work[side, other] = square / (np.float32(1) - square)
            for other in range(total):
                work[sides, other] += degrees * work[side, other]
        for entry in range(starts[gene], starts[gene + 1]):
            work[sides, members[entry]] = 0
        top = scores[at]
        for other in range(total):
            if work[sides, other] > top:
                score = 0.0
                for side in range(sides):
                    score += freedom[side, gene] * math.log1p(work[side, other])
                if score > top:
                    best[at], top = other, score
        scores[at] = top
