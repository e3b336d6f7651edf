import io

import networkx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.execution import Context
from engine.mcmc import joint
from engine.mcmc.parameters import Joint
from engine.methods import method_for
from engine.results import exports
from engine.simulate.accuracy import accuracy
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate


def learn(dataset, context=None, **settings):
    return joint.learn(dataset, Joint.build(sweeps=100, **settings), context or Context())


def test_lost_edges_differ_and_kept_ones_do_not(grouped, chain_data):
    strengths = np.where(np.arange(59) % 3, 0.6, 0)
    values = np.vstack([chain_data(400, 60, 0.6), chain_data(400, 60, strengths, seed=1)])
    networks = learn(grouped(values, a=400, b=400)).networks
    differing = networks["all"].pairs.query("differs > 0.5")
    lost = set(np.flatnonzero(strengths == 0))
    assert len(differing) > 2 / 3 * len(lost)
    assert set(differing["a"]) <= lost
    assert len(lost & set(networks["b"].edges.query("b == a + 1")["a"])) < len(lost) / 3
    assert "differs" not in networks["a"].pairs


def test_random_halves_of_one_subtype_do_not_differ(grouped, small_demo):
    values = small_demo.values[small_demo.hierarchy["LumA"].samples]
    half = len(values) // 2
    dataset = grouped(np.random.default_rng(0).permutation(values), a=half, b=len(values) - half)
    root = learn(dataset).networks["all"]
    assert len(root.edges) > 100
    assert (root.pairs["differs"] > 0.9).sum() == 0


def test_pooling_helps_only_where_weights_are_shared():
    shared, independent = (
        simulate(Scenario(weights=weights, samples=50)) for weights in ("shared", "independent")
    )
    context = Context()
    blended, apart = (learn(shared.dataset(), context, blend=blend) for blend in (None, 0))
    f1 = [accuracy(result, shared.truth)["f1"].mean() for result in (blended, apart)]
    assert f1[0] > f1[1] > 0.5
    unrelated = learn(independent.dataset())
    assert unrelated.diagnostics["blend"] < 0.2 < 0.6 < blended.diagnostics["blend"]
    assert accuracy(unrelated, independent.truth)["precision"].min() > 0.85


def test_small_groups_feed_their_parent(grouped, chain_data):
    values = np.vstack([chain_data(10, 10, 0), chain_data(72, 10, 0.9)])
    result = learn(grouped(values, a=10, **dict.fromkeys("bcdefghi", 9)), blend=0, retention=0.9)
    assert list(result.networks) == ["all", "a"]
    assert len(result.networks["all"].edges) >= 8
    assert (result.networks["all"].pairs["differs"] == 0).all()


def test_samples_too_few_to_score_are_reported(grouped, chain_data):
    result = learn(grouped(chain_data(43, 10), a=20, b=20, c=3))
    assert ("s0040", "s0041", "s0042") in [note.names for note in result.notes]


@pytest.fixture(scope="module")
def twelve_a_side(grouped, demo):
    """Real genes, then 100 shuffled ones. Also the other samples of the first condition."""
    first, second = (demo.values[demo.hierarchy[name].samples, :400] for name in ("LumA", "Basal"))
    real = np.vstack([first[:12], second[:12]])
    noise = np.random.default_rng(0).permuted(real[:, :100], axis=0)
    return learn(grouped(np.hstack([real, noise]), a=12, b=12)), first[12:]


def test_tentative_edges_link_bare_genes_and_hold_in_other_samples(twelve_a_side):
    result, others = twelve_a_side
    both = result.networks["a"].with_tentative
    tentative = both[both["tentative"]]
    assert not tentative["called"].any() and len(both) - len(tentative) == len(result.edges("a"))
    assert len(np.unique(both[["a", "b"]])) > 1.2 * len(np.unique(result.networks["a"].ends))
    real = tentative[tentative["b"] < 400]
    assert len(real) > 0.75 * len(tentative) > 20
    again = np.corrcoef(others, rowvar=False)[real["a"], real["b"]]
    assert np.mean(again * real["partial_correlation"] > 0) > 0.85
    assert not result.at_cut(0.6).edges(tentative=True)["tentative"].any()


