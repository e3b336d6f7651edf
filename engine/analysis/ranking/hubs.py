"""The most central genes: which are conserved, which change, and which share their neighbours."""

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Contrast, contrast
from engine.analysis.drawing.union import union
from engine.analysis.fdr import LEVEL, check_rate
from engine.analysis.findings import Findings, Names, listed, matched, names_of, one_network
from engine.analysis.ranking.centrality import TOP, centralities
from engine.analysis.scales.attachment import as_hubs
from engine.analysis.scales.stages import cautions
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
    result: Result,
    networks: Names = None,
    *,
    top: int = TOP,
    fdr: float = LEVEL,
    seed: int = 0,
    context: Context | None = None,
) -> Findings:
    """The genes that are hubs in one `network` and not in what it is set `against`.

    Such a gene is among the `top` by connectivity there, and not among twice as many on the other
    side, and shuffles of the subjects support the difference. The last note counts them.

    Args:
        networks: Two conditions are set against each other. Any other number are each set against
            all other samples. By default, the lowest conditions.
    """
    check_rate(fdr)
    dataset, context = result.dataset, context or Context()
    dataset.require_samples()
    lowest = [leaf.name for leaf in dataset.hierarchy.leaves if leaf.name in result.networks]
    names = list(dict.fromkeys(listed(networks) or lowest or result.networks))
    others = names[::-1] if len(names) == 2 else [None] * len(names)
    contrasts = {name: contrast(dataset, name, b) for name, b in zip(names, others, strict=True)}
    central = centralities(result, networks=names, context=context.part(0, 0.1))
    tables, counts, notes = [], [], list(central.notes)
    hubs = central.rankable().hubs(top)
    ranks = central.ranks.reset_index(drop=True)
    for name, step in context.part(0.1, 1).each(list(hubs)):
        sides = contrasts[name]
        notes += [*sides.notes, *cautions(dataset, sides.sides)]
        tests, against = _tested(result, sides, seed, step), sides.second.name
        elsewhere = ranks[against] if against in ranks else tests["second"].rank(ascending=False)
        columns = {"gene": dataset.genes, "network": name, "against": against, "rank": ranks[name]}
        table = pd.DataFrame(columns | {"rank_against": elsewhere}).join(tests)
        differs = (table["score"] > 0) & (table["q_value"] <= fdr)
        table = table[hubs[name].to_numpy() & differs & (table["rank_against"] > 2 * top)]
        tables.append(table.drop(columns=["first", "second", "score"]).sort_values("rank"))
        counts.append(f"{len(table) or 'none'} in {name} against {against}")
    total = Note(f"Specific hubs among the top {top} (q ≤ {fdr}): {', '.join(counts)}")
    return Findings(pd.concat(tables, ignore_index=True), (*dict.fromkeys(notes), total))


def _tested(result: Result, sides: Contrast, seed: int, context: Context) -> pd.DataFrame:
    """A against B is one stage with B against A."""
    if sides.first.samples[0] < sides.second.samples[0]:
        return as_hubs(result, sides, seed, context)
    tests = as_hubs(result, Contrast(sides.second, sides.first), seed, context)
    return tests.assign(first=tests["second"], second=tests["first"], score=-tests["score"])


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
