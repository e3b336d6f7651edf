"""The score of a graph, kept up to date edge by edge.

The fractional marginal pseudo-likelihood (Leppä-aho et al. 2017) of a gene with k neighbours is

    lgamma((n + k)/2) − lgamma((k + 1)/2) − k·log n − (n − 1)/2 · log(residual variance),

and a graph's score is the sum over its genes. A gene's *family* is itself, in slot 0, and then its
neighbours. Each family keeps the inverse of its correlation matrix, from which the effect of a
death follows in O(1) and that of a birth in O(k²), however many genes there are.

Pairs of genes are packed: (a, b < a) is at a(a − 1)/2 + b.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from engine.arrays import Floats, Ints
from engine.kernels import signed, step, unsigned
from engine.mcmc.lanes import LANES, add_product, add_up, aligned_zeros, load, repeat, store

RIDGE = 1e-4
"""Added to each gene's unit variance, which keeps duplicate genes from making a family singular."""

MOST_NEIGHBOURS = 50
PAIRS_PER_CALL = 1_000_000
CERTAIN = 50.0
"""Log odds beyond this are as good as infinite, and would overflow float32."""


class Graphs(NamedTuple):
    """One graph on p genes for each of K conditions. Row c·p + g is gene g in condition c."""

    correlation: Floats  # K·p × p
    members: Ints  # K·p × slots
    sizes: Ints  # K·p: the slots in use
    precision: Floats  # flat, read through `_at`; 0 outside the slots in use
    exponent: Floats  # K: tempering · (n − 1)/2
    growth: Floats  # K × (slots + 1): the score of a useless new member, by the family's size
    gathered: Floats  # slots: scratch
    coefficients: Floats  # slots: scratch
    work: Floats  # 2 × p: scratch


