"""How far a solution is from the optimum: its objective, and the dual's bound on that.

The dual maximises Σ_k w_k (log det Vᵏ + p) over V with a unit diagonal, where each pair's
w_k (Vᵏ − Sᵏ) is a subgradient of the penalty at 0.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.cfgl.columns import make_feasible, mirror
from engine.cfgl.problem import LARGE, Block, Fit, Precisions


def certify(
    problem: Block,
    lambda1: float,
    lambda2: float,
    precisions: Precisions,
    covariances: Floats,
    tolerance: float,
    pause: Callable[[], None],
) -> Fit:
    """Judge Θ against a dual point near V. The objective is ∞ unless Θ is positive definite.

    Each edge of V is pushed outwards before the projection, which lands it on the subgradient at
    that edge's value. The gap then shrinks with the square of the error.
    """
    a, b, values = precisions.a, precisions.b, precisions.values.astype(float)
    real = float if problem.genes <= LARGE else np.float32
    feasible = covariances  # Its lower triangle is borrowed, and put back from the upper one.
    feasible[:, b, a] += (values / problem.weights).T
    make_feasible(problem.terms(lambda1, lambda2), feasible)

    products = problem.correlations[:, a, b].T * values
    losses = precisions.diagonals.sum(axis=0) + 2 * products.sum(axis=0)
    bound = 0.0
    for k, weight in enumerate(problem.weights):
        pause()
        losses[k] -= _log_determinant(precisions.dense(k, real))
        pause()
        bound += weight * (_log_determinant(feasible[k].astype(real)) + problem.genes)

    links, patterns = problem.fusion.links, problem.fusion.patterns[a, b]
    apart = sum(
        np.abs(values - own[:, None]).sum(where=links[patterns, k])
        for k, own in enumerate(values.T)
    )
    penalty = 2 * lambda1 * np.abs(values).sum() + lambda2 * apart
    objective = float(problem.weights @ losses + penalty)
    # Rounding can leave the dual point just outside, which a large Θ turns into a bound too high.
    pulls = problem.weights * (feasible[:, b, a].astype(float) - problem.correlations[:, a, b]).T
    for matrix in covariances:
        mirror(matrix.T)
    bound -= max(2 * np.vdot(pulls, values) - penalty, 0)
    # Where that point is not definite, the cold start's V ⪰ c·I still gives a finite bound.
    least = problem.genes * problem.weights @ (1 + np.log(np.minimum(1, lambda1 / problem.weights)))
    gap = float(max(objective - max(bound, least), 0) / (problem.genes * problem.weights.sum()))
    return Fit(lambda1, lambda2, precisions, losses, objective, gap, gap <= tolerance, 0, tolerance)


def _log_determinant(matrix: Floats) -> float:
    """From the lower triangle, which it overwrites; −∞ unless the matrix is positive definite."""
    cholesky = lapack.get_lapack_funcs("potrf", [matrix])
    factor, failed = cholesky(matrix.T, overwrite_a=True, clean=False)
    return -np.inf if failed else 2 * float(np.log(factor.diagonal(), dtype=float).sum())
