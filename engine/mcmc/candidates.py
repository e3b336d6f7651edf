"""The pairs of genes that a search covers: all of a few genes, or each gene's most promising.

Pairs are screened by their partial correlation given all other genes, under a ridge penalty (as in
Wang and Leng 2016). With few samples that is near their plain correlation, less the part of a few
factors that move thousands of genes. It is a product of two thin matrices, taken strip by strip.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernels import kernel
from engine.mcmc.profiles import Profiles

SHORTLIST = 96
STRIP = 256


class Candidates(NamedTuple):
    """Pairs of genes, and by gene the `partners` that it may have.

    A gene's row of `partners` is sorted, holds the gene itself, and is padded with p. A place in
    that row is a *slot*.
    """

    ends: Ints  # pairs × 2
    slots: Ints  # pairs × 2: the slot of the other gene, at each end
    partners: Ints  # p × width
    pairs: Ints  # p × width: the pair that each slot stands for
    own: Ints  # p: each gene's own slot

    @property
    def packed(self) -> Ints:
        return pair_index(*np.sort(self.ends.astype(np.int64), axis=1).T)


def pair_index(low: Ints, high: Ints) -> Ints:
    """Pairs are *packed* as one number each."""
    return high * (high - 1) // 2 + low


def pair_genes(index: Ints) -> tuple[Ints, Ints]:
    """The lower and the higher gene of packed pairs."""
    high = ((1 + np.sqrt(1 + 8.0 * index)) / 2).astype(np.int64)
    return index - high * (high - 1) // 2, high


def share_a_set(sets: Bools, a: Ints, b: Ints) -> Bools:
    """Whether any of the `sets` (sets × genes) holds both genes of each pair."""
    held = np.packbits(sets.T, axis=1)
    return np.asarray((held[a] & held[b]).any(axis=1))


def all_pairs(genes: int) -> Candidates:
    """In packed order."""
    ends = np.column_stack(np.tril_indices(genes, -1)).astype(np.uint32)
    own = np.arange(genes, dtype=np.uint32)
    pairs = np.zeros((genes, genes), dtype=np.uint32)
    pairs[ends[:, 0], ends[:, 1]] = np.arange(len(ends))
    return Candidates(ends, ends[:, ::-1].copy(), np.tile(own, (genes, 1)), pairs + pairs.T, own)


def some_pairs(ends: Ints, genes: int) -> Candidates:
    """These distinct pairs, in this order."""
    own = np.arange(genes)
    gene, partner = np.append(ends.ravel(), own), np.append(ends[:, ::-1].ravel(), own)
    order = np.argsort(gene * genes + partner)
    slots = np.empty(len(gene), dtype=np.uint32)
    slots[order] = np.arange(len(gene)) - np.searchsorted(gene[order], own)[gene[order]]
    partners = np.full((genes, slots.max() + 1), genes, dtype=np.uint32)
    pairs = np.zeros_like(partners)
    partners[gene, slots], pairs[gene, slots] = partner, np.arange(len(gene)) // 2
    paired = slots[:-genes].reshape(-1, 2)
    return Candidates(ends.astype(np.uint32), paired, partners, pairs, slots[-genes:])


class Shortlist(NamedTuple):
    """Pairs, the most promising first, and each one's better rank (from 0) in its genes' lists."""

    ends: Ints
    ranks: Ints


def shortlist(
    conditions: Sequence[Profiles], tick: Callable[[float], None], modules: Bools | None = None
) -> Shortlist:
    """Each gene's best partners by Σ_conditions z², where z is a standardised partial correlation.

    With `modules` (sets × genes), only among the genes that share a set with it.
    """
    factors = [_factors(profiles.values) for profiles in conditions]
    genes = len(factors[0])
    length = min(SHORTLIST, genes - 1)
    best, scores = np.empty((genes, length), dtype=np.int64), np.empty((genes, length))
    for first in range(0, genes, STRIP):
        tick(first / genes)
        rows = slice(first, first + STRIP)
        total = np.zeros((len(best[rows]), genes), dtype=np.float32)
        for own in factors:
            z = own[rows] @ own.T
            total += np.square(z, out=z)
        if modules is not None:
            total *= modules[:, rows].T.astype(np.float32) @ modules > 0
        np.fill_diagonal(total[:, first:], -1)
        best[rows] = np.argpartition(total, -length)[:, -length:]
        scores[rows] = np.take_along_axis(total, best[rows], axis=1)
    order = np.argsort(-scores, axis=1)
    other, score = (np.take_along_axis(table, order, axis=1).T.ravel() for table in (best, scores))
    gene = np.tile(np.arange(genes), length)
    ends = np.column_stack([np.minimum(gene, other), np.maximum(gene, other)])
    found = np.unique(pair_index(*ends.T), return_index=True)[1]
    found = found[score[found] > 0]
    found = found[np.argsort(-score[found], kind="stable")]
    return Shortlist(ends[found], found // genes)


def _factors(values: Floats) -> Floats:
    """Rows whose products are the genes' z.

    With X = U D Vᵀ, (XXᵀ + λI)⁻¹ ∝ I − U D²/(D² + λ) Uᵀ. The penalty λ is the mean of D².
    """
    genes, samples = values.shape
    wide = samples < genes
    variances, axes = np.linalg.eigh(values.T @ values if wide else values @ values.T)
    variances = np.maximum(variances, 0)
    axes /= np.sqrt(variances + max(genes, samples))
    factors = (
        values @ axes if wide else axes * np.sqrt(variances) * values.any(axis=1, keepdims=True)
    )
    lengths = np.linalg.norm(factors, axis=1, keepdims=True)
    return factors / np.where(lengths > 0, lengths, 1) * np.float32(samples**0.25)


@kernel
def within_width(ends: Ints, genes: int, width: int) -> Bools:
    """Take pairs in turn, while both of their genes have a slot left."""
    taken, used = np.zeros(len(ends), np.bool_), np.ones(genes, np.int64)
    for pair in range(len(ends)):
        a, b = ends[pair, 0], ends[pair, 1]
        if used[a] < width and used[b] < width:
            taken[pair] = True
            used[a] += 1
            used[b] += 1
    return taken


@kernel
def detours(candidates: Candidates, probability: Floats) -> Floats:
    """For each pair, the expected paths of two or three other edges that join its genes."""
    ends, _, partners, pairs, own = candidates
    genes, width = partners.shape
    weights = np.zeros((genes, width), np.float32)
    for a in range(genes):
        for slot in range(width):
            if slot != own[a] and partners[a, slot] < genes:
                weights[a, slot] = probability[pairs[a, slot]]
    found, reach = np.zeros(len(ends), np.float32), np.zeros(genes + 1, np.float32)
    for a in range(genes):
        for slot in range(width):
            if weights[a, slot] > 0:
                middle = partners[a, slot]
                for further in range(width):
                    reach[partners[middle, further]] += weights[a, slot] * weights[middle, further]
        for slot in range(own[a]):
            b = partners[a, slot]
            paths = reach[b]
            for last in range(width):
                if partners[b, last] != a:
                    through_b = weights[a, slot] * weights[b, last]
                    paths += (reach[partners[b, last]] - through_b) * weights[b, last]
            found[pairs[a, slot]] = max(paths, 0)
        for gene in range(genes + 1):
            reach[gene] = 0
    return found
