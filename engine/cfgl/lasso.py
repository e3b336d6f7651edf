"""The lasso regression of each gene on all the others, along a falling path of penalties."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.cfgl.active_sets import admit, combine, gather, padded
from engine.kernels import kernel

TOLERANCE = 1e-4
"""On a coordinate's step, and so on the optimality conditions. glmnet's default is 3e-4."""

MOST_PASSES = 2_000
BLOCK = 32


def regress_all(
    correlation: Floats, penalties: Floats, tick: Callable[[float], None], rows: Ints | None = None
) -> list[sparse.csr_array]:
    """Minimise ‖x_j − X b‖²/2n + λ‖b‖₁ with b_j = 0, given XᵀX/n (p × p, single precision).

    Returns a matrix for each of the falling `penalties`, whose row j is gene j's coefficients.
    With `rows`, only those genes are regressed, and the other rows are empty.
    """
    genes = len(correlation)
    columns = np.empty((len(penalties), BLOCK * genes), dtype=np.int32)
    values = np.empty(columns.shape, dtype=np.float32)
    rows = np.arange(genes) if rows is None else rows
    sizes = np.zeros((len(penalties), genes), dtype=np.int32)
    found: list[list[tuple[Floats, Ints]]] = [[] for _ in penalties]
    for first in range(0, len(rows), BLOCK):
        tick(first / len(rows))
        block = rows[first : first + BLOCK]
        _paths(correlation, penalties, block, sizes, columns, values)
        for at, entries in enumerate(sizes[:, block].sum(axis=1)):
            found[at].append((values[at, :entries].copy(), columns[at, :entries].copy()))
    starts = np.pad(sizes, ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int32)
    return [
        sparse.csr_array((*map(np.concatenate, zip(*blocks, strict=True)), own), correlation.shape)
        for blocks, own in zip(found, starts, strict=True)
    ]


@kernel
def _paths(
    correlation: Floats,
    penalties: Floats,
    block: Ints,
    sizes: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    """Regress a `block` of genes, appending to each penalty's row of the outputs."""
    genes = len(correlation)
    active = np.empty(genes, np.uint32)
    beta = np.empty(genes, np.float32)
    fitted = np.empty(genes, np.float32)
    violations = np.empty(genes, np.float32)
    entries = np.zeros(len(penalties), np.int64)
    for j in block:
        size = 0
        for i in range(genes):
            fitted[i] = 0
        for at in range(len(penalties)):
            penalty, solved = np.float32(penalties[at]), False
            while True:
                fitted[j] = correlation[j, j]
                for a in range(size):
                    fitted[active[a]] = correlation[j, active[a]]
                count = 0
                for i in range(genes):
                    violation = abs(correlation[j, i] - fitted[i]) - penalty
                    if violation > np.float32(TOLERANCE):
                        active[size + count], violations[count] = i, violation
                        count += 1
                if solved and count == 0:
                    break
                grown = admit(active, size, violations, count)
                for a in range(size, grown):
                    beta[a] = 0
                size, solved = grown, True
                _descend(correlation, j, penalty, active, size, beta)
                combine(correlation, active, size, beta, fitted)

            kept = 0
            for a in range(size):
                if beta[a] != 0:
                    active[kept], beta[kept] = active[a], beta[a]
                    columns[at, entries[at] + kept] = active[a]
                    values[at, entries[at] + kept] = beta[a]
                    kept += 1
            size = sizes[at, j] = kept
            entries[at] += kept


@kernel
def _descend(
    correlation: Floats, j: int, penalty: np.float32, active: Ints, size: int, beta: Floats
) -> None:
    """Solve gene j's lasso on the active genes, by coordinate descent."""
    if size == 0:
        return
    width = padded(size)
    gram = np.empty((size, width), np.float32)
    gather(correlation, active, size, gram)
    gradient = np.zeros(width, np.float32)
    for a in range(size):
        gradient[a] += correlation[j, active[a]]
        value = beta[a]
        for b in range(width):
            gradient[b] -= value * gram[a, b]
    for _ in range(MOST_PASSES):
        largest, upcoming = np.float32(0), gradient[0]
        for a in range(size):
            free = beta[a] + upcoming
            value = free - min(max(free, -penalty), penalty)
            change, beta[a] = value - beta[a], value
            largest = max(largest, abs(change))
            # The next step gets its gradient here, so that it need not wait for the loop below.
            following = np.uint64(min(a + 1, size - 1))
            upcoming = gradient[following] - change * gram[a, following]
            for b in range(width):
                gradient[b] -= change * gram[a, b]
        if largest <= TOLERANCE:
            break
