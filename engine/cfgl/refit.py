"""How well a fit's edges explain the data once the lasso no longer shrinks their values."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.cfgl.problem import Precisions
from engine.kernels import kernel

COLLINEAR = 1e-5
"""A neighbour adds nothing if the earlier ones leave less than this share of its variance."""

RIDGE = 1.0
"""The precision of a slope's normal prior, in units of the residual's."""

GENES_A_CALL = 256


def refit_gains(
    profiles: Sequence[Floats], sizes: Floats, precisions: Precisions, pause: Callable[[], None]
) -> tuple[float, float]:
    """The deviance that the edges save over empty networks, by least squares and by Bayes.

    Each gene is regressed on its d neighbours B in each condition. That is Besag's
    pseudo-likelihood, halved because both of an edge's genes gain from it. The two gains are

        −½ Σ (n − 1 − d) log(1 − R²)
        −½ Σ [(n − 1) log(1 − s_Bᵀ (S_BB + αI)⁻¹ s_B) + log det(I + S_BB/α)],  α = RIDGE/n.

    With n − 1 − d for n, and 1 − R² at least 1/n², the first gains little from as many neighbours
    as samples. The second is the marginal likelihood, in which a neighbour that merely repeats
    another costs little.
    """
    gain, evidence, genes = 0.0, 0.0, len(profiles[0])
    for own, size, values in zip(profiles, sizes, precisions.values.T, strict=True):
        a, b = precisions.a[values != 0], precisions.b[values != 0]
        ends = np.concatenate([a, b])
        neighbours = np.concatenate([b, a])[np.argsort(ends, kind="stable")].astype(np.int64)
        degrees = np.bincount(ends, minlength=genes)
        starts, spare = np.cumsum([0, *degrees]), size - 1 - degrees
        scored = np.flatnonzero(degrees > 0)
        for first in range(0, len(scored), GENES_A_CALL):
            pause()
            batch = scored[first : first + GENES_A_CALL]
            left, _ = _unexplained(own, batch, starts, neighbours, 0.0)
            gain -= float(np.maximum(spare[batch], 0) @ np.log(np.maximum(left, size**-2))) / 2
            left, volume = _unexplained(own, batch, starts, neighbours, RIDGE / size)
            evidence -= float(np.sum((size - 1) * np.log(left) + volume)) / 2
    return gain, evidence


@kernel
def _unexplained(
    profiles: Floats, genes: Ints, starts: Ints, neighbours: Ints, ridge: float
) -> tuple[Floats, Floats]:
    """Each gene's 1 − R²: the last pivot of a Cholesky factor of its neighbours and then itself.

    With a `ridge` on the neighbours, also their log det(I + S/ridge).
    """
    left, volume = np.empty(len(genes)), np.zeros(len(genes))
    for at, gene in enumerate(genes):
        own = neighbours[starts[gene] : starts[gene + 1]]
        factor = np.empty((len(own) + 1, len(own) + 1))
        for row in range(len(own) + 1):
            source = profiles[own[row] if row < len(own) else gene]
            pivot = 1 + ridge * (row < len(own))
            for column in range(row):
                total, other = np.float32(0), profiles[own[column]]
                for sample in range(len(source)):
                    total += source[sample] * other[sample]
                value = np.float64(total)
                for earlier in range(column):
                    value -= factor[row, earlier] * factor[column, earlier]
                factor[row, column] = value * factor[column, column]
                pivot -= factor[row, column] ** 2
            # The diagonal holds reciprocals, so that 0 takes a collinear neighbour out.
            factor[row, row] = 1 / np.sqrt(pivot) if pivot > COLLINEAR else 0.0
            left[at] = pivot
            if ridge and row < len(own):
                volume[at] += np.log(pivot / ridge)
    return left, volume
