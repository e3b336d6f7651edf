"""The problem that CFGL, FGL and the graphical lasso share, and a solution of it.

Over positive definite Θ¹..Θᴷ, minimise (Lyu et al. 2018)

    Σ_k w_k [tr(Sᵏ Θᵏ) − log det Θᵏ]
        + λ1 Σ_k Σ_{i≠j} |θᵏ_ij| + λ2 Σ_{k<l} Σ_{i≠j} Wᵏˡ_ij |θᵏ_ij − θˡ_ij|
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import correlation
from engine.execution import fingerprint

ALL_FUSED, NONE_FUSED = 0, 1
"""The first two patterns of every `Fusion`, for which the solver has shortcuts."""


@dataclass(eq=False)
class Fusion:
    """The screening matrices: Wᵏˡ_ij is `links[patterns[i, j], k, l]`, as few patterns occur."""

    patterns: Ints
    links: Bools

    @classmethod
    def complete(cls, conditions: int, genes: int) -> "Fusion":
        """W ≡ 1, which is FGL."""
        links = np.zeros((2, conditions, conditions), dtype=bool)
        links[ALL_FUSED] = ~np.eye(conditions, dtype=bool)
        return cls(np.zeros((genes, genes), dtype=np.int32), links)

    @property
    def key(self) -> str:
        """A hash of the content."""
        released = np.flatnonzero(self.patterns)
        return fingerprint(released, self.patterns.ravel()[released], self.links)

    @property
    def free_pairs(self) -> int:
        """The gene pairs that may differ between some two conditions."""
        return (
            int(np.count_nonzero(self.patterns) - np.count_nonzero(self.patterns.diagonal())) // 2
        )

    def release(self, a: Ints, b: Ints, first: int | slice, second: int | slice) -> None:
        """Let the gene pairs (a, b), which broadcast, differ between those conditions."""
        before = self.patterns[a, b]
        kinds, kind = np.unique(before, return_inverse=True)
        links = self.links[kinds]
        links[:, first, second] = links[:, second, first] = False
        linked = links.any(axis=(1, 2))
        numbers = np.where(linked, len(self.links) + np.cumsum(linked) - 1, NONE_FUSED)
        self.patterns[a, b] = self.patterns[b, a] = numbers[kind].reshape(before.shape)
        self.links = np.concatenate([self.links, links[linked]])


class Terms(NamedTuple):
    """A problem with its penalties, in the form that kernels take."""

    correlations: Floats
    weights: Floats
    lambda1: float
    lambda2: float
    patterns: Ints
    links: Bools


@dataclass(frozen=True, eq=False)
class Problem:
    """The correlations S (K × p × p, in single precision), the weights w and the screening W."""

    correlations: Floats
    weights: Floats
    fusion: Fusion

    @classmethod
    def of(cls, standardised: Sequence[Floats], weights: Floats, fusion: Fusion) -> "Problem":
        """The problem of each condition's standardised samples × genes."""
        correlations = np.empty((len(weights), *fusion.patterns.shape), dtype=np.float32)
        for matrix, values in zip(correlations, standardised, strict=True):
            matrix[:] = correlation(values)
        return cls(correlations, weights, fusion)

    @property
    def genes(self) -> int:
        return self.correlations.shape[1]

    @cached_property
    def reach(self) -> Floats:
        """For each gene the largest |w_k Sᵏ_ij|. It has no edges once λ1 is that high."""
        reach = np.zeros(self.genes)
        for weight, matrix in zip(self.weights, self.correlations, strict=True):
            sizes = np.abs(matrix)
            np.fill_diagonal(sizes, 0)
            np.maximum(reach, weight * sizes.max(axis=1), out=reach)
        return reach

    def terms(self, lambda1: float, lambda2: float) -> Terms:
        fusion = self.fusion
        return Terms(
            self.correlations, self.weights, lambda1, lambda2, fusion.patterns, fusion.links
        )

    def among(self, genes: Ints) -> "Problem":
        """The problem of these genes alone."""
        if len(genes) == self.genes:
            return self
        correlations = np.empty((len(self.weights), len(genes), len(genes)), dtype=np.float32)
        for block, matrix in zip(correlations, self.correlations, strict=True):
            block[:] = matrix[genes].take(genes, axis=1)
        patterns = self.fusion.patterns[genes].take(genes, axis=1)
        return Problem(correlations, self.weights, Fusion(patterns, self.fusion.links))


@dataclass(frozen=True, eq=False)
class Precisions:
    """K sparse symmetric matrices: `values` (pairs × K) at a < b, and `diagonals` (p × K)."""

    a: Ints
    b: Ints
    values: Floats
    diagonals: Floats

    @classmethod
    def identity(cls, conditions: int, genes: int) -> "Precisions":
        none = np.empty(0, dtype=np.int32)
        return cls(none, none, np.empty((0, conditions), np.float32), np.ones((genes, conditions)))

    def dense(self, condition: int, dtype: type = float) -> Floats:
        matrix: Floats = np.diag(self.diagonals[:, condition].astype(dtype))
        matrix[self.a, self.b] = matrix[self.b, self.a] = self.values[:, condition]
        return matrix

    def partial_correlations(self) -> Floats:
        """−θ_ab / sqrt(θ_aa θ_bb), as pairs × K."""
        return -self.values / np.sqrt(self.diagonals[self.a] * self.diagonals[self.b])

    def among(self, genes: Ints) -> "Precisions":
        """The submatrices of these sorted genes."""
        place = np.full(len(self.diagonals), -1)
        place[genes] = np.arange(len(genes))
        a, b = place[self.a], place[self.b]
        kept = (a >= 0) & (b >= 0)
        return Precisions(a[kept], b[kept], self.values[kept], self.diagonals[genes])

    def placed(self, genes: Ints, total: int) -> "Precisions":
        """The reverse of `among`: the other genes, up to `total`, stand alone."""
        diagonals = np.ones((total, self.diagonals.shape[1]))
        diagonals[genes] = self.diagonals
        places = genes.astype(np.int32)
        return Precisions(places[self.a], places[self.b], self.values, diagonals)


@dataclass(frozen=True, eq=False)
class Fit:
    """Positive definite precisions, and how good they are.

    `losses` holds each condition's tr(S Θ) − log det Θ. `gap` is the duality gap divided by Σw and
    by the number of genes that could have an edge: the objective is at most the whole gap above
    its minimum.
    """

    lambda1: float
    lambda2: float
    precisions: Precisions
    losses: Floats
    objective: float
    gap: float
    converged: bool
    sweeps: int = 0

    @property
    def edges(self) -> int:
        """The edges of all conditions together."""
        return int(np.count_nonzero(self.precisions.values))
