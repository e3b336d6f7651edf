"""Solve CFGL, FGL or the graphical lasso: sweep the columns until the duality gap is small."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats, Ints
from engine.cfgl import certificate
from engine.cfgl.columns import update_columns
from engine.cfgl.problem import Fit, Precisions, Problem

TOLERANCE = 1e-7
"""On `Fit.gap`. Fits from different starts then agree on over 99.9% of their edges."""

ROUGH_TOLERANCE = 1e-5
"""For fits that are only scored or counted: a grid's cells, and subsamples."""

MOST_SWEEPS = 200
BLOCK = 16
"""Columns a kernel call: those of one cache line."""

RELAXATION = 1.4
"""Over-relaxation halves the sweeps on real data, whose slow modes are the large modules."""

QUICK_RATE = 0.01
"""While a sweep shrinks V's squared change this much, over-relaxation would only slow it down."""

STALLED_RATE = 0.5
"""Sweeps are in single precision, which halves their memory traffic, until they gain less than
this at its limit. That takes a tiny λ1 and far fewer samples than genes."""

INNER_SHARE = 0.005
"""A column is solved to this share of the length by which columns last moved."""

INNER_FLOOR = 4
"""A column is never solved more finely than this many rounding errors."""


class _Columns(NamedTuple):
    """The off-diagonal entries of a block of Θ's columns, in compressed sparse form."""

    starts: Ints
    rows: Ints
    values: Floats


def solve(
    problem: Problem,
    lambda1: float,
    lambda2: float,
    *,
    start: Fit | None = None,
    tolerance: float = TOLERANCE,
    most_sweeps: int = MOST_SWEEPS,
    tick: Callable[[float], None] = lambda done: None,
) -> Fit:
    """Fit at these penalties, from an earlier fit of the same problem if there is one.

    The result is positive definite even where it has not converged.
    """
    lambda1, lambda2 = float(lambda1), float(lambda2)
    genes = np.flatnonzero(problem.reach > lambda1)
    alone = problem.genes - len(genes)
    if len(genes) < 2:
        conditions = len(problem.weights)
        values, ones = np.empty((0, conditions), np.float32), np.ones((problem.genes, conditions))
        empty = Precisions(np.empty(0, np.int32), np.empty(0, np.int32), values, ones)
        losses = ones.sum(axis=0)
        return Fit(lambda1, lambda2, empty, losses, float(problem.weights @ losses), 0.0, True, 0)
    if start:
        start = replace(start, precisions=start.precisions.among(genes))
    fit = _iterate(
        _Ascent(problem.among(genes), lambda1, lambda2, start), tolerance, most_sweeps, tick
    )
    return replace(
        fit,
        precisions=fit.precisions.placed(genes, problem.genes),
        losses=fit.losses + alone,
        objective=fit.objective + alone * float(problem.weights.sum()),
    )


def _iterate(
    ascent: "_Ascent", tolerance: float, most_sweeps: int, tick: Callable[[float], None]
) -> Fit:
    """Sweep ever more exactly, and pay for a certificate only when V's change predicts success."""
    inner = 0.1 * min(ascent.lambda1 / ascent.problem.weights.max(), 1.0)
    relaxation, moved, worth_checking, done = 1.0, np.inf, 3 * tolerance, 0.0
    for _ in range(most_sweeps):
        before, moved = moved, ascent.sweep(inner, relaxation, lambda: tick(done))  # noqa: B023
        if moved <= worth_checking and inner**2 <= tolerance / 10:
            fit = ascent.certified(ascent.precisions(), tolerance)
            if fit.converged:
                return fit
            worth_checking = moved * float(np.clip(tolerance / fit.gap, 0.1, 0.7))
        if moved > QUICK_RATE * before:
            relaxation = RELAXATION
        floor = INNER_FLOOR * float(np.finfo(ascent.covariances.dtype).eps)
        if inner <= floor and moved > STALLED_RATE * before:
            ascent.covariances = ascent.covariances.astype(float, copy=False)
        inner = max(min(inner, INNER_SHARE * moved**0.5), floor)
        done = max(done, float(np.log(max(moved, tolerance)) / np.log(tolerance)))
    return ascent.certified(
        certificate.made_definite(ascent.problem, ascent.precisions()), tolerance
    )


