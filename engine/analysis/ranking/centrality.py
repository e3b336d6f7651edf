"""How central each gene is in each network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import igraph
import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, Names, by_gene, check_range, with_edges
from engine.analysis.graphs import graph_of, linked_components, seeded
from engine.analysis.ranks import rank_differences, ranked, ranks_across
from engine.arrays import Floats
from engine.execution import Context
from engine.messages import InputError, Note
from engine.records import record
from engine.results.result import Result

TOP = 25
MOST_HUBS = 500

SEARCH_WORK = 500_000
"""Edges that igraph may visit in one call, during which no other Python thread runs."""


@dataclass(frozen=True)
class Measure:
    """A centrality. A `slow` one follows all shortest paths, so it is a cached stage."""

    summary: str
    compute: Callable[[igraph.Graph, Context], Sequence[float] | Floats]
    slow: bool = False


@record
class Centralities:
    """One measure, as genes × networks. A gene with no edge has 0."""

    measure: str
    values: pd.DataFrame
    notes: tuple[Note, ...] = ()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """1 is the most central gene of a network, and tied genes share their average rank."""
        return ranked(self.values)

    def hubs(self, top: int) -> pd.DataFrame:
        """Whether each gene is a hub of each network: it has an edge, and a rank up to `top`."""
        check_range("top", top, 1, MOST_HUBS)
        return (self.ranks <= top) & (self.values > 0)

    def table(self, top: int = TOP) -> pd.DataFrame:
        """Every gene's rank and centrality in each network, the most conserved hubs first.

        `hub_in` counts the networks where it is among the `top`. `change` is the score of
        `changes`.
        """
        hub_in = self.hubs(top).sum(axis=1)
        table = ranks_across(self.ranks).join(self.values.add_prefix(f"{self.measure}_in_"))
        table.insert(0, "hub_in", hub_in)
        table.insert(1, "conserved", hub_in == self.values.shape[1])
        return table.loc[hub_in.index[np.lexsort([self.ranks.mean(axis=1), -hub_in])]].reset_index()

    def changes(self) -> pd.DataFrame:
        """All genes, by how far their rank in one network stands out. This is no test."""
        if self.values.shape[1] < 2:
            raise InputError(
                "Comparing centrality needs two networks with edges. Choose another too."
            )
        return rank_differences(self.ranks)


def top_hubs(central: Centralities, top: int = TOP) -> Findings:
    """The genes that are a hub somewhere: in how many networks (`hub_in`), and whether in all.

    Args:
        central: What `centralities` returned.
    """
    hub_in = central.hubs(top).sum(axis=1)
    table = pd.DataFrame(
        {
            "hub_in": hub_in,
            "conserved": hub_in == central.values.shape[1],
            "best_rank": central.ranks.min(axis=1),
            "mean_rank": central.ranks.mean(axis=1),
        }
    )[hub_in > 0]
    table = table.sort_values(["hub_in", "mean_rank"], ascending=[False, True]).reset_index()
    tied = Note(
        f"So many genes tie for the highest {central.measure} that none is in the top {top}"
    )
    return Findings(table, central.notes if len(table) else (*central.notes, tied))


def centralities(
    result: Result,
    measure: str = "degree",
    networks: Names = None,
    *,
    context: Context | None = None,
) -> Centralities:
    """How central each gene is in each network. Edges have no sign or weight here."""
    if measure not in MEASURES:
        raise InputError(f"There is no centrality '{measure}'. Use one of: {', '.join(MEASURES)}.")
    notes: list[Note] = []
    chosen, context = with_edges(result, networks, notes), context or Context()
    values, split = {}, []
    for done, (name, network) in enumerate(chosen.items()):
        pairs = network.ends
        graph = graph_of(len(result.genes), pairs)
        step = context.part(done / len(chosen), (done + 1) / len(chosen), f"Measuring {name}")
        compute = partial(MEASURES[measure].compute, graph, step)
        key = ("centrality", measure, len(result.genes), pairs)
        linked = np.array(graph.degree()) > 0
        values[name] = linked * np.array(
            context.cached(key, compute) if MEASURES[measure].slow else compute()
        )
        if measure == "eigenvector" and (values[name][linked] == 0).any():
            split.append(name)
    if split:
        text = "Eigenvector centrality is 0 away from a network's most tightly knit component"
        notes.append(Note(text, tuple(split)))
    return Centralities(measure, by_gene(result.dataset, values), tuple(notes))


def _eigenvector(graph: igraph.Graph, _: Context) -> Floats:
    """The leading eigenvector, with maximum 1. Components that tie for it each get their own."""
    degrees = np.array(graph.degree())
    values, eigenvalues = np.zeros((2, graph.vcount()))
    for members in linked_components(graph):
        # No eigenvalue exceeds the largest degree, which rules most small components out.
        if degrees[members].max() > eigenvalues.max() - 1e-9:
            component = graph.induced_subgraph(members)
            with seeded():
                vector, eigenvalue = component.eigenvector_centrality(return_eigenvalue=True)
            values[members], eigenvalues[members] = vector, eigenvalue
    return np.round(values, 12) * (eigenvalues > eigenvalues.max() - 1e-9)


def _in_batches(graph: igraph.Graph, context: Context) -> Iterator[range]:
    size = max(1, SEARCH_WORK // (graph.ecount() + graph.vcount()))
    for start in range(0, graph.vcount(), size):
        context.report(start / graph.vcount())
        yield range(start, min(start + size, graph.vcount()))


def _betweenness(graph: igraph.Graph, context: Context) -> Floats:
    total = np.zeros(graph.vcount())
    for sources in _in_batches(graph, context):
        total += graph.betweenness(sources=sources)
    return total


def _closeness(graph: igraph.Graph, context: Context) -> Floats:
    return np.concatenate([graph.harmonic_centrality(v) for v in _in_batches(graph, context)])


MEASURES = {
    "degree": Measure("The number of a gene's edges.", lambda graph, _: graph.degree()),
    "eigenvector": Measure("High where a gene's neighbours are central too.", _eigenvector),
    "pagerank": Measure("How often a random walk visits a gene.", lambda g, _: g.pagerank()),
    "betweenness": Measure("How many shortest paths pass through a gene.", _betweenness, slow=True),
    "closeness": Measure("The mean of 1 / distance to all other genes.", _closeness, slow=True),
}
