"""The tests of rewiring: of the whole network, sets of genes, pairs of modules and single genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.fdr import two_stage
from engine.analysis.scales.coexpression import Moments, by_gene, by_set
from engine.analysis.scales.shuffling import Split, p_values, studentised
from engine.arrays import Floats, Ints
from engine.execution import Context
from engine.modules.eigengenes import eigengenes

SMALLEST_SET = 3
LOOSEST = 0.1
"""A ratio of tightness takes any that is lower as this."""

MOST_NOISE = 3.0
"""Correlations that are weaker by more than this factor are not put down to noise."""

SUSPECTED = 0.1
"""The sides are evened out if noise has a p-value up to this."""

HANDICAP = 0.5
"""What tightness gives up to pattern in a set's score, as it is tested in both directions."""

SAMPLED_GENES = 300
MOST_RELATED = 100
MOST_WITH_PARTNERS = 2_000
PARTNERS = 3
RANDOM_SETS = 200
LARGEST_RANDOM_SET = 250


@dataclass(frozen=True)
class Noise:
    """The `ratio` of the first side's correlations to the second's that all modules share."""

    ratio: float = 1.0
    p_value: float = np.nan


class Rewiring:
    """The tests on one split. They run after any noise on one side is evened out."""

    def __init__(self, split: Split, modules: Sequence[Ints], seed: int, context: Context) -> None:
        self.raw, self.seed, self.context = split, seed, context
        self.varies = np.asarray(split.values.any(axis=0))
        self.modules = self._testable(modules)
        self._raw_modules = by_set(split, list(self.modules.values()), context.part(0, 0.2))
        some = np.flatnonzero(self.varies)[:: 1 + self.varies.sum() // SAMPLED_GENES]
        self.noise = _noise(self._raw_modules, by_set(split, [some], context.part(0.2, 0.2)))
        suspected = self.noise.p_value <= SUSPECTED
        self.split = split.evened(self.noise.ratio if suspected else 1, seed)

    def _testable(self, sets: Sequence[Ints]) -> dict[int, Ints]:
        left = (genes[self.varies[genes]] for genes in sets)
        return {number: genes for number, genes in enumerate(left) if len(genes) >= SMALLEST_SET}

    def _evened(self, sets: dict[int, Ints], raw: Moments, context: Context) -> Moments:
        return raw if self.split is self.raw else by_set(self.split, list(sets.values()), context)

    @cached_property
    def _modules(self) -> Moments:
        return self._evened(self.modules, self._raw_modules, self.context.part(0.2, 0.35))

    @cached_property
    def _whole(self) -> Moments:
        return by_gene(self.split, [np.flatnonzero(self.varies)], self.context.part(0.35, 0.6))

    @property
    def change(self) -> float:
        return float(self._whole.total().change[0])

    def overall_scores(self) -> Floats:
        """For each shuffle, the best of three: all pairs, all modules, and the top module."""
        scores = [self._whole.total().pattern[:, 0]]
        if self.modules:
            modules = _scores(self._modules, self._raw_modules)
            scores += [modules.sum(axis=1), modules.max(axis=1)]
        return studentised(np.column_stack(scores)).max(axis=1)

    def of_modules(self) -> pd.DataFrame:
        step = self.context.part(0.6, 0.75)
        return self._table(self.modules, self._raw_modules, self._modules, step)

    def of_pathways(self, sets: Sequence[Ints]) -> pd.DataFrame:
        tested = self._testable(sets)
        raw = by_set(self.raw, list(tested.values()), self.context.part(0.2, 0.5))
        evened = self._evened(tested, raw, self.context.part(0.5, 0.7))
        table = self._table(tested, raw, evened, self.context.part(0.7, 1))
        return table.assign(above_random_sets=self._above_random(tested, evened))

    def _table(
        self, sets: dict[int, Ints], raw: Moments, moments: Moments, context: Context
    ) -> pd.DataFrame:
        """A row for each set, by its number. Tightness and pattern follow up on `rewiring`."""
        first, second = moments.tightness[:, 0]
        ratios = (first.clip(LOOSEST) / second.clip(LOOSEST)).clip(1 / MOST_NOISE, MOST_NOISE)
        alike = by_set(self.split, list(sets.values()), context, ratios)
        p_value = p_values(_scores(moments, raw))
        q_value = two_stage(p_value)
        tightness = np.maximum(q_value, two_stage(p_values(_tightness_scores(moments, raw))))
        pattern = np.maximum(q_value, two_stage(p_values(studentised(alike.pattern))))
        columns = {
            "rewiring": moments.change,
            "rewiring_p_value": p_value,
            "rewiring_q_value": q_value,
            "tightness_first": raw.tightness[0, 0],
            "tightness_second": raw.tightness[1, 0],
            "tightening": first - second,
            "tightness_q_value": tightness,
            "pattern_q_value": pattern,
        }
        return pd.DataFrame(columns, index=list(sets))

    def _above_random(self, sets: dict[int, Ints], moments: Moments) -> Floats:
        """The share of random sets of each one's size whose correlations moved less."""
        rng, genes = np.random.default_rng(self.seed), np.flatnonzero(self.varies)
        pool = rng.permutation(genes)[: 4 * LARGEST_RANDOM_SET]
        first, second = correlations(self.split, pool, pool)
        squares = np.square(first - second)
        sizes = np.array([len(own) for own in sets.values()], dtype=int).clip(0, LARGEST_RANDOM_SET)
        random = np.empty((RANDOM_SETS, len(sets)))
        for means in random:
            drawn = rng.permutation(len(pool))[: sizes.max(initial=0)]
            sums = np.tril(squares[drawn].take(drawn, axis=1), -1).sum(axis=1).cumsum()
            means[:] = 2 * sums[sizes - 1] / (sizes * (sizes - 1))
        return (random < moments.squared_change[0]).mean(axis=0)

    def of_relations(self) -> pd.DataFrame:
        """How the correlation of each two eigengenes differs, among the largest modules."""
        numbers = np.array(list(self.modules)[:MOST_RELATED], dtype=int)
        profiles = np.empty((len(self.split.values), len(numbers)))
        for column, number in enumerate(numbers):
            own = self.split.values[:, self.modules[number]].astype(float)
            axis = eigengenes(own)[:, 0]
            profiles[:, column] = axis * np.sign((axis @ own).sum())
        a, b = np.triu_indices(len(numbers), 1)
        first, second = (
            np.array([_cosines(profiles[rows])[a, b] for rows in side])
            for side in (self.split.first, ~self.split.first)
        )
        squares = np.square(first - second)
        scores = np.abs(studentised(np.arctanh(0.999 * first) - np.arctanh(0.999 * second)))
        columns = {
            "a": numbers[a],
            "b": numbers[b],
            "rewiring": np.sqrt((squares[0] - squares[1:].mean(axis=0)).clip(0)),
            "q_value": two_stage(p_values(scores)),
            "r_first": first[0],
            "r_second": second[0],
        }
        return pd.DataFrame(columns)

    def of_genes(self, labels: Ints) -> pd.DataFrame:
        """A row for each gene that varies, by its column. `labels` gives its module, or -1."""
        own = self._testable([np.flatnonzero(labels == m) for m in range(labels.max() + 1)])
        moments = self._whole + by_gene(self.split, list(own.values()), self.context.part(0.75, 1))
        genes = np.flatnonzero(self.varies)
        scores = studentised(moments.pattern[:, genes])
        p_value = p_values(scores)
        columns = {
            "rewiring": moments.change[genes],
            "rewiring_p_value": p_value,
            "rewiring_q_value": two_stage(p_value),
        }
        leading = genes[np.argsort(-scores[0], kind="stable")[:MOST_WITH_PARTNERS]]
        return pd.DataFrame(columns, index=genes).join(self._partners(leading))

    def _partners(self, genes: Ints) -> pd.DataFrame:
        """For each gene, the columns of those that it follows most on one side alone."""
        found: dict[str, list[Ints]] = {"partners_first": [], "partners_second": []}
        for block in np.array_split(genes, 1 + len(genes) // 100):
            first, second = correlations(self.raw, block, slice(None))
            moved = np.abs(first * first * first - second * second * second)
            moved[np.arange(len(block)), block] = 0
            signed = np.copysign(moved, np.abs(first) - np.abs(second))
            for partners, gain in zip(found.values(), (signed, -signed), strict=True):
                best, rows = np.full((len(block), PARTNERS), -1), np.arange(len(block))
                for rank in range(PARTNERS):
                    top = gain.argmax(axis=1)
                    best[:, rank], gain[rows, top] = np.where(gain[rows, top] > 0, top, -1), 0
                partners += [row[row >= 0] for row in best]
        return pd.DataFrame(found, index=genes)


def correlations(split: Split, rows: Ints, columns: Ints | slice) -> list[Floats]:
    """The correlations of some genes with others, on the first side and on the second."""
    left, right = split.values[:, rows], split.values[:, columns]
    return [left[own].T @ right[own] / int(own.sum()) for own in (split.first[0], ~split.first[0])]


def _cosines(columns: Floats) -> Floats:
    unit = columns / np.linalg.norm(columns, axis=0).clip(1e-12)
    return unit.T @ unit


def _scores(evened: Moments, raw: Moments) -> Floats:
    """Each set's evidence of a change, in pattern or in tightness.

    Evening out may overshoot for a set, so a true score counts only as far as it holds without.
    """
    pattern = studentised(evened.pattern)
    pattern[0] = np.minimum(pattern[0], studentised(raw.pattern)[0])
    return np.maximum(pattern, _tightness_scores(evened, raw) - HANDICAP)


def _tightness_scores(evened: Moments, raw: Moments) -> Floats:
    fisher = (np.arctanh(0.99 * moments.tightness.clip(0, 1)) for moments in (evened, raw))
    scores, without = (studentised(first - second) for first, second in fisher)
    scores[0] = scores[0].clip(without[0].clip(None, 0), without[0].clip(0))
    return np.abs(scores)


def _noise(modules: Moments, sampled: Moments) -> Noise:
    """The modules' median log ratio of tightness, as far as it is true of everything.

    Noise loosens every module, so their quartiles must go along. It also loosens genes `sampled`
    at random, which modules that merely suit one side better do not.
    """
    if len(modules.pairs) < 2:
        return Noise()
    ratios = np.sort(np.subtract(*np.log(modules.tightness.clip(LOOSEST))), axis=1)
    quarter, median = (ratios.shape[1] - 1) // 4, np.median(ratios, axis=1)
    bounds = []
    for gap in (ratios[:, quarter] - median, ratios[:, -1 - quarter] - median):
        # A quartile that lags by more than chance tells against noise twice over.
        lag, chance = gap - gap[1:].mean(), 2 * gap[1:].std()
        bounds.append(median + 2 * lag - lag.clip(-chance, chance))
    low, high = bounds
    whole = np.subtract(*np.log(sampled.tightness[:, :, 0].clip(LOOSEST / 10)))
    whole, doubt = whole - whole[1:].mean(), 1.5 * whole[1:].std()
    shifts = np.max([median, high, whole - doubt], axis=0).clip(None, 0)
    shifts += np.min([median, low, whole + doubt], axis=0).clip(0)
    p_value = np.min([2 * p_values(shifts), 2 * p_values(-shifts), 1])
    return Noise(float(np.exp(shifts[0]).clip(1 / MOST_NOISE, MOST_NOISE)), float(p_value))
