from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import example, given, strategies as st
from scipy.optimize import lsq_linear

from engine.cfgl import certificate, marginal, solver
from engine.cfgl.problem import Fusion, Problem
from engine.cfgl.prox import CURVATURE, PULL, VALUE, bound_pulls, prox, workspace
from engine.cfgl.solver import TOLERANCE, solve
from engine.data.dataset import standardise
from engine.execution import Cancelled


def problem_of(blocks, random=None, free=0.4):
    """Equal weights and W ≡ 1, or with `random`, random weights and screening matrices."""
    fusion, weights = Fusion.complete(len(blocks), blocks[0].shape[1]), np.ones(len(blocks))
    if random:
        weights = random.uniform(0.5, 1.5, len(blocks))
        for first, second in combinations(range(len(blocks)), 2):
            released = np.triu(random.random(fusion.patterns.shape) < free, 1)
            fusion.release(*np.nonzero(released), first, second)
    return Problem.of([standardise(block) for block in blocks], weights, fusion)


def correlations(problem):
    return problem.block(np.arange(problem.genes)).correlations


def dense(fit):
    return np.array([fit.precisions.dense(k) for k in range(len(fit.losses))])


def assert_solved(fit):
    assert fit.converged and fit.gap <= TOLERANCE and fit.edges
    assert np.linalg.eigvalsh(dense(fit)).min() > 0


@pytest.fixture(scope="module")
def tumours(small_demo):
    return [
        small_demo.values[small_demo.hierarchy[name].samples] for name in ("LumA", "Basal", "Her2")
    ]


@given(
    st.integers(1, 25),
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([0, 0.01, 0.1, 1]),
    st.integers(0, 99),
)
def test_prox_matches_its_dual_as_bounded_least_squares(conditions, free, lambda2, seed):
    random = np.random.default_rng(seed)
    fusion = problem_of([random.normal(size=(3, 2))] * conditions, random, free).fusion
    pull, curvature = random.normal(size=conditions), random.uniform(0.2, 2, conditions)
    numbers, places = workspace(conditions)
    numbers[PULL], numbers[CURVATURE] = pull, curvature
    prox(numbers, places, 0.3, float(lambda2), fusion.links, fusion.patterns[0, 1])

    first, second = np.nonzero(np.triu(fusion.links[fusion.patterns[0, 1]]))
    unit = np.eye(conditions)
    penalties = np.hstack([0.3 * unit, lambda2 * (unit[:, first] - unit[:, second])])
    scale = curvature**-0.5
    dual = lsq_linear(penalties * scale[:, None], pull * scale, (-1, 1), "bvls", tol=1e-14).x
    np.testing.assert_allclose(numbers[VALUE], (pull - penalties @ dual) / curvature, atol=1e-7)


@given(st.integers(1, 8), st.floats(0, 1), st.integers(0, 99))
def test_a_pair_is_zero_at_its_bound(conditions, lambda2, seed):
    pulls = np.random.default_rng(seed).normal(size=(conditions, 20)).astype(np.float32)
    patterns, bounds = np.arange(20, dtype=np.int32) % 2, np.empty((3, 20), np.float32)
    bound_pulls(pulls, 20, lambda2, patterns, bounds)
    links, (numbers, places) = Fusion.complete(conditions, 1).links, workspace(conditions)
    for pull, pattern, bound in zip(pulls.T, patterns, bounds[0], strict=True):
        numbers[PULL], numbers[CURVATURE] = pull, 1
        prox(numbers, places, float(bound) + 1e-6, lambda2, links, pattern)
        assert not numbers[VALUE].any()
        assert bound <= np.abs(pull).max() + 1e-6


@pytest.mark.parametrize("conditions", range(2, 7))
def test_matches_cvxpy(conditions):
    random, genes, lambda1, lambda2 = np.random.default_rng(conditions), 6, 0.1, 0.12 / conditions
    mixing = random.normal(size=(genes, genes))
    problem = problem_of(
        [random.normal(size=(15, genes)) @ mixing for _ in range(conditions)], random
    )
    screening = problem.fusion.links[problem.fusion.patterns]
    thetas = [cp.Variable((genes, genes), symmetric=True) for _ in range(conditions)]
    off, objective = 1 - np.eye(genes), 0
    for k, theta in enumerate(thetas):
        objective += problem.weights[k] * (
            cp.trace(correlations(problem)[k] @ theta) - cp.log_det(theta)
        )
        objective += lambda1 * cp.sum(cp.multiply(off, cp.abs(theta)))
        for other in range(k):
            apart = cp.abs(theta - thetas[other])
            objective += lambda2 * cp.sum(cp.multiply(off * screening[..., k, other], apart))
    optimum = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)

    fit = solve(problem, lambda1, lambda2)
    assert_solved(fit)
    assert fit.objective == pytest.approx(optimum, abs=1e-5)
    np.testing.assert_allclose(dense(fit), [theta.value for theta in thetas], atol=2e-3)
    values = np.sort(fit.precisions.values)
    assert (values == 0).any() and ((np.diff(values) == 0) & (values[:, 1:] != 0)).any()

    rough = solve(problem, lambda1, lambda2, tolerance=1e-2)
    assert rough.objective - rough.gap * genes * problem.weights.sum() <= optimum + 1e-6


