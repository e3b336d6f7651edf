"""How central each gene is in each network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import igraph
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.analysis.evidence import connectivity, without_samples
from engine.analysis.findings import Findings, Names, by_gene, check_range, with_edges
from engine.analysis.graphs import graph_of, linked_components, seeded
from engine.analysis.ranks import rank_differences, ranked, ranks_across
from engine.arrays import Floats
from engine.execution import Context
from engine.messages import InputError, Note, some
from engine.records import record
from engine.results.result import Result

MEASURE = "connectivity"
TOP = 25
MOST_HUBS = 500

FEWEST_LINKS = 4
LEADERS = 5
"""A network is too sparse to rank if its `LEADERS` best genes average under `FEWEST_LINKS`."""

SEARCH_WORK = 500_000
"""Edges that igraph may visit in one call, during which no other Python thread runs."""


@dataclass(frozen=True)
class Measure:
    """A centrality, as a function of the run and a network's name."""

    summary: str
    compute: Callable[[Result, str, Context], Floats]


@record
class Centralities:
    """One measure, as genes × networks. In the `sparse` ones, ranks are mostly ties and luck."""

    measure: str
    values: pd.DataFrame
    degrees: pd.DataFrame
    notes: tuple[Note, ...] = ()
    sparse: tuple[str, ...] = ()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """1 is the most central gene of a network, and tied genes share their average rank."""
        return ranked(self.values)

    def rankable(self) -> "Centralities":
        """The same without the sparse networks. One must be left."""
        if len(self.sparse) == self.values.shape[1]:
            raise InputError(f"{_too_sparse(self.sparse)}.")
        kept = self.values.columns.difference(self.sparse, sort=False)
        return replace(self, values=self.values[kept], degrees=self.degrees[kept], sparse=())

    def hubs(self, top: int) -> pd.DataFrame:
        """Whether each gene is a hub of each network: it has a link, and a rank up to `top`."""
        check_range("top", top, 1, MOST_HUBS)
        return (self.ranks <= top) & (self.values > 0)

    def table(self, top: int = TOP) -> pd.DataFrame:
        """Every gene's rank, centrality and degree in each network, the most conserved hubs first.

        `hub_in` counts the networks where it is among the `top`. `change` is the score of
        `changes`.
        """
        hub_in = self.hubs(top).sum(axis=1)
        table = ranks_across(self.ranks)
        for title, values in {self.measure: self.values, "degree": self.degrees}.items():
            table = table.join(values.add_prefix(f"{title}_in_"))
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
    measure: str = MEASURE,
    networks: Names = None,
    *,
    context: Context | None = None,
) -> Centralities:
    """How central each gene is in each network.

    Connectivity weighs edges and co-expression. The others see the called edges alone, without
    sign or weight, and give 0 to a gene that has none.
    """
    if measure not in MEASURES:
        raise InputError(f"There is no centrality '{measure}'. Use one of: {', '.join(MEASURES)}.")
    notes = without_samples(result.dataset) if measure == MEASURE else []
    chosen, context = with_edges(result, networks, notes), context or Context()
    degrees = pd.DataFrame({name: net.degrees(len(result.genes)) for name, net in chosen.items()})
    values, split, sparse = {}, [], []
    for name, step in context.each(chosen):
        values[name] = MEASURES[measure].compute(result, name, step.part(0, 1, f"Measuring {name}"))
        links = values[name] if measure == MEASURE else degrees[name].to_numpy()
        if np.sort(links)[-LEADERS:].mean() < min(FEWEST_LINKS, len(links) / LEADERS):
            sparse.append(name)
        if measure == "eigenvector" and (values[name][links > 0] == 0).any():
            split.append(name)
    if split:
        text = "Eigenvector centrality is 0 away from a network's most tightly knit component"
        notes.append(Note(text, tuple(split)))
    if sparse:
        notes.append(Note(_too_sparse(sparse), caution=True))
    table = by_gene(result.dataset, values)
    return Centralities(measure, table, degrees.set_axis(table.index), tuple(notes), tuple(sparse))


def _too_sparse(names: Sequence[str]) -> str:
    return (
        f"{some(names)} {'is' if len(names) == 1 else 'are'} too sparse to have hubs or a shape: "
        f"even the {LEADERS} best-linked genes average fewer than {FEWEST_LINKS} edges"
    )


def _of_graph(
    summary: str, compute: Callable[[igraph.Graph, Context], ArrayLike], *, slow: bool = False
) -> Measure:
    """A measure of the called edges. A `slow` one follows all shortest paths, so it is cached."""

    def measured(result: Result, name: str, context: Context) -> Floats:
        pairs = result.networks[name].ends
        graph = graph_of(len(result.genes), pairs)
        key, call = ("centrality", summary, graph.vcount(), pairs), partial(compute, graph, context)
        values = context.cached(key, call) if slow else call()
        return (np.array(graph.degree()) > 0) * np.array(values)

    return Measure(summary, measured)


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
    MEASURE: Measure(
        "A gene's edges, and its place in a tight programme. It repeats best in new samples.",
        connectivity,
    ),
    "degree": _of_graph("The number of a gene's edges.", lambda graph, _: graph.degree()),
    "eigenvector": _of_graph("High where a gene's neighbours are central too.", _eigenvector),
    "pagerank": _of_graph("How often a random walk visits a gene.", lambda g, _: g.pagerank()),
    "betweenness": _of_graph("How many shortest paths pass through it.", _betweenness, slow=True),
    "closeness": _of_graph("The mean of 1 / distance to all other genes.", _closeness, slow=True),
}
