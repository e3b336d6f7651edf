"""The solver's kernels: block coordinate ascent on the dual, one column of all K matrices at once.

With V ≈ Θ⁻¹, t = θ_jj and θ the rest of column j, a column minimises

    Σ_k w_k [θᵀ V₁₁ θ / t − log t + 2 s₁₂ᵀ θ + t] / 2 + Σ_i penalty(θ¹_i, .., θᴷ_i)

and then sets v₁₂ = −V₁₁ θ / t. With t the best given θ, V stays positive definite however roughly
the column is solved. This extends Friedman, Hastie and Tibshirani (2008) to fused conditions.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.cfgl.active_sets import admit, combine, gather, padded
from engine.cfgl.problem import Terms
from engine.cfgl.prox import CURVATURE, PULL, VALUE, bound_pulls, prox, workspace
from engine.kernels import kernel, step

MOST_PASSES = 300


@kernel
def update_columns(
    first: int,
    terms: Terms,
    tolerance: float,
    relaxation: float,
    covariances: Floats,
    diagonals: Floats,
    starts: Ints,
    rows: Ints,
    values: Floats,
    new_starts: Ints,
    new_rows: Ints,
    new_values: Floats,
) -> float:
    """Update a block of columns from `first` on, and return the sum of V's squared changes.

    `covariances` (V, K × p × p) and `diagonals` (p × K) change in place. The block's off-diagonal
    entries are read from `starts`, `rows` and `values` (entries × K), in compressed sparse columns,
    and written to their `new_` twins. `tolerance` is on the scale of V.
    """
    correlations, weights, lambda1, lambda2, patterns, links = terms
    conditions, genes, _ = covariances.shape
    real = covariances.dtype.type
    numbers, places = workspace(conditions)
    active = np.empty(genes, np.uint32)
    theta = np.empty((conditions, genes), real)
    column = np.empty((conditions, genes), real)
    pulls = np.empty((conditions, genes), real)
    bounds = np.empty((3, genes), real)
    violations = np.empty(genes, real)
    moved, last = 0.0, first + len(starts) - 1
    new_starts[0] = 0
    for j in range(first, last):
        diagonal = diagonals[j]
        size = starts[j - first + 1] - starts[j - first]
        for a in range(size):
            active[a] = rows[starts[j - first] + a]
            for k in range(conditions):
                theta[k, a] = values[starts[j - first] + a, k]

        # Solve on the active rows, then admit the other rows that violate optimality, if any.
        mirrored = 0
        while True:
            gram = np.empty((conditions, size, padded(size)), real)
            for k in range(conditions):
                for a in range(mirrored, size):
                    for done in range(first, j):
                        covariances[k, active[a], done] = covariances[k, done, active[a]]
                gather(covariances[k], active, size, gram[k])
            mirrored = size
            _descend(j, terms, tolerance, gram, active, theta, diagonal, numbers, places)

            for k in range(conditions):
                combine(covariances[k], active, size, theta[k], column[k])
                scale = real(-1 / diagonal[k])
                for i in range(genes):
                    column[k, i] *= scale
                    pulls[k, i] = real(weights[k]) * (column[k, i] - correlations[k, j, i])
                numbers[CURVATURE, k] = weights[k]
            bound_pulls(pulls, genes, lambda2, patterns[j], bounds)
            bounds[0, j] = 0
            for a in range(size):
                bounds[0, active[a]] = 0

            count = 0
            for i in range(genes):
                if bounds[0, i] > lambda1:
                    for k in range(conditions):
                        numbers[PULL, k] = pulls[k, i]
                    prox(numbers, places, lambda1, lambda2, links, patterns[j, i])
                    violation = 0.0
                    for k in range(conditions):
                        violation = max(violation, abs(numbers[VALUE, k]))
                    if violation > tolerance:
                        active[size + count], violations[count] = i, violation
                        count += 1
            if count == 0:
                break
            size = admit(active, size, violations, count)
            for k in range(conditions):
                for a in range(mirrored, size):
                    theta[k, a] = 0

        for k in range(conditions):
            column[k, j] = 1
            for done in range(first, j):
                covariances[k, j, done] = covariances[k, done, j]
            stride = _stride(relaxation, covariances[k, j], active, size, theta[k], diagonal[k])
            moved += _move(covariances[k, j], column[k], real(stride))
            for done in range(first, j):
                covariances[k, done, j] = covariances[k, j, done]

        entry = new_starts[j - first]
        for a in range(size):
            present = False
            for k in range(conditions):
                new_values[entry, k] = theta[k, a]
                present |= theta[k, a] != 0
            new_rows[entry] = active[a]
            entry += present
        new_starts[j - first + 1] = entry

    # V's columns were written as rows, and mirrored only where a later one needed them. Mirroring
    # the whole block at once fills whole cache lines.
    for k in range(conditions):
        for i in range(genes):
            for j in range(np.uint64(first), np.uint64(last)):
                covariances[k, i, j] = covariances[k, j, i]
    return moved


@step
def _move(row: Floats, target: Floats, stride: np.floating) -> float:
    """Move `row` by `stride` times the way to `target`, and return that way's squared length."""
    squares = row.dtype.type(0)
    for i in range(len(row)):
        change = target[i] - row[i]
        squares += change * change
        row[i] += stride * change
    return float(squares)


