"""Split a network into its components or its communities, as named lists of genes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, Names, names_of, one_network, with_edges
from engine.analysis.graphs import graph_of, linked_components, seeded
from engine.execution import Context
from engine.messages import Note
from engine.results.result import Result

WALK_STEPS = 10
MOST_WALKED = 10_000
"""Walktrap needs memory for the square of a component's size."""


def components(result: Result, networks: Names = None) -> Findings:
    """The connected parts with an edge, the largest first: 'Component 1', 'Component 2', …"""
    notes: list[Note] = []
    tables = [
        _table(result, name, "component", linked_components(graph_of(len(result.genes), net.ends)))
        for name, net in with_edges(result, networks, notes).items()
    ]
    table = pd.concat(tables).sort_values("size", ascending=False, kind="stable", ignore_index=True)
    return Findings(table, tuple(notes))


def communities(
    result: Result, network: str | None = None, *, context: Context | None = None
) -> Findings:
    """Walktrap's communities (Pons and Latapy 2005) at the greatest modularity, the largest first.

    Genes with no edge are in none. Past `MOST_WALKED` linked genes, the Leiden algorithm (Traag et
    al. 2019) maximises the modularity instead.
    """
    network = one_network(result, network)
    pairs, context = result.networks[network].ends, context or Context()

    def split() -> list[list[int]]:
        context.part(0, 1, f"Finding communities in {network}").report(0)
        linked, ends = np.unique(pairs, return_inverse=True)
        graph = graph_of(len(linked), ends.reshape(-1, 2))
        if len(linked) > MOST_WALKED:
            with seeded():
                clustering = graph.community_leiden("modularity")
        else:
            clustering = graph.community_walktrap(steps=WALK_STEPS).as_clustering()
        return [linked[members].tolist() for members in clustering]

    parts = context.cached(("communities", pairs), split)
    return Findings(_table(result, network, "community", parts))


def _table(result: Result, network: str, noun: str, parts: Iterable[list[int]]) -> pd.DataFrame:
    genes = [names_of(result.dataset, np.array(p)) for p in sorted(parts, key=len, reverse=True)]
    names = [f"{noun.capitalize()} {number + 1}" for number in range(len(genes))]
    return pd.DataFrame({"network": network, noun: names, "size": map(len, genes), "genes": genes})
