"""The score of a graph, kept up to date edge by edge.

The fractional marginal pseudo-likelihood (Leppä-aho et al. 2017) of a gene with k neighbours is

    lgamma((n + k)/2) − lgamma((k + 1)/2) − k·log n − (n − 1)/2 · log(residual variance),

and a graph's score is the sum over its genes. A gene's *family* is itself and its neighbours. Each
family keeps the correlations of the gene's m candidate partners, swept on its neighbours (Goodnight
1979): only the gene's own row, the diagonal and the neighbours' rows. The effect of any birth or
death is then read off in O(1), and making one costs O(km).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from engine.arrays import Bools, Floats, Ints
from engine.kernels import apart, single, step, unsigned
from engine.mcmc.candidates import Candidates
from engine.mcmc.profiles import RIDGE, Profiles

MOST_NEIGHBOURS = 50
CERTAIN = 50.0
"""Log odds beyond this are as good as infinite, and would overflow float32."""

OWN, DIAGONAL, PIVOT, NEIGHBOURS = range(4)
"""The lines of a swept matrix. PIVOT is scratch, and the neighbours' lines come last."""

MOST_WEAR = 500.0
"""A death adds its neighbour's variance inflation to a family's wear, as it does to the rounding
errors. Past this, the family is swept afresh."""

GENES_AT_A_TIME = 64
CACHE_LINE = 16
"""In floats."""