def most_neighbours(samples: int) -> int:
    """Nearer to n than this, any set of genes fits well and the score runs away."""
    return max(0, min(MOST_NEIGHBOURS, (samples - 1) // 2))


def size_score(samples: int, neighbours: Ints) -> Floats:
    """The part of a gene's score that depends only on the number of its neighbours."""
    n, k = samples, neighbours
    return gammaln((n + k) / 2) - gammaln((k + 1) / 2) - k * np.log(n)


def default_tempering(samples: int) -> float:
    """One half, as the score counts an edge from both ends, and less in a small condition.

    The correlation r of unrelated genes has a density ∝ (1 − r²)^((n − 4)/2). With any higher
    exponent than that, their evidence has an infinite mean, and chance looks like signal.
    """
    return max(samples - 4, 0.5) / max(samples - 1, 4) / 2


def empty_graphs(
    correlation: Floats, samples: Sequence[int], tempering: float | None, *, hubs: bool = False
) -> Graphs:
    """Graphs without edges, from the conditions' stacked correlations (K·p × p) and sizes.

    The score charges more for each further neighbour. With `hubs`, one costs as much as the first,
    plus log p · k/(n − k), which is what the best of p unrelated genes gains as k nears n.
    """
    rows, genes = correlation.shape
    slots = 1 + min(genes - 1, most_neighbours(max(samples)))
    members = np.zeros((rows, slots), dtype=np.uint32)
    members[:, 0] = np.arange(rows) % genes
    strips = -(-slots // LANES)
    precision = aligned_zeros(strips * slots * rows * LANES)
    precision[: rows * LANES : LANES] = 1 / (1 + RIDGE)
    growth = np.full((len(samples), slots + 1), -np.inf)
    weights = np.array([tempering or default_tempering(n) for n in samples])
    for steps, n, weight in zip(growth, samples, weights, strict=True):
        most = min(slots - 1, most_neighbours(n))
        costs = weight * np.diff(size_score(n, np.arange(most + 1)))
        if hubs:
            had = np.arange(most)
            costs = costs[:1] - weight * np.log(genes) * had / (n - had)
        steps[1 : most + 1] = costs
    exponent = weights * (np.array(samples) - 1) / 2
    sizes = np.ones(rows, dtype=np.int64)
    work = np.empty((2, genes), dtype=np.float32)
    scratch = aligned_zeros(strips * LANES), aligned_zeros(strips * LANES)
    return Graphs(correlation, members, sizes, precision, exponent, growth, *scratch, work)


def expit_in_place(log_odds: Floats) -> Floats:
    np.clip(log_odds, -CERTAIN, CERTAIN, out=log_odds)
    np.exp(log_odds, out=log_odds)
    log_odds /= 1 + log_odds
    return log_odds


def pair_index(low: Ints, high: Ints) -> Ints:
    return high * (high - 1) // 2 + low


@step
def pair_at(a: int, b: int) -> int:
    """`pair_index` for kernels, with the genes in either order."""
    high, low = max(a, b), min(a, b)
    return high * (high - 1) // 2 + low


def pair_genes(index: Ints) -> tuple[Ints, Ints]:
    """The lower and the higher gene of packed pairs."""
    high = ((1 + np.sqrt(1 + 8.0 * index)) / 2).astype(np.int64)
    return index - high * (high - 1) // 2, high


@step
def _at(graphs: Graphs, row: int, r: int, c: int) -> int:
    """Where entry (r, c) of a family's inverse is.

    The layout is strips of LANES columns × slots × families × LANES, so that the memory for large
    families stays untouched while there are none.
    """
    rows, slots = graphs.members.shape
    lane = c & (LANES - 1)
    return unsigned(((c - lane) * slots + r * LANES) * rows + row * LANES + lane)


@step
def slot_of(graphs: Graphs, row: int, gene: int) -> int:
    """Where `gene` is in the family, or 0 if it is not a neighbour."""
    for slot in range(1, graphs.sizes[row]):
        if graphs.members[row, slot] == gene:
            return slot
    return 0


@step
def _regress(graphs: Graphs, row: int, other: int) -> float:
    """Regress the gene of row `other` on a family: set `coefficients`, and return the residual."""
    size, explained = graphs.sizes[row], repeat(0.0)
    for c in range(0, size, LANES):
        total = repeat(0.0)
        for r in range(size):
            member = graphs.members[unsigned(row), unsigned(r)]
            value = graphs.gathered[unsigned(r)] = graphs.correlation[unsigned(other), member]
            entries = load(graphs.precision, _at(graphs, row, r, c))
            total = add_product(total, repeat(value), entries)
        store(graphs.coefficients, c, total)
        explained = add_product(explained, total, load(graphs.gathered, c))
    return max(1 + RIDGE - add_up(explained), RIDGE)


@step
def unexplained(graphs: Graphs, row: int, other: int, slot: int) -> float:
    """The factor by which having `other` as a neighbour shrinks a gene's residual variance."""
    own = graphs.precision[_at(graphs, row, 0, 0)]
    if slot:
        scale = own * graphs.precision[_at(graphs, row, slot, slot)]
        return 1 - graphs.precision[_at(graphs, row, slot, 0)] ** 2 / scale
    scale = own * _regress(graphs, row, other)
    return scale / (scale + graphs.coefficients[0] ** 2)


@step
def unexplained_by_swap(graphs: Graphs, row: int, other: int, slot: int) -> float:
    """The factor on a gene's residual variance if `other` replaces the neighbour in `slot`."""
    residual = _regress(graphs, row, other)
    first, second = graphs.coefficients[0], graphs.coefficients[slot]
    own = graphs.precision[_at(graphs, row, 0, 0)] + first * first / residual
    cross = graphs.precision[_at(graphs, row, slot, 0)] + first * second / residual
    leaving = graphs.precision[_at(graphs, row, slot, slot)] + second * second / residual
    return graphs.precision[_at(graphs, row, 0, 0)] / (own - cross * cross / leaving)


@step
def evidence(graphs: Graphs, condition: int, a: int, b: int, slot: int) -> float:
    """The score with the edge a–b less the score without it. `slot` is b's in a's family."""
    first = condition * graphs.correlation.shape[1]
    present = int(slot > 0)
    cost = graphs.growth[condition, graphs.sizes[first + a] - present]
    cost += graphs.growth[condition, graphs.sizes[first + b] - present]
    back = slot_of(graphs, first + b, a) if slot else 0
    factor = unexplained(graphs, first + a, first + b, slot)
    factor *= unexplained(graphs, first + b, first + a, back)
    return cost - graphs.exponent[condition] * math.log(np.float32(factor))


@step
def _add_outer(graphs: Graphs, row: int, size: int, weight: float) -> None:
    """Add weight · coefficients · coefficientsᵀ to a family's inverse."""
    for c in range(0, size, LANES):
        strip = load(graphs.coefficients, c)
        for r in range(size):
            at, scale = _at(graphs, row, r, c), repeat(weight * graphs.coefficients[r])
            store(graphs.precision, at, add_product(load(graphs.precision, at), scale, strip))


@step
def _join(graphs: Graphs, row: int, other: int) -> None:
    size = graphs.sizes[row]
    store(graphs.coefficients, size - size % LANES, repeat(0.0))
    weight = 1 / _regress(graphs, row, other)
    graphs.coefficients[size] = -1
    _add_outer(graphs, row, size + 1, weight)
    graphs.members[row, size] = graphs.members[other, 0]
    graphs.sizes[row] = size + 1


@step
def _leave(graphs: Graphs, row: int, slot: int) -> None:
    """Take a neighbour out of a family. The last one moves into its slot."""
    last = graphs.sizes[row] - 1
    for c in range(0, last + 1, LANES):
        store(graphs.coefficients, c, load(graphs.precision, _at(graphs, row, slot, c)))
    _add_outer(graphs, row, last + 1, -1 / graphs.coefficients[slot])
    for c in range(0, last + 1, LANES):
        moving = _at(graphs, row, last, c)
        store(graphs.precision, _at(graphs, row, slot, c), load(graphs.precision, moving))
        store(graphs.precision, moving, repeat(0.0))
    for r in range(last):
        moving = _at(graphs, row, r, last)
        graphs.precision[_at(graphs, row, r, slot)] = graphs.precision[moving]
        graphs.precision[moving] = 0
    graphs.members[row, slot] = graphs.members[row, last]
    graphs.sizes[row] = last


@step
def flip(graphs: Graphs, condition: int, a: int, b: int, slot: int) -> None:
    """The birth of the edge a–b, or its death if b has a `slot` in a's family."""
    first = condition * graphs.correlation.shape[1]
    if slot:
        _leave(graphs, first + a, slot)
        _leave(graphs, first + b, slot_of(graphs, first + b, a))
    else:
        _join(graphs, first + a, first + b)
        _join(graphs, first + b, first + a)


def survey(graphs: Graphs, condition: int, out: Floats, pause: Callable[[], None]) -> None:
    """Write every pair's `evidence` to `out`, in single precision. `pause` is called often."""
    genes = graphs.correlation.shape[1]
    batch = max(1, PAIRS_PER_CALL // genes)
    for begin in range(0, genes, batch):
        pause()
        _survey(graphs, condition, out, begin, min(begin + batch, genes))


@step
def _survey(graphs: Graphs, condition: int, out: Floats, begin: int, end: int) -> None:
    """Regress all genes on each family at once. A pair's lower gene leaves its factor in `out`."""
    genes, work = graphs.correlation.shape[1], graphs.work
    first = condition * genes
    for a in range(begin, end):
        row = first + a
        for b in range(genes):
            work[0, b], work[1, b] = 1 + RIDGE, 0
        for r in range(graphs.sizes[row]):
            outer = first + graphs.members[row, r]
            towards = np.float32(graphs.precision[_at(graphs, row, r, 0)])
            for b in range(genes):
                work[1, b] += towards * graphs.correlation[outer, b]
            for c in range(r + 1):
                inner = first + graphs.members[row, c]
                entry = np.float32(graphs.precision[_at(graphs, row, r, c)] * (1 if c == r else 2))
                for b in range(genes):
                    work[0, b] -= (
                        entry * graphs.correlation[outer, b] * graphs.correlation[inner, b]
                    )
        for b in range(genes):
            scale = graphs.precision[_at(graphs, row, 0, 0)] * max(work[0, b], RIDGE)
            work[0, b] = scale / (scale + work[1, b] * work[1, b])
        for b in range(a + 1, genes):
            out[pair_at(a, b)] = work[0, b]
        cost = graphs.growth[condition, graphs.sizes[row]]
        start = a * (a - 1) // 2
        for b in range(a):
            fit = graphs.exponent[condition] * math.log(out[start + b] * work[0, b])
            out[start + b] = cost + graphs.growth[condition, graphs.sizes[first + b]] - fit
        for slot in range(1, graphs.sizes[row]):
            b = signed(graphs.members[row, slot])
            if b < a:
                out[start + b] = evidence(graphs, condition, a, b, slot)
