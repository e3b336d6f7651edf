"""The problem that CFGL, FGL and the graphical lasso share, and a solution of it.

Over positive definite Θ¹..Θᴷ, minimise (Lyu et al. 2018)

    Σ_k w_k [tr(Sᵏ Θᵏ) − log det Θᵏ]
        + λ1 Σ_k Σ_{i≠j} |θᵏ_ij| + λ2 Σ_{k<l} Σ_{i≠j} Wᵏˡ_ij |θᵏ_ij − θˡ_ij|
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.execution import fingerprint

ALL_FUSED, NONE_FUSED = 0, 1
"""The first two patterns of every `Fusion`, for which the solver has shortcuts."""

LARGE = 4_000
"""Past this many genes in a block, factorising its matrices costs more than sweeping them."""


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
class Block:
    """The problem of some genes: S (K × p × p, in single precision), the weights w, and W."""

    correlations: Floats
    weights: Floats
    fusion: Fusion

    @property
    def genes(self) -> int:
        return self.correlations.shape[1]

    def terms(self, lambda1: float, lambda2: float) -> Terms:
        fusion = self.fusion
        return Terms(
            self.correlations, self.weights, lambda1, lambda2, fusion.patterns, fusion.links
        )


@dataclass(frozen=True, eq=False)
class Problem:
    """Each condition's `profiles` (p × n, whose products are S), the weights w, and W."""

    profiles: Sequence[Floats]
    weights: Floats
    fusion: Fusion

    @classmethod
    def of(cls, standardised: Sequence[Floats], weights: Floats, fusion: Fusion) -> "Problem":
        """The problem of each condition's standardised samples × genes."""
        unit = [np.ascontiguousarray(own.T / len(own) ** 0.5, np.float32) for own in standardised]
        return cls(unit, weights, fusion)

    @property
    def genes(self) -> int:
        return len(self.profiles[0])

    def among(self, genes: Ints) -> "Problem":
        """The problem of these sorted genes alone."""
        if len(genes) == self.genes:
            return self
        fusion = Fusion(self.fusion.patterns[np.ix_(genes, genes)], self.fusion.links)
        return Problem([own[genes] for own in self.profiles], self.weights, fusion)

    def block(self, genes: Ints) -> Block:
        part = self.among(genes)
        correlations = np.empty((len(self.weights), len(genes), len(genes)), dtype=np.float32)
        for matrix, own in zip(correlations, part.profiles, strict=True):
            np.matmul(own, own.T, out=matrix)
            np.fill_diagonal(matrix, 1)
        return Block(correlations, self.weights, part.fusion)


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

    @classmethod
    def joined(
        cls, parts: Sequence[tuple[Ints, "Precisions"]], conditions: int, total: int
    ) -> "Precisions":
        """The reverse of `among`, for several sets of genes. The others stand alone."""
        whole = cls.identity(conditions, total)
        pieces = [(whole.a, whole.b, whole.values)]
        for genes, part in parts:
            whole.diagonals[genes], places = part.diagonals, genes.astype(np.int32)
            pieces.append((places[part.a], places[part.b], part.values))
        a, b, values = map(np.concatenate, zip(*pieces, strict=True))
        return cls(a, b, values, whole.diagonals)


@dataclass(frozen=True, eq=False)
class Fit:
    """Positive definite precisions, and how good they are.

    `losses` holds each condition's tr(S Θ) − log det Θ. `gap` is the duality gap divided by Σw and
    by the number of genes that could have an edge: the objective is at most the whole gap above
    its minimum. The fit has `converged` if that is within the `tolerance`.
    """

    lambda1: float
    lambda2: float
    precisions: Precisions
    losses: Floats
    objective: float
    gap: float
    converged: bool
    sweeps: int = 0
    tolerance: float = 0.0

    @property
    def genes(self) -> int:
        return len(self.precisions.diagonals)

    @property
    def edges(self) -> int:
        """The edges of all conditions together."""
        return int(np.count_nonzero(self.precisions.values))
