"""Split a network into its components or its communities, as named lists of genes."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, names_of, with_edges
from engine.analysis.graphs import graph_of, linked_components
from engine.arrays import Ints
from engine.execution import Context
from engine.messages import InputError, Note
from engine.results.result import Result
from engine.settings import GeneSets

WALK_STEPS = 10
LARGEST_COMPONENT = 10_000
"""Walktrap needs memory for the square of a component's size."""


def components(result: Result, network: str) -> GeneSets:
    """The connected parts with an edge, as 'Component 1', 'Component 2', … by falling size."""
    graph = graph_of(len(result.genes), _pairs(result, network))
    return _named(result, "Component", linked_components(graph))


def component_table(result: Result, networks: Sequence[str] | None = None) -> Findings:
    """The components of the named networks, or of all, the largest first."""
    notes: list[Note] = []
    rows = [
        {"network": network, "component": name, "size": len(genes), "genes": genes}
        for network in with_edges(result, networks, notes)
        for name, genes in components(result, network).items()
    ]
    table = pd.DataFrame(rows).sort_values("size", ascending=False, kind="stable")
    return Findings(table.reset_index(drop=True), tuple(notes))


def communities(result: Result, network: str, context: Context | None = None) -> GeneSets:
    """Walktrap's communities (Pons and Latapy 2005) at the greatest modularity, by falling size.

    Genes with no edge are in none. Time grows with the square of the genes, so this is a stage.
    """
    pairs, context = _pairs(result, network), context or Context()

    def walktrap() -> list[list[int]]:
        context.part(0, 1, f"Finding communities in {network}").report(0)
        linked, ends = np.unique(pairs, return_inverse=True)
        graph = graph_of(len(linked), ends.reshape(-1, 2))
        if (size := max(graph.connected_components().sizes())) > LARGEST_COMPONENT:
            raise InputError(
                f"Communities are limited to {LARGEST_COMPONENT:,} connected genes, and {network} "
                f"has {size:,}. Learn with fewer genes."
            )
        clustering = graph.community_walktrap(steps=WALK_STEPS).as_clustering()
        return [linked[members].tolist() for members in clustering]

    return _named(result, "Community", context.cached(("walktrap", pairs), walktrap))


def _pairs(result: Result, network: str) -> Ints:
    return with_edges(result, [network], [])[network].ends


def _named(result: Result, noun: str, parts: Iterable[list[int]]) -> GeneSets:
    return {
        f"{noun} {number}": names_of(result.dataset, np.array(part))
        for number, part in enumerate(sorted(parts, key=len, reverse=True), start=1)
    }
