"""Which edges differ between two conditions, which are shared, and which are undecided."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import (
    Contrast,
    PermutationDesign,
    Side,
    contrast,
    shuffled_dataset,
)
from engine.analysis.comparing.permutation import (
    FEWEST_SUBJECTS,
    DifferenceTest,
    difference_test,
    side_fits,
    too_small,
)
from engine.analysis.fdr import FDR, check_rate
from engine.analysis.pairs import code_pairs, pair_codes
from engine.arrays import Floats, Ints
from engine.data.confounders import confounders
from engine.data.dataset import Dataset
from engine.data.hierarchy import Condition
from engine.execution import Context, one_blas_thread
from engine.messages import Note, count
from engine.records import record
from engine.results.result import Result, named

STATUSES = ("different", "shared", "undecided")
WEAK_SHUFFLE = 0.25
"""Shuffles that keep more than this share of a real difference get a note."""


@record
class Comparison:
    """The edges of either side, and the pairs that differ, by rising q-value.

    `edges` has the gene columns `a` and `b` (`Result.named` names them), and:

    - `status`, one of `STATUSES`, and `stronger_in`, a side's name for a difference, else '';
    - `q_value`, which is 1 for a pair that was not `tested`;
    - `partial_first` and `partial_second`, the test's unshrunk partial correlations;
    - `called_first` and `called_second`, whether each side's network holds the edge.

    `candidates` counts the pairs that were tested.
    """

    first: Side
    second: Side
    fdr: float
    edges: pd.DataFrame
    candidates: int
    notes: tuple[Note, ...]
    genes: tuple[str, ...]

    @property
    def differences(self) -> pd.DataFrame:
        """The supported differences."""
        return self.edges[self.edges["status"] == "different"]

    @property
    def counts(self) -> dict[str, int]:
        return {status: int((self.edges["status"] == status).sum()) for status in STATUSES}

    @property
    def one_sided(self) -> int:
        """The edges that one network calls and the other does not, which the papers count."""
        return int((self.edges["called_first"] != self.edges["called_second"]).sum())

    def table(self, result: Result | None = None) -> pd.DataFrame:
        """The edges as people read them: by gene name, with the sides named in the columns."""
        edges = named(self.edges, (result or self).genes)
        first, second = self.first.name, self.second.name
        callers = np.array(["neither", first, second, "both"])
        return edges[["gene_a", "gene_b", "stronger_in", "q_value", "status"]].assign(
            **{f"partial_r_{first}": edges["partial_first"]},
            **{f"partial_r_{second}": edges["partial_second"]},
            called_in=callers[edges["called_first"] + 2 * edges["called_second"]],
        )


@dataclass(frozen=True)
class NullCheck:
    """How many differences the test finds with the true labels, and with shuffled ones."""

    found: int
    by_chance: int
    notes: tuple[Note, ...]


def compare(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    fdr: float = FDR,
    context: Context | None = None,
) -> Comparison:
    """Compare condition `a` with `b`, or with all other samples if `b` is None.

    This is quick once the context's cache holds the `difference_test`.
    """
    check_rate(fdr)
    dataset = result.dataset
    dataset.require_samples()
    sides = contrast(dataset, a, b)
    test = difference_test(dataset, a, b, context=context)
    design = PermutationDesign.of(dataset, sides)
    notes = [*sides.notes, *_test_notes(dataset, design, test)]
    signs = [_called_signs(result, side, notes) for side in sides.sides]
    q_values = pd.Series(test.q_values, index=pair_codes(test.pairs))
    codes = np.unique(
        np.concatenate([signs[0].index, signs[1].index, q_values.index[q_values <= fdr]])
    )
    pairs = code_pairs(codes)
    sign_first, sign_second = (sign.reindex(codes, fill_value=0).to_numpy() for sign in signs)
    q_value = q_values.reindex(codes, fill_value=1.0).to_numpy()
    first, second = _partial_correlations(dataset, sides, design, test, pairs)
    different = q_value <= fdr
    stronger = np.where(np.abs(first) > np.abs(second), sides.first.name, sides.second.name)
    edges = pd.DataFrame(
        {
            "a": pairs[:, 0],
            "b": pairs[:, 1],
            "status": np.select(
                [different, sign_first * sign_second > 0], STATUSES[:2], STATUSES[2]
            ),
            "stronger_in": np.where(different, stronger, ""),
            "q_value": q_value,
            "partial_first": first,
            "partial_second": second,
            "called_first": sign_first != 0,
            "called_second": sign_second != 0,
            "tested": np.isin(codes, q_values.index),
        }
    )
    edges = edges.iloc[np.lexsort([-np.abs(first - second), q_value])].reset_index(drop=True)
    return Comparison(*sides.sides, fdr, edges, len(test.pairs), tuple(notes), dataset.genes)


def null_check(
    dataset: Dataset,
    a: str,
    b: str | None = None,
    *,
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> NullCheck:
    """Run the whole test again on `shuffled_dataset`, where every difference is due to chance."""
    check_rate(fdr)
    context = context or Context()
    true = difference_test(dataset, a, b, context=context.part(0, 0.5))
    shuffled = shuffled_dataset(dataset, a, b, seed=seed)
    chance = difference_test(shuffled, a, b, context=context.part(0.5, 1))
    notes = _test_notes(dataset, PermutationDesign.of(dataset, contrast(dataset, a, b)), true)
    found, by_chance = (int((test.q_values <= fdr).sum()) for test in (true, chance))
    return NullCheck(found, by_chance, tuple(notes))


def _partial_correlations(
    dataset: Dataset, sides: Contrast, design: PermutationDesign, test: DifferenceTest, pairs: Ints
) -> list[Floats]:
    """The pairs' partial correlations on the first side, and on the second."""
    with one_blas_thread():
        partial = [fit.partial_correlations(pairs) for fit in side_fits(dataset, design, test)]
    return partial if design.samples[0] in sides.first.samples else partial[::-1]