@step
def _stride(
    relaxation: float, old: Floats, active: Ints, size: int, theta: Floats, diagonal: float
) -> float:
    """The over-relaxation ω if it surely keeps V positive definite, and 1 otherwise.

    The new column gives a Schur complement of 1/t. Going ω times as far from the `old` one gives
    more than 1 − ω²(1 − 1/t) − 2ω(ω − 1) oldᵀθ/t − (ω − 1)², as oldᵀ V₁₁⁻¹ old < 1.
    """
    overlap = 0.0
    for a in range(size):
        overlap += old[active[a]] * theta[a]
    beyond = relaxation - 1
    least = diagonal * (1 - beyond**2) - relaxation**2 * (diagonal - 1)
    return relaxation if least - 2 * relaxation * beyond * overlap > 0.5 else 1.0


@kernel
def _descend(
    j: int,
    terms: Terms,
    tolerance: float,
    gram: Floats,
    active: Ints,
    theta: Floats,
    diagonal: Floats,
    numbers: Floats,
    places: Ints,
) -> None:
    """Solve column j on its active rows by coordinate descent, in `theta` and `diagonal`."""
    correlations, weights, lambda1, lambda2, patterns, links = terms
    conditions, size, width = gram.shape
    real = gram.dtype.type
    product = np.zeros((conditions, width), real)
    target = np.empty((conditions, size), real)
    for k in range(conditions):
        for a in range(size):
            target[k, a] = weights[k] * correlations[k, j, active[a]]
            value = theta[k, a]
            if value != 0:
                for b in range(width):
                    product[k, b] += value * gram[k, a, b]

    largest = np.inf
    for passes in range(MOST_PASSES + 1):
        for k in range(conditions):
            quadratic = 0.0
            for a in range(size):
                quadratic += theta[k, a] * product[k, a]
            best = 0.5 + np.sqrt(0.25 + max(quadratic, 0.0))
            largest = max(largest, abs(best - diagonal[k]) / best)
            diagonal[k] = best
            numbers[CURVATURE, k] = weights[k] / best
        if largest <= tolerance or passes == MOST_PASSES:
            break

        largest = 0.0
        for a in range(size):
            for k in range(conditions):
                others = theta[k, a] - product[k, a]
                numbers[PULL, k] = numbers[CURVATURE, k] * others - target[k, a]
            prox(numbers, places, lambda1, lambda2, links, patterns[j, active[a]])
            for k in range(conditions):
                value = real(numbers[VALUE, k])
                change = value - theta[k, a]
                if change != 0:
                    theta[k, a] = value
                    largest = max(largest, abs(change) / diagonal[k])
                    for b in range(width):
                        product[k, b] += change * gram[k, a, b]


@kernel
def make_feasible(terms: Terms, covariances: Floats) -> None:
    """Project each w (V − S) below the diagonal on the penalty's subgradients, z − prox(z)."""
    correlations, weights, lambda1, lambda2, patterns, links = terms
    conditions, genes, _ = covariances.shape
    real = covariances.dtype.type
    numbers, places = workspace(conditions)
    pulls = np.empty((conditions, genes), real)
    bounds = np.empty((3, genes), real)
    for j in range(genes):
        for k in range(conditions):
            weight = real(weights[k])
            for i in range(j):
                pulls[k, i] = weight * (covariances[k, j, i] - correlations[k, j, i])
        bound_pulls(pulls, j, lambda2, patterns[j], bounds)
        for i in range(j):
            if bounds[0, i] > lambda1:
                for k in range(conditions):
                    numbers[PULL, k] = pulls[k, i]
                    numbers[CURVATURE, k] = 1
                prox(numbers, places, lambda1, lambda2, links, patterns[j, i])
                for k in range(conditions):
                    covariances[k, j, i] -= numbers[VALUE, k] / weights[k]


def mirror(matrix: Floats) -> None:
    """Copy the lower triangle to the upper one, in strips that stay in cache."""
    for first in range(0, len(matrix), 64):
        rows = slice(first, first + 64)
        matrix[rows, rows.stop :] = matrix[rows.stop :, rows].T
        matrix[rows, rows] = np.tril(matrix[rows, rows]) + np.tril(matrix[rows, rows], -1).T
