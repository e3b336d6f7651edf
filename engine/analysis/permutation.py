"""The permutation test of which partial correlations differ between two sets of samples.

It depends on the data alone, so one test serves every run and every false discovery rate.
docs/methods/differences.md gives the reason for each step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.contrast import Layout, contrast
from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.neighbourhoods import (
    Regressions,
    chunks,
    further_pairs,
    regress,
    row_dots,
    search,
    unit_rows,
)
from engine.analysis.pairs import joined
from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import Dataset
from engine.execution import Context, Tick, one_blas_thread, stage_key

SHUFFLES = 96
SHUFFLES_A_TASK = 12
CLIP = 3.0
"""Values are cut off at this many standard deviations."""

PRIOR_GENES = 10
"""A sample's noise level is shrunk towards the average, as if by this many genes."""

WEAKEST = 0.25
"""The least correlation that puts a pair in the pooled graph. More candidates would cost power."""

PROMISING = 2.0
"""Pairs that score below this are not pursued."""

SLACK = 0.75
"""How far a pair's score may exceed the score that confirms it."""

MARGIN = 1.25
"""Widens q-values, as the shuffles only approximate the null beside real differences."""


@dataclass(frozen=True, eq=False)
class DifferenceTest:
    """The candidate `pairs` (m × 2) with their `q_values`, and the `weights` of the samples.

    `constant` marks the genes that could not be tested, as they do not vary on one side.
    """

    pairs: Ints
    q_values: Floats
    weights: Floats
    constant: Bools


@dataclass(frozen=True, eq=False)
class Pool:
    """Both sides' values (genes × places), and the graph that they give without their labels."""

    layout: Layout
    values: Floats
    graph: Ints

    def sides(self, order: Ints | None = None) -> list[Floats]:
        """Each side's values once the samples have moved, standardised afresh in each group."""
        order = np.arange(len(self.layout.samples)) if order is None else order
        return [_standardised(self.values, [order[g] for g in side]) for side in self.layout.groups]

    def regress(self, sides: Sequence[Floats], graphs: Sequence[Ints]) -> list[Regressions]:
        fewest = min(sum(len(group) - 1 for group in side) for side in self.layout.groups)
        return [regress(side, graph, fewest) for side, graph in zip(sides, graphs, strict=True)]

    def candidates(self, sides: Sequence[Floats]) -> list[Regressions]:
        """Fit the sides on the pooled graph and on strong pairs that pooling hid, such as flips.

        Under the null, about one of the p² scores passes the threshold.
        """
        fits = self.regress(sides, [self.graph] * 2)
        hidden = further_pairs(fits, threshold=4 * np.log(len(self.values)))
        return self.regress(sides, [joined(hidden, self.graph)] * 2) if len(hidden) else fits


def difference_test(
    dataset: Dataset, a: str, b: str | None, *, context: Context | None = None
) -> DifferenceTest:
    """Test condition `a` against `b` (or the rest), unless the context's cache has the answer."""
    context = context or Context()
    layout = _layout(dataset, a, b)
    return context.cached(_stage(dataset, layout), lambda: _run(dataset, layout, context))


def is_tested(dataset: Dataset, a: str, b: str | None, *, context: Context) -> bool:
    """Whether `difference_test` would answer from the cache."""
    return context.cache.get(stage_key(*_stage(dataset, _layout(dataset, a, b)))) is not None


def side_fits(dataset: Dataset, layout: Layout, test: DifferenceTest) -> list[Regressions]:
    """The regressions that the test compared, for sides 0 and 1."""
    pool = _pool(dataset, layout, test.weights, test.constant)
    return pool.regress(pool.sides(), [test.pairs] * 2)


def _layout(dataset: Dataset, a: str, b: str | None) -> Layout:
    dataset.require_samples()
    return Layout.of(dataset, contrast(dataset, a, b))


def _stage(dataset: Dataset, layout: Layout) -> tuple[object, ...]:
    return "differences", dataset.key, layout.samples, layout.side