class _Ascent:
    """The iterate: dense covariances V, and Θ's columns as each was last solved."""

    def __init__(self, problem: Problem, lambda1: float, lambda2: float, start: Fit | None) -> None:
        self.problem, self.lambda1, self.lambda2, self.sweeps = problem, lambda1, lambda2, 0
        conditions, genes = len(problem.weights), problem.genes
        self.covariances = np.empty_like(problem.correlations)
        if not (start and self._start_from(start)):
            shrinkage = np.minimum(1, lambda1 / problem.weights).astype(np.float32)
            np.multiply(problem.correlations, 1 - shrinkage[:, None, None], out=self.covariances)
        self.covariances[:, np.arange(genes), np.arange(genes)] = 1
        self.diagonals = np.ones((genes, conditions))
        self.blocks = _blocks(start.precisions if start else None, genes, conditions)

    def _start_from(self, start: Fit) -> bool:
        """Set V to a feasible point near the earlier Θ⁻¹; say whether it is positive definite.

        V moves towards S as far as the penalties shrank. The fused penalty's subgradients are
        at most K − 1 times λ2.
        """
        others = len(self.covariances) - 1
        shrunk = (self.lambda1 + others * self.lambda2) / (start.lambda1 + others * start.lambda2)
        kept = min(1.0, self.lambda1 / start.lambda1, shrunk)
        for k, matrix in enumerate(self.covariances):
            precision = start.precisions.dense(k, np.float32)
            factor, failed = lapack.spotrf(precision.T, overwrite_a=True, clean=False)
            if failed:
                return False
            inverse = lapack.spotri(factor, overwrite_c=True)[0].T
            scale = np.sqrt(kept / inverse.diagonal())
            inverse *= scale
            np.multiply(inverse, scale[:, None], out=matrix)
            matrix += (1 - kept) * self.problem.correlations[k]
        certificate.project(self.problem, self.lambda1, self.lambda2, self.covariances)
        upper = ~np.tri(self.problem.genes, dtype=bool)
        for matrix in self.covariances:
            np.copyto(matrix, matrix.T, where=upper)
        return not any(lapack.spotrf(matrix.T, clean=False)[1] for matrix in self.covariances)

    def sweep(self, inner: float, relaxation: float, pause: Callable[[], None]) -> float:
        """Update every column once, and return the mean squared length of their changes."""
        problem, fusion = self.problem, self.problem.fusion
        rows = np.empty(BLOCK * problem.genes, dtype=np.uint32)
        values = np.empty((len(rows), len(problem.weights)), dtype=self.covariances.dtype)
        moved = 0.0
        for number, block in enumerate(self.blocks):
            pause()
            starts = np.empty_like(block.starts)
            moved += update_columns(
                number * BLOCK, problem.correlations, problem.weights, self.lambda1, self.lambda2,
                fusion.patterns, fusion.links, inner, relaxation, self.covariances, self.diagonals,
                block.starts, block.rows, block.values.astype(values.dtype, copy=False),
                starts, rows, values,
            )  # fmt: skip
            entries = starts[-1]
            self.blocks[number] = _Columns(starts, rows[:entries].copy(), values[:entries].copy())
        self.sweeps += 1
        return moved / self.diagonals.size

    def precisions(self) -> Precisions:
        """Θ, with each pair from the later of its columns: a mean would blur zeros and fusions."""
        sizes = np.concatenate([np.diff(block.starts) for block in self.blocks])
        columns = np.repeat(np.arange(len(sizes)), sizes)
        rows = np.concatenate([block.rows for block in self.blocks])
        values = np.concatenate([block.values for block in self.blocks])
        later = rows < columns
        return Precisions(rows[later], columns[later], values[later], self.diagonals.copy())

    def certified(self, precisions: Precisions, tolerance: float) -> Fit:
        problem, penalties = self.problem, (self.lambda1, self.lambda2)
        losses = certificate.losses(problem, precisions)
        objective = float(problem.weights @ losses)
        objective += certificate.penalty(problem, precisions, *penalties)
        bound = certificate.dual_bound(problem, *penalties, self.covariances, precisions)
        gap = max(objective - bound, 0.0) / (problem.genes * float(problem.weights.sum()))
        return Fit(*penalties, precisions, losses, objective, gap, gap <= tolerance, self.sweeps)


def _blocks(start: Precisions | None, genes: int, conditions: int) -> list[_Columns]:
    if start:
        rows, columns = np.concatenate([start.a, start.b]), np.concatenate([start.b, start.a])
        values = np.concatenate([start.values, start.values])
    else:
        rows = columns = np.empty(0, dtype=int)
        values = np.empty((0, conditions), dtype=np.float32)
    order = np.argsort(columns, kind="stable")
    rows, values = rows[order].astype(np.uint32), values[order]
    starts = np.searchsorted(columns[order], np.arange(genes + 1))
    return [
        _Columns(starts[first : first + BLOCK + 1], rows, values)
        for first in range(0, genes, BLOCK)
    ]
