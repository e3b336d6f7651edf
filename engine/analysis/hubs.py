"""The most central genes: which are conserved, which change, and which share their neighbours."""

import numpy as np
import pandas as pd

from engine.analysis.centrality import Centralities, centralities
from engine.analysis.findings import Findings, names_of
from engine.analysis.ranks import rank_differences
from engine.messages import InputError, Note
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


def hub_pairs(result: Result, network: str, top: int = 2 * TOP) -> Findings:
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
            "neighbours": [
                names_of(result.dataset, np.flatnonzero(neighbours[i] & neighbours[j]))
                for i, j in zip(first, second, strict=True)
            ],
        }
    ).sort_values(["shared", "jaccard"], ascending=False, ignore_index=True)
    none = Note(f"No two of the top {top} hubs of {network} share a neighbour")
    return Findings(result.named(table), () if len(table) else (none,))
