"""Match a second cohort's genes and conditions to a run's, or split the run's own subjects."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import FEWEST_POOLED, Dataset, standardise
from engine.data.halves import halves, subset
from engine.data.hierarchy import Condition, Hierarchy
from engine.data.samples import label_key
from engine.execution import Context
from engine.learning import learn_again
from engine.messages import InputError, Note, count, some
from engine.results.result import Result

FEWEST_SHARED = 5
SAME_SAMPLE = 0.999


@dataclass(frozen=True, eq=False)
class Cohorts:
    """A run, and a `second` dataset with the run's genes and labels. Genes not `shared` are 0."""

    result: Result
    second: Dataset
    shared: Bools
    notes: tuple[Note, ...]

    def samples(self, name: str) -> Ints:
        """The second cohort's rows in one of the run's conditions."""
        path = self.result.dataset.hierarchy[name].path
        return np.flatnonzero([own[: len(path)] == path for own in self.second.hierarchy.paths])

    @property
    def networks(self) -> list[str]:
        """The run's networks for which the second cohort has samples enough."""
        return [name for name in self.result.networks if len(self.samples(name)) >= FEWEST_POOLED]

    def values(self, name: str) -> tuple[Floats, Floats]:
        """A condition's standardised values in each cohort."""
        first = self.result.dataset
        second = standardise(self.second.values[self.samples(name)])
        return first.standardised(first.hierarchy[name]), second

    @property
    def sizes(self) -> pd.DataFrame:
        rows = [(c.name, c.size, len(self.samples(c.name))) for c in self.result.dataset.hierarchy]
        return pd.DataFrame(rows, columns=["condition", "first_samples", "second_samples"])


def cohorts_of(result: Result, cohort: Dataset | None, seed: int, context: Context) -> Cohorts:
    """The run beside a cohort, or without one, a run on half of the subjects beside the rest."""
    first, notes = result.dataset, list[Note]()
    first.require_samples()
    if cohort is None:
        return _split(result, seed, context)
    cohort.require_samples()
    found = cohort.find(first.genes)
    columns = pd.Series({first.position[gene]: at for gene, at in found.items()}).drop_duplicates()
    if len(columns) < FEWEST_SHARED:
        raise InputError(
            f"The cohorts share {count(len(columns), 'gene')}, and need {FEWEST_SHARED}. The run "
            f"has names like {some(first.genes, 4)}, and the second cohort {some(cohort.genes, 4)}."
            " Give both the same kind of names, with a table of ids if need be."
        )
    shared = np.isin(np.arange(len(first.genes)), columns.index)
    lacking = tuple(np.array(first.genes)[~shared].tolist())
    text = f"The second cohort has {shared.sum():,} of the run's {count(len(shared), 'gene')}"
    notes.append(Note(f"{text}; it lacks those listed" if lacking else text, lacking))

    shape = len(cohort.values), len(shared)
    expression, values = np.full(shape, np.median(cohort.expression[0])), np.zeros(shape)
    expression[:, columns.index] = cohort.expression[:, columns]
    values[:, columns.index] = cohort.values[:, columns]
    paths = _paths(first.hierarchy, cohort, notes)
    rows: Ints = np.flatnonzero([path is not None for path in paths])
    rows = _new_samples(first.expression[:, shared], expression[:, shared], rows, cohort, notes)
    levels = tuple(map(str, range(max(len(path or ()) for path in paths))))
    hierarchy = Hierarchy(levels, tuple(path or () for path in paths))
    aligned = replace(
        cohort, genes=first.genes, expression=expression, values=values, hierarchy=hierarchy
    )
    return _checked(Cohorts(result, subset(aligned, rows), shared, tuple(notes)))


def _split(result: Result, seed: int, context: Context) -> Cohorts:
    if len(np.unique(result.dataset.subjects)) < 2 * FEWEST_POOLED:
        raise InputError(f"A split in halves takes {2 * FEWEST_POOLED} subjects. Give a cohort.")
    half, other = halves(result.dataset, np.random.default_rng(seed))
    again = learn_again(result, half, context)
    text = (
        f"There is no second cohort, so the networks were learned again on {len(half.values):,} "
        f"samples, and are checked on the {len(other.values):,} of the other subjects. Half of "
        "the samples find less, and modules have new names"
    )
    return _checked(Cohorts(again, other, np.ones(len(result.genes), dtype=bool), (Note(text),)))


