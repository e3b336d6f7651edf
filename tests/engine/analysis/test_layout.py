from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import pdist, squareform

from engine.analysis.drawing.layout import CLEARANCE, SPACING, positions
from tests.engine.analysis.builders import planted_pairs, random_pairs


def assert_apart(genes, pairs):
    points = positions(genes, np.array(pairs, dtype=int).reshape(-1, 2))
    assert points.shape == (genes, 2)
    assert pdist(points).min() >= CLEARANCE * SPACING - 1e-6


@given(st.integers(2, 260), st.floats(0, 4), st.integers(0, 1000))
def test_nodes_never_overlap(genes, edges_a_gene, seed):
    edges = min(int(genes * edges_a_gene), genes * (genes - 1) // 2)
    assert_apart(genes, random_pairs(genes, edges, seed))


@pytest.mark.parametrize("genes", [3, 20, 200])
def test_stars_paths_and_cliques(genes):
    assert_apart(genes, [(0, leaf) for leaf in range(1, genes)])
    assert_apart(genes, [(gene - 1, gene) for gene in range(1, genes)])
    assert_apart(genes, list(combinations(range(genes), 2)))


def test_communities_stay_together_in_a_landscape_with_isolated_genes_below():
    points = positions(430, planted_pairs(8, 50, 0.15, 0.004))
    distances = squareform(pdist(points[:400])) + np.diag(np.full(400, np.inf))
    assert (distances.argmin(axis=1) // 50 == np.arange(400) // 50).mean() > 0.95
    assert 25 <= np.median(distances.min(axis=1)) <= 40
    assert 1.1 < np.ptp(points[:, 0]) / np.ptp(points[:, 1]) < 2.2
    assert points[400:, 1].min() > points[:400, 1].max()


def test_threads_and_the_order_of_edges_change_nothing():
    pairs = planted_pairs(4, 50, 0.1, 0.004)
    with ThreadPoolExecutor(4) as pool:
        layouts = list(pool.map(positions, [200] * 4, [pairs, pairs[::-1]] * 2))
    assert all(np.array_equal(layout, layouts[0]) for layout in layouts)