def _test_notes(dataset: Dataset, design: PermutationDesign, test: DifferenceTest) -> list[Note]:
    notes = []
    if too_small(design):
        text = f"No single edge was tested, which takes {FEWEST_SUBJECTS} subjects a side"
        return [Note(text, caution=True)]
    if off := [dataset.genes[gene] for gene in np.flatnonzero(test.off)]:
        text = f"Left {count(len(off), 'gene')} untested, for being switched off on one side"
        notes.append(Note(text, tuple(off), caution=True))
    if len(np.unique(design.subject)) < len(design.subject):
        notes.append(Note("Labels were shuffled by subject"))
    for factor in confounders(dataset):
        if np.isin(dataset.hierarchy[factor.condition].samples, design.samples).any():
            text = f"{factor.finding}. Differences that it accounts for are not reported"
            notes.append(Note(text, factor.samples, caution=True))
    if (kept := design.kept_contrast) > WEAK_SHUFFLE:
        text = (
            f"Many subjects have no counterpart on the other side, so a shuffle keeps {kept:.0%} "
            "of any real difference. The test finds less for it, and the null check may find more"
        )
        notes.append(Note(text, caution=True))
    return notes


def _called_signs(result: Result, side: Side, notes: list[Note]) -> pd.Series:
    """The sign of each edge of a side, by its pair's code.

    A side without a network of its own takes the vote of the networks inside it, by sample count.
    """
    voters = _networks_inside(result, side)
    if not voters:
        notes.append(Note(f"This run has no network for {side.name}, so no edge counts as shared"))
        return pd.Series(index=np.empty(0, dtype=np.int64), dtype=float)
    if voters[0].size < side.size:
        text = (
            f"This run has no network for {side.name}. An edge counts as called there when the "
            "networks that hold it cover most of these conditions' samples"
        )
        notes.append(Note(text, tuple(voter.name for voter in voters)))
    votes = []
    for voter in voters:
        network = result.networks[voter.name]
        signed = np.copysign(voter.size, network.edges["partial_correlation"].to_numpy())
        votes.append(pd.Series(signed, index=pair_codes(network.ends)))
    total = pd.concat(votes).groupby(level=0).sum()
    return np.sign(total[total.abs() > sum(voter.size for voter in voters) / 2])


def _networks_inside(result: Result, side: Side) -> list[Condition]:
    """The side's own network, or else the largest learned conditions that make it up."""
    hierarchy = result.dataset.hierarchy
    if side.name in result.networks:
        return [hierarchy[side.name]]
    free, inside = side.samples, []
    for condition in hierarchy:
        if condition.name in result.networks and np.isin(condition.samples, free).all():
            inside.append(condition)
            free = np.setdiff1d(free, condition.samples)
    return inside
