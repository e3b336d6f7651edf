"""What the solver and the screening's lassos share: work on the few genes that are active."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import step

LANES = 16
"""Short rows are padded to a multiple of this, so that their loops have no scalar remainder."""

LEAST_ADMITTED = 12


@step
def padded(size: int) -> int:
    return (size + LANES - 1) // LANES * LANES


@step
def gather(matrix: Floats, active: Ints, size: int, gram: Floats) -> None:
    """Copy the block of the first `size` active genes to `gram`, and zero its padding."""
    for a in range(size):
        gene = active[a]
        for b in range(size):
            gram[a, b] = matrix[gene, active[b]]
        for b in range(size, gram.shape[1]):
            gram[a, b] = 0


@step
def combine(matrix: Floats, active: Ints, size: int, weights: Floats, out: Floats) -> None:
    """out = Σ_a weights[a] · matrix[active[a]], over the weights that are not 0."""
    for i in range(len(out)):
        out[i] = 0
    # Four rows at a time keep several streams from memory going, and write `out` less often.
    g0 = g1 = g2 = g3 = np.uint32(0)
    w0 = w1 = w2 = w3 = out.dtype.type(0)
    waiting = 0
    for a in range(size):
        if weights[a] != 0:
            g0, g1, g2, g3 = active[a], g0, g1, g2
            w0, w1, w2, w3 = weights[a], w0, w1, w2
            waiting += 1
        if waiting == 4 or (waiting and a == size - 1):
            for i in range(len(out)):
                out[i] += (
                    w0 * matrix[g0, i]
                    + w1 * matrix[g1, i]
                    + w2 * matrix[g2, i]
                    + w3 * matrix[g3, i]
                )
            w0 = w1 = w2 = w3 = out.dtype.type(0)
            waiting = 0


@step
def admit(active: Ints, size: int, violations: Floats, count: int) -> int:
    """Keep the worst of the `count` violators that follow the active genes; return the new size.

    Among correlated genes most violations vanish once the worst are fitted, so the active set at
    most doubles. `violations[c]` belongs to `active[size + c]`.
    """
    room = max(LEAST_ADMITTED, size)
    low, high = 0.0, 0.0
    if count > room:
        for c in range(count):
            high = max(high, violations[c])
        for _ in range(10):
            cut, above = (low + high) / 2, 0
            for c in range(count):
                above += violations[c] > cut
            low, high = (cut, high) if above >= room else (low, cut)
    grown = size
    for c in range(count):
        if violations[c] > low:
            active[grown] = active[size + c]
            grown += 1
    return grown
