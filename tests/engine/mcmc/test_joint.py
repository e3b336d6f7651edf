import numpy as np

from engine.execution import Context
from engine.mcmc import joint
from engine.mcmc.parameters import Joint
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
