"""Whether genes follow some others more tightly in one condition than in another.

A gene's attachment to some anchors is (the mean of r⁶)^⅙: a typical correlation, led by the
strongest. A table gives it on the `first` and `second` side, by the gene's column, with a two-sided
test whose `score` is positive where the first is higher. Genes that are off on a side have no row.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Contrast
from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.scales import stages
from engine.analysis.scales.shuffling import Split, p_values, studentised, suffices
from engine.arrays import Floats, Ints
from engine.execution import Context
from engine.messages import InputError
from engine.results.result import Result

if TYPE_CHECKING:
    from engine.analysis.scales.rewiring import Rewiring

LEADERS = 10
SWITCHED_OFF = "These genes are switched off on one side, so they have no correlations to compare."

MOST_ANCHORS = 1_000
"""More are thinned evenly, so that time grows linearly with the genes."""


def as_hubs(result: Result, sides: Contrast, seed: int, context: Context) -> pd.DataFrame:
    """Each gene's attachment to all genes, as a share of that of the side's `LEADERS`.

    This is WGCNA's scaled connectivity (Fuller et al. 2007), since a hub is one by its rank.
    """

    def table(levels: list[Floats], genes: Ints) -> pd.DataFrame:
        best = [np.sort(own, axis=2)[:, :, -LEADERS:].mean(axis=2, keepdims=True) for own in levels]
        return _of_genes([own / top for own, top in zip(levels, best, strict=True)], genes)

    return _stage(("hubs",), table, result, sides, np.arange(len(result.genes)), seed, context)


def to_seeds(
    result: Result,
    sides: Contrast,
    seeds: Ints,
    sets: Sequence[Ints] | None,
    seed: int,
    context: Context,
) -> pd.DataFrame:
    """Each other gene's attachment to the seeds, or that of each of the `sets` by its number.

    A set's is the mean of its genes', and must also change by more than that of all genes.
    """

    def table(levels: list[Floats], genes: Ints) -> pd.DataFrame:
        others = np.setdiff1d(genes, seeds)
        return _of_genes(levels, others) if sets is None else _of_sets(levels, others, sets)

    return _stage(("seeds", *(sets or ())), table, result, sides, seeds, seed, context)


def _stage(
    name: tuple[object, ...],
    table: Callable[[list[Floats], Ints], pd.DataFrame],
    result: Result,
    sides: Contrast,
    anchors: Ints,
    seed: int,
    context: Context,
) -> pd.DataFrame:
    """`table` gets the levels as they are and, if a side is noisier, with that evened out."""
    result.dataset.require_samples()
    if not all(suffices(result.dataset, side) for side in sides.sides):
        raise InputError(f"{stages.cautions(result.dataset, sides.sides)[0]}.")

    def tables(each: Iterator["Rewiring"]) -> stages.Tables:
        tests = next(each)
        genes = np.flatnonzero(tests.varies)
        if not len(live := np.intersect1d(anchors, genes)):
            raise InputError(SWITCHED_OFF)
        live = live[:: 1 + (len(live) - 1) // MOST_ANCHORS]
        splits = [tests.raw] if tests.split is tests.raw else [tests.raw, tests.split]
        steps = tests.context.part(0.2, 0.6), tests.context.part(0.6, 1)
        levels = [_levels(split, live, step) for split, step in zip(splits, steps, strict=False)]
        return {"attachment": table(levels, genes)}

    found = stages.shuffled((*name, anchors), tables, result, sides.sides, seed, context)
    if "attachment" not in found:
        raise InputError(SWITCHED_OFF)
    return found["attachment"]


def _levels(split: Split, anchors: Ints, context: Context) -> Floats:
    """Each gene's attachment: 2 sides × (1 + shuffles) × genes."""
    from engine.analysis.scales.coexpression import by_gene

    moments = by_gene(split, [np.arange(split.values.shape[1])], context, anchors)
    return (moments.sums[3:5] / moments.pairs.clip(1)) ** (1 / 6)


def _of_genes(levels: list[Floats], genes: Ints) -> pd.DataFrame:
    changes = [(first - second)[:, genes] for first, second in levels]
    return _tested(levels[0][:, 0, genes], changes, genes)


def _of_sets(levels: list[Floats], genes: Ints, sets: Sequence[Ints]) -> pd.DataFrame:
    live = {n: own for n, one in enumerate(sets) if len(own := np.intersect1d(one, genes))}
    if not live:
        raise InputError(SWITCHED_OFF)
    changes = []
    for first, second in levels:
        change = first - second
        means = np.column_stack([change[:, own].mean(axis=1) for own in live.values()])
        changes += [means, means - change[:, genes].mean(axis=1, keepdims=True)]
    true = np.column_stack([levels[0][:, 0, own].mean(axis=1) for own in live.values()])
    return _tested(true, changes, np.array(list(live)))


def _tested(levels: Floats, changes: list[Floats], index: Ints) -> pd.DataFrame:
    """The last of `changes` is tested. Its true score counts as far as it holds in the others."""
    *others, scores = map(studentised, changes)
    for other in others:
        scores[0] = scores[0].clip(other[0].clip(None, 0), other[0].clip(0))
    p_value = p_values(np.abs(scores))
    columns = {"first": levels[0], "second": levels[1], "score": scores[0], "p_value": p_value}
    return pd.DataFrame(columns | {"q_value": benjamini_hochberg(p_value)}, index=index)
