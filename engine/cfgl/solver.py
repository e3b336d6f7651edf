"""Solve CFGL, FGL or the graphical lasso: sweep the columns until the duality gap is small."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.cfgl.ascent import Ascent
from engine.cfgl.certificate import certify
from engine.cfgl.marginal import blocks
from engine.cfgl.problem import LARGE, Fit, Precisions, Problem
from engine.execution import tick_between

TOLERANCE = 1e-7
"""On `Fit.gap`. Fits from different starts then agree on over 99.9% of their edges."""

ROUGH_TOLERANCE = 1e-5
"""For fits that are only scored or counted: a grid's cells, and subsamples.

Also for large blocks, whose gap is measured in single precision.
"""

MOST_SWEEPS = 200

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


def solve(
    problem: Problem,
    lambda1: float,
    lambda2: float,
    *,
    start: Fit | None = None,
    tolerance: float = TOLERANCE,
    tick: Callable[[float], None] = lambda done: None,
) -> Fit:
    """Fit at these penalties, from an earlier fit of the same problem if there is one.

    The result is positive definite even where it has not converged. Blocks of genes that can have
    no edge between them are solved apart, and a gene in none adds 1 to a condition's loss.
    """
    lambda1, lambda2 = float(lambda1), float(lambda2)
    sets = blocks(problem, lambda1, lambda2, lambda: tick(0))
    sizes = np.array([len(genes) for genes in sets])
    marks = np.cumsum([0, *sizes**2]) / max(np.sum(sizes**2), 1)
    if max(sizes, default=0) > LARGE:
        tolerance = max(tolerance, ROUGH_TOLERANCE)
    fits = []
    for genes, begin, end in zip(sets, marks[:-1], marks[1:], strict=True):
        ascent = Ascent(problem.block(genes), lambda1, lambda2)
        if start and start.edges and len(genes) <= LARGE:
            ascent.start_from(replace(start, precisions=start.precisions.among(genes)))
        else:
            ascent.start_cold()
        fits.append(_iterate(ascent, tolerance, partial(tick_between, tick, begin, end)))
        del ascent
    parts = [(genes, fit.precisions) for genes, fit in zip(sets, fits, strict=True)]
    alone = np.full(len(problem.weights), problem.genes - sizes.sum(), dtype=float)
    return Fit(
        lambda1,
        lambda2,
        Precisions.joined(parts, len(problem.weights), problem.genes),
        sum((fit.losses for fit in fits), alone),
        float(sum(fit.objective for fit in fits) + problem.weights @ alone),
        float(sizes @ [fit.gap for fit in fits] / max(sizes.sum(), 1)),
        all(fit.converged for fit in fits),
        max((fit.sweeps for fit in fits), default=0),
        tolerance,
    )


def _iterate(ascent: Ascent, tolerance: float, tick: Callable[[float], None]) -> Fit:
    """Sweep ever more exactly, and pay for a certificate only when V's change predicts success."""
    problem, penalties = ascent.problem, (ascent.lambda1, ascent.lambda2)
    inner = 0.1 * min(ascent.lambda1 / problem.weights.max(), 1.0)
    relaxation, moved, worth_checking, done = 1.0, np.inf, 3 * tolerance, 0.0

    def pause() -> None:
        tick(done)

    def certified(precisions: Precisions) -> Fit:
        return certify(problem, *penalties, precisions, ascent.covariances, tolerance, pause)

    for sweep in range(1, MOST_SWEEPS + 1):
        before, moved = moved, ascent.sweep(inner, relaxation, pause)
        if not moved < problem.genes * 4:
            # No correlation can move that far: rounding has cost V its definiteness.
            ascent.start_cold(float)
            moved = np.inf
            continue
        if moved <= worth_checking and inner**2 <= tolerance / 10:
            if (fit := certified(ascent.precisions())).converged:
                return replace(fit, sweeps=sweep)
            worth_checking = moved * float(np.clip(tolerance / fit.gap, 0.1, 0.7))
        if moved > QUICK_RATE * before:
            relaxation = RELAXATION
        floor = INNER_FLOOR * float(np.finfo(ascent.covariances.dtype).eps)
        if inner <= floor and moved > STALLED_RATE * before:
            ascent.covariances = ascent.covariances.astype(float, copy=False)
        inner = max(min(inner, INNER_SHARE * moved**0.5), floor)
        done = max(done, float(np.log(max(moved, tolerance)) / np.log(tolerance)))

    precisions, shrinkage = ascent.precisions(), 0.01
    while not np.isfinite((fit := certified(precisions)).objective):
        precisions = replace(precisions, values=precisions.values * (1 - shrinkage))
        shrinkage = min(2 * shrinkage, 0.9)
    return replace(fit, sweeps=MOST_SWEEPS)