class Graphs(NamedTuple):
    """One graph on p genes for each of K conditions. Family g·K + c is gene g in condition c."""

    candidates: Candidates
    correlations: Floats  # families × m × m, or K × m × m if all pairs are candidates
    swept: Floats  # families × lines × m
    neighbours: Ints  # families × most neighbours: their slots
    degrees: Ints  # families
    wear: Floats  # families
    present: Bools  # pairs × K
    exponent: Floats  # K: tempering · (n − 1)/2
    growth: Floats  # K × (most neighbours + 1): the score of a useless new neighbour, by degree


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
    conditions: Sequence[Profiles],
    candidates: Candidates,
    tempering: float | None,
    *,
    hubs: bool = False,
) -> Graphs:
    """Graphs without edges.

    The score charges more for each further neighbour. With `hubs`, one costs as much as the first,
    plus ½ log p · k/(n − k), since the best of p unrelated genes gains ever more as k nears n.
    """
    genes, width = candidates.partners.shape
    samples = [profiles.samples for profiles in conditions]
    room, families = min(width - 1, most_neighbours(max(samples))), genes * len(conditions)
    growth = np.full((len(samples), room + 1), -np.inf, dtype=np.float32)
    weights = np.array([tempering or default_tempering(n) for n in samples])
    for steps, n, weight in zip(growth, samples, weights, strict=True):
        had = np.arange(min(room, most_neighbours(n)))
        costs = size_score(n, had + 1) - size_score(n, had)
        if hubs:
            costs = costs[:1] - np.log(genes) / 2 * had / (n - had)
        steps[had] = weight * costs
    graphs = Graphs(
        candidates,
        _correlations(conditions, candidates),
        _aligned(families, NEIGHBOURS + room, -(-width // CACHE_LINE) * CACHE_LINE),
        np.zeros((families, room), dtype=np.uint32),
        np.zeros(families, dtype=np.uint32),
        np.zeros(families, dtype=np.float32),
        np.zeros((len(candidates.ends), len(conditions)), dtype=bool),
        (weights * (np.array(samples) - 1) / 2).astype(np.float32),
        growth,
    )
    own = np.repeat(candidates.own, len(conditions))
    graphs.swept[:, OWN] = graphs.correlations[np.arange(families) % len(graphs.correlations), own]
    graphs.swept[:, DIAGONAL] = 1 + RIDGE
    return graphs


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line."""
    size = math.prod(shape)
    memory = np.zeros(size + CACHE_LINE, dtype=np.float32)
    return memory[-(memory.ctypes.data // 4) % CACHE_LINE :][:size].reshape(shape)


def _correlations(conditions: Sequence[Profiles], candidates: Candidates) -> Floats:
    """Those among each gene's partners, in rows that fill whole cache lines."""
    partners = candidates.partners
    genes, width = partners.shape
    if len(candidates.ends) == math.comb(genes, 2):
        partners = partners[:1]
    partners = np.pad(partners, ((0, 0), (0, -width % CACHE_LINE)), constant_values=genes)
    out = _aligned(len(partners), len(conditions), width, partners.shape[1])
    for condition, profiles in enumerate(conditions):
        unit = np.pad(profiles.values / profiles.values.shape[1] ** 0.5, ((0, 1), (0, 0)))
        for first in range(0, len(partners), GENES_AT_A_TIME):
            own = unit[partners[first : first + GENES_AT_A_TIME]]
            out[first : first + GENES_AT_A_TIME, condition] = own[:, :width] @ own.mT
    out[:, :, range(width), range(width)] = 1 + RIDGE
    return out.reshape(-1, *out.shape[2:])


@step
def family(graphs: Graphs, gene: int, condition: int) -> int:
    return unsigned(gene * len(graphs.exponent) + condition)


@step
def line_of(neighbours: Ints, slot: int) -> int:
    """Which of a family's neighbours has this slot."""
    place = unsigned(0)
    while neighbours[place] != slot:
        place += unsigned(1)
    return place


@step
def unexplained(graphs: Graphs, gene: int, condition: int, slot: int, present: bool) -> float:
    """The factor by which having this partner as a neighbour shrinks a gene's residual variance."""
    row, swept = family(graphs, gene, condition), graphs.swept
    least = single(RIDGE)
    residual = max(swept[row, OWN, graphs.candidates.own[gene]], least)
    change = swept[row, OWN, slot] ** 2 / max(abs(swept[row, DIAGONAL, slot]), least)
    with_it = residual if present else max(residual - change, least)
    return with_it / (residual + change if present else residual)


@step
def unexplained_by_swap(graphs: Graphs, gene: int, condition: int, old: int, new: int) -> float:
    """The factor on a gene's residual variance if partner `new` replaces neighbour `old`."""
    row, swept = family(graphs, gene, condition), graphs.swept
    residual = max(swept[row, OWN, graphs.candidates.own[gene]], RIDGE)
    variance = max(swept[row, DIAGONAL, new], RIDGE)
    slope = swept[row, OWN, new] / variance
    between = swept[row, unsigned(NEIGHBOURS + line_of(graphs.neighbours[row], unsigned(old))), new]
    lost = (swept[row, OWN, old] - between * slope) ** 2
    lost /= between**2 / variance - swept[row, DIAGONAL, old]
    return max(residual - slope * swept[row, OWN, new] + lost, RIDGE) / residual


@step
def evidence(graphs: Graphs, pair: int, condition: int) -> float:
    """The score with this edge less the score without it."""
    present = graphs.present[pair, condition]
    cost, factor = single(0), single(1)
    for end in range(2):
        gene, slot = graphs.candidates.ends[pair, end], graphs.candidates.slots[pair, end]
        others = graphs.degrees[family(graphs, gene, condition)] - np.uint32(present)
        cost += graphs.growth[condition, unsigned(others)]
        factor *= unexplained(graphs, gene, condition, slot, present)
    return cost - graphs.exponent[condition] * math.log(factor)


@step
def _pivot(swept: Floats, neighbours: Ints, degree: int, own: int, slot: int) -> None:
    """Sweep a family on the partner whose row is in the line PIVOT, or undo that."""
    inverse = single(1) / swept[PIVOT, slot]
    scale = swept[PIVOT, own] * inverse
    for at in range(swept.shape[1]):
        swept[OWN, at] -= scale * swept[PIVOT, at]
        swept[DIAGONAL, at] -= inverse * swept[PIVOT, at] * swept[PIVOT, at]
    swept[OWN, slot], swept[DIAGONAL, slot] = swept[PIVOT, own] * abs(inverse), -inverse
    for place in range(degree):
        line, entry = unsigned(NEIGHBOURS + place), swept[PIVOT, neighbours[place]]
        scale = entry * inverse
        for at in range(swept.shape[1]):
            swept[line, at] -= scale * swept[PIVOT, at]
        swept[line, slot] = entry * abs(inverse)


@step
def _join(swept: Floats, correlations: Floats, neighbours: Ints, degree: int, own: int) -> None:
    """Take in the neighbour that follows the first `degree`."""
    slot = unsigned(neighbours[degree])
    for at in range(swept.shape[1]):
        swept[PIVOT, at] = correlations[slot, at]
    for place in range(degree):
        line, scale = unsigned(NEIGHBOURS + place), correlations[slot, neighbours[place]]
        for at in range(swept.shape[1]):
            swept[PIVOT, at] -= scale * swept[line, at]
    for place in range(degree):
        swept[PIVOT, neighbours[place]] = swept[unsigned(NEIGHBOURS + place), slot]
    swept[PIVOT, slot] = max(swept[PIVOT, slot], single(RIDGE))
    _pivot(swept, neighbours, degree, own, slot)
    line, inverse = unsigned(NEIGHBOURS + degree), single(1) / swept[PIVOT, slot]
    for at in range(swept.shape[1]):
        swept[line, at] = inverse * swept[PIVOT, at]
    swept[line, slot] = -inverse


@apart
def _toggle(
    swept: Floats,
    correlations: Floats,
    neighbours: Ints,
    degree: int,
    own: int,
    slot: int,
    wear: float,
    present: bool,
) -> float:
    """Take a partner into a family or out of it, and return the family's new wear."""
    joined = unsigned(degree)
    if not present:
        neighbours[degree] = slot
        degree = unsigned(degree + 1)
    else:
        place, joined = line_of(neighbours, slot), unsigned(degree - 1)
        line, last, degree = unsigned(NEIGHBOURS + place), unsigned(NEIGHBOURS + joined), joined
        for at in range(swept.shape[1]):
            swept[PIVOT, at] = swept[line, at]
        for at in range(swept.shape[1] * (line != last)):
            swept[line, at] = swept[last, at]
        neighbours[place] = neighbours[degree]
        wear -= swept[PIVOT, slot]
        _pivot(swept, neighbours, degree, own, slot)
        if not wear < MOST_WEAR:
            wear, joined = single(0), unsigned(0)
            for at in range(swept.shape[1]):
                swept[OWN, at], swept[DIAGONAL, at] = correlations[own, at], 1 + RIDGE
    for place in range(joined, degree):
        _join(swept, correlations, neighbours, place, own)
    return wear


@step
def flip(graphs: Graphs, pair: int, condition: int) -> None:
    """The birth of an edge, or its death."""
    present = graphs.present[pair, condition]
    for end in range(2):
        gene, slot = graphs.candidates.ends[pair, end], graphs.candidates.slots[pair, end]
        row = family(graphs, gene, condition)
        block = row if len(graphs.correlations) == len(graphs.swept) else unsigned(condition)
        own, degree = unsigned(graphs.candidates.own[gene]), unsigned(graphs.degrees[row])
        arrays = graphs.swept[row], graphs.correlations[block], graphs.neighbours[row]
        graphs.wear[row] = _toggle(*arrays, degree, own, unsigned(slot), graphs.wear[row], present)
        graphs.degrees[row] = degree - 1 if present else degree + 1
    graphs.present[pair, condition] = not present
