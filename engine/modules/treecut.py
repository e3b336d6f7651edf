"""The dynamic hybrid tree cut (Langfelder, Zhang and Horvath 2008).

Going up the dendrogram, a branch is a module if it is large enough, its core (the genes that
joined it first) is tight, and a gap separates that core from the height where the branch joins
the rest. The remaining genes then go to the nearest module, wherever it is in the tree.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.modules.overlap import later_pairs

CORE_SCATTER = (0.64, 0.73, 0.82, 0.91, 0.95)
"""For each deep split, the loosest core allowed, as a share of the tree's range of heights."""

NONE = -1


@dataclass
class _Branch:
    """Genes in the order that they joined, and how the branch ended."""

    genes: list[int]
    joins_at: float
    absorbed: bool = False
    only_too_small: bool = False


class _Criteria:
    """What a branch must meet, on the scale of one dendrogram."""

    def __init__(self, heights: Floats, distances: Floats, deep_split: int, min_size: int) -> None:
        self.distances, self.genes, self.min_size = distances, len(heights) + 1, min_size
        self.floor = heights[max(round(0.05 * len(heights)), 1) - 1]
        span = 0.99 * (heights[-1] - self.floor)
        self.ceiling = self.floor + span
        self.max_scatter = self.floor + CORE_SCATTER[deep_split] * span
        self.min_gap = 0.75 * (1 - CORE_SCATTER[deep_split]) * span

    def distinct(self, branch: _Branch, height: float) -> bool:
        """Whether the branch's core is tight, and far enough below `height`."""
        base = self.min_size / 2 + 1
        size = len(branch.genes)
        core = np.sort(branch.genes[: int(base + sqrt(size - base)) if size > base else size])
        first, second = core[:, None], core[None, :]
        pairs = first * (2 * self.genes - first - 1) // 2 + second - first - 1
        scatter = self.distances[pairs[first < second]].mean()
        return bool(scatter <= self.max_scatter and height - scatter >= self.min_gap)


def cut_tree(linkage: Floats, distances: Floats, *, deep_split: int, min_size: int) -> Ints:
    """Each gene's module, numbered from 0, or `NONE`. `distances` is in SciPy's condensed form."""
    criteria = _Criteria(linkage[:, 2], distances, deep_split, min_size)
    modules = np.full(criteria.genes, NONE)
    # A tree of one height, as that of identical genes, has no branch that stands out.
    if criteria.min_gap < 1e-12 or (linkage[:, 2] <= criteria.ceiling).sum() < min_size:
        return modules
    groups = np.arange(criteria.genes)
    for number, branch in enumerate(_branches(linkage, criteria)):
        if branch.only_too_small:
            groups[branch.genes] = criteria.genes + number
        elif (
            not branch.absorbed
            and len(branch.genes) >= min_size
            and criteria.distinct(branch, branch.joins_at)
        ):
            modules[branch.genes] = modules.max() + 1
    if modules.max() > NONE and modules.min() == NONE:
        _assign_rest(modules, groups, distances, criteria.ceiling)
    return modules


def _branches(linkage: Floats, criteria: _Criteria) -> list[_Branch]:
    """Follow the merges below the ceiling, and return every branch that began as two genes."""
    genes = criteria.genes
    branches: list[_Branch] = []
    # The branch that each merge continues. It is None above the meeting of two sound branches.
    growing: dict[int, _Branch | None] = {}
    for node, (left, right, height, _) in enumerate(linkage.tolist(), start=genes):
        if height > criteria.ceiling:
            break
        left, right = sorted((int(left), int(right)))
        if right < genes:
            branches.append(_Branch([left, right], criteria.ceiling))
            growing[node] = branches[-1]
        elif left < genes:
            growing[node] = branch = growing.pop(right)
            if branch:
                branch.genes.append(left)
        else:
            growing[node] = _meet(growing.pop(left), growing.pop(right), height, criteria)
    return branches


def _meet(
    left: _Branch | None, right: _Branch | None, height: float, criteria: _Criteria
) -> _Branch | None:
    """Let one branch absorb the other if that cannot stand alone, trying the smaller first."""
    candidates = sorted(filter(None, (left, right)), key=lambda branch: len(branch.genes))
    for branch in candidates:
        distinct = criteria.distinct(branch, height)
        if not distinct or len(branch.genes) < criteria.min_size or height < criteria.floor:
            branch.absorbed, branch.only_too_small = True, distinct
            other = right if branch is left else left
            if other:
                other.genes += branch.genes
            return other
    for branch in candidates:
        branch.joins_at = height
    return None


def _assign_rest(modules: Ints, groups: Ints, distances: Floats, ceiling: float) -> None:
    """Move each group of leftover genes, as one, to the module that is nearest on average.

    It must be nearer than the ceiling, or than the module's own farthest member.
    """
    sizes = np.bincount(modules[modules > NONE])
    totals = _distance_totals(modules, distances)
    inside, rest = np.flatnonzero(modules > NONE), np.flatnonzero(modules == NONE)
    reach = np.full(len(sizes), ceiling)
    own = modules[inside]
    np.maximum.at(reach, own, totals[own, inside] / (sizes[own] - 1))

    _, group, members = np.unique(groups[rest], return_inverse=True, return_counts=True)
    mean = np.array([np.bincount(group, row[rest]) for row in totals]) / np.outer(sizes, members)
    nearest = mean.argmin(axis=0)
    modules[rest] = np.where(mean.min(axis=0) < reach[nearest], nearest, NONE)[group]


def _distance_totals(modules: Ints, distances: Floats) -> Floats:
    """The summed distance from each module's members to each gene (modules × genes)."""
    genes, rows = len(modules), modules - NONE
    totals = np.zeros((rows.max() + 1, genes))
    for gene in range(genes - 1):
        later = later_pairs(distances, genes, gene)
        totals[rows[gene], gene + 1 :] += later
        totals[:, gene] += np.bincount(rows[gene + 1 :], later, len(totals))
    return totals[1:]
