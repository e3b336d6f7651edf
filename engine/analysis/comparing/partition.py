"""The papers' plain partition: edges, by the exact set of conditions whose networks hold them.

An edge that one network calls and another does not is often chance, so this view describes the
networks and claims nothing about the conditions. `engine.analysis.comparing.differences` does that.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from engine.analysis.graphs import graph_of, linked_components
from engine.analysis.pairs import code_pairs, pair_codes
from engine.arrays import Bools, Ints
from engine.messages import InputError, some
from engine.records import record
from engine.results.result import Result


@record
class Part:
    """The `pairs` (m × 2) that these `conditions` hold, and no other in the partition."""

    conditions: tuple[str, ...]
    pairs: Ints
    genes: tuple[str, ...]

    def hubs(self) -> pd.DataFrame:
        """Each `gene` on these edges with its `degree` among them, the highest first."""
        columns, degrees = np.unique(self.pairs, return_counts=True)
        table = pd.DataFrame({"gene": [self.genes[c] for c in columns], "degree": degrees})
        return table.sort_values("degree", ascending=False, kind="stable", ignore_index=True)

    def components(self) -> list[tuple[str, ...]]:
        """The genes of each connected component of these edges, the largest first."""
        linked = linked_components(graph_of(len(self.genes), self.pairs))
        return [tuple(self.genes[column] for column in members) for members in linked]


@record
class Partition:
    """Every edge of some networks: `pairs` (m × 2), and which conditions hold each (m × K)."""

    conditions: tuple[str, ...]
    pairs: Ints
    held: Bools
    genes: tuple[str, ...]

    def sizes(self) -> pd.DataFrame:
        """The bars of an UpSet plot: each part's `conditions` and `edges`, the largest first."""
        packed = np.ascontiguousarray(np.packbits(self.held, axis=1))
        patterns = packed.view(f"V{packed.shape[1]}").ravel()
        _, examples, edges = np.unique(patterns, return_index=True, return_counts=True)
        names = np.array(self.conditions, dtype=object)
        holders = [tuple(names[self.held[example]]) for example in examples]
        table = pd.DataFrame({"conditions": holders, "edges": edges})[::-1]
        return table.sort_values("edges", ascending=False, kind="stable", ignore_index=True)

    def part(self, conditions: Iterable[str]) -> Part:
        """The edges that exactly these conditions hold."""
        chosen = set(conditions)
        if unknown := sorted(chosen - set(self.conditions)):
            raise InputError(
                f"This partition is of {some(self.conditions, 30)}, without {some(unknown)}."
            )
        exact = (self.held == [name in chosen for name in self.conditions]).all(axis=1)
        ordered = tuple(name for name in self.conditions if name in chosen)
        return Part(ordered, self.pairs[exact], self.genes)


def partition(result: Result, conditions: Sequence[str]) -> Partition:
    """Partition the edges of these conditions' networks.

    Args:
        conditions: The networks' names.
    """
    names = tuple(dict.fromkeys(conditions))
    if not names:
        raise InputError(f"Choose at least one of the networks: {some(result.networks, 30)}.")
    codes = [pair_codes(result.network(name).ends) for name in names]
    union, rows = np.unique(np.concatenate(codes), return_inverse=True)
    held = np.zeros((len(union), len(names)), dtype=bool)
    held[rows, np.repeat(np.arange(len(names)), [len(own) for own in codes])] = True
    return Partition(names, code_pairs(union), held, result.genes)
