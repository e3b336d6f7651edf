"""Random walks with restart, from given seeds and from random ones of like degree."""

from dataclasses import dataclass
from math import ceil, log
from typing import Literal

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.execution import Context

Normalisation = Literal["symmetric", "column"]

SMALLEST_POOL = 20
MOST_NULL_STEPS = 20
DRAWS_AT_A_TIME = 128


class Walk:
    """x = (1 − r) N x + r x₀, where N is D^−½ A D^−½ ("symmetric") or A D⁻¹ ("column")."""

    def __init__(self, adjacency: sparse.csr_array, restart: float, kind: Normalisation) -> None:
        self.degrees, self.restart = np.diff(adjacency.indptr), restart
        inverse = 1 / np.maximum(self.degrees, 1)
        rows, columns = inverse.repeat(self.degrees), inverse[adjacency.indices]
        self.step = adjacency.copy()
        self.step.data = (1 - restart) * (
            np.sqrt(rows * columns) if kind == "symmetric" else columns
        )

    def proximity(self, seeds: Ints) -> Floats:
        """x to machine precision, scaled to sum 1, for x₀ uniform on the seeds."""
        return _spread(self.step, seeds[None], self._steps(1e-16))[:, 0]

    def rough_proximity(self, seed_sets: Ints) -> Floats:
        """x (genes × sets) from the first steps only, for each row of `seed_sets`."""
        steps = min(self._steps(0.01), MOST_NULL_STEPS)
        return _spread(self.step.astype(np.float32), seed_sets, steps)

    def _steps(self, remainder: float) -> int:
        return ceil(log(remainder) / log(1 - self.restart))


@dataclass(frozen=True, eq=False)
class Surprise:
    """Each gene's proximity over its mean for random seeds, and how often those match it."""

    fold: Floats
    p_value: Floats


def against_random_seeds(
    walk: Walk, seeds: Ints, draws: int, seed: int, context: Context
) -> Surprise:
    """A permutation test of each gene's proximity, against seeds of like degree.

    The real and the random seeds take the same few steps, so stopping early leaves the test valid.
    A draw in which a gene is itself a seed says nothing of that gene, and is not counted for it.
    """
    observed = walk.rough_proximity(seeds[None])
    genes = len(observed)
    pools, random = _pools(walk.degrees, seeds), np.random.default_rng(seed)
    matching, counted, total = np.ones(genes), np.ones(genes), observed[:, 0].astype(float)
    for start in range(0, draws, DRAWS_AT_A_TIME):
        context.report(start / draws)
        batch = min(DRAWS_AT_A_TIME, draws - start)
        drawn = np.hstack(
            [pool[random.random((batch, len(pool))).argsort()[:, :take]] for pool, take in pools]
        )
        null = walk.rough_proximity(drawn)
        null[drawn.T, np.arange(batch)] = 0
        matching += (null >= observed * (1 - 1e-4)).sum(axis=1)
        counted += batch - np.bincount(drawn.ravel(), minlength=genes)
        total += null.sum(axis=1)
    fold = np.divide(observed[:, 0] * counted, total, out=np.zeros(genes), where=total > 0)
    p_value = np.minimum(matching / counted, 1)
    fold[seeds] = p_value[seeds] = 1
    return Surprise(fold, p_value)


def _spread(step: sparse.csr_array, seed_sets: Ints, steps: int) -> Floats:
    start = seed_sets.T, np.arange(len(seed_sets))
    reached = np.zeros((step.shape[0], len(seed_sets)), dtype=step.dtype)
    reached[start] = 1
    for _ in range(steps):
        reached = step @ reached
        reached[start] += 1
    reached /= reached.sum(axis=0)
    return reached


def _pools(degrees: Ints, seeds: Ints) -> list[tuple[Ints, int]]:
    """Group genes by degree, and return each group that holds seeds, with how many it holds.

    From the highest degree down, a group takes whole degrees until it has `SMALLEST_POOL` genes,
    and three for each seed. Genes with no edge are a group of their own.
    """
    genes = np.bincount(degrees)
    seeded = np.bincount(degrees[seeds], minlength=len(genes))
    tops = [len(genes) - 1]
    for degree in range(len(genes) - 1, 1, -1):
        spans = slice(degree, tops[-1] + 1), slice(1, degree)
        if all(genes[span].sum() >= max(SMALLEST_POOL, 3 * seeded[span].sum()) for span in spans):
            tops.append(degree - 1)
    group = np.searchsorted([0, *reversed(tops)], degrees)
    takes = np.bincount(group[seeds])
    return [(np.flatnonzero(group == number), take) for number, take in enumerate(takes) if take]
