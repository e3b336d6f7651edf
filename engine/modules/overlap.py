"""The weighted co-expression network and its topological overlap (Zhang and Horvath 2005).

The work is done in strips of rows of one p × p matrix, so memory peaks at that matrix and the
upper triangle of another.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.execution import Context, Tick, Value
from engine.modules.power import POWERS, choose_power, scale_free_fits

STRIP = 256
"""Rows a task: enough for quick matrix products, while a square of it stays in cache."""

SINGLE_PRECISION_GENES = 2_500
"""Above this the p³ product dominates, and single precision halves its time and memory."""

NEGLIGIBLE = 1e-18
"""Smaller adjacencies are 0: their products would be subnormal, which CPUs are slow at."""


@dataclass(frozen=True, eq=False)
class Overlap:
    """The overlap of each pair of genes, with the soft power behind it and every power's fit.

    `pairs` is in SciPy's condensed order, which is that of `np.triu_indices(p, 1)`.
    """

    pairs: Floats
    power: int
    scale_free: pd.DataFrame


def topological_overlap(profiles: Floats, power: int | None, context: Context) -> Overlap:
    """TOM_ij = (Σ_u a_iu a_uj + a_ij) / (min(k_i, k_j) + 1 − a_ij).

    Here a_ij = |correlation|^power off the diagonal, and k_i = Σ_u a_iu. `profiles` (p × n) comes
    from `unit_profiles`. Without a `power`, the scale-free fit chooses it.
    """
    genes = len(profiles)
    adjacency = np.empty((genes, genes), np.float32 if genes > SINGLE_PRECISION_GENES else float)
    correlating = context.part(0, 0.25, "Correlating genes")
    by_power = np.zeros((len(POWERS), genes))
    for share in _by_strip(partial(_correlate, profiles, adjacency), genes, correlating):
        by_power[:, genes - share.shape[1] :] += share
    scale_free = scale_free_fits(by_power)
    power = power or choose_power(scale_free)

    overlapping = context.part(0.25, 1, "Measuring topological overlap")
    sums = _by_strip(partial(_raise, adjacency, power), genes, overlapping.part(0, 0.05))
    pairs = np.empty(genes * (genes - 1) // 2)
    work = partial(_overlap, adjacency, np.concatenate(sums), pairs)
    _by_strip(work, genes, overlapping.part(0.05, 1))
    return Overlap(pairs, power, scale_free)


def later_pairs(pairs: Floats, genes: int, gene: int) -> Floats:
    """The view of a condensed matrix that pairs `gene` with each later gene."""
    start = gene * (2 * genes - gene - 1) // 2
    return pairs[start : start + genes - gene - 1]


def _by_strip(work: Callable[[slice, Tick], Value], genes: int, context: Context) -> list[Value]:
    """Run `work` on each strip. Strips share gigabytes of memory, so they never go to a cluster."""
    if type(context.executor) is not ThreadPoolExecutor:
        context = replace(context, executor=None)
    strips = [slice(start, min(start + STRIP, genes)) for start in range(0, genes, STRIP)]
    return context.map(work, strips, [genes - strip.start for strip in strips])


def _correlate(profiles: Floats, similarity: Floats, rows: slice, tick: Tick) -> Floats:
    """Fill in |correlation| between the rows and all genes from the first row on.

    Returns what those pairs add to those genes' connectivity (powers × genes).
    """
    strip = profiles[rows.start :] @ profiles[rows].T
    np.minimum(np.abs(strip, out=strip), 1, out=strip)
    np.fill_diagonal(strip, 0)
    similarity[rows.start :, rows] = strip
    tick(0.5)
    width = strip.shape[1]
    ones, connectivity = np.ones(STRIP), np.zeros((len(POWERS), len(strip)))
    for start in range(0, len(strip), STRIP):
        tile = strip[start : start + STRIP]
        similarity[rows, rows.start + start :][:, :STRIP] = tile.T
        raised = np.ones_like(tile)
        for sums in connectivity:
            raised *= tile
            sums[start : start + STRIP] += raised @ ones[:width]
            if start:
                sums[:width] += ones[: len(tile)] @ raised
    return connectivity


def _raise(similarity: Floats, power: int, rows: slice, tick: Tick) -> Floats:
    """Turn the rows into adjacencies, and return their sums."""
    for row in similarity[rows]:
        row *= row > NEGLIGIBLE ** (1 / power)
        base = row.copy()
        for _ in range(power - 1):
            row *= base
    return similarity[rows].sum(axis=1, dtype=float)


def _overlap(
    adjacency: Floats, connectivity: Floats, pairs: Floats, rows: slice, tick: Tick
) -> None:
    genes = len(adjacency)
    shared = adjacency[rows] @ adjacency[rows.start :].T
    for row, gene in enumerate(range(rows.start, rows.stop)):
        direct = adjacency[gene, gene + 1 :]
        most = np.minimum(connectivity[gene], connectivity[gene + 1 :]) + 1 - direct
        np.divide(shared[row, row + 1 :] + direct, most, out=later_pairs(pairs, genes, gene))
