"""The tree of conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Ints
from engine.messages import InputError, some
from engine.records import record

ROOT = "all"


@record
class Condition:
    """A node of the hierarchy. `samples` indexes the dataset's rows, descendants' included."""

    name: str
    path: tuple[str, ...]
    parent: str | None
    samples: Ints

    @property
    def size(self) -> int:
        return len(self.samples)

    @property
    def depth(self) -> int:
        return len(self.path)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Conditions nested by the sheet's columns `levels`. It iterates parents first, depth first.

    `paths` gives each sample's labels from the top. A path is short where a sample's lower labels
    are unknown: that sample belongs to an inner node only.
    """

    levels: tuple[str, ...]
    paths: tuple[tuple[str, ...], ...]

    @cached_property
    def _conditions(self) -> dict[str, Condition]:
        below = defaultdict(list)
        for sample, path in enumerate(self.paths):
            for depth in range(len(path) + 1):
                below[path[:depth]].append(sample)
        names = _names(sorted(below))
        return {
            name: Condition(name, path, names[path[:-1]] if path else None, np.array(below[path]))
            for path, name in names.items()
        }

    def __iter__(self) -> Iterator[Condition]:
        return iter(self._conditions.values())

    def __repr__(self) -> str:
        return f"<Hierarchy of {some((f'{c.name} (n = {c.size:,})' for c in self), 12)}>"

    def __len__(self) -> int:
        return len(self._conditions)

    def __getitem__(self, name: str) -> Condition:
        if name not in self._conditions:
            known = some(self._conditions, 30)
            raise InputError(f"There is no condition '{name}'. The conditions are: {known}.")
        return self._conditions[name]

    @property
    def root(self) -> Condition:
        return self[ROOT]

    def children(self, name: str) -> list[Condition]:
        return [condition for condition in self if condition.parent == name]

    def level(self, depth: int) -> list[Condition]:
        """The conditions at `depth` (0 is the root), and the leaves of branches that end above."""
        parents = {condition.parent for condition in self}
        return [c for c in self if c.depth == depth or (c.depth < depth and c.name not in parents)]

    @property
    def leaves(self) -> list[Condition]:
        return self.level(len(self.levels))

    @cached_property
    def groups(self) -> Ints:
        """For each sample, a number that it shares with the samples that have the same labels."""
        numbers = {path: number for number, path in enumerate(sorted(set(self.paths)))}
        return np.array([numbers[path] for path in self.paths])


def _names(paths: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Call a condition by its label, or by its path where that label repeats."""
    labels = Counter(path[-1] if path else ROOT for path in paths)
    names: dict[tuple[str, ...], str] = {(): ROOT}
    for path in filter(None, paths):
        name = path[-1] if labels[path[-1]] == 1 else "/".join(path)
        names[path] = f"{ROOT}/{ROOT}" if name == ROOT else name
    if clashes := [name for name, uses in Counter(names.values()).items() if uses > 1]:
        raise InputError(
            f"Two conditions would both be called '{clashes[0]}'. Remove the '/' from that label."
        )
    return names
