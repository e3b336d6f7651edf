"""How the correlations among sets of genes differ between two sides, truly and in each shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis.scales.shuffling import Split
from engine.arrays import Floats, Ints
from engine.execution import Context, Tick
from engine.kernels import kernel, step, unsigned

ANCHORS = 64
"""A larger set's genes are each paired with this many of them, so that time grows linearly."""

GENES_AT_A_TIME = 256
TASKS = 16
TINY = 1e-18


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over pairs of genes, each (1 + shuffles) × sets, or × genes for a gene's own pairs.

    With r and s a pair's correlations on the two sides, `sums` holds Σr², Σs² and Σrs, then the
    same for r³ and s³. The cube is a soft threshold, as in DiffCoEx (Tesson et al. 2010): it lets
    the strong correlations speak over the many weak ones. `pairs` counts the terms, and `sizes`
    the two sides' degrees of freedom.
    """

    sums: Floats
    pairs: Floats
    sizes: tuple[int, int]

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.sums + other.sums, self.pairs + other.pairs, self.sizes)

    def total(self) -> "Moments":
        sums = self.sums.sum(axis=2, keepdims=True, dtype=float)
        return Moments(sums, self.pairs.sum(keepdims=True), self.sizes)

    @property
    def pattern(self) -> Floats:
        """log(1 − the cosine between r³ and s³), which ignores a common factor.

        Weighing it by their lengths finds more, but also too much among genes chosen for varying
        in a small condition.
        """
        first, second, both = self.sums[3:]
        return np.log(np.maximum(1 - both / np.sqrt(first * second + TINY), 1e-6))

    @property
    def tightness(self) -> Floats:
        """Each side's root mean square correlation, less what independent genes would show."""
        chance = 1 / np.reshape(self.sizes, (2, 1, 1))
        return np.sqrt(((self.sums[:2] / self.pairs - chance) / (1 - chance)).clip(0))

    @property
    def squared_change(self) -> Floats:
        return (self.sums[0] + self.sums[1] - 2 * self.sums[2]) / np.maximum(self.pairs, 1)

    @property
    def change(self) -> Floats:
        """The true sides' root mean square of r − s, less what the shuffles show."""
        squares = self.squared_change
        return np.sqrt((squares[0] - squares[1:].mean(axis=0)).clip(0))


def by_gene(
    split: Split, sets: Sequence[Ints], context: Context, others: Ints | None = None
) -> Moments:
    """Each gene's pairs with the rest of its set, or with `others`. No two sets share a gene."""
    sums = np.zeros((6, len(split.first), split.values.shape[1]), dtype=np.float32)
    pairs = np.zeros(split.values.shape[1])
    tasks = [
        (split, block, _anchors(genes) if others is None else others)
        for genes in sets
        for block in _blocks(genes)
    ]
    for (_, block, anchors), own in zip(tasks, context.map(_block, tasks), strict=True):
        sums[:, :, block], pairs[block] = own, len(anchors) - np.isin(block, anchors)
    return Moments(sums, pairs, split.sizes)


def by_set(
    split: Split, sets: Sequence[Ints], context: Context, ratios: Floats | None = None
) -> Moments:
    """The pairs inside each set of columns, each first `Split.evened` by its ratio, if given."""
    jobs = list(zip(sets, np.ones(len(sets)) if ratios is None else ratios, strict=True))
    parts = context.map(_sets, [(split, jobs[start::TASKS]) for start in range(TASKS)])
    sums = np.empty((6, len(split.first), len(sets)))
    for start, part in enumerate(parts):
        sums[:, :, start::TASKS] = part
    sizes = np.array([len(genes) for genes in sets], dtype=float)
    return Moments(sums, np.minimum(sizes, ANCHORS) * (sizes - 1), split.sizes)


def _block(task: tuple[Split, Ints, Ints], tick: Tick) -> Floats:
    tick(0)
    return _gene_sums(*task)


def _sets(task: tuple[Split, list[tuple[Ints, float]]], tick: Tick) -> Floats:
    split, jobs = task
    sums = np.zeros((6, len(split.first), len(jobs)))
    for number, (genes, ratio) in enumerate(jobs):
        own = split.of_genes(genes).evened(ratio, seed=int(genes[0]))
        places = np.arange(len(genes))
        for block in _blocks(places):
            tick(number / len(jobs))
            sums[:, :, number] += _gene_sums(own, block, _anchors(places)).sum(axis=2)
    return sums


def _blocks(genes: Ints) -> list[Ints]:
    return np.array_split(genes, -(-len(genes) // GENES_AT_A_TIME))


def _anchors(genes: Ints) -> Ints:
    return genes[np.linspace(0, len(genes) - 1, min(len(genes), ANCHORS)).round().astype(int)]


def _gene_sums(split: Split, block: Ints, anchors: Ints) -> Floats:
    """The sums (6 × (1 + shuffles) × genes) over each gene's pairs with the anchors."""
    genes = split.values.take(block, axis=1)
    same = np.array_equal(block, anchors)
    others = genes if same else split.values.take(anchors, axis=1)
    scales = []
    for values in (genes, others):
        squares = np.square(values)
        own = split.marks @ squares
        scales.append(1 / np.sqrt(np.stack([own, squares.sum(axis=0) - own], axis=1).clip(1e-3)))
    distinct = (block[:, None] != anchors).astype(np.float32)
    sums = _shuffled_sums(genes, others, same, scales[0], scales[1], distinct, split.rows)
    return sums[[1, 0, 2, 4, 3, 5]] if split.sizes[0] > split.sizes[1] else sums


@kernel
def _shuffled_sums(
    genes: Floats,
    anchors: Floats,
    same: bool,
    gene_scales: Floats,
    anchor_scales: Floats,
    distinct: Floats,
    rows: Ints,
) -> Floats:
    """Only the smaller side's `rows` are multiplied out: the other side is the total less them.

    The scales (shuffles × 2 × columns) are 1 / each column's length on that side and the other.
    """
    total = np.dot(genes.T, anchors)
    part = np.empty_like(total)
    own_genes = np.empty_like(genes[: rows.shape[1]])
    own_anchors = own_genes if same else np.empty_like(anchors[: rows.shape[1]])
    sums = np.empty((6, len(rows), len(total)), dtype=np.float32)
    for shuffle in range(len(rows)):
        _gather(genes, rows[shuffle], own_genes)
        if not same:
            _gather(anchors, rows[shuffle], own_anchors)
        np.dot(own_genes.T, own_anchors, part)
        scales = anchor_scales[shuffle]
        for i in range(len(total)):
            rr = ss = rs = rr3 = ss3 = rs3 = np.float32(0)
            first, second = gene_scales[shuffle, 0, i], gene_scales[shuffle, 1, i]
            for j in range(total.shape[1]):
                r = part[i, j] * first * scales[0, j] * distinct[i, j]
                s = (total[i, j] - part[i, j]) * second * scales[1, j] * distinct[i, j]
                r2, s2, both = r * r, s * s, r * s
                rr += r2
                ss += s2
                rs += both
                rr3 += r2 * r2 * r2
                ss3 += s2 * s2 * s2
                rs3 += both * both * both
            for moment, value in enumerate((rr, ss, rs, rr3, ss3, rs3)):
                sums[moment, shuffle, i] = value
    return sums


@step
def _gather(values: Floats, rows: Ints, own: Floats) -> None:
    for at in range(len(rows)):
        row = unsigned(rows[at])
        for j in range(values.shape[1]):
            own[at, j] = values[row, j]
