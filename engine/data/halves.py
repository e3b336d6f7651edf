"""Parts of a dataset: random halves of its subjects, and chosen samples and genes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Bools, Ints
from engine.data.dataset import Dataset, standardise_within
from engine.data.genes import members
from engine.data.hierarchy import Hierarchy


def draw_half(subjects: Sequence[Ints], random: np.random.Generator) -> list[Bools]:
    """Which of each condition's samples a half holds, given their `subjects`.

    Subjects stay whole. Those that span the same conditions are halved among themselves.
    """
    present = np.unique(np.concatenate(subjects))
    spans = [np.isin(present, own) for own in subjects]
    order = np.lexsort([random.permutation(len(present)), *spans])
    taken = present[order[random.integers(2) :: 2]]
    return [np.isin(own, taken) for own in subjects]


def halves(dataset: Dataset, random: np.random.Generator) -> tuple[Dataset, Dataset]:
    """Two datasets with no subject in common, each with half of every condition."""
    groups = members(dataset.hierarchy.groups)
    drawn = draw_half([dataset.subjects[rows] for rows in groups], random)
    first = np.zeros(len(dataset.values), dtype=bool)
    first[np.concatenate(groups)] = np.concatenate(drawn)
    return subset(dataset, np.flatnonzero(first)), subset(dataset, np.flatnonzero(~first))


def subset(dataset: Dataset, rows: Ints, columns: Ints | None = None) -> Dataset:
    """These samples, and these genes or all, with the values standardised again."""
    columns = np.arange(len(dataset.genes)) if columns is None else columns
    paths = tuple(dataset.hierarchy.paths[row] for row in rows)
    hierarchy = Hierarchy(dataset.hierarchy.levels, paths)
    return replace(
        dataset,
        genes=tuple(dataset.genes[column] for column in columns),
        sheet=dataset.sheet.iloc[rows],
        expression=dataset.expression[rows][:, columns],
        values=standardise_within(dataset.values[rows][:, columns], dataset.centred_groups[rows]),
        subjects=dataset.subjects[rows],
        hierarchy=hierarchy,
        effects=round(dataset.effects * len(rows) / len(dataset.values)),
    )
