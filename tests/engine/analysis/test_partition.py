from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from engine.analysis.comparing.partition import partition
from engine.analysis.comparing.similarity import similarity
from engine.messages import InputError
from engine.results.result import Network, Result, edge_table
from engine.settings import Settings

edge_sets = st.sets(st.sampled_from(list(combinations(range(7), 2))))


def result_of(dataset, graphs):
    tables = (edge_table(*np.reshape(list(graph), (-1, 2)).T, 0.5) for graph in graphs)
    networks = {f"n{number}": Network(table) for number, table in enumerate(tables)}
    return Result("given", Settings(), dataset, networks)


@given(graphs=st.lists(edge_sets, min_size=1, max_size=12))
def test_parts_match_set_arithmetic(small_demo, graphs):
    result = result_of(small_demo, graphs)
    holders = {
        pair: tuple(f"n{number}" for number, graph in enumerate(graphs) if pair in graph)
        for pair in set().union(*graphs)
    }
    parts = partition(result, list(result.networks))
    sizes = parts.sizes()
    assert dict(sizes.to_numpy().tolist()) == Counter(holders.values())
    assert sizes["edges"].is_monotonic_decreasing
    for conditions in sizes["conditions"]:
        found = set(map(tuple, parts.part(conditions[::-1]).pairs))
        assert found == {pair for pair, held in holders.items() if held == conditions}


def test_a_part_has_hubs_and_components(small_demo):
    result = result_of(small_demo, [{(0, 1), (3, 4), (2, 4), (1, 2)}, {(1, 2)}])
    parts, genes = partition(result, ["n0", "n1"]), small_demo.genes
    assert parts.part(["n0"]).hubs().iloc[0].tolist() == [genes[4], 2]
    assert parts.part(["n0"]).components() == [genes[2:5], genes[:2]]
    assert parts.part(["n1"]).components() == []
    assert parts.part(["n1"]).hubs().empty
    with pytest.raises(InputError, match="without n2"):
        parts.part(["n2"])
    with pytest.raises(InputError, match="at least one"):
        partition(result, [])


@given(first=edge_sets.filter(len), second=edge_sets.filter(len))
def test_similarity_matches_scipy(small_demo, first, second):
    result = result_of(small_demo, [first, second])
    found = similarity(result)
    degrees = [network.degrees(len(result.genes)) for network in result.networks.values()]
    assert found.kendall.loc["n0", "n1"] == pytest.approx(stats.kendalltau(*degrees).statistic)
    assert found.overlap.loc["n1", "n0"] == len(first & second) / min(len(first), len(second))


def test_alike_networks_cluster_and_empty_ones_are_noted(small_demo):
    star = {(0, 1), (0, 2), (0, 3)}
    result = result_of(small_demo, [star, {(5, 6)}, star | {(1, 2)}, set()])
    found = similarity(result)
    assert sorted(found.linkage[0, :2]) == [0, 2]
    assert abs(found.order.index("n0") - found.order.index("n2")) == 1
    assert found.kendall["n3"].tolist() == found.overlap["n3"].tolist() == [0, 0, 0, 1]
    assert found.notes[0].names == ("n3",)
    assert similarity(result, ["n1"]).order == ("n1",)
