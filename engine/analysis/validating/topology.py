"""A network's shape, beside that of random graphs with as many genes and edges."""

import igraph
import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, Names, with_edges
from engine.analysis.graphs import graph_of, seeded
from engine.messages import Note
from engine.results.result import Result

DRAWS = 3


def graph_properties(result: Result, networks: Names = None, *, seed: int = 0) -> Findings:
    """Three rows a network, told apart by `graph`: its own, and the means of two random models.

    `clustering` averages over the genes with two edges or more. What is undefined, such as the
    assortativity of a graph whose degrees are all equal, is 0.
    """
    notes: list[Note] = []
    genes, rows = len(result.genes), []
    for name, network in with_edges(result, networks, notes).items():
        pairs = network.ends
        arrivals = _arrivals(genes, len(pairs))
        with seeded(seed):
            graphs = {
                "Learned": [graph_of(genes, pairs)],
                "Erdős–Rényi": [
                    igraph.Graph.Erdos_Renyi(genes, m=len(pairs)) for _ in range(DRAWS)
                ],
                "Barabási–Albert": [igraph.Graph.Barabasi(genes, arrivals) for _ in range(DRAWS)],
            }
        for kind, drawn in graphs.items():
            rows += [{"network": name, "graph": kind} | _properties(graph) for graph in drawn]
    means = pd.DataFrame(rows).fillna(0).groupby(["network", "graph"], sort=False).mean()
    return Findings(means.reset_index().astype({"edges": int}), tuple(notes))


def degree_distribution(result: Result, networks: Names = None) -> Findings:
    """For each degree that occurs: its `genes`, their `share`, and the share with at least it."""
    notes: list[Note] = []
    tables = []
    for name, network in with_edges(result, networks, notes).items():
        degrees, genes = np.unique(network.degrees(len(result.genes)), return_counts=True)
        share = genes / genes.sum()
        columns = {"network": name, "degree": degrees, "genes": genes, "share": share}
        tables.append(pd.DataFrame(columns | {"share_at_least": share[::-1].cumsum()[::-1]}))
    return Findings(pd.concat(tables, ignore_index=True), tuple(notes))


def _properties(graph: igraph.Graph) -> dict[str, float]:
    return {
        "edges": graph.ecount(),
        "density": graph.density(),
        "transitivity": graph.transitivity_undirected(),
        "clustering": graph.transitivity_avglocal_undirected(),
        "assortativity": graph.assortativity_degree(),
        "max_degree": graph.maxdegree(),
        "largest_component": max(graph.connected_components().sizes()),
    }


def _arrivals(genes: int, edges: int) -> list[int]:
    """How many edges each new node brings, as evenly as can be, so that they total `edges`."""
    earlier = np.arange(genes)
    totals = earlier * (2 * genes - earlier - 1) / 2
    each = np.interp(edges, totals, earlier)
    return np.diff(np.rint(np.minimum(earlier, each).cumsum()), prepend=0).astype(int).tolist()
