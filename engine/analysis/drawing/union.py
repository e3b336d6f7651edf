"""Several networks' pairs side by side, for drawing them on one layout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis.drawing.atlas import WIDE, Atlas, atlas
from engine.analysis.drawing.layout import positions
from engine.analysis.pairs import code_pairs, pair_codes
from engine.arrays import Bools, Floats, Ints
from engine.results.result import Result

EDGES_A_GENE = 3
"""A layout follows only the strongest edges, since more would pull it into a ball."""


@dataclass(frozen=True, eq=False)
class EdgeUnion:
    """e pairs (`ends`, e × 2) in K networks. The other arrays are e × K, and 0 where one is absent.

    The pairs come by their best rank in any network, so a prefix treats all networks alike.
    """

    networks: tuple[str, ...]
    ends: Ints
    partial_correlation: Floats
    evidence: Floats
    called: Bools
    tentative: Bools

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, rows: slice | Bools | Ints) -> "EdgeUnion":
        arrays = self.ends, self.partial_correlation, self.evidence, self.called, self.tentative
        return EdgeUnion(self.networks, *(array[rows] for array in arrays))  # type: ignore[arg-type]

    @property
    def edges(self) -> "EdgeUnion":
        """The pairs that some network calls."""
        return self[np.asarray(self.called.any(axis=1))]

    def among(self, genes: Ints) -> "EdgeUnion":
        return self[np.asarray(np.isin(self.ends, genes).all(axis=1))]

    def around(self, genes: Ints) -> Ints:
        """The genes, and all that are paired with one of them."""
        return np.union1d(genes, self.ends[np.isin(self.ends, genes).any(axis=1)])

    def layout(self, genes: Ints) -> Floats:
        """Positions for the sorted `genes`, from the strongest edges among them."""
        own = self.among(genes)
        ends = own.ends[(own.called | own.tentative).any(axis=1)]
        ends = ends[: EDGES_A_GENE * max(len(genes), 50)]
        return positions(len(genes), np.searchsorted(genes, ends))


def union(result: Result, networks: Sequence[str]) -> EdgeUnion:
    column = result.edge_rule[0]
    tables = [result.network(name).pairs for name in networks]
    codes = [pair_codes(table[["a", "b"]].to_numpy()) for table in tables]
    every = np.unique(np.concatenate(codes))
    partial, evidence = np.zeros((2, len(every), len(tables)))
    (called, tentative), rank = np.zeros((2, *partial.shape), bool), np.full(len(every), len(every))
    for k, (table, code) in enumerate(zip(tables, codes, strict=True)):
        rows = np.searchsorted(every, code)
        partial[rows, k], called[rows, k] = table["partial_correlation"], table["called"]
        tentative[rows, k] = table.get("tentative", False)
        strength = np.abs(partial[rows, k])
        evidence[rows, k] = strength if column == "strength" else table[column]
        best_first = rows[np.lexsort((-strength, -evidence[rows, k].round(2)))]
        rank[best_first] = np.minimum(rank[best_first], np.arange(len(rows)))
    order = np.lexsort((rank, ~tentative.any(axis=1) & ~called.any(axis=1), ~called.any(axis=1)))
    ends = code_pairs(every[order])
    columns = partial[order], evidence[order], called[order], tentative[order]
    return EdgeUnion(tuple(networks), ends, *columns)


def run_atlas(result: Result, aspect: float = WIDE) -> Atlas:
    """One map of the genes for all of a run's networks, whatever the cut."""
    edges = union(result.at_cut(result.parameters.edge_rule()[1]), list(result.networks)).edges
    return atlas(result.module_labels, edges.ends[: EDGES_A_GENE * len(result.genes)], aspect)
