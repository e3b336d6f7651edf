"""Random walks with restart, from given seeds and from random ones of like degree."""

from collections.abc import Callable, Iterator
from math import ceil, log
from typing import Literal

import numpy as np
from scipy import sparse

from engine.analysis.nulls import degree_pools
from engine.arrays import Bools, Floats, Ints

Normalisation = Literal["symmetric", "column"]
Report = Callable[[float], None]

SMALLEST_POOL = 20
MOST_NULL_STEPS = 20
DRAWS_AT_A_TIME = 128
MOST_HELD = 100_000_000
"""Numbers in a table of the walks from single genes."""


class Walk:
    """x = (1 − r) N x + r x₀, where N is D^−½ W D^−½ ("symmetric") or W D⁻¹ ("column").

    D holds the sums of the weights W. Random seeds are matched by `degrees`, the called edges.
    """

    def __init__(
        self, weights: sparse.csr_array, degrees: Ints, restart: float, kind: Normalisation
    ) -> None:
        self.degrees, self.restart, sums = degrees, restart, weights.sum(axis=1)
        self.linked = sums > 0
        inverse = 1 / np.where(self.linked, sums, 1)
        rows, columns = inverse.repeat(np.diff(weights.indptr)), inverse[weights.indices]
        scales = np.sqrt(rows * columns) if kind == "symmetric" else columns
        self.step = weights.copy()
        self.step.data = (1 - restart) * scales * weights.data

    def proximity(self, seeds: Ints) -> Floats:
        """x to machine precision, scaled to sum 1, for x₀ uniform on the seeds."""
        return _scaled(_spread(self.step, seeds[None], self._steps(1e-16)))[:, 0]

    def rough_proximity(self, seed_sets: Ints) -> Floats:
        """x (genes × sets) from the first steps only, for each row of `seed_sets`."""
        return _scaled(self.rough_spread(seed_sets))

    def rough_spread(self, seed_sets: Ints) -> Floats:
        """The same before scaling, when the walk from a set is the sum of those from its seeds."""
        steps = min(self._steps(0.01), MOST_NULL_STEPS)
        return _spread(self.step.astype(np.float32), seed_sets, steps)

    def _steps(self, remainder: float) -> int:
        return ceil(log(remainder) / log(1 - self.restart))


def against_random_seeds(
    walk: Walk, seeds: Ints, draws: int, seed: int, report: Report
) -> tuple[Floats, Floats]:
    """Each gene's proximity over its mean for seeds of like degree, and how often those match it.

    The real and the random seeds take the same few steps, so stopping early leaves the test valid.
    A draw in which a gene is itself a seed says nothing of that gene, and is not counted for it.
    """
    observed = walk.rough_proximity(seeds[None])
    genes = len(observed)
    matching, counted, total = np.ones(genes), np.ones(genes), observed[:, 0].astype(float)
    for drawn, null in _random_walks(walk, seeds, draws, seed, report):
        matching += (null >= observed * (1 - 1e-4)).sum(axis=1)
        counted += len(drawn) - np.bincount(drawn.ravel(), minlength=genes)
        total += null.sum(axis=1)
    fold = np.divide(observed[:, 0] * counted, total, out=np.zeros(genes), where=total > 0)
    p_value = np.minimum(matching / counted, 1)
    fold[seeds] = p_value[seeds] = 1
    return fold, p_value


def sets_against_random_seeds(
    task: tuple[Walk, Ints, sparse.csr_array, int, int], report: Report
) -> tuple[Floats, Floats]:
    """Each set's closeness to the seeds, and how often seeds of like degree match it.

    Closeness is the members' mean fourth root of proximity, over that of all genes, seeds aside.
    The root keeps the seeds' few neighbours from drowning the rest. A seed lies near its own sets
    whatever it does, so a set that holds one is compared only with draws where it holds one too,
    and a set that holds none with those where it holds none. At a closeness of 1 or less, p is 1.
    """
    walk, seeds, members, draws, seed = task
    others = members.shape[1] - len(seeds)
    tested = members.multiply(np.bincount(seeds, minlength=members.shape[1]) == 0).tocsr()
    members, tested = members.astype(np.float32), tested.astype(np.float32)

    def closeness(drawn: Ints, proximity: Floats) -> tuple[Floats, Bools]:
        places, is_seed = (drawn.T, np.arange(len(drawn))), np.zeros_like(proximity)
        is_seed[places], proximity[places] = 1, 0
        root = np.sqrt(np.sqrt(proximity))
        expected = tested @ (1 - is_seed) * root.sum(axis=0) / others
        return tested @ root / expected.clip(1e-12), members @ is_seed > 0

    observed, holds = closeness(seeds[None], walk.rough_proximity(seeds[None]))
    matching, counted = np.ones((2, len(observed)))
    for batch in _random_walks(walk, seeds, draws, seed, report):
        null, held = closeness(*batch)
        matching += ((null >= observed - 1e-4) & (held == holds)).sum(axis=1)
        counted += (held == holds).sum(axis=1)
    return observed[:, 0], np.where(observed[:, 0] > 1, matching / counted, 1)


def _random_walks(
    walk: Walk, seeds: Ints, draws: int, seed: int, report: Report
) -> Iterator[tuple[Ints, Floats]]:
    """Batches of random seeds (draws × seeds), and other genes' proximity (genes × draws)."""
    pool_of, random = degree_pools(walk.degrees, seeds, SMALLEST_POOL), np.random.default_rng(seed)
    takes = zip(*np.unique(pool_of[seeds], return_counts=True), strict=True)
    pools = [(np.flatnonzero(pool_of == number), take) for number, take in takes]
    eligible, from_each = np.sort(np.concatenate([pool for pool, _ in pools])), None
    if len(eligible) < min(draws, MOST_HELD / len(pool_of)):  # Fewer walks serve all the draws.
        from_each = np.empty((len(eligible), len(pool_of)), dtype=np.float32)
        for start in range(0, len(eligible), DRAWS_AT_A_TIME):
            report(0)
            some = slice(start, start + DRAWS_AT_A_TIME)
            from_each[some] = walk.rough_spread(eligible[some, None]).T
    for start in range(0, draws, DRAWS_AT_A_TIME):
        report(start / draws)
        batch = min(DRAWS_AT_A_TIME, draws - start)
        drawn = np.hstack(
            [
                pool[random.random((batch, len(pool))).argpartition(take - 1)[:, :take]]
                for pool, take in pools
            ]
        )
        if from_each is None:
            null = walk.rough_proximity(drawn)
        else:
            summed = sum(from_each[column] for column in np.searchsorted(eligible, drawn.T))
            null = _scaled(np.ascontiguousarray(np.transpose(summed)))
        null[drawn.T, np.arange(batch)] = 0
        yield drawn, null


def _spread(step: sparse.csr_array, seed_sets: Ints, steps: int) -> Floats:
    start = seed_sets.T, np.arange(len(seed_sets))
    reached = np.zeros((step.shape[0], len(seed_sets)), dtype=step.dtype)
    reached[start] = 1
    for _ in range(steps):
        reached = step @ reached
        reached[start] += 1
    return reached


def _scaled(reached: Floats) -> Floats:
    return np.divide(reached, reached.sum(axis=0), out=reached)
