from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.special import ndtr, ndtri

from engine.cfgl import differential
from engine.cfgl.differential import SCALES, DifferentialTest, differential_test, differential_tests
from engine.cfgl.lasso import regress_all
from engine.cfgl.parameters import Cfgl
from engine.cfgl.problem import Fusion
from engine.cfgl.screening import screen
from engine.data.dataset import correlation
from engine.execution import Context
from engine.messages import InputError


def lassos(values, penalties):
    paths = regress_all(
        correlation(values).astype(np.float32), np.array(penalties), lambda done: None
    )
    return [coefficients.toarray() for coefficients in paths]


def compare(dataset):
    return differential_test(dataset, *dataset.hierarchy.leaves, Context())


def free_pairs(dataset, notes=None, **settings):
    fusion = screen(
        dataset,
        dataset.hierarchy.leaves,
        Cfgl(**settings),
        Context(),
        [] if notes is None else notes,
    )
    return set(zip(*np.nonzero(np.triu(~fusion.links[fusion.patterns, 0, 1], 1)), strict=True))


@pytest.fixture(scope="module")
def rewired(dataset_of, chains):
    """Two chains of 60 genes, whose links from every tenth gene have opposite signs."""
    random, flipped = np.random.default_rng(0), np.where(np.arange(59) % 10, 0.5, -0.5)
    return dataset_of(chains(random, 150, [0.5] * 59), chains(random, 150, flipped))


def test_lassos_match_glmnet(from_r):
    for ours, penalty in zip(lassos(from_r["values"], [0.4, 0.08]), ["0.4", "0.08"], strict=True):
        assert np.count_nonzero(ours) > 40
        np.testing.assert_allclose(ours, from_r[f"glmnet_{penalty}"], atol=3e-3)


def test_lassos_are_optimal_on_real_data(small_demo):
    values, penalties = small_demo.standardised(small_demo.hierarchy["Her2"]), [0.5, 0.2, 0.05]
    for beta, penalty in zip(lassos(values, penalties), penalties, strict=True):
        gradient = (np.eye(len(beta)) - beta) @ correlation(values)
        np.fill_diagonal(gradient, 0)
        assert np.abs(gradient).max() < penalty + 5e-4
        np.testing.assert_allclose(
            gradient[beta != 0], penalty * np.sign(beta[beta != 0]), atol=5e-4
        )


def test_z_and_its_scale_follow_the_formulas(dataset_of, chains):
    random, genes = np.random.default_rng(1), 25
    dataset = dataset_of(chains(random, 40, [0.6] * 24), chains(random, 70, [0.3] * 24))
    estimates, variances = np.zeros((2, 2, len(SCALES), genes, genes))
    for k, condition in enumerate(dataset.hierarchy.leaves):
        values, n = dataset.standardised(condition), condition.size
        for at, beta in enumerate(lassos(values, SCALES * np.sqrt(np.log(genes) / n))):
            r = np.cov(values - values @ beta.T, rowvar=False, bias=True)
            for i, j in np.ndindex(genes, genes):
                both = r[i, i] * r[j, j]
                estimates[k, at, i, j] = (
                    -(r[i, j] + r[i, i] * beta[j, i] + r[j, j] * beta[i, j]) / both
                )
                variances[k, at, i, j] = (1 + beta[j, i] ** 2 * r[i, i] / r[j, j]) / (n * both)
    variances = (variances + variances.swapaxes(2, 3)) / 2
    upper = np.triu_indices(genes, 1)
    z = [own[upper] for own in (estimates[0] - estimates[1]) / np.sqrt(variances.sum(axis=0))]
    tails = np.arange(1, 11) * (1 - ndtr(np.sqrt(np.log(genes)))) / 10
    misfits = [
        sum(
            (np.sum(np.abs(own) >= ndtri(1 - q)) / (q * genes * (genes - 1)) - 1) ** 2
            for q in tails
        )
        for own in z
    ]
    test = compare(dataset)
    assert test.scale == SCALES[np.argmin(misfits)]
    np.testing.assert_allclose(test.z[upper], z[np.argmin(misfits)], atol=5e-3)
    np.testing.assert_array_equal(test.z, test.z.T)


