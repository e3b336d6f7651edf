"""The most central genes: which are conserved, which change, and which share their neighbours."""

import numpy as np
import pandas as pd

from engine.analysis.comparing.differences import compare
from engine.analysis.comparing.rewiring import edge_counts
from engine.analysis.drawing.union import union
from engine.analysis.fdr import FDR
from engine.analysis.findings import Findings, Names, listed, matched, names_of, one_network
from engine.analysis.ranking.centrality import TOP, centralities
from engine.execution import Context
from engine.messages import InputError, Note, some
from engine.results.result import Result


def neighbours(result: Result, gene: str, networks: Names = None) -> Findings:
    """One gene's neighbours, with the edge's partial correlation in each network or else 0.

    Args:
        gene: The gene's name.
    """
    networks = listed(networks) or list(result.networks)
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


def specific_hubs(
    result: Result, networks: Names = None, *, fdr: float = FDR, context: Context | None = None
) -> Findings:
    """The genes with edges that are stronger in one condition than in all other samples.

    The last note counts each condition's edges.

    Args:
        networks: The conditions, each of which takes a test. By default, the lowest ones.
    """
    leaves, context = result.dataset.hierarchy.leaves, context or Context()
    names = listed(networks) or [leaf.name for leaf in result.dataset.learnable(leaves) or leaves]
    tables, counts, cautions = [], [], []
    for done, name in enumerate(names):
        step = context.part(done / len(names), (done + 1) / len(names))
        compared = compare(result, name, fdr=fdr, context=step)
        cautions += [note for note in compared.notes if note.caution]
        edges = compared.table().query("stronger_in == @name")
        first, second = edges["gene_a"].to_numpy(), edges["gene_b"].to_numpy()
        genes = edge_counts(compared).query("stronger_first > 0")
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
    text = f"Specific edges at a false discovery rate of {fdr}: {', '.join(counts)}"
    return Findings(table, (*dict.fromkeys(cautions), Note(text)))


def hub_pairs(result: Result, network: str | None = None, top: int = TOP) -> Findings:
    """Pairs among the `top` genes by degree that have neighbours in common, the most first."""
    network = one_network(result, network)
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
