import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.special import logit

from engine.execution import Context, Tick
from engine.mcmc import shine
from engine.mcmc.candidates import pair_index
from engine.mcmc.estimates import Estimate, merge
from engine.mcmc.networks import Draft, finish
from engine.mcmc.parameters import Shine
from engine.mcmc.priors import inherited_prior
from engine.mcmc.profiles import Profiles


def learn(dataset, context=None, **settings):
    return shine.learn(dataset, Shine.build(**settings), context or Context())


def probability(result, name, a, b):
    return result.networks[name].pairs.query(f"a == {a} and b == {b}")["probability"].sum()


@given(st.integers(0, 1000))
def test_merging_takes_the_least_probability_over_shared_modules(seed):
    random = np.random.default_rng(seed)
    blocks, expected, estimates = random.random((10, 12)) < 0.4, np.full((12, 12), np.nan), []
    for columns in map(np.flatnonzero, blocks):
        high, low = np.tril_indices(len(columns), -1)
        chances = random.random(len(low)) * (random.random(len(low)) < 0.8)
        at = columns[high], columns[low]
        expected[at] = np.fmin(expected[at], chances)
        estimates.append(Estimate.of_chain(np.arange(len(low)), chances, 0))
    merged = merge(estimates, blocks).at(np.arange(66))
    np.testing.assert_allclose(merged, np.nan_to_num(expected[np.tril_indices(12, -1)]), rtol=1e-6)


def test_agreement_forgives_only_near_ties():
    chains = np.array([[1, 0.91, 0.95, 0.5], [1, 0.89, 0.2, 0.1]])
    assert Estimate(np.arange(4), chains, chains.mean(axis=0)).agreement(0.9) == 3 / 4


@given(st.integers(0, 1000))
def test_partial_correlations_come_from_the_regressions_on_neighbours(seed):
    random = np.random.default_rng(seed)
    values = random.standard_normal((7, 7)) @ random.standard_normal((7, 50))
    values += random.standard_normal(values.shape)
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    estimate = Estimate.of_chains([Estimate.of_chain(np.arange(21), random.random(21), 0)] * 2)
    network = finish(Draft(Profiles(values.astype(np.float32), 50), estimate, 0.6), Tick())
    linked = network.adjacency(7).toarray()

    def slope(gene, other):
        regressors = [other, *set(np.flatnonzero(linked[gene])) - {other}]
        return np.linalg.lstsq(values[regressors].T, values[gene])[0][0]

    pairs = network.pairs
    both = np.array([(slope(a, b), slope(b, a)) for a, b in pairs[["a", "b"]].to_numpy()])
    expected = np.sign(both.sum(axis=1)) * np.sqrt(np.abs(both.prod(axis=1)))
    np.testing.assert_allclose(pairs["partial_correlation"], expected, atol=0.01)


def test_an_inherited_prior_is_clipped_and_discounted():
    parent = np.array([1, 0.5, 0], dtype=np.float32)
    before, clipped = np.full(3, -4, dtype=np.float32), logit([0.999, 0.5, 0.001])
    np.testing.assert_allclose(inherited_prior(parent, before, 0.02, 0), clipped, atol=1e-3)
    discounted = inherited_prior(parent, before, 0.02, 0.25)
    np.testing.assert_allclose(discounted, 0.75 * clipped - 1, atol=1e-3)


def test_a_small_child_borrows_from_its_parent_and_a_large_one_differs(grouped, chain_data):
    own = chain_data(300, 20, strength=0.5, seed=1)
    own[:, 19] += own[:, 0]
    dataset = grouped(np.vstack([chain_data(412, 20, strength=0.5), own]), a=12, b=400, c=300)
    shared, alone = learn(dataset, mp=0), learn(dataset, mp=0, inherit=False)
    assert len(shared.networks["a"].edges) >= 19 > 5 > len(alone.networks["a"].edges)
    assert probability(shared, "c", 0, 19) > 0.99
    assert probability(shared, "b", 0, 19) < 0.5


def test_counting_samples_once_keeps_noise_out_of_children(grouped, chain_data):
    dataset = grouped(chain_data(43, 400, strength=0), a=40, b=3)
    once, twice = (
        learn(dataset, mp=0, sweeps=100, root_prior=0.01, count_once=c) for c in (True, False)
    )
    assert 4 * len(once.networks["a"].edges) < len(twice.networks["a"].edges)


def test_known_pairs_raise_the_prior_but_a_start_is_forgotten(grouped, chain_data):
    dataset = grouped(chain_data(100, 10), a=100)
    known = (("G007", "g001"), ("g001", "absent"))
    settings = {"mp": 0, "sweeps": 5000, "root_prior": 0.5}
    plain = probability(learn(dataset, **settings), "all", 1, 7)
    raised = learn(dataset, known=known, **settings)
    started = learn(dataset, known=known, known_as="start", **settings)
    gain = logit(probability(raised, "all", 1, 7)) - logit(plain)
    assert gain == pytest.approx(np.log(20), abs=0.1)
    assert probability(started, "all", 1, 7) == pytest.approx(plain, abs=0.01)
    assert any("Used 1 of 2 known interactions" in note.text for note in raised.notes)


@pytest.mark.parametrize("divide", [True, False])
def test_only_pairs_that_share_a_module_are_searched(grouped, chain_data, divide):
    dataset = grouped(chain_data(400, 24), a=400)
    modules = {"first": dataset.genes[:12], "second": dataset.genes[12:]}
    edges = learn(dataset, modules=modules, mp=1, divide=divide).networks["all"].edges
    found = pair_index(edges["a"], edges["b"]).tolist()
    assert found == [pair_index(gene, gene + 1) for gene in range(23) if gene != 11]


def test_a_change_of_mp_reuses_unchanged_modules(small_demo, monkeypatch):
    context, sampled, run = Context(), [], shine._run
    before = learn(small_demo, context, sweeps=20, keep_unassigned=False)
    settings = {"sweeps": 20, "keep_unassigned": False, "mp": 0.87}
    fresh = learn(small_demo, **settings)
    monkeypatch.setattr(shine, "_run", lambda *call: sampled.append(call) or run(*call))
    after = learn(small_demo, context, **settings)
    changed = (before.blocks != after.blocks).any(axis=1).sum()
    assert 0 < changed < len(after.blocks)
    assert len(sampled) == 2 * changed
    pd.testing.assert_frame_equal(after.edges(), fresh.edges(), check_exact=True)


def test_the_published_score_cannot_run_away_and_says_so(grouped, chain_data):
    dataset = grouped(chain_data(15, 200, strength=0), a=15)
    result = learn(dataset, preset="published", mp=0, sweeps=40, cut=0.5)
    assert result.networks["all"].pairs["probability"].sum() <= 200 * 7 / 2
    assert not result.diagnostics["converged"]
    assert any(note.caution and "chains agree on only" in note.text for note in result.notes)


@pytest.mark.parametrize("divide", [True, False])
def test_screening_a_large_search_keeps_its_edges(small_demo, monkeypatch, divide):
    settings = {"mp": 0} if divide else {"divide": False}
    whole = learn(small_demo, **settings).networks["all"].edges
    monkeypatch.setattr(shine, "MOST_UNSCREENED", 10)
    monkeypatch.setattr(shine, "SHINE_WIDTH", 32)
    screened = learn(small_demo, **settings).networks["all"].edges
    assert len(whole.merge(screened, on=["a", "b"])) > 0.85 * max(len(whole), len(screened), 100)
