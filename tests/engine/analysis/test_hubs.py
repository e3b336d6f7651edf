from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from scipy.sparse.csgraph import shortest_path

from engine.analysis.graphs import graph_of
from engine.analysis.ranking.centrality import MEASURES, centralities, top_hubs
from engine.analysis.ranking.hubs import hub_pairs
from engine.messages import InputError
from tests.engine.analysis.builders import (
    dense,
    name,
    names,
    random_pairs,
    result_of,
    scale_free_pairs,
)

OF_EDGES = [measure for measure in MEASURES if measure != "connectivity"]


def star(centre, leaves):
    return [(centre, leaf) for leaf in leaves]


@given(st.integers(0, 1000))
def test_centralities_match_their_definitions_on_disconnected_graphs(seed):
    pairs = random_pairs(60, 70, seed)
    result = result_of(60, one=pairs)
    adjacency = dense(result, "one")
    degrees = adjacency.sum(axis=0)
    leading = np.abs(np.linalg.eigh(adjacency)[1][:, -1])
    distances = shortest_path(adjacency) + np.diag(np.full(60, np.inf))
    moves = np.where(degrees > 0, adjacency / np.maximum(degrees, 1), 1 / 60)
    expected = {
        "degree": degrees,
        "eigenvector": leading / leading.max(),
        "pagerank": np.linalg.solve(np.eye(60) - 0.85 * moves, np.full(60, 0.15 / 60)),
        "betweenness": graph_of(60, np.array(pairs)).betweenness(),
        "closeness": (1 / distances).sum(axis=0) / 59,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.analysis.ranking.centrality.SEARCH_WORK", 1000)
        for measure in OF_EDGES:
            values = centralities(result, measure).values["one"]
            assert np.allclose(values, expected[measure] * (degrees > 0), atol=1e-8), measure


@pytest.mark.parametrize("measure", OF_EDGES)
def test_symmetric_genes_tie(measure):
    result = result_of(14, one=star(0, range(1, 6)) + star(6, range(7, 12)))
    ranks = centralities(result, measure).ranks["one"].to_numpy()
    assert ranks[0] == ranks[6] == 1.5
    assert len({*ranks[1:6], *ranks[7:12]}) == 1


def test_empty_networks_are_explained():
    result = result_of(5, full=[(0, 1)], empty=[])
    central = centralities(result, "degree")
    assert list(central.values) == ["full"]
    assert central.notes[0].names == ("empty",)
    assert len(top_hubs(central).table) == 2
    with pytest.raises(InputError, match="no edges in empty"):
        centralities(result, networks=["empty"])
    with pytest.raises(InputError, match="two networks"):
        central.changes()
    with pytest.raises(InputError, match="no centrality 'fame'"):
        centralities(result, "fame")


def test_conserved_and_differential_hubs():
    shared = star(0, range(10, 30))
    central = centralities(result_of(40, a=shared + star(1, range(20, 35)), b=shared), "degree")
    table = top_hubs(central, top=2).table
    assert table[["gene", "conserved"]].to_numpy().tolist() == [[name(0), True], [name(1), False]]
    first = central.changes().iloc[0]
    assert (first["gene"], first["highest_in"]) in [(name(1), "a"), (name(0), "b")]


def test_differential_scores_follow_the_formula():
    result = result_of(80, **{k: scale_free_pairs(80, seed) for seed, k in enumerate("abc")})
    weighted = np.array([stats.rankdata(dense(result, k).sum(axis=0)) ** 25 for k in "abc"])
    shares = weighted / weighted.sum(axis=1, keepdims=True)
    table = centralities(result, "degree").changes().sort_values("gene")
    assert np.allclose(table["score"], shares.max(axis=0) - shares.mean(axis=0))


def test_a_ring_has_no_hubs():
    result = result_of(120, ring=[(gene, (gene + 1) % 120) for gene in range(120)])
    for found in (top_hubs(centralities(result, "degree")), hub_pairs(result, "ring")):
        assert found.table.empty
        assert found.notes


def test_a_sparse_network_is_not_ranked():
    result = result_of(80, few=[(0, 1), (1, 2), (5, 6)], many=scale_free_pairs(80, 0))
    central = centralities(result, "pagerank")
    assert list(central.rankable().ranks) == ["many"]
    assert central.notes[-1].caution and "few is too sparse" in central.notes[-1].text
    with pytest.raises(InputError, match="few is too sparse"):
        centralities(result, "degree", "few").rankable()


def test_hub_pairs_match_set_intersections():
    result = result_of(80, one=scale_free_pairs(80, 1))
    adjacency = dense(result, "one")
    hubs = np.flatnonzero(stats.rankdata(-adjacency.sum(axis=0)) <= 12)
    expected = {
        names(pair): names(common)
        for pair in combinations(hubs, 2)
        if len(common := np.flatnonzero(adjacency[pair[0]] * adjacency[pair[1]]))
    }
    table = hub_pairs(result, "one", top=12).table
    assert len(expected) > 10
    assert {(row.gene_a, row.gene_b): row.shared_genes for row in table.itertuples()} == expected
    assert table["shared"].is_monotonic_decreasing
