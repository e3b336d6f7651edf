"""The permutation test of which partial correlations differ between two sets of samples.

It depends on the data alone, so one test serves every run and every false discovery rate.
docs/methods/comparing.md gives the reason for each step.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from engine.analysis.comparing.contrast import PermutationDesign, contrast
from engine.analysis.comparing.neighbourhoods import (
    Regressions,
    paired_dots,
    regress,
    unit_rows,
)
from engine.analysis.comparing.search import search
from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.pairs import joined
from engine.analysis.scales.shuffling import CLIP, PRIOR_GENES
from engine.arrays import Bools, Floats, Ints
from engine.data.confounders import confounders
from engine.data.covariates import without_effects
from engine.data.dataset import Dataset
from engine.data.silence import dropouts, switched_off
from engine.execution import Context, Tick, one_blas_thread

FEWEST_SUBJECTS = 10
"""On a smaller side, some of the many pairs of genes correlate perfectly by chance."""

SHUFFLES = 40
MOST_TASKS = 14
MEMORY = 4 * 10**9
"""The bytes of correlations that the tasks may hold at once. Many genes make for fewer tasks."""

ROUNDS = 4
FALSE_CANDIDATES = 4.5
"""The pairs of independent genes that a round of the search for candidates is expected to name."""

OWN_ROUNDS = 10
FALSE_NEIGHBOURS = 0.025
"""The chance that a round of one side's own search gives an isolated gene a neighbour."""

PROMISING = 1.5
"""Candidates that score below this are not pursued."""

SLACK = 0.5
"""How far a candidate's score may exceed the score that confirms it."""

MARGIN = 1.5
"""Widens q-values, as shuffles only approximate the null beside real differences."""


@dataclass(frozen=True, eq=False)
class DifferenceTest:
    """The candidate `pairs` (m × 2) with their `q_values`, and the `weights` of the samples.

    `off` marks the genes that could not be tested, as they are switched off on one side.
    """

    pairs: Ints
    q_values: Floats
    weights: Floats
    off: Bools


def difference_test(
    dataset: Dataset, a: str, b: str | None, *, context: Context | None = None
) -> DifferenceTest:
    """Test condition `a` against `b` (or the rest), unless the context's cache has the answer."""
    dataset.require_samples()
    design, context = PermutationDesign.of(dataset, contrast(dataset, a, b)), context or Context()
    stage = "differences", dataset.key, design.samples, design.side
    return context.cached(stage, lambda: _run(dataset, design, context))


def side_fits(
    dataset: Dataset, design: PermutationDesign, test: DifferenceTest
) -> list[Regressions]:
    """The regressions that the test compared, for sides 0 and 1."""
    values = _robust_values(dataset, design, test.weights, test.off)
    return _fits(design, _sides(design, values), [test.pairs] * 2)


def too_small(design: PermutationDesign) -> bool:
    return any(len(set(design.subject[design.side == side])) < FEWEST_SUBJECTS for side in (0, 1))


