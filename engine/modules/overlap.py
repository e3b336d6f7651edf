"""The weighted co-expression network and its topological overlap (Zhang and Horvath 2005).

The work is done in strips of rows of one p × p matrix, so memory peaks at that matrix and the
upper triangle of another: 12 p² bytes.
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

STRIP = 384
"""Rows a task: enough for matrix products to run at full speed."""

CACHED_VALUES = 32_768
"""How many values are raised to their powers at a time, so that they stay in the CPU's cache."""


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
    adjacency = np.empty((genes, genes))
    correlating = context.part(0, 0.25, "Correlating genes")
    by_power = np.hstack(_by_strip(partial(_correlate, profiles, adjacency), genes, correlating))
    scale_free = scale_free_fits(by_power)
    power = power or choose_power(scale_free)

    overlapping = context.part(0.25, 1, "Measuring topological overlap")
    _by_strip(partial(_raise, adjacency, power), genes, overlapping.part(0, 0.05))
    pairs = np.empty(genes * (genes - 1) // 2)
    work = partial(_overlap, adjacency, adjacency.sum(axis=1), pairs)
    _by_strip(work, genes, overlapping.part(0.05, 1), triangular=True)
    return Overlap(pairs, power, scale_free)


def later_pairs(pairs: Floats, genes: int, gene: int) -> Floats:
    """The view of a condensed matrix that pairs `gene` with each later gene."""
    start = gene * (2 * genes - gene - 1) // 2
    return pairs[start : start + genes - gene - 1]


def _by_strip(
    work: Callable[[slice, Tick], Value], genes: int, context: Context, *, triangular: bool = False
) -> list[Value]:
    """Run `work` on each strip. Strips share gigabytes of memory, so they never go to a cluster."""
    if not isinstance(context.executor, ThreadPoolExecutor):
        context = replace(context, executor=None)
    strips = [slice(start, min(start + STRIP, genes)) for start in range(0, genes, STRIP)]
    return context.map(work, strips, [genes - s.start for s in strips] if triangular else None)


def _chunks(strip: Floats) -> list[Floats]:
    rows = max(1, CACHED_VALUES // strip.shape[1])
    return [strip[start : start + rows] for start in range(0, len(strip), rows)]


def _correlate(profiles: Floats, similarity: Floats, rows: slice, tick: Tick) -> Floats:
    """Fill the rows with |correlation|, and return their connectivity (powers × rows)."""
    strip = np.matmul(profiles[rows], profiles.T, out=similarity[rows])
    np.fill_diagonal(strip[:, rows], 0)
    tick(0.5)
    ones = np.ones(len(profiles))
    connectivity = []
    for chunk in _chunks(strip):
        np.minimum(np.abs(chunk, out=chunk), 1, out=chunk)
        raised = np.ones_like(chunk)
        connectivity.append([np.multiply(raised, chunk, out=raised) @ ones for _ in POWERS])
    return np.hstack(connectivity)


def _raise(similarity: Floats, power: int, rows: slice, tick: Tick) -> None:
    for chunk in _chunks(similarity[rows]):
        base = chunk.copy()
        for _ in range(power - 1):
            chunk *= base


def _overlap(
    adjacency: Floats, connectivity: Floats, pairs: Floats, rows: slice, tick: Tick
) -> None:
    genes = len(adjacency)
    shared = adjacency[rows] @ adjacency[rows.start :].T
    for row, gene in enumerate(range(rows.start, rows.stop)):
        direct = adjacency[gene, gene + 1 :]
        most = np.minimum(connectivity[gene], connectivity[gene + 1 :]) + 1 - direct
        np.divide(shared[row, row + 1 :] + direct, most, out=later_pairs(pairs, genes, gene))