def test_exports_mark_tentative_edges(twelve_a_side, tmp_path):
    result = twelve_a_side[0]
    expected = result.edges(tentative=True)["tentative"].sum()
    assert (
        pd.read_csv(io.BytesIO(exports.edges_tsv(result)), sep="\t")["tentative"].sum() == expected
    )
    places = np.zeros((len(result.genes), 2))
    graph = networkx.parse_graphml(exports.graphml(result, places))
    assert sum(marked for *_, marked in graph.edges(data="tentative")) == expected
    assert exports.cx2(result, places).count(b'"tentative":true') == expected
    engine.save(result, tmp_path / "run")
    assert len(pd.read_csv(tmp_path / "run" / "tentative_edges.tsv", sep="\t")) == expected > 0
    assert len(pd.read_csv(tmp_path / "run" / "edges.tsv", sep="\t")) == len(result.edges())


def test_the_expected_false_edges_cover_the_real_ones(twelve_a_side):
    network = twelve_a_side[0].networks["a"]
    assert (network.edges["b"] >= 400).sum() <= network.false_edges < 0.6 * len(network.edges)
    simulation = simulate(Scenario(samples=50))
    result = learn(simulation.dataset())
    for row in accuracy(result, simulation.truth).itertuples():
        assert 0.8 < result.networks[row.network].false_edges / (row.called - row.correct) < 3


def test_a_lower_mp_favours_pairs_across_modules(small_demo):
    context, across = Context(), []
    for mp in (1, 0):
        result = engine.learn(small_demo, "joint", context=context, mp=mp)
        across.append(
            np.mean(np.ptp(result.module_labels[result.networks["all"].ends], axis=1) > 0)
        )
    assert 0 < across[0] < across[1]


def test_small_unrelated_conditions_borrow_little():
    simulation = simulate(Scenario(design="cfgl", mix="DD+DD", samples=20))
    together, apart = (
        accuracy(learn(simulation.dataset(), **settings), simulation.truth)["precision"].mean()
        for settings in ({}, {"retention": 0.01, "blend": 0})
    )
    assert together > 0.75 * apart


@pytest.mark.parametrize(
    ("options", "preset", "method"),
    [
        ([], None, "joint"),
        (["mp", "seed"], None, "joint"),
        (["mp"], "published", "shine"),
        (["known", "cut"], None, "shine"),
        (["lambda1"], None, "cfgl"),
        (["lambda1"], "published", "cfgl"),
        (["edges"], None, "overlap"),
    ],
)
def test_the_options_choose_the_method(options, preset, method):
    assert method_for(options, preset) == method


def test_the_search_goes_on_until_the_chains_agree(monkeypatch):
    dataset, tried = engine.demo(by=(), top_genes=150), []
    monkeypatch.setattr(joint, "FIRST_SWEEPS", 20)
    monkeypatch.setattr("engine.mcmc.networks.GOOD_AGREEMENT", 0.9)
    for limit in (0, joint.QUICK_UPDATES):
        monkeypatch.setattr(joint, "QUICK_UPDATES", limit)
        tried.append(engine.learn(dataset))
    assert [result.diagnostics["converged"] for result in tried] == [False, True]
    assert tried[0].chosen["sweeps"] == 20 < tried[1].chosen["sweeps"]
    again = engine.learn(dataset, sweeps=tried[1].chosen["sweeps"])
    pd.testing.assert_frame_equal(again.edges(), tried[1].edges())


def test_all_samples_have_a_network_though_the_conditions_share_little(grouped, chain_data):
    result = learn(grouped(chain_data(24, 60, 0.7), a=12, b=12), retention=0.01, blend=0)
    assert len(result.networks["all"].edges.query("b == a + 1")) > 30
