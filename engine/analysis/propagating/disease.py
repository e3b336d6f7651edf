"""Disease neighbourhoods: communities rich in disease genes, and the candidates inside them."""

import numpy as np
import pandas as pd
from scipy import sparse

from engine.analysis.enriching.enrichment import list_titles
from engine.analysis.enriching.gene_sets import Sets
from engine.analysis.fdr import LEVEL, benjamini_hochberg
from engine.analysis.findings import Names, listed, matched, names_of, one_network
from engine.analysis.propagating.communities import communities
from engine.analysis.propagating.walks import Walk
from engine.analysis.significance import hypergeometric_tail
from engine.arrays import Bools, Ints
from engine.execution import Context
from engine.messages import InputError, Note
from engine.records import record
from engine.results.result import Result

RESTART = 0.7
SMALLEST_COMMUNITY = 5


@record
class DiseaseNeighbourhoods:
    """The test of each community, the smallest p first, and the other genes in them.

    `candidates` covers every community with a disease gene, in the same order, so read it beside
    `enriched`. Within a community the closest gene comes first; `degree` counts its edges there.
    """

    communities: pd.DataFrame
    candidates: pd.DataFrame
    notes: tuple[Note, ...] = ()


def disease_neighbourhoods(
    result: Result,
    network: str | None,
    disease_genes: Names,
    druggable: Names = None,
    *,
    sets: Sets | None = None,
    context: Context | None = None,
) -> DiseaseNeighbourhoods:
    """Test each community for disease genes, and propagate from them (Federico et al. 2023).

    The background is the genes that have an edge, since no others can be in a community.

    Args:
        disease_genes: The genes already tied to the disease.
        druggable: Genes to mark among the candidates.
        sets: If given, each community gets its most enriched `pathway` of these gene sets.
    """
    network = one_network(result, network)
    notes: list[Note] = []
    dataset = result.dataset
    disease, targets = np.zeros((2, len(dataset.genes)), dtype=bool)
    disease[matched(dataset, disease_genes, "disease genes", notes)] = True
    if druggable := listed(druggable):
        targets[matched(dataset, druggable, "druggable genes", notes)] = True
    parts = communities(result, network, context=context).table
    found = {part.community: dataset.match(part.genes)[0] for part in parts.itertuples()}
    linked = np.concatenate(list(found.values()))
    tested = {name: genes for name, genes in found.items() if len(genes) >= SMALLEST_COMMUNITY}
    sizes = np.array([len(genes) for genes in tested.values()])
    hits = np.array([disease[genes].sum() for genes in tested.values()])
    if not hits.any():
        raise InputError(
            f"In {network}, no disease gene lies in a community of {SMALLEST_COMMUNITY} genes or "
            "more. Try a longer list, or a network with more edges."
        )
    p_values = hypergeometric_tail(hits, disease[linked].sum(), sizes, len(linked))
    adjusted = benjamini_hochberg(p_values)
    table = pd.DataFrame(
        {
            "community": list(tested),
            "size": sizes,
            "overlap": hits,
            "expected": sizes * disease[linked].mean(),
            "p_value": p_values,
            "q_value": adjusted,
            "enriched": adjusted <= LEVEL,
            "disease_genes": [names_of(dataset, g[disease[g]]) for g in tested.values()],
            "genes": [names_of(dataset, genes) for genes in tested.values()],
        }
    ).sort_values("p_value", kind="stable", ignore_index=True)
    if sets is not None:
        lists = dict(zip(table["community"], table["genes"], strict=True))
        table["pathway"] = list_titles(dataset, sets, lists)
    if not table["enriched"].any():
        text = f"No community of {network} is enriched for these genes, so the candidates are weak"
        notes.append(Note(text, caution=True))

    adjacency = result.network(network).adjacency(len(dataset.genes))
    candidates = pd.concat(
        _candidates(adjacency, tested[row.community], disease).assign(
            community=row.community, enriched=row.enriched
        )
        for row in table[table["overlap"] > 0].itertuples()
    )
    columns = candidates.index.to_numpy()
    candidates = candidates.assign(gene=names_of(dataset, columns), druggable=targets[columns])
    order = ["community", "enriched", "gene", "score", "degree", "druggable"]
    return DiseaseNeighbourhoods(table, candidates[order].reset_index(drop=True), tuple(notes))


def _candidates(adjacency: sparse.csr_array, members: Ints, disease: Bools) -> pd.DataFrame:
    inside = adjacency[members][:, members]
    walk = Walk(inside, np.diff(inside.indptr), RESTART, "symmetric")
    scores = walk.proximity(np.flatnonzero(disease[members]))
    table = pd.DataFrame({"score": scores, "degree": walk.degrees}, index=members)
    return table[~disease[members]].sort_values("score", ascending=False, kind="stable")