def test_matches_r_glasso(from_r):
    [precision] = dense(solve(problem_of([from_r["values"]]), 0.1, 0))
    np.testing.assert_allclose(precision, from_r["glasso_0.1"], atol=1e-3)
    np.testing.assert_array_equal(precision != 0, from_r["glasso_0.1"] != 0)


@pytest.mark.parametrize("lambda1", [0.1, 0.8])
def test_without_fusion_each_condition_meets_its_own_optimality_conditions(tumours, lambda1):
    problem = problem_of(tumours, np.random.default_rng(0))
    fit = solve(problem, lambda1, 0)
    assert_solved(fit)
    for k, precision in enumerate(dense(fit)):
        pull = problem.weights[k] * (np.linalg.inv(precision) - correlations(problem)[k])
        signs = np.sign(precision - np.diag(precision.diagonal()))
        assert np.abs(pull).max() < lambda1 + 2e-3
        np.testing.assert_allclose(pull[signs != 0], lambda1 * signs[signs != 0], atol=2e-3)
        loss = np.sum(correlations(problem)[k] * precision) - np.linalg.slogdet(precision)[1]
        assert fit.losses[k] == pytest.approx(loss)


def test_converges_for_25_conditions(small_demo):
    blocks = np.split(small_demo.values[:475, :30], 25)
    assert_solved(solve(problem_of(blocks, np.random.default_rng(0), 0.005), 0.2, 0.01))


@pytest.mark.parametrize("lambda1", [0.3, 0.05, 0.01])
def test_converges_with_19_samples(tumours, lambda1):
    assert_solved(solve(problem_of([own[:19, :100] for own in tumours[:2]]), lambda1, lambda1 / 5))


@pytest.mark.parametrize("noise", [0, 1e-7, 1e-2])
def test_converges_with_near_duplicate_genes(tumours, noise):
    twice = [np.tile(own[:, :30], 2) for own in tumours]
    blocks = [own + np.random.default_rng(0).normal(0, noise, own.shape) for own in twice]
    assert_solved(solve(problem_of(blocks), 0.08, 0.02))


@pytest.mark.parametrize("earlier", [(0.22, 0.02), (0.1, 0.02), (0.2, 0.3), (0.7, 0), (5, 0)])
def test_warm_and_cold_fits_agree(tumours, earlier):
    problem = problem_of(tumours, np.random.default_rng(1), 0.02)
    start = solve(problem, *earlier)
    cold, warm = (dense(solve(problem, 0.2, 0.02, start=at)) for at in (None, start))
    assert np.count_nonzero((cold != 0) != (warm != 0)) <= 0.001 * np.count_nonzero(cold)
    np.testing.assert_allclose(warm, cold, atol=2e-3)


@given(
    st.integers(1, 4),
    st.integers(2, 40),
    st.integers(5, 30),
    st.floats(0.03, 1.5),
    st.floats(0, 0.5),
)
@example(1, 6, 5, 0.03125, 0.0)
def test_the_order_of_genes_does_not_matter(conditions, genes, samples, lambda1, lambda2):
    random = np.random.default_rng(genes)
    blocks = list(random.normal(size=(conditions, samples, genes)).cumsum(axis=2))
    order = random.permutation(genes)
    fit = solve(problem_of(blocks), lambda1, lambda2)
    other = solve(problem_of([block[:, order] for block in blocks]), lambda1, lambda2)
    assert fit.converged and other.converged
    assert other.objective == pytest.approx(fit.objective, abs=2 * TOLERANCE * genes * conditions)
    np.testing.assert_allclose(
        dense(other), dense(fit)[:, order][:, :, order], atol=0.01, rtol=0.01
    )


def test_an_unfinished_fit_says_so_and_is_positive_definite(tumours, monkeypatch):
    monkeypatch.setattr(solver, "MOST_SWEEPS", 1)
    fit = solve(problem_of([own[:19] for own in tumours]), 0.02, 0.01)
    assert not fit.converged and TOLERANCE < fit.gap < np.inf and fit.edges
    assert np.linalg.eigvalsh(dense(fit)).min() > 0


def test_a_cancel_stops_it_within_a_sweep(tumours):
    ticks = []

    def tick(done):
        ticks.append(done)
        if len(ticks) == 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        solve(problem_of(tumours), 0.01, 0.01, tick=tick)
    assert ticks == [0] * 5


def test_blocks_give_the_fit_of_the_whole(tumours, monkeypatch):
    problem = problem_of(tumours, np.random.default_rng(1), 0.02)
    monkeypatch.setattr(marginal, "SMALL_BLOCK", 4)
    assert len(marginal.blocks(problem, 0.65, 0.05, lambda: None)) > 2
    apart = solve(problem, 0.65, 0.05)
    monkeypatch.setattr(solver, "blocks", lambda *_: [np.arange(problem.genes)])
    whole = solve(problem, 0.65, 0.05)
    assert apart.edges == whole.edges > 10
    assert apart.objective == pytest.approx(whole.objective)
    np.testing.assert_allclose(dense(apart), dense(whole), atol=1e-3)


def test_a_large_block_is_certified_in_single_precision(tumours, monkeypatch):
    exact = solve(problem_of(tumours), 0.2, 0.02)
    for module in (solver, certificate):
        monkeypatch.setattr(module, "LARGE", 5)
    fit = solve(problem_of(tumours), 0.2, 0.02)
    assert fit.converged and fit.tolerance == solver.ROUGH_TOLERANCE
    assert fit.objective == pytest.approx(exact.objective, rel=2e-5)
