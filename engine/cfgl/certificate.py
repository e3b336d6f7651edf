"""How far a solution is from the optimum: its objective, and the dual's bound on that.

The dual maximises Σ_k w_k (log det Vᵏ + p) over V with a unit diagonal, where each pair's
w_k (Vᵏ − Sᵏ) is a subgradient of the penalty at 0.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.cfgl.columns import make_feasible
from engine.cfgl.problem import Precisions, Problem


def log_determinant(matrix: Floats) -> float:
    """From the lower triangle, which it may overwrite; −∞ unless it is positive definite."""
    factor, failed = lapack.dpotrf(matrix.T, overwrite_a=True, clean=False)
    return -np.inf if failed else 2 * float(np.log(factor.diagonal()).sum())


def losses(problem: Problem, precisions: Precisions) -> Floats:
    """Each condition's tr(S Θ) − log det Θ, which is ∞ unless Θ is positive definite."""
    products = problem.correlations[:, precisions.a, precisions.b].T * precisions.values.astype(
        float
    )
    traces = precisions.diagonals.sum(axis=0) + 2 * products.sum(axis=0)
    return traces - [log_determinant(precisions.dense(k)) for k in range(len(traces))]


def penalty(problem: Problem, precisions: Precisions, lambda1: float, lambda2: float) -> float:
    values = precisions.values.astype(float)
    patterns = problem.fusion.patterns[precisions.a, precisions.b]
    differences = sum(
        np.abs(values - values[:, [k]]).sum(where=problem.fusion.links[patterns, k])
        for k in range(values.shape[1])
    )
    return float(2 * lambda1 * np.abs(values).sum() + lambda2 * differences)


def project(problem: Problem, lambda1: float, lambda2: float, covariances: Floats) -> None:
    """Move the lower triangles of V (K × p × p) to the nearest point that the dual allows."""
    fusion = problem.fusion
    make_feasible(
        problem.correlations, problem.weights, lambda1, lambda2, fusion.patterns, fusion.links,
        covariances,
    )  # fmt: skip


def dual_bound(
    problem: Problem, lambda1: float, lambda2: float, covariances: Floats, precisions: Precisions
) -> float:
    """A lower bound on the objective, from a point near V.

    Each edge is pushed outwards before the projection, which lands it on the subgradient at that
    edge's value. The gap then shrinks with the square of the error.
    """
    feasible = covariances.copy()
    feasible[:, precisions.b, precisions.a] += (precisions.values / problem.weights).T
    project(problem, lambda1, lambda2, feasible)
    values = [log_determinant(matrix.astype(float)) + problem.genes for matrix in feasible]
    return float(problem.weights @ values)


def made_definite(problem: Problem, precisions: Precisions) -> Precisions:
    """Shrink the edges of an unfinished solution until it is positive definite."""
    shrinkage = 0.01
    while not np.isfinite(losses(problem, precisions)).all():
        precisions = replace(precisions, values=precisions.values * np.float32(1 - shrinkage))
        shrinkage = min(2 * shrinkage, 0.5)
    return precisions
