"""The two sets of samples that a comparison sets against each other, and how to shuffle them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from engine.arrays import Ints
from engine.data.dataset import FEWEST_COMPARED, Dataset, standardise
from engine.data.hierarchy import ROOT, Condition, Hierarchy
from engine.messages import InputError, Note, count
from engine.records import record


@record
class Side:
    """A condition, or what is left of one. `samples` indexes the dataset's rows."""

    name: str
    samples: Ints

    @property
    def size(self) -> int:
        return len(self.samples)


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two sides that share no sample."""

    first: Side
    second: Side
    notes: tuple[Note, ...] = ()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second


def contrast(dataset: Dataset, a: str, b: str | None, least: int | None = None) -> Contrast:
    """Set condition `a` against `b`, or against all other samples if `b` is None.

    Where one contains the other, the outer one gives way to what is left of it. Each side needs
    `least` subjects or, by default, as many samples as a network.
    """
    hierarchy = dataset.hierarchy
    chosen = hierarchy[a], hierarchy[ROOT if b is None else b]
    sides = [Side(condition.name, condition.samples) for condition in chosen]
    notes = []
    inner, outer = sorted(chosen, key=lambda condition: -condition.depth)
    if inner.path[: outer.depth] == outer.path:
        if inner.size == outer.size:
            alike = f"{a} holds every sample" if b is None else f"{a} and {b} are the same samples"
            raise InputError(f"{alike}, so there is nothing to compare. Choose another condition.")
        rest = sides[chosen.index(outer)] = _remainder(hierarchy, outer, inner)
        if b is not None:
            text = f"{outer.name} contains {inner.name}, which is therefore compared with the other"
            notes.append(Note(f"{text} {count(rest.size, 'sample')} of {outer.name}", (rest.name,)))
    for side in sides:
        size = len(np.unique(dataset.subjects[side.samples])) if least else side.size
        if size < (needed := least or dataset.preparation.min_samples):
            raise InputError(
                f"A comparison needs {needed} {'subjects' if least else 'samples'} a side, and "
                f"'{side.name}' has {size}. "
                "Choose a larger condition."
            )
    return Contrast(sides[0], sides[1], tuple(notes))


def _remainder(hierarchy: Hierarchy, outer: Condition, inner: Condition) -> Side:
    samples = np.setdiff1d(outer.samples, inner.samples)
    same = (c.name for c in hierarchy if np.array_equal(c.samples, samples))
    name = "the rest" if outer.name == ROOT else f"the rest of {outer.name}"
    return Side(next(same, name), samples)


@dataclass(frozen=True, eq=False)
class PermutationDesign:
    """The places of a contrast's n samples. A shuffle moves samples, and places keep their labels.

    For each place: its row in the dataset (ascending), its side (0 or 1), the group that it is
    standardised in, and its subject.
    """

    samples: Ints
    side: Ints
    group: Ints
    subject: Ints

    @classmethod
    def of(cls, dataset: Dataset, sides: Contrast) -> "PermutationDesign":
        """Side 0 holds the earliest sample, so A against B has the design of B against A."""
        early, late = sorted((side.samples for side in sides.sides), key=min)
        samples = np.union1d(early, late)
        side = np.isin(samples, late).astype(np.int64)
        group = dataset.hierarchy.groups[samples] if dataset.preparation.centre_within else side
        return cls(samples, side, group, dataset.subjects[samples])

    @cached_property
    def groups(self) -> list[list[Ints]]:
        """For each side, the places of each of its groups."""
        return [
            [np.flatnonzero(self.group == g) for g in np.unique(self.group[self.side == side])]
            for side in (0, 1)
        ]

    @cached_property
    def _blocks(self) -> list[tuple[bool, Ints]]:
        """Places as subjects × samples, by number of samples and by whether they span the sides."""
        blocks: dict[tuple[bool, int], list[Ints]] = {}
        for subject in np.unique(self.subject):
            places = np.flatnonzero(self.subject == subject)
            blocks.setdefault((bool(np.ptp(self.side[places])), len(places)), []).append(places)
        return [(spans, np.array(block)) for (spans, _), block in blocks.items()]

    def shuffle(self, rng: Generator) -> Ints:
        """For each place, the place whose sample moves there.

        A subject with samples on both sides has them shuffled among themselves. Other subjects move
        whole, trading places with those who gave as many samples.
        """
        order = np.arange(len(self.samples))
        for spans, places in self._blocks:
            order[places] = rng.permuted(places, axis=1) if spans else rng.permutation(places)
        return order

    @property
    def kept_contrast(self) -> float:
        """The share of a real difference that is left after an average shuffle."""
        drawn = np.empty(len(self.side))
        for spans, places in self._blocks:
            drawn[places] = self.side[places].mean(axis=1 if spans else None, keepdims=True)
        return float(drawn[self.side == 1].mean() - drawn[self.side == 0].mean())


def shuffled_dataset(dataset: Dataset, a: str, b: str | None, *, seed: int = 0) -> Dataset:
    """The dataset with the labels of two conditions shuffled among their samples, by subject.

    The shuffle follows standardisation, so the conditions' mean levels do not turn into edges.
    """
    dataset.require_samples()
    sides = contrast(dataset, a, b)
    design = PermutationDesign.of(dataset, sides)
    values = dataset.values.copy()
    moved = design.samples[design.shuffle(np.random.default_rng(seed))]
    groups = [places for side in design.groups for places in side]
    for rows in [design.samples[g] for g in groups] + [moved[g] for g in groups]:
        values[rows] = standardise(values[rows])
    source = np.arange(len(values))
    source[moved] = design.samples
    levels = dataset.hierarchy.levels
    labels = {level: dataset.sheet[level].to_numpy()[source] for level in levels}
    text = f"The labels of {sides.first.name} and {sides.second.name} were shuffled (seed {seed})"
    return replace(
        dataset,
        sheet=dataset.sheet.assign(**labels),
        values=values,
        hierarchy=Hierarchy(levels, tuple(dataset.hierarchy.paths[row] for row in source)),
        notes=(*dataset.notes, Note(text, caution=True)),
    )


def comparable(hierarchy: Hierarchy, depth: int) -> list[str]:
    """The conditions of a level that are large enough for their activity to be compared.

    Args:
        hierarchy: A dataset's.
        depth: The level, where 1 is the top.
    """
    most = hierarchy.root.size - FEWEST_COMPARED
    return [c.name for c in hierarchy.level(depth) if FEWEST_COMPARED <= c.size <= most]


def suggested_pairs(
    hierarchy: Hierarchy, names: Sequence[str], first: str | None = None
) -> list[tuple[str, str | None]]:
    """One condition against each other, those of another branch and then the larger ones first.

    Args:
        hierarchy: A dataset's.
        names: The conditions. One alone stands against the rest.
        first: The one in focus. The default is the largest.
    """
    own = hierarchy[first or max(names, key=lambda name: hierarchy[name].size)]
    others = [hierarchy[name] for name in names if name != own.name]
    others.sort(key=lambda other: (other.parent == own.parent, -other.size))
    return [(own.name, other.name) for other in others] or [(own.name, None)]
