from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from engine.analysis.graphs import graph_of, seeded
from engine.analysis.ranking.centrality import centralities
from engine.analysis.validating.hub_validation import drivers_among_hubs, score_against_centrality
from engine.analysis.validating.interactions import known_overlap
from engine.analysis.validating.topology import degree_distribution, graph_properties
from engine.mcmc.parameters import Shine
from engine.messages import InputError
from tests.engine.analysis.builders import (
    dense,
    name,
    names,
    planted_pairs,
    random_pairs,
    result_of,
    scale_free_pairs,
)


def named(pairs):
    return tuple(map(names, pairs))


@pytest.fixture(scope="module")
def scale_free():
    return result_of(300, one=scale_free_pairs(300, 0))


def test_graph_properties_match_their_definitions():
    result = result_of(120, one=planted_pairs(4, 30, 0.4, 0.01))
    adjacency = dense(result, "one")
    degrees, closed = adjacency.sum(axis=0), np.linalg.matrix_power(adjacency, 3).diagonal()
    learned, uniform, preferential = graph_properties(result).table.itertuples()
    assert learned.density == pytest.approx(adjacency.sum() / (120 * 119))
    assert learned.transitivity == pytest.approx(closed.sum() / (degrees @ (degrees - 1)))
    assert learned.clustering == pytest.approx((closed / (degrees * (degrees - 1))).mean())
    assert learned.assortativity == pytest.approx(
        np.corrcoef(degrees[np.argwhere(adjacency).T])[0, 1]
    )
    assert uniform.transitivity == pytest.approx(learned.density, rel=0.15)
    assert preferential.max_degree > 1.5 * uniform.max_degree


@given(st.integers(2, 40), st.floats(0, 1))
def test_random_graphs_have_the_networks_size(genes, density):
    edges = max(1, int(density * genes * (genes - 1) / 2))
    table = graph_properties(result_of(genes, one=random_pairs(genes, edges, 0))).table
    assert table["edges"].tolist() == [edges] * 3
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)


def test_degree_distribution():
    table = degree_distribution(result_of(5, one=[(0, 1), (0, 2), (0, 3)])).table
    expected = [[0, 1, 1], [1, 3, 0.8], [3, 1, 0.2]]
    assert np.allclose(table[["degree", "genes", "share_at_least"]], expected)


def test_overlap_leaves_out_the_prior():
    pairs = random_pairs(100, 400, 0)
    edges, known, prior = pairs[:200], pairs[170:], [*pairs[160:180], *pairs[390:]]
    result = result_of(100, Shine(known=named(prior)), one=edges)
    row = known_overlap(result, (*named(known), ("x", "y"))).table.iloc[0]
    assert (row["edges"], row["known"]) == (180, 20)
    assert row["expected"] == pytest.approx(180 * 210 / (4950 - 30))
    assert row["p_value"] < 0.01
    with pytest.raises(InputError, match="was given all of these"):
        known_overlap(result, named(prior))
    with pytest.raises(InputError, match="None of the interactions"):
        known_overlap(result, (("x", "y"),))


def test_shuffling_matches_edge_swaps_and_discounts_hubs(scale_free):
    graph = graph_of(300, scale_free.network("one").edges[["a", "b"]].to_numpy())
    hubs = np.argsort(graph.degree())[-40:]
    known = {tuple(sorted(hubs[list(pair)])) for pair in random_pairs(40, 400, 1)}
    hits = []
    with seeded():
        for _ in range(50):
            graph.rewire(2000)
            hits.append(len(known & set(graph.get_edgelist())))
    row = known_overlap(scale_free, named(known)).table.iloc[0]
    assert row["shuffled"] == pytest.approx(np.mean(hits), rel=0.2)
    assert row["fold"] > 5
    assert row["p_value"] > 0.05


def test_drivers_among_hubs(scale_free):
    central = centralities(scale_free, "degree")
    degrees = central.values["one"].to_numpy()
    test = partial(drivers_among_hubs, scale_free, measure="degree")
    check = test(names(range(0, 60, 3)))
    listed = np.isin(np.arange(300), range(0, 60, 3))
    exact = stats.ks_2samp(degrees[listed], degrees[~listed], "less")
    assert check.table["statistic"][0] == pytest.approx(exact.statistic)
    assert check.table["p_value"][0] == pytest.approx(exact.pvalue, rel=0.2)
    assert check.genes["share_of_listed"].iloc[-1] == 1
    assert test(names(np.flatnonzero(degrees == 2)[:20])).table["p_value"][0] == 1
    with pytest.raises(InputError, match="every gene"):
        test(scale_free.genes)


def test_a_score_is_compared_between_the_ends_of_the_ranking(scale_free):
    central = centralities(scale_free, "eigenvector")
    order = np.argsort(central.values["one"].to_numpy())
    scores = np.random.default_rng(0).normal(size=300) + np.arange(300) / 100
    given = dict(zip(scale_free.genes, scores, strict=True)) | {"absent": 1.0}
    check = score_against_centrality(scale_free, given, measure="eigenvector", group=50)
    expected = stats.mannwhitneyu(scores[order[-50:]], scores[order[:50]])
    assert check.table["p_value"][0] == pytest.approx(expected.pvalue, rel=0.2)
    assert len(check.genes) == 100
    with pytest.raises(InputError, match="not all equal"):
        score_against_centrality(scale_free, dict.fromkeys(scale_free.genes, 1.0), measure="degree")


def test_ties_are_never_split_between_the_groups():
    result = result_of(60, one=[(0, 1), (1, 2)])
    row = score_against_centrality(
        result, {name(g): g for g in range(60)}, measure="degree"
    ).table.iloc[0]
    assert (row["most_central"], row["least_central"]) == (3, 57)
    with pytest.raises(InputError, match="same degree"):
        score_against_centrality(result, {name(g): g for g in range(3, 60)}, measure="degree")
