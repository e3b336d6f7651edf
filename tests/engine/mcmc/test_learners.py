"""What SHINE and the joint model both promise."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import engine
from engine import bundled
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Cancelled, Context
from engine.mcmc import cost
from engine.messages import InputError
from engine.methods import METHODS
from engine.modules.detection import find_modules
from engine.results.result import PROBABILITY_FLOOR


@pytest.fixture(params=["shine", "joint"])
def learn(request):
    method = METHODS[request.param]

    def run(dataset, context=None, **settings):
        parameters = method.parameters.build(**{"sweeps": 60} | settings)
        return method.learner(dataset, parameters, context or Context())

    return run


class Pickling(ThreadPoolExecutor):
    """Shares no memory with its tasks, as on a cluster."""

    def submit(self, *call):
        return super().submit(*pickle.loads(pickle.dumps(call)))


def test_the_demo_gives_a_network_for_each_condition(learn, small_demo):
    reports = []
    result = learn(small_demo, Context(progress=reports.append))
    assert list(result.networks) == [condition.name for condition in small_demo.learnable()]
    for network in result.networks.values():
        pairs = network.pairs
        assert len(network.edges) > 50
        assert not pairs.isna().any(axis=None)
        assert (pairs["a"] < pairs["b"]).all()
        assert pairs.filter(["probability", "differs"]).max(axis=1).min() >= PROBABILITY_FLOOR
        assert (pairs["probability"] <= 1).all()
        assert (pairs["called"] == (pairs["probability"] > result.parameters.cut)).all()
        assert result.searched(pairs["a"], pairs["b"]).all()
        assert 0.5 < network.diagnostics["agreement"] <= 1
    assert json.loads(json.dumps(result.diagnostics))["score"] > 0
    fractions = [report.fraction for report in reports]
    assert (np.diff(fractions) > -1e-9).all()
    assert fractions[-1] == pytest.approx(1)


def test_only_the_seed_changes_the_result(learn, demo_tables):
    expression, sheet = demo_tables
    settings = Preparation(by=bundled.DEMO_LEVELS, top_genes=60)
    mixed = expression.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    dataset = prepare(expression, sheet, settings)
    with ThreadPoolExecutor(1) as one, Pickling(3) as three:
        first = learn(dataset, Context(one))
        reordered, cache = prepare(mixed, sheet[::-1], settings), {}
        find_modules(reordered, first.parameters, Context(cache=cache))
        second = learn(reordered, Context(three, cache=cache))
    pd.testing.assert_frame_equal(first.edges(), second.edges(), check_exact=True)
    assert not first.edges().equals(learn(dataset, seed=1).edges())


@pytest.mark.parametrize("sizes", [(10,), (10, 10), (12, 20, 40), (40, 3), (300, 20)])
def test_shuffled_variable_genes_give_almost_no_edges(learn, grouped, demo_tables, sizes):
    expression = demo_tables[0]
    values = expression.loc[expression.var(axis=1).nlargest(300).index].to_numpy().T
    shuffled = np.random.default_rng(0).permuted(values, axis=0)[: sum(sizes)]
    result = learn(grouped(shuffled, **dict(zip("abc", sizes, strict=False))))
    assert max(len(network.edges) for network in result.networks.values()) <= 2


def test_shared_outliers_make_no_edges_beside_real_ones(learn, grouped, chain_data):
    values = chain_data(60, 80, strength=[0.8] * 39 + [0] * 40)
    values[np.arange(40) // 2, np.arange(40, 80)] += 30
    dataset = grouped(values, a=60)
    edges = learn(dataset).networks["all"].edges
    assert (edges["b"] < 40).sum() >= 35
    planted = "a >= 40 and a // 2 == b // 2"
    assert edges.query(planted).empty
    assert len(learn(dataset, ranks=False).networks["all"].edges.query(planted)) >= 5


def test_a_chain_of_genes_is_found_with_its_partial_correlations(learn, grouped, chain_data):
    values = chain_data(1000, 8, strength=[0.6, -0.6] * 3 + [0.6])
    edges = learn(grouped(values, a=500, b=500)).networks["all"].edges
    assert edges[["a", "b"]].to_numpy().tolist() == [[gene, gene + 1] for gene in range(7)]
    precision = np.linalg.inv(np.corrcoef(values, rowvar=False))
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    np.testing.assert_allclose(edges["partial_correlation"], partial.diagonal(1), atol=0.05)


def test_duplicate_and_constant_genes(learn, grouped, chain_data):
    values = chain_data(160, 12)
    values[:, 10] = values[:, 2] + 1e-9 * values[:, 10]
    values[:, 11] = -values[:, 2]
    values[:20, 5] = 3
    dataset = grouped(values, a=20, b=140)
    result = learn(dataset)
    assert np.isfinite(result.edges()[["partial_correlation", "probability"]]).all(axis=None)
    copies = result.networks["b"].edges.query("a in (2, 10) and b in (10, 11)")
    assert np.sign(copies["partial_correlation"]).tolist() == [1, -1, -1]
    degrees = [result.networks[name].degrees(len(dataset.genes))[5] for name in "ab"]
    assert degrees == [0, 2]
    assert any("constant in a" in note.text and note.names == ("g005",) for note in result.notes)


def test_two_genes(learn, grouped, chain_data):
    result = learn(grouped(chain_data(80, 2), a=40, b=40))
    assert [len(network.edges) for network in result.networks.values()] == [1, 1, 1]


def test_an_only_child_is_its_parent(learn, grouped, chain_data):
    networks = learn(grouped(chain_data(30, 20), a=30)).networks
    assert len(networks["a"].edges) > 3
    pd.testing.assert_frame_equal(networks["a"].pairs, networks["all"].pairs)


def test_a_run_can_be_cancelled(learn, small_demo):
    def cancel(progress):
        if "Searching" in progress.stage:
            raise Cancelled

    with pytest.raises(Cancelled):
        learn(small_demo, Context(progress=cancel), sweeps=100_000)


def test_too_many_genes_are_refused(small_demo, monkeypatch):
    monkeypatch.setattr(cost, "MOST_FAMILIES", 100)
    with pytest.raises(InputError, match="Keep fewer genes"):
        engine.learn(small_demo, "joint")


@pytest.mark.parametrize("name", ["shine", "joint"])
def test_the_cost_grows_with_the_sweeps(name, small_demo):
    method = METHODS[name]
    short, long = (method.estimate(small_demo, method.parameters(sweeps=n)) for n in (20, 2000))
    assert 0 < short.seconds < long.seconds / 10