@pytest.mark.parametrize("sizes", [(100, 100), (40, 300)])
def test_z_is_standard_normal_where_nothing_differs(dataset_of, chains, sizes):
    random = np.random.default_rng(2)
    test = compare(dataset_of(*(chains(random, size, [0.5] * 149) for size in sizes)))
    z = test.z[np.triu_indices(150, 1)]
    assert z.mean() == pytest.approx(0, abs=0.05) and z.std() == pytest.approx(1, abs=0.06)
    assert np.mean(np.abs(z) > 1.96) == pytest.approx(0.05, abs=0.012)
    assert len(test.pairs(0.1)) <= 2


@given(st.floats(0.01, 0.9), st.integers(0, 200), st.integers(0, 99))
def test_the_threshold_is_the_least_that_holds_the_rate(alpha, shifted, seed):
    sizes = np.abs(np.random.default_rng(seed).normal(size=435) + 3 * (np.arange(435) < shifted))
    z = np.zeros((30, 30))
    z[np.triu_indices(30, 1)] = sizes
    highest = 2 * np.sqrt(np.log(30))
    tried = np.linspace(0, highest, 4000)
    rates = 2 * ndtr(-tried) * 435 / np.maximum((sizes >= tried[:, None]).sum(axis=1), 1)
    threshold = DifferentialTest(0, 1, z + z.T, 1.0).threshold(alpha)
    assert threshold <= min(tried[rates <= alpha], default=highest) + 1e-9
    rate = 2 * ndtr(-threshold) * 435 / max(np.sum(sizes >= threshold), 1)
    assert threshold == highest or rate == pytest.approx(alpha)


def test_finds_the_pairs_that_differ(rewired):
    found, truth = free_pairs(rewired), {(gene, gene + 1) for gene in range(0, 59, 10)}
    assert truth <= found and len(found) <= 3 * len(truth)


def test_each_pair_of_conditions_is_tested_as_if_alone(small_demo):
    leaves = small_demo.learnable(small_demo.hierarchy.leaves)
    tests = {(t.first, t.second): t.z for t in differential_tests(small_demo, leaves, Context())}
    assert set(tests) == set(combinations(range(4), 2))
    swapped = differential_test(small_demo, leaves[3], leaves[1], Context())
    np.testing.assert_array_equal(tests[1, 3], -swapped.z)


def test_known_pairs_and_sets_work_alone_and_with_the_test(rewired):
    known = {
        "screening_pairs": (("G007", "g003"), ("g001", "absent")),
        "screening_sets": {"set": ("g020", "g030", "g040")},
    }
    notes, expected = [], {(3, 7), (20, 30), (20, 40), (30, 40)}
    assert free_pairs(rewired, notes, screening_test=False, **known) == expected
    assert [note.names for note in notes] == [("absent",)]
    assert free_pairs(rewired, **known) == expected | free_pairs(rewired)


@pytest.mark.parametrize(
    "known", [{"screening_pairs": (("x", "y"),)}, {"screening_sets": {"s": ("x", "g001")}}]
)
def test_refuses_knowledge_that_matches_nothing(rewired, known):
    with pytest.raises(InputError, match="known to differ"):
        free_pairs(rewired, **known)


@given(st.integers(2, 5), st.integers(0, 99))
def test_patterns_store_the_screening_matrices(conditions, seed):
    random, fusion = np.random.default_rng(seed), Fusion.complete(conditions, 6)
    expected = np.tile(~np.eye(conditions, dtype=bool), (6, 6, 1, 1))
    for first, second in combinations(range(conditions), 2):
        a, b = random.integers(6, size=(2, 8))
        fusion.release(a, b, first, second)
        for ends in [(a, b), (b, a)]:
            expected[*ends, first, second] = expected[*ends, second, first] = False
    np.testing.assert_array_equal(fusion.links[fusion.patterns], expected)


def test_a_scale_chosen_on_some_genes_finds_the_same_pairs(rewired, monkeypatch):
    whole = compare(rewired)
    monkeypatch.setattr(differential, "MOST_PROBES", 30)
    monkeypatch.setattr(differential, "STRIP", 16)
    monkeypatch.setattr(differential, "SCALES", np.array([whole.scale]))
    np.testing.assert_allclose(compare(rewired).z, whole.z, atol=0.01)
