"""The cached rounds of shuffles, for the sides that are large enough, and beside confounders."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Side
from engine.analysis.fdr import LEVEL
from engine.analysis.scales.activity import module_members
from engine.analysis.scales.shuffling import p_values, splits, suffices
from engine.arrays import Floats, Ints
from engine.data.confounders import Confounder, confounders
from engine.data.dataset import Dataset
from engine.data.silence import switched_off
from engine.execution import Context, one_blas_thread
from engine.messages import Note
from engine.results.result import Result

if TYPE_CHECKING:
    from engine.analysis.scales.rewiring import Rewiring

Tables = dict[str, pd.DataFrame]

NOTABLE_NOISE = 0.1
"""A side is named as noisier if its correlations lose at least this share."""

_REWIRING = ["rewiring", "rewiring_p_value", "rewiring_q_value"]
_TIGHTNESS = ["tightness_first", "tightness_second", "tightening", "tightness_q_value"]
COLUMNS = {
    "network": ["p_value", "rewiring", "noisier", "weaker_by", "noise_p_value"],
    "level": ["p_value", "rewiring", "most_distinct"],
    "modules": [*_REWIRING, *_TIGHTNESS, "pattern_q_value"],
    "pathways": [*_REWIRING, *_TIGHTNESS, "pattern_q_value", "above_random_sets"],
    "relations": ["a", "b", "rewiring", "q_value", "r_first", "r_second"],
    "genes": [*_REWIRING, "partners_first", "partners_second"],
}


def of_pair(result: Result, sides: Sequence[Side], seed: int, context: Context) -> Tables:
    """The tables of the network, the modules, their relations and the genes."""

    def tables(each: Iterator["Rewiring"]) -> Tables:
        tests = next(each)
        ratio, p_value = tests.noise.ratio, tests.noise.p_value
        lost = 1 - min(ratio, 1 / ratio)
        notable = p_value <= LEVEL and lost >= NOTABLE_NOISE
        noise = (sides[1 if ratio > 1 else 0].name, lost) if notable else ("", np.nan)
        row = float(p_values(tests.overall_scores())), tests.change, *noise, p_value
        return {
            "network": pd.DataFrame([row], columns=COLUMNS["network"]),
            "modules": tests.of_modules(),
            "relations": tests.of_relations(),
            "genes": tests.of_genes(result.module_labels),
        }

    return shuffled(("pair",), tables, result, sides, seed, context)


def of_pathways(
    result: Result, sides: Sequence[Side], sets: Sequence[Ints], seed: int, context: Context
) -> pd.DataFrame:
    def tables(each: Iterator["Rewiring"]) -> Tables:
        return {"pathways": next(each).of_pathways(sets)}

    return shuffled(("pathways", *sets), tables, result, sides, seed, context)["pathways"]


def of_level(result: Result, sides: Sequence[Side], seed: int, context: Context) -> pd.DataFrame:
    """Each side is set against the others, and the squares of their positive scores are summed."""

    def tables(each: Iterator["Rewiring"]) -> Tables:
        scores, changes = zip(*((t.overall_scores(), t.change) for t in each), strict=True)
        best = int(np.argmax([own[0] for own in scores]))
        p_value = float(p_values(np.square(np.clip(scores, 0, None)).sum(axis=0)))
        row = p_value, changes[best], sides[best].name
        return {"level": pd.DataFrame([row], columns=COLUMNS["level"])}

    return shuffled(("level",), tables, result, sides, seed, context)["level"]


def cautions(dataset: Dataset, sides: Sequence[Side]) -> list[Note]:
    """Which sides are too small for a test of rewiring, or else what confounds them."""
    if not (small := [side for side in sides if not suffices(dataset, side)]):
        text = "{}. Rewiring that it accounts for is not reported"
        return [Note(text.format(f.finding), f.samples, True) for f in _factors(dataset, sides)]
    least = dataset.preparation.min_samples
    sizes = [dataset.count_subjects(side.samples) for side in small]
    text = f"A test of rewiring needs {least} independent samples in a condition"
    if max(sizes) >= least:
        text += ", and more beside covariates, subgroups and shallow samples"
    have = tuple(f"{side.name} has {size}" for side, size in zip(small, sizes, strict=True))
    return [Note(text, have, caution=True)]


def _factors(dataset: Dataset, sides: Sequence[Side]) -> list[Confounder]:
    """The confounders inside these sides, as many as the sides can spare samples for."""
    samples, found = np.concatenate([side.samples for side in sides]), list[Confounder]()
    with one_blas_thread():
        every = confounders(dataset)
    for factor in every:
        designs = [other.design for other in (*found, factor)]
        inside = np.isin(dataset.hierarchy[factor.condition].samples, samples).any()
        if inside and all(suffices(dataset, side, designs) for side in sides):
            found.append(factor)
    return found


def shuffled(
    name: tuple[object, ...],
    tables: Callable[[Iterator["Rewiring"]], Tables],
    result: Result,
    sides: Sequence[Side],
    seed: int,
    context: Context,
) -> Tables:
    """The `tables` of each side against the others, or empty ones if too little is left."""
    dataset, modules = result.dataset, list(module_members(result).values())
    if len(sides) < 2 or not all(suffices(dataset, side) for side in sides):
        return _untested()

    def each(without: Sequence[Floats], step: Context) -> Iterator["Rewiring"]:
        from engine.analysis.scales.rewiring import Rewiring

        parts = step.each(sides[:1] if len(sides) == 2 else sides)
        for (_, part), split in zip(parts, splits(dataset, sides, seed, without), strict=False):
            yield Rewiring(split, modules, seed, part)

    def compute() -> Tables:
        if (~switched_off(dataset, [side.samples for side in sides])).sum() < 2:
            return _untested()
        designs = [factor.design for factor in _factors(dataset, sides)]
        share = 0.5 if designs else 1
        found = tables(each((), context.part(0, share, "Shuffling the labels")))
        if designs:
            fair = tables(each(designs, context.part(share, 1, "Shuffling without confounders")))
            found = {scale: _held_to(table, fair[scale]) for scale, table in found.items()}
        return found

    who = (part for side in sides for part in (side.name, side.samples))
    with one_blas_thread():
        key = "rewiring", *name, dataset.key, seed, *who, result.module_labels, *modules
        return context.cached(key, compute)


def _untested() -> Tables:
    return {scale: pd.DataFrame(columns=own, dtype=float) for scale, own in COLUMNS.items()}


def _held_to(table: pd.DataFrame, fair: pd.DataFrame) -> pd.DataFrame:
    """A finding must hold both with the confounders and without, since they may be biology."""
    fair = fair.reindex(table.index)
    held = {name: np.fmax(table[name], fair[name]) for name in table.filter(like="_value")}
    held |= {name: np.fmin(table[name], fair[name]) for name in table.filter(["rewiring"])}
    noise = fair.filter(["noisier", "weaker_by", "noise_p_value"])
    return table.assign(**held | dict(noise.items()))
