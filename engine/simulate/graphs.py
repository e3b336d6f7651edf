"""Random graphs, as symmetric boolean matrices."""

from contextlib import suppress

import numpy as np
from numpy.random import Generator

from engine.arrays import Bools


def lfr_graph(genes: int, rng: Generator) -> Bools:
    """A modular graph with power-law degrees (Lancichinetti, Fortunato and Radicchi 2008)."""
    import networkx as nx

    while True:
        # Now and then the degrees that were drawn do not fit the communities.
        with suppress(nx.ExceededMaxIterations):
            graph = nx.LFR_benchmark_graph(
                genes,
                tau1=3,
                tau2=2,
                mu=0.08,
                average_degree=4,
                max_degree=30,
                min_community=15,
                max_community=60,
                seed=int(rng.integers(2**32)),
            )
            return nx.to_numpy_array(graph, range(genes), dtype=bool) & ~np.eye(genes, dtype=bool)


def grow(graph: Bools, genes: int, rng: Generator, appeal: int = 1) -> Bools:
    """Add genes one by one, each with one edge to a gene drawn ∝ its degree + `appeal`."""
    grown = np.pad(graph, (0, genes))
    for new in range(len(graph), len(grown)):
        odds = grown[:new].sum(axis=1) + appeal
        old = rng.choice(new, p=odds / odds.sum())
        grown[new, old] = grown[old, new] = True
    return grown


def scale_free_tree(genes: int, rng: Generator) -> Bools:
    """A Barabási–Albert graph with one edge a gene, its genes in random order."""
    order = rng.permutation(genes)
    return grow(~np.eye(2, dtype=bool), genes - 2, rng, appeal=0)[np.ix_(order, order)]