def _checked(cohorts: Cohorts) -> Cohorts:
    if (size := len(cohorts.second.values)) < FEWEST_POOLED:
        raise InputError(f"A second cohort needs {FEWEST_POOLED} matching samples, and has {size}.")
    if left := tuple(name for name in cohorts.result.networks if name not in cohorts.networks):
        text = f"Left out the networks with under {FEWEST_POOLED} samples in the second cohort"
        return replace(cohorts, notes=(*cohorts.notes, Note(text, left)))
    return cohorts


def _paths(run: Hierarchy, cohort: Dataset, notes: list[Note]) -> list[tuple[str, ...] | None]:
    """Each sample's deepest condition of the run, then its other labels. None if it has none."""
    named = [condition for condition in run if condition.path]
    own = cohort.hierarchy.paths if cohort.hierarchy.levels else _sheet_paths(run, cohort, notes)
    if not named or not any(own):
        if named:
            text = "The second cohort has no conditions like the run's, so only 'all' is checked"
            notes.append(Note(text, tuple(condition.name for condition in named), caution=True))
        return list(own)

    def fits(condition: Condition, keys: set[str]) -> bool:
        needed = condition.path[-1:] if condition.name == condition.path[-1] else condition.path
        return keys.issuperset(map(label_key, needed))

    placed: dict[tuple[str, ...], tuple[str, ...] | None] = {}
    for path in set(own):
        fitting = [c.path for c in named if fits(c, set(map(label_key, path)))]
        home = max(fitting, key=len, default=())
        others = (label for label in path if label_key(label) not in map(label_key, home))
        placed[path] = (*home, *others) if home else None
    strange = sorted("/".join(path) or "no label" for path, home in placed.items() if not home)
    if len(strange) == len(placed):
        raise InputError(
            f"No condition matches. The run has {some((c.name for c in named), 12)}, and the second"
            f" cohort has {some(strange, 12)}. Group it by another column, or rename its labels."
        )
    if strange:
        notes.append(Note("Left out the second cohort's samples of other conditions", (*strange,)))
    return [placed[path] for path in own]


def _sheet_paths(run: Hierarchy, cohort: Dataset, notes: list[Note]) -> list[tuple[str, ...]]:
    """For each of the run's levels, the column of that name, or else the one with its labels."""
    sheet, chosen = cohort.sheet, []
    for depth, level in enumerate(run.levels, 1):
        labels = {label_key(c.path[-1]) for c in run if c.depth == depth}
        hits = {name: len(labels & set(map(label_key, set(sheet[name])))) for name in sheet}
        best = [name for name, hit in hits.items() if hit == max(hits.values()) > 0]
        best = [n for n, hit in hits.items() if hit and label_key(n) == label_key(level)] or best
        if len(best) > 1:
            raise InputError(
                f"The second cohort's columns {some(best)} all hold labels of '{level}'. Say "
                "which to group its samples by (--by)."
            )
        chosen += [name for name in best if name not in chosen]
    if chosen:
        notes.append(Note(f"Grouped the second cohort by {some(chosen)}"))
    return [tuple(filter(None, row)) for row in sheet[chosen].to_numpy().tolist()]


def _new_samples(
    first: Floats, second: Floats, rows: Ints, cohort: Dataset, notes: list[Note]
) -> Ints:
    """The rows that are not samples of the run too, which would confirm their own findings."""
    genes = slice(None, None, 1 + first.shape[1] // 200)
    mean = first[:, genes].mean(axis=0)
    old, new = (standardise((part[:, genes] - mean).T) for part in (first, second[rows]))
    blocks = np.array_split(new, 1 + len(rows) // 1000, axis=1)
    closest = np.concatenate([(old.T @ block).max(axis=0) for block in blocks])
    seen = closest > SAME_SAMPLE * len(old)
    if len(old) < 20 or not seen.any():
        return rows
    if seen.all():
        text = "These are the run's own samples, so their agreement is no evidence"
        notes.append(Note(text, caution=True))
        return rows
    text = f"Left out {count(seen.sum(), 'sample')} that the run was learned from"
    notes.append(Note(text, tuple(cohort.sheet.index[rows[seen]]), caution=True))
    return rows[~seen]
