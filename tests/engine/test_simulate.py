import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from engine.messages import InputError
from engine.results.result import Network, Result, edge_table
from engine.settings import Settings
from engine.simulate.accuracy import accuracy
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate
from engine.simulate.weights import g_wishart


def cycle_by_rejection(rng, draws):
    """The G-Wishart on the cycle 0-1-3-2-0, by Atay-Kayis and Massam's Cholesky completion."""
    root = np.zeros((draws, 4, 4))
    for gene, later_neighbours in enumerate([2, 1, 1, 0]):
        root[:, gene, gene] = np.sqrt(rng.chisquare(3 + later_neighbours, draws))
    for a, b in [(0, 1), (0, 2), (1, 3), (2, 3)]:
        root[:, a, b] = rng.standard_normal(draws)
    root[:, 1, 2] = -root[:, 0, 1] * root[:, 0, 2] / root[:, 1, 1]
    root = root[rng.random(draws) < np.exp(-(root[:, 1, 2] ** 2) / 2)]
    return root.transpose(0, 2, 1) @ root


def test_g_wishart_matches_rejection_sampling_on_a_cycle():
    rng = np.random.default_rng(0)
    exact = cycle_by_rejection(rng, 20_000)
    graph = np.kron(np.eye(25), np.abs(exact[0]) > 1e-9).astype(bool) & ~np.eye(100, dtype=bool)
    whole = [g_wishart(graph, rng) for _ in range(12)]
    drawn = np.array([k[i : i + 4, i : i + 4] for k in whole for i in range(0, 100, 4)])
    assert not whole[0][~graph & ~np.eye(100, dtype=bool)].any()
    for measure in (np.linalg.det, lambda k: k[:, 0, 1], lambda k: np.linalg.inv(k)[:, 0, 3]):
        assert stats.ks_2samp(measure(drawn), measure(exact)).pvalue > 0.01


@settings(max_examples=6)
@given(design=st.sampled_from(["shine", "cfgl", "rewired"]), seed=st.integers(0, 10_000))
def test_networks_are_valid_and_do_not_depend_on_sample_size(design, seed):
    first = simulate(Scenario(design=design, seed=seed, samples=20))
    second = simulate(Scenario(design=design, seed=seed, samples=30, last_samples=12))
    pd.testing.assert_frame_equal(first.truth, second.truth)
    leaves = second.dataset().hierarchy.leaves
    assert [leaf.name for leaf in leaves] == list(second.precisions)
    assert (leaves[0].size, leaves[-1].size) == (30, 12)
    for precision in first.precisions.values():
        assert np.linalg.eigvalsh(precision)[0] > 0
        np.testing.assert_allclose(np.diag(np.linalg.inv(precision)), 1)


def test_samples_have_the_true_partial_correlations():
    simulation = simulate(Scenario(design="rewired", samples=10, last_samples=5000))
    samples = simulation.expression.loc[:, simulation.sheet["condition"] == "B"]
    precision = np.linalg.inv(np.cov(samples))
    truth = simulation.truth.query("network == 'B'")
    a, b = (samples.index.get_indexer(truth[end]) for end in ("gene_a", "gene_b"))
    seen = -precision[a, b] / np.sqrt(precision[a, a] * precision[b, b])
    np.testing.assert_allclose(seen, truth["partial_correlation"], atol=0.06)


@pytest.mark.parametrize("weights", ["shared", "independent"])
def test_shine_siblings_share_their_branch(weights):
    simulation = simulate(Scenario(weights=weights, samples=10))
    four, five, six = (simulation.partial_correlations(name) for name in simulation.precisions)
    np.testing.assert_array_equal(four[:250, :250] != 0, six[:250, :250] != 0)
    np.testing.assert_array_equal(five[:275, :275] != 0, six[:275, :275] != 0)
    assert ((four != 0) != (six != 0)).sum() > ((five != 0) != (six != 0)).sum() > 0
    assert ((five * six < 0).sum() == 0) == (weights == "shared")


def test_cfgl_modules_are_kept_reweighted_or_redrawn():
    simulation = simulate(Scenario(design="cfgl", mix="II+ID", third_mix="DD+DD", samples=10))
    a, b, c = (simulation.partial_correlations(name) for name in "ABC")
    assert (a != 0).sum() == (c != 0).sum() == 2 * 9 * 49
    np.testing.assert_allclose(a[:200], b[:200])
    np.testing.assert_array_equal(a != 0, b != 0)
    assert np.abs(a - b)[200:400].max() > 0.1
    assert (a * c != 0)[:400].sum() < 0.15 * (a != 0).sum()
    np.testing.assert_allclose(a[400:], c[400:])


def test_rewiring_leaves_other_edges_exactly_alone():
    simulation = simulate(Scenario(design="rewired", changed=0.3, samples=10))
    a, b = (simulation.partial_correlations(name) for name in "AB")
    edges = (a != 0) | (b != 0)
    kinds = [a == 0, b == 0, np.isclose(a, -b), np.isclose(a, b)]
    np.testing.assert_allclose([k[edges].mean() for k in kinds], [0.1, 0.1, 0.1, 0.7], atol=0.005)


def test_accuracy_counts_edges_by_name_in_any_order():
    dataset = simulate(Scenario(design="rewired", samples=10)).dataset()
    pairs = edge_table([0, 0, 1, 4], [1, 2, 2, 5], 0.5, called=[True, True, True, False])
    result = Result("test", Settings(), dataset, {"A": Network(pairs)})
    true = [("G002", "G001"), ("G001", "G002"), ("G005", "G006"), ("G001", "absent")]
    truth = pd.DataFrame(true, columns=["gene_a", "gene_b"]).assign(network="A")
    row = accuracy(result, truth).iloc[0]
    assert row.tolist() == ["A", 2, 3, 1, pytest.approx(1 / 3), 0.5, 0.4, 1]
    with pytest.raises(InputError, match="Add network"):
        accuracy(result, truth.drop(columns="network"))
    with pytest.raises(InputError, match="belong to C"):
        accuracy(result, truth.assign(network="C"))
