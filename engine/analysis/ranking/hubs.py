"""The most central genes: which are conserved, which change, and which share their neighbours."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.analysis.comparing.differences import Comparison
from engine.analysis.comparing.rewiring import rewired_genes
from engine.analysis.drawing.union import union
from engine.analysis.findings import Findings, matched, names_of
from engine.analysis.ranking.centrality import Centralities, centralities
from engine.analysis.ranks import rank_differences, ranks_across
from engine.messages import InputError, Note, some
from engine.results.result import Result

TOP = 25


def top_hubs(central: Centralities, top: int = TOP) -> Findings:
    """The genes that are a hub somewhere: in how many networks (`hub_in`), and whether in all.

    For a heat map, take these genes' rows of `central.ranks`.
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


def differential_centrality(central: Centralities) -> Findings:
    """All genes, by how far their rank in one network stands out from the rest."""
    if central.values.shape[1] < 2:
        raise InputError("Comparing centrality needs two networks with edges. Choose another too.")
    note = Note("Ranks also differ by chance: this score orders genes, and is not a test")
    return Findings(rank_differences(central.ranks), (*central.notes, note))


def hub_table(central: Centralities, top: int = TOP) -> Findings:
    """Every gene with its rank and its centrality in each network, the most conserved hubs first.

    `change` is the score of `differential_centrality`.
    """
    hub_in = central.hubs(top).sum(axis=1)
    table = ranks_across(central.ranks).join(central.values.add_prefix(f"{central.measure}_in_"))
    table.insert(0, "hub_in", hub_in)
    table.insert(1, "conserved", hub_in == central.values.shape[1])
    order = np.lexsort([central.ranks.mean(axis=1), -hub_in])
    return Findings(table.loc[hub_in.index[order]].reset_index(), central.notes)


def neighbour_table(result: Result, gene: str, networks: Sequence[str]) -> Findings:
    """One gene's neighbours, with the edge's partial correlation in each network or else 0."""
    (centre,) = matched(result.dataset, [gene], "genes", [])
    edges = union(result, networks).edges
    edges = edges[np.asarray((edges.ends == centre).any(axis=1))]
    if not len(edges):
        raise InputError(f"{gene} has no edges in {some(networks)}. Try another gene.")
    partial = np.where(edges.called, edges.partial_correlation, 0)
    table = pd.DataFrame(partial, columns=[f"partial_r_{name}" for name in networks])
    table.insert(0, "gene", names_of(result.dataset, edges.ends.sum(axis=1) - centre))
    table.insert(1, "neighbour_in", edges.called.sum(axis=1))
    order = np.lexsort([-np.abs(partial).max(axis=1), -table["neighbour_in"]])
    return Findings(table.iloc[order].reset_index(drop=True))


def specific_hubs(result: Result, comparisons: Sequence[Comparison]) -> Findings:
    """The genes with edges that are supported as stronger on a comparison's first side.

    Each comparison sets one condition against the rest. The last note counts each one's edges.
    """
    tables, counts = [], []
    for compared in comparisons:
        name = compared.first.name
        edges = result.named(compared.edges[compared.edges["stronger_in"] == name])
        first, second = edges["gene_a"].to_numpy(), edges["gene_b"].to_numpy()
        genes = rewired_genes(result, compared).query("stronger_first > 0")
        columns = {
            "gene": genes["gene"],
            "network": name,
            "specific": genes["stronger_first"],
            "weaker": genes["stronger_second"],
            "shared": genes["shared"],
            "partner_genes": [(*second[first == g], *first[second == g]) for g in genes["gene"]],
        }
        tables.append(pd.DataFrame(columns))
        counts.append(f"{len(edges):,} in {name}")
    table = pd.concat(tables)
    table = table.sort_values("specific", ascending=False, kind="stable", ignore_index=True)
    cautions = [note for compared in comparisons for note in compared.notes if note.caution]
    text = f"Specific edges at a false discovery rate of {comparisons[0].fdr}: {', '.join(counts)}"
    return Findings(table, (*dict.fromkeys(cautions), Note(text)))


def hub_pairs(result: Result, network: str, top: int = TOP) -> Findings:
    """Pairs among the `top` genes by degree that have neighbours in common, the most first."""
    hubs = np.flatnonzero(centralities(result, "degree", [network]).hubs(top))
    rows = result.network(network).adjacency(len(result.genes))[hubs]
    shared = (rows @ rows.T).toarray().astype(int)
    first, second = np.nonzero(np.triu(shared, 1))
    common, degrees = shared[first, second], shared.diagonal()
    neighbours = rows.toarray() > 0
    table = pd.DataFrame(
        {
            "a": hubs[first],
            "b": hubs[second],
            "shared": common,
            "jaccard": common / (degrees[first] + degrees[second] - common),
            "linked": neighbours[first, hubs[second]],
            "shared_genes": [
                names_of(result.dataset, np.flatnonzero(neighbours[i] & neighbours[j]))
                for i, j in zip(first, second, strict=True)
            ],
        }
    ).sort_values(["shared", "jaccard"], ascending=False, ignore_index=True)
    none = Note(f"No two of the top {top} hubs of {network} share a neighbour")
    return Findings(result.named(table), () if len(table) else (none,))
