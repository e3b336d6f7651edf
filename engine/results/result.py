"""What every method returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from engine.arrays import Bools, Ints
from engine.data.dataset import Dataset
from engine.messages import InputError, Note, some
from engine.modules.parameters import ModuleSettings
from engine.records import record
from engine.results.modules import Modules

if TYPE_CHECKING:
    import igraph
    import networkx

PROBABILITY_FLOOR = 0.05
"""Pairs less probable than this, and than the cut, are not kept."""


class Diagnostics(TypedDict):
    """What every method reports on a run. Each method adds its own keys, in a subclass."""

    score: float
    score_name: str
    converged: bool
    seconds: NotRequired[float]
    edge_cut: NotRequired[float]


class NetworkDiagnostics(TypedDict, total=False):
    """What a method may report on one network."""

    score: float
    agreement: float
    chance_edges: float
    false_edges_bound: float
    power: int
    scale_free: float


class TuningGrid(TypedDict):
    """Fits along two settings. A cell has both, its `score`, its `edges` and any `flaw`."""

    titles: dict[str, str]
    axes: dict[str, list[float]]
    score_name: str
    cells: list[dict[str, Any]]


def edge_table(
    a: ArrayLike,
    b: ArrayLike,
    partial_correlation: ArrayLike,
    *,
    probability: ArrayLike = np.nan,
    called: ArrayLike = True,
    **more: ArrayLike,
) -> pd.DataFrame:
    """The table of a `Network`, from gene columns a < b in any order of rows."""
    columns = {
        "a": np.asarray(a, dtype=np.int32),
        "b": np.asarray(b, dtype=np.int32),
        "partial_correlation": np.asarray(partial_correlation, dtype=np.float64),
        "probability": np.asarray(probability, dtype=np.float64),
        "called": np.asarray(called, dtype=bool),
    }
    return pd.DataFrame(columns | more).sort_values(["a", "b"], ignore_index=True)


def named(table: pd.DataFrame, genes: Sequence[str]) -> pd.DataFrame:
    names = np.array(genes, dtype=object)
    ends = {end: names[table[end].to_numpy()] for end in "ab"}
    return table.assign(**ends).rename(columns={"a": "gene_a", "b": "gene_b"})


@record
class Network:
    """One condition's network.

    `pairs` comes from `edge_table`: the edges (`called`), and the pairs that fell below the cut.
    `probability` is NaN where the method has none. A method may add `frequency`, the share of
    subsamples that hold the edge, or `differs`, the probability that the conditions below disagree.
    `tentative` marks the likeliest pairs below the cut of a gene whose partner is in doubt.
    """

    pairs: pd.DataFrame
    diagnostics: NetworkDiagnostics = field(default_factory=NetworkDiagnostics)

    @cached_property
    def edges(self) -> pd.DataFrame:
        called = self.pairs[self.pairs["called"]].reset_index(drop=True)
        return called.drop(columns="tentative", errors="ignore")

    @cached_property
    def with_tentative(self) -> pd.DataFrame:
        """The edges and any tentative ones, which the column `tentative` then marks."""
        shown = self.pairs["called"] | self.pairs.get("tentative", False)
        return self.pairs[shown].reset_index(drop=True)

    @property
    def false_edges(self) -> int | None:
        """How many edges are expected to be false, as the settings' `false_edges` put it."""
        if (doubts := 1 - self.edges["probability"]).notna().all():
            return round(doubts.sum())
        expected = self.diagnostics.get("false_edges_bound", self.diagnostics.get("chance_edges"))
        return None if expected is None else min(round(expected), len(self.edges))

    @property
    def ends(self) -> Ints:
        """The edges' two genes, e × 2."""
        return self.edges[["a", "b"]].to_numpy()

    def degrees(self, genes: int) -> Ints:
        return np.bincount(self.ends.ravel(), minlength=genes)

    def adjacency(self, genes: int, weights: ArrayLike = 1.0) -> sparse.csr_array:
        """The edges as a symmetric matrix."""
        upper = sparse.coo_array((np.full(len(self.edges), weights), self.ends.T), (genes, genes))
        return (upper + upper.T).tocsr()


