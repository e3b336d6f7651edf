"""The pairs whose plain correlations would make an edge, were there no other edges.

They cost no fit, and tell two things. The networks fall apart into the connected components of
these pairs (Danaher et al. 2014). And among shuffled genes, they are the edges that chance gives.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from engine.arrays import Bools, Floats, Ints
from engine.cfgl.problem import Fusion, Problem, Terms
from engine.cfgl.prox import CURVATURE, PULL, VALUE, bound_pulls, prox, workspace
from engine.data.dataset import standardise
from engine.kernels import kernel

STRIP_ENTRIES = 1_000_000
SMALL_BLOCK = 200
"""Components are solved together up to about this many genes."""

FEWEST_SHUFFLED, MOST_SHUFFLED = 700, 2_000
"""The genes that stand for all in counting chance edges."""


def _strips(problem: Problem, lambda1: float, lambda2: float) -> Iterator[tuple[int, Bools]]:
    """From a first row on, K × rows × p: whether each pair with a lower gene would be an edge."""
    conditions, genes, fusion = len(problem.weights), problem.genes, problem.fusion
    height = max(1, STRIP_ENTRIES // (conditions * genes), min(128, 512 // conditions))
    for first in range(0, genes, height):
        rows = slice(first, first + height)
        strip = np.empty(
            (conditions, min(height, genes - first), min(rows.stop, genes)), np.float32
        )
        for matrix, own in zip(strip, problem.profiles, strict=True):
            np.matmul(own[rows], own[: rows.stop].T, out=matrix)
        terms = Terms(strip, problem.weights, lambda1, lambda2, fusion.patterns[rows], fusion.links)
        found = np.zeros(strip.shape, dtype=bool)
        _mark(first, terms, found)
        yield first, found


@kernel
def _mark(first: int, terms: Terms, found: Bools) -> None:
    correlations, weights, lambda1, lambda2, patterns, links = terms
    conditions, rows, genes = correlations.shape
    numbers, places = workspace(conditions)
    pulls = np.empty((conditions, genes), np.float32)
    bounds = np.empty((3, genes), np.float32)
    for row in range(rows):
        for k in range(conditions):
            weight, numbers[CURVATURE, k] = np.float32(weights[k]), 1
            for i in range(first + row):
                pulls[k, i] = weight * correlations[k, row, i]
        bound_pulls(pulls, first + row, lambda2, patterns[row], bounds)
        for i in range(first + row):
            if bounds[0, i] > lambda1:
                for k in range(conditions):
                    numbers[PULL, k] = pulls[k, i]
                prox(numbers, places, lambda1, lambda2, links, patterns[row, i])
                for k in range(conditions):
                    found[k, row, i] = numbers[VALUE, k] != 0


def blocks(
    problem: Problem, lambda1: float, lambda2: float, pause: Callable[[], None]
) -> list[Ints]:
    """Sets of genes with no edge between them. A gene that can have no edge is in none."""
    labels = np.arange(problem.genes)
    for first, found in _strips(problem, lambda1, lambda2):
        pause()
        a, b = np.divmod(np.flatnonzero(found.any(axis=0)), found.shape[2])
        links = np.ones(len(a), dtype=bool), (labels[first + a], labels[b])
        graph = sparse.coo_array(links, shape=(problem.genes,) * 2)
        labels = connected_components(graph, directed=False)[1][labels]
    sizes = np.bincount(labels)
    large = sizes >= SMALL_BLOCK
    bins = np.where(large, -1 - np.arange(len(sizes)), 0)
    bins[~large] = np.cumsum((sizes * (sizes > 1))[~large]) // SMALL_BLOCK
    linked = np.flatnonzero(sizes[labels] > 1)
    return [linked[bins[labels[linked]] == own] for own in np.unique(bins[labels[linked]])]


@dataclass(frozen=True, eq=False)
class Chance:
    """Some of the genes, as they are and with each one's values shuffled, all fused."""

    real: Problem
    shuffled: Problem
    genes: int

    @classmethod
    def of(cls, problem: Problem, sizes: Floats, seed: int) -> "Chance":
        """A shuffled condition keeps only its effective size, as its rows may be related."""
        random = np.random.default_rng(seed)
        some = random.permutation(problem.genes)[:MOST_SHUFFLED]
        drawn = np.resize(some, max(len(some), min(8 * len(some), FEWEST_SHUFFLED)))
        shuffled = [
            standardise(random.permuted(own[drawn], axis=1)[:, : max(int(size), 3)].T)
            for own, size in zip(problem.profiles, sizes, strict=True)
        ]
        count, weights = len(sizes), problem.weights
        return cls(
            Problem(
                [own[some] for own in problem.profiles], weights, Fusion.complete(count, len(some))
            ),
            Problem.of(shuffled, weights, Fusion.complete(count, len(drawn))),
            problem.genes,
        )

    def edges(self, lambda1: float, lambda2: float) -> Floats:
        """For each condition, the edges expected if all genes were unrelated."""
        return self._count(self.shuffled, lambda1, lambda2)

    def candidates(self, lambda1: float, lambda2: float) -> Floats:
        """The same count on the real values."""
        return self._count(self.real, lambda1, lambda2)

    def _count(self, problem: Problem, lambda1: float, lambda2: float) -> Floats:
        strips = _strips(problem, float(lambda1), float(lambda2))
        found = np.sum([[*map(np.count_nonzero, found)] for _, found in strips], axis=0)
        return found * math.comb(self.genes, 2) / math.comb(problem.genes, 2)