def _run(dataset: Dataset, design: PermutationDesign, context: Context) -> DifferenceTest:
    off = switched_off(dataset, [design.samples[design.side == side] for side in (0, 1)])
    if too_small(design):
        nothing = np.empty((0, 2), dtype=np.int64)
        return DifferenceTest(nothing, np.empty(0), np.ones(len(design.samples)), off)
    with one_blas_thread():
        values = _robust_values(dataset, design, np.ones(len(design.samples)), off)
        weights = _weights(unit_rows(values), context.part(0, 0.05, "Weighing the samples").report)
    values = _robust_values(dataset, design, weights, off)
    with one_blas_thread():
        fair = _like_for_like(dataset, design, values)
    count = int(np.clip(MEMORY // (4 * len(values) ** 2), 1, MOST_TASKS))
    tasks = [(design, values, fair, part) for part in np.array_split(range(1 + SHUFFLES), count)]
    done = context.part(0.05, 1, "Shuffling the labels").map(_task, tasks)
    (pairs, scores), *shuffled = chain.from_iterable(done)
    null = np.concatenate([scores for _, scores in shuffled])
    return DifferenceTest(pairs, _q_values(scores, null), weights, off)


def _task(
    task: tuple[PermutationDesign, Floats, list[Floats], Ints], tick: Tick
) -> list[tuple[Ints, Floats]]:
    """Candidates and their |z| for each of some numbered shuffles. Number 0 is the true labels."""
    design, values, fair, numbers = task
    found = []
    for before, number in enumerate(numbers):
        report = partial(_step, tick, before, len(numbers))
        if number == 0:
            found.append(_confirmed(design, _sides(design, values), fair, report))
            continue
        sides = _sides(design, values.take(design.shuffle(np.random.default_rng(number)), axis=1))
        pairs = _candidates(sides, report)
        found.append((pairs, np.abs(_scores(_fits(design, sides, [pairs] * 2), len(pairs)))))
    return found


def _step(tick: Tick, before: int, total: int, done: float) -> None:
    tick((before + done) / total)


def _candidates(sides: Sequence[Floats], report: Callable[[float], None]) -> Ints:
    """The pairs that are clearly an edge on one side or both, whatever their signs."""
    return search(sides, min(FALSE_CANDIDATES / len(sides[0]) ** 2, 0.05), ROUNDS, report)


def _confirmed(
    design: PermutationDesign,
    sides: Sequence[Floats],
    fair: Sequence[Floats],
    report: Callable[[float], None],
) -> tuple[Ints, Floats]:
    """The candidates, and |z| for each, held to what it is on the `fair` sides.

    There each side has its own neighbours too. A difference that an artefact explains away, or a
    neighbour that is missing from the candidates, is thus dropped.
    """
    pairs = _candidates(sides, lambda done: report(done / 2))
    scores = _scores(_fits(design, sides, [pairs] * 2), len(pairs))
    promising = np.abs(scores) > PROMISING
    chance = FALSE_NEIGHBOURS / len(sides[0])
    own = (search([side], chance, OWN_ROUNDS, lambda _: report(0.5)) for side in fair)
    graphs = [joined(pairs[promising], graph) for graph in own]
    again = _scores(_fits(design, fair, graphs), int(promising.sum()))
    confirmed = np.zeros(len(pairs))
    confirmed[promising] = np.sign(scores[promising]) * again + SLACK
    return pairs, np.minimum(np.abs(scores), confirmed).clip(0)


def _like_for_like(dataset: Dataset, design: PermutationDesign, values: Floats) -> list[Floats]:
    """The sides without their confounders, and with as many dropouts as each other.

    Dropouts and filled gaps weaken a gene's correlations, so the side with fewer gets more.
    """
    if factors := [factor.design[design.samples] for factor in confounders(dataset)]:
        values = values.copy()
        for places in (places for side in design.groups for places in side):
            own = np.hstack(factors)[places]
            values[:, places] = without_effects(values[:, places].T, own, 0 * places)[0].T
    sides, lost = _sides(design, values), dropouts(dataset)[design.samples].T
    gaps = [lost[:, np.concatenate(side)] for side in design.groups]
    excess = gaps[0].mean(axis=1) - gaps[1].mean(axis=1)
    random = np.random.default_rng(0)
    for gene in np.flatnonzero(excess):
        worse, better = (0, 1) if excess[gene] > 0 else (1, 0)
        source, target = sides[worse][gene], sides[better][gene]
        seen, free = source[~gaps[worse][gene]], np.flatnonzero(~gaps[better][gene])
        if len(seen) > 1 and seen.std() > 0:
            depth = (source[gaps[worse][gene]].mean() - seen.mean()) / seen.std()
            chosen = random.choice(free, round(abs(excess[gene]) * len(target)), replace=False)
            target[chosen] = target[free].mean() + depth * target[free].std()
    return [unit_rows(side - side.mean(axis=1, keepdims=True)) for side in sides]


def _fits(
    design: PermutationDesign, sides: Sequence[Floats], graphs: Sequence[Ints]
) -> list[Regressions]:
    fewest = min(sum(len(group) - 1 for group in side) for side in design.groups)
    return [regress(side, graph, fewest) for side, graph in zip(sides, graphs, strict=True)]


def _scores(fits: Sequence[Regressions], count: int) -> Floats:
    """z = (ρ₀ − ρ₁) / sqrt(t·(v₀ + v₁)) for the first `count` pairs, which the fits share.

    The variances v are those of Gaussian data at the common ρ. t widens them for heavy tails: it is
    the mean product of the two genes' squared residuals, over its Gaussian value 1 + 2ρ².
    """
    sizes = np.array([fit.values.shape[1] for fit in fits])
    estimates = np.array([fit.estimates[:count] for fit in fits])
    variance = sum(fit.variances(sizes @ estimates / sizes.sum()) for fit in fits)
    products = np.array([paired_dots(fit.residuals**2, fit.pairs[:count]) for fit in fits])
    tails = sizes**2 @ (products / (1 + 2 * estimates**2)) / sizes.sum()
    return (estimates[0] - estimates[1]) / np.sqrt(tails * variance + 1e-6)


def _q_values(scores: Floats, null: Floats) -> Floats:
    """The least false discovery rate at which each score is called.

    The rate at a threshold is the number of scores that pass it in an average shuffle, over the
    number that pass it with the true labels. `null` holds the scores of all the shuffles.
    """
    by_chance = (1 + len(null) - np.searchsorted(np.sort(null), scores)) / SHUFFLES
    q_values = benjamini_hochberg(MARGIN * by_chance / len(scores))
    return np.where(scores > 0, q_values, 1.0)


def _robust_values(
    dataset: Dataset, design: PermutationDesign, weights: Floats, off: Bools
) -> Floats:
    """Genes × places. Standardise each group, weigh its samples, standardise again and clip."""
    values = (dataset.values[design.samples] * ~off).T.astype(np.float32, order="C")
    for places in (places for side in design.groups for places in side):
        weighed = _standardised(values.take(places, axis=1)) * weights[places].astype(np.float32)
        clipped = _standardised(weighed).clip(-CLIP, CLIP)
        values[:, places] = clipped - clipped.mean(axis=1, keepdims=True)
    return values


def _sides(design: PermutationDesign, values: Floats) -> list[Floats]:
    """Each side's values, standardised afresh in each of its groups."""
    return [
        unit_rows(np.hstack([_standardised(values.take(places, axis=1)) for places in side]))
        for side in design.groups
    ]


def _standardised(block: Floats) -> Floats:
    return unit_rows(block - block.mean(axis=1, keepdims=True)) * block.shape[1] ** 0.5


def _weights(pooled: Floats, report: Callable[[float], None]) -> Floats:
    """One over each sample's noise level: the root mean square of its residuals over the genes.

    They come from one fit to all the samples, so that they do not depend on the labels.
    """
    genes, samples = pooled.shape
    graph = search([pooled], FALSE_NEIGHBOURS / genes, ROUNDS, report)
    squares = samples * np.square(regress(pooled, graph, samples).residuals).sum(axis=0)
    return np.sqrt((squares.mean() + PRIOR_GENES) / (squares + PRIOR_GENES))