@dataclass(frozen=True, eq=False)
class Result:
    """The networks that one method learned from one dataset, by condition, parents first.

    `blocks` (sets × genes) says which pairs were searched: those that share a set, or all of them
    if it is None. `diagnostics` is JSON-ready; `tables` holds larger ones, such as a grid of fits.
    """

    method: str
    parameters: ModuleSettings
    dataset: Dataset
    networks: dict[str, Network]
    modules: Modules | None = None
    blocks: Bools | None = None
    diagnostics: Diagnostics = field(
        default_factory=lambda: Diagnostics(score=0.0, score_name="Score", converged=True)
    )
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    @property
    def genes(self) -> tuple[str, ...]:
        return self.dataset.genes

    @property
    def module_labels(self) -> Ints:
        """Each gene's primary module, or -1."""
        return self.modules.labels if self.modules else np.full(len(self.genes), -1)

    @property
    def chosen(self) -> dict[str, Any]:
        """The values in use of the parameters that the method may choose from the data."""
        fields = type(self.parameters).model_fields
        return {name: value for name, value in self.diagnostics.items() if name in fields}

    def __repr__(self) -> str:
        sizes = some((f"{name}: {len(net.edges):,}" for name, net in self.networks.items()), 12)
        return f"<{self.method} result on {len(self.genes):,} genes; edges in {sizes}>"

    @property
    def edge_rule(self) -> tuple[str, float]:
        """What makes a pair an edge: its 'probability', 'frequency' or 'strength', above a cut."""
        name, cut = self.parameters.edge_rule()
        return name, self.diagnostics.get("edge_cut", cut)

    @property
    def lowest_cut(self) -> float:
        """The run does not hold the pairs below this."""
        name, cut = self.parameters.edge_rule()
        return min(cut, PROBABILITY_FLOOR) if name == "probability" else 0.0

    def at_cut(self, cut: float) -> "Result":
        """The same run with the edges that pass another cut. Nothing is learned again."""
        name, own = self.edge_rule
        if cut == own:
            return self
        if not self.lowest_cut <= cut <= 1:
            raise InputError(f"The cut on {name} must be from {self.lowest_cut:g} to 1, not {cut}.")

        def recalled(network: Network) -> Network:
            pairs = network.pairs
            evidence = pairs["partial_correlation"].abs() if name == "strength" else pairs[name]
            pairs = pairs.assign(called=evidence > cut)
            if "tentative" in pairs:  # Whoever asks for more certainty does not want these.
                pairs["tentative"] &= ~pairs["called"] & (cut < own)
            return replace(network, pairs=pairs)

        diagnostics = self.diagnostics.copy()
        diagnostics["edge_cut"] = cut
        networks = {condition: recalled(network) for condition, network in self.networks.items()}
        return replace(self, networks=networks, diagnostics=diagnostics)

    def network(self, name: str) -> Network:
        if name not in self.networks:
            known = some(self.networks, 30)
            raise InputError(f"This run has no network '{name}'. Its networks are: {known}.")
        return self.networks[name]

    def searched(self, a: ArrayLike, b: ArrayLike) -> Bools:
        """Whether each pair could have become an edge. If not, its absence is no evidence."""
        a, b = np.asarray(a), np.asarray(b)
        if self.blocks is None:
            return np.ones(a.shape, dtype=bool)
        return np.asarray((self.blocks[:, a] & self.blocks[:, b]).any(axis=0))

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of pairs, with `gene_a` and `gene_b` in place of the columns `a` and `b`."""
        return named(table, self.genes)

    def edges(self, network: str | None = None, *, tentative: bool = False) -> pd.DataFrame:
        """One network's edges, or every network's, by gene name. `tentative` adds those, marked."""
        names = self.networks if network is None else [network]
        return self.named(self.stacked(names, tentative=tentative))

    def false_edges(self, network: str) -> str:
        """Such as 'about 40 expected to be false'. A run of the first release may not know."""
        number = self.network(network).false_edges
        return "" if number is None else self.parameters.false_edges().format(f"{number:,}")

    def gene_table(self) -> pd.DataFrame:
        """By gene: its `module`, its `membership` there, and its degree in each network."""
        table = pd.DataFrame(index=pd.Index(self.genes, name="gene"))
        if self.modules and self.modules.names:
            labels, columns = self.modules.labels, np.arange(len(table))
            table["module"] = [(*self.modules.names, None)[label] for label in labels]
            table["membership"] = np.where(labels < 0, np.nan, self.modules.mm1[labels, columns])
        degrees = {f"degree_{name}": net.degrees(len(table)) for name, net in self.networks.items()}
        return table.assign(**degrees)

    def module_table(self) -> pd.DataFrame:
        """Each `module`'s primary members, the most typical `gene` first, with its `membership`."""
        if not self.modules:
            raise InputError("This run holds no modules.")
        module, gene = np.nonzero(self.modules.core)
        membership = self.modules.mm1[module, gene]
        names, genes = np.array(self.modules.names)[module], np.array(self.genes)[gene]
        table = pd.DataFrame({"module": names, "gene": genes, "membership": membership})
        return table.iloc[np.lexsort([-membership, module])].reset_index(drop=True)

    def to_sparse(self, network: str) -> sparse.csr_array:
        """A network's partial correlations as a symmetric matrix, in the order of `genes`."""
        learned = self.network(network)
        return learned.adjacency(len(self.genes), learned.edges["partial_correlation"])

    def to_igraph(self, network: str) -> "igraph.Graph":
        """A network, with the columns of `gene_table` and of `edges` as attributes."""
        import igraph

        edges = self.edges(network).drop(columns="network")
        genes = self.gene_table().rename_axis("name").reset_index()
        return igraph.Graph.DataFrame(edges, directed=False, vertices=genes, use_vids=False)

    def to_networkx(self, network: str) -> "networkx.Graph":
        """The same for networkx, whose nodes are the genes' names."""
        import networkx

        edges = self.edges(network).drop(columns="network")
        graph = networkx.from_pandas_edgelist(edges, "gene_a", "gene_b", edge_attr=True)
        graph.add_nodes_from(self.gene_table().to_dict("index").items())
        return graph

    def stacked(self, networks: Iterable[str], *, tentative: bool = False) -> pd.DataFrame:
        """These networks' edges in one table, told apart by the column `network`."""
        found = {name: self.network(name) for name in networks}
        tables = {
            name: net.with_tentative if tentative else net.edges for name, net in found.items()
        }
        table = pd.concat(tables, names=["network"]).reset_index(level=0)
        return table.drop(columns="called").reset_index(drop=True)