def _run(dataset: Dataset, layout: Layout, context: Context) -> DifferenceTest:
    sides = (dataset.values[layout.samples[layout.side == side]] for side in (0, 1))
    constant = np.any([np.ptp(side, axis=0) == 0 for side in sides], axis=0)
    with one_blas_thread():
        pooled = unit_rows(_pool(dataset, layout, np.ones(len(layout.samples)), constant).values)
        graph = search(pooled, context.part(0, 0.1, "Finding candidate edges").report, WEAKEST)
        weights = _weights(regress(pooled, graph, len(layout.samples)).residuals[~constant])
    pool = replace(_pool(dataset, layout, weights, constant), graph=graph)
    tasks = [(pool, task) for task in range(1 + SHUFFLES // SHUFFLES_A_TASK)]
    (pairs, scores), *shuffled = context.part(0.1, 1, "Shuffling the labels").map(_task, tasks)
    null = np.concatenate([scores for _, scores in shuffled])
    return DifferenceTest(pairs, _q_values(scores, null), weights, constant)


def _task(task: tuple[Pool, int], tick: Tick) -> tuple[Ints, Floats]:
    """Task 0 scores the true labels. Each other task scores some shuffles of its own."""
    pool, number = task
    if number == 0:
        return _confirmed_scores(pool, tick)
    rng = np.random.default_rng([number, len(pool.layout.samples)])
    null = []
    for done in range(SHUFFLES_A_TASK):
        tick(done / SHUFFLES_A_TASK)
        fits = pool.candidates(pool.sides(pool.layout.shuffle(rng)))
        null.append(np.abs(_scores(fits, len(fits[0].pairs))))
    return pool.graph, np.concatenate(null)


def _confirmed_scores(pool: Pool, tick: Tick) -> tuple[Ints, Floats]:
    """The candidates, and |z| for each, held to what it is given each side's own neighbours.

    The pooled graph can lack a hub of one side, whose neighbours then seem linked on that side.
    """
    sides = pool.sides()
    fits = pool.candidates(sides)
    pairs = fits[0].pairs
    scores = _scores(fits, len(pairs))
    promising = np.abs(scores) > PROMISING
    own = [joined(pairs[promising], search(side, lambda _: tick(0.5))) for side in sides]
    again = _scores(pool.regress(sides, own), int(promising.sum()))
    confirmed = np.zeros(len(pairs))
    confirmed[promising] = np.sign(scores[promising]) * again + SLACK
    return pairs, np.minimum(np.abs(scores), confirmed).clip(0)


def _scores(fits: Sequence[Regressions], count: int) -> Floats:
    """z = (ρ₀ − ρ₁) / sqrt(v·(1/df₀ + 1/df₁)) for the first `count` pairs, which the fits share.

    v is the mean square, over both sides, of a sample's influence xy − ρ(x² + y²)/2 at the common
    ρ. It is (1 − ρ²)² for Gaussian data, and larger for a pair with heavy tails.
    """
    pairs = fits[0].pairs[:count]
    sizes = np.array([fit.values.shape[1] for fit in fits], dtype=np.float32)
    spread = sum(
        1 / (size - 1 - fit.degrees[pairs].mean(axis=1))
        for fit, size in zip(fits, sizes, strict=True)
    )
    scores = np.empty(count)
    for part in chunks(count, int(sizes.sum())):
        ends = [fit.remainders(pairs[part], fit.slopes[:count][part]) for fit in fits]
        partial = np.array([row_dots(x, y) for x, y in ends])
        half = (sizes @ partial / sizes.sum() / 2)[:, None]
        influences = (x * y - half * (x * x + y * y) for x, y in ends)
        variance = sizes**2 @ np.array([row_dots(u, u) for u in influences]) / sizes.sum()
        scores[part] = (partial[0] - partial[1]) / np.sqrt(variance + 1e-4)
    return scores / np.sqrt(spread)


def _q_values(scores: Floats, null: Floats) -> Floats:
    """The least false discovery rate at which each score is called.

    The rate at a threshold is the number of scores that pass it in an average shuffle, over the
    number that pass it with the true labels. `null` holds the scores of all the shuffles.
    """
    by_chance = (1 + len(null) - np.searchsorted(np.sort(null), scores)) / SHUFFLES
    return benjamini_hochberg(MARGIN * by_chance / len(scores))


def _pool(dataset: Dataset, layout: Layout, weights: Floats, constant: Bools) -> Pool:
    """Standardise each group, weigh its samples, standardise it again and clip it."""
    values = (dataset.values[layout.samples] * ~constant).T.astype(np.float32, order="C")
    for places in (places for side in layout.groups for places in side):
        weighed = _standardised(values, [places]) * weights[places].astype(np.float32)
        scaled = _standardised(weighed, [np.arange(len(places))]) * len(places) ** 0.5
        clipped = scaled.clip(-CLIP, CLIP)
        values[:, places] = clipped - clipped.mean(axis=1, keepdims=True)
    return Pool(layout, values, np.empty((0, 2), dtype=np.int64))


def _standardised(values: Floats, groups: Sequence[Ints]) -> Floats:
    """The groups' columns side by side: centred, of one variance, and in rows of length 1."""
    blocks = (values.take(places, axis=1) for places in groups)
    centred = (block - block.mean(axis=1, keepdims=True) for block in blocks)
    return unit_rows(np.hstack([unit_rows(block) * block.shape[1] ** 0.5 for block in centred]))


def _weights(residuals: Floats) -> Floats:
    """One over each sample's noise level: the root mean square of its residuals over the genes."""
    genes, samples = residuals.shape
    squares = samples * np.square(unit_rows(residuals)).sum(axis=0)
    return np.sqrt((genes + PRIOR_GENES) / (squares + PRIOR_GENES))
