"""The solver's iterate, and one sweep over its columns."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from engine.cfgl.columns import make_feasible, mirror, update_columns
from engine.cfgl.problem import Block, Fit, Precisions

MOST_COLUMNS = 16
"""Columns a kernel call: those of one cache line."""

MOST_WORK = 1e6
"""Fewer columns are taken once K × their active rows² pass this, so that a cancel is soon seen."""


class Ascent:
    """Dense covariances V (K × p × p), and Θ's columns as each was last solved.

    Those are `diagonals` (p × K), and `starts`, `rows` and `values` in compressed sparse columns.
    """

    def __init__(self, problem: Block, lambda1: float, lambda2: float) -> None:
        self.problem, self.lambda1, self.lambda2 = problem, lambda1, lambda2
        self.terms = problem.terms(lambda1, lambda2)

    def start_cold(self, dtype: type = np.float32) -> None:
        """V = (1 − c) S + c I with c = min(1, λ1/w), which is feasible and positive definite."""
        problem = self.problem
        kept = 1 - np.minimum(1, self.lambda1 / problem.weights)
        self.covariances = problem.correlations * kept.astype(dtype)[:, None, None]
        self._take(Precisions.identity(len(problem.weights), problem.genes))

    def start_from(self, start: Fit) -> None:
        """Take the earlier Θ, with a feasible V near its inverse, unless that is not definite.

        V moves towards S as far as the penalties shrank. The fused penalty's subgradients are
        at most K − 1 times λ2.
        """
        problem, others = self.problem, len(self.problem.weights) - 1
        shrunk = (self.lambda1 + others * self.lambda2) / (start.lambda1 + others * start.lambda2)
        kept = min(1.0, self.lambda1 / start.lambda1, shrunk)
        self.covariances = problem.correlations * np.float32(1 - kept)
        for k, matrix in enumerate(self.covariances):
            precision = start.precisions.dense(k, np.float32)
            factor, failed = lapack.spotrf(precision.T, overwrite_a=True, clean=False)
            if failed:
                return self.start_cold()
            inverse = lapack.spotri(factor, overwrite_c=True)[0].T
            scale = np.sqrt(kept / inverse.diagonal())
            inverse *= scale
            inverse *= scale[:, None]
            matrix += inverse
        make_feasible(self.terms, self.covariances)
        for matrix in self.covariances:
            mirror(matrix)
        if any(lapack.spotrf(matrix.T, clean=False)[1] for matrix in self.covariances):
            return self.start_cold()
        return self._take(start.precisions)

    def _take(self, precisions: Precisions) -> None:
        genes = np.arange(self.problem.genes)
        self.covariances[:, genes, genes] = 1
        self.diagonals = precisions.diagonals.copy()
        columns = np.concatenate([precisions.b, precisions.a])
        order = np.argsort(columns, kind="stable")
        self.starts = np.searchsorted(columns[order], np.arange(len(genes) + 1))
        self.rows = np.concatenate([precisions.a, precisions.b])[order].astype(np.uint32)
        self.values = np.concatenate([precisions.values, precisions.values])[order]

    def sweep(self, tolerance: float, relaxation: float, pause: Callable[[], None]) -> float:
        """Update every column once, and return the mean squared length of V's columns' changes."""
        genes, conditions = self.diagonals.shape
        old_values = self.values.astype(self.covariances.dtype, copy=False)
        rows = np.empty(MOST_COLUMNS * genes, dtype=np.uint32)
        values = np.empty((len(rows), conditions), dtype=old_values.dtype)
        blocks, moved, first, width = [], 0.0, 0, 1
        while first < genes:
            pause()
            old_starts = self.starts[first : first + width + 1]
            starts = np.empty_like(old_starts)
            moved += update_columns(
                first, self.terms, tolerance, relaxation, self.covariances, self.diagonals,
                old_starts, self.rows, old_values, starts, rows, values,
            )  # fmt: skip
            sizes = starts[1:] - starts[:-1]
            blocks.append((sizes, rows[: starts[-1]].copy(), values[: starts[-1]].copy()))
            first += width
            work = conditions * (int(sizes.max()) + 1) ** 2
            width = max(1, min(int(MOST_WORK / work), MOST_COLUMNS))
        sizes, self.rows, self.values = map(np.concatenate, zip(*blocks, strict=True))
        self.starts = np.append(0, np.cumsum(sizes))
        return moved / self.diagonals.size

    def precisions(self) -> Precisions:
        """Θ, with each pair from the later of its columns: a mean would blur zeros and fusions."""
        columns = np.repeat(np.arange(self.problem.genes), np.diff(self.starts))
        later = self.rows < columns
        return Precisions(
            self.rows[later], columns[later], self.values[later], self.diagonals.copy()
        )
