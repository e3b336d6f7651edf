"""How well a fit's edges explain the data once their values are estimated without a penalty."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Ints
from engine.cfgl.problem import Precisions
from engine.kernels import kernel

COLLINEAR = 1e-5
"""A neighbour adds nothing if the earlier ones leave less than this share of its variance."""

GENES_A_CALL = 256


def refit_gain(
    correlations: Floats, sizes: Floats, precisions: Precisions, pause: Callable[[], None]
) -> float:
    """The deviance that the edges save over empty networks: −½ Σ_k Σ_i (n_k − 1 − d) log(1 − R²).

    R² is that of gene i's least squares on its d neighbours in condition k. This is Besag's
    pseudo-likelihood, halved because both of an edge's genes gain from it. With n − 1 − d in place
    of n, and 1 − R² at least 1/n², a gene gains little from having as many neighbours as samples.
    """
    gain, genes = 0.0, correlations.shape[1]
    for matrix, size, values in zip(correlations, sizes, precisions.values.T, strict=True):
        a, b = precisions.a[values != 0], precisions.b[values != 0]
        ends = np.concatenate([a, b])
        neighbours = np.concatenate([b, a])[np.argsort(ends, kind="stable")].astype(np.int64)
        degrees = np.bincount(ends, minlength=genes)
        starts, spare = np.cumsum([0, *degrees]), size - 1 - degrees
        scored = np.flatnonzero((degrees > 0) & (spare > 0))
        for first in range(0, len(scored), GENES_A_CALL):
            pause()
            batch = scored[first : first + GENES_A_CALL]
            left = _unexplained(matrix, batch, starts, neighbours)
            gain -= float(spare[batch] @ np.log(np.maximum(left, size**-2))) / 2
    return gain


@kernel
def _unexplained(correlation: Floats, genes: Ints, starts: Ints, neighbours: Ints) -> Floats:
    """Each gene's 1 − R²: the last pivot of a Cholesky factor of its neighbours and then itself."""
    left = np.empty(len(genes))
    for at, gene in enumerate(genes):
        own = neighbours[starts[gene] : starts[gene + 1]]
        factor = np.empty((len(own) + 1, len(own) + 1))
        for row in range(len(own) + 1):
            source, pivot = correlation[own[row] if row < len(own) else gene], 1.0
            for column in range(row):
                value = np.float64(source[own[column]])
                for earlier in range(column):
                    value -= factor[row, earlier] * factor[column, earlier]
                factor[row, column] = value * factor[column, column]
                pivot -= factor[row, column] ** 2
            # The diagonal holds reciprocals, so that 0 takes a collinear neighbour out.
            factor[row, row] = 1 / np.sqrt(pivot) if pivot > COLLINEAR else 0.0
            left[at] = pivot
    return left
