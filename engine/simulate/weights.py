"""From a graph to a precision matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.linalg.blas import dgemm

from engine.arrays import Bools, Floats

DEGREES_OF_FREEDOM = 3
SWEEPS = 20


def signed_uniform(genes: int, low: float, high: float, rng: Generator) -> Floats:
    """A symmetric matrix of ±U(low, high), with a zero diagonal."""
    shape = (genes, genes)
    upper = np.triu(rng.uniform(low, high, shape) * rng.choice([-1, 1], shape), 1)
    return upper + upper.T


def balanced(weights: Floats) -> Floats:
    """w_ij / sqrt(d_i d_j) with d_i = Σ_j |w_ij|, so that hubs do not set the scale."""
    strength = np.sqrt(np.abs(weights).sum(axis=0))
    return np.divide(
        weights, np.outer(strength, strength), out=np.zeros_like(weights), where=weights != 0
    )


def lift(matrices: Sequence[Floats], eigenvalue: float) -> list[Floats]:
    """Add one constant to every diagonal, such that the least eigenvalue of all is `eigenvalue`."""
    least = min(np.linalg.eigvalsh(matrix)[0] for matrix in matrices)
    return [matrix + (eigenvalue - least) * np.eye(len(matrix)) for matrix in matrices]


def g_wishart(graph: Bools, rng: Generator) -> Floats:
    """Draw K with density ∝ det(K)^(b/2 − 1) · exp(−tr K / 2), zero off the graph, for b = 3.

    A Gibbs sampler redraws one column at a time. With C the inverse of K less row and column j, and
    B the neighbours of j, K_Bj ~ N(0, C_BB⁻¹) and K_jj − K_jB C_BB K_Bj ~ χ²(b). The inverse of K
    follows by an update of rank two, so a sweep costs O(p³).
    """
    precision = np.diag(DEGREES_OF_FREEDOM + graph.sum(axis=0).astype(float))
    neighbourhoods = [np.flatnonzero(row) for row in graph]
    for _ in range(SWEEPS):
        covariance = np.asfortranarray(np.linalg.inv(precision))
        for gene, neighbours in enumerate(neighbourhoods):
            old = covariance[:, gene] / np.sqrt(covariance[gene, gene])
            without = covariance[:, neighbours] - np.outer(old, old[neighbours])
            noise = rng.standard_normal(len(neighbours))
            column = np.linalg.solve(np.linalg.cholesky(without[neighbours]).T, noise)
            residual = rng.chisquare(DEGREES_OF_FREEDOM)
            precision[gene, neighbours] = precision[neighbours, gene] = column
            precision[gene, gene] = residual + noise @ noise
            new = without @ column
            new[gene] = -1.0
            left, right = np.array([old, new]), np.array([-old, new / residual])
            covariance = dgemm(1.0, left.T, right, 1.0, covariance, overwrite_c=True)
    return precision
