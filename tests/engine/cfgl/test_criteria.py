import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from engine.cfgl import refit
from engine.cfgl.criteria import Cell, Criterion
from engine.cfgl.learner import learn
from engine.cfgl.marginal import Chance
from engine.cfgl.parameters import Cfgl, Glasso
from engine.cfgl.problem import Fit, Fusion, Precisions, Problem
from engine.data.dataset import standardise
from engine.execution import Context
from engine.simulate.accuracy import accuracy
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate


def criterion_of(blocks, **settings):
    fusion = Fusion.complete(len(blocks), blocks[0].shape[1])
    problem = Problem.of([standardise(block) for block in blocks], np.ones(len(blocks)), fusion)
    sizes = np.array([float(len(block)) for block in blocks])
    return Criterion(problem, sizes, Cfgl(**settings), Chance.of(problem, sizes, 0))


def precisions_of(a, b, values, genes):
    return Precisions(np.array(a), np.array(b), values, np.ones((genes, values.shape[1])))


def gains(blocks, precisions):
    criterion = criterion_of(blocks)
    return refit.refit_gains(criterion.problem.profiles, criterion.sizes, precisions, lambda: None)


def gain_by_least_squares(blocks, precisions):
    """From the samples themselves, with an intercept, by LAPACK's singular value decomposition."""
    total = 0.0
    for k, block in enumerate(blocks):
        samples, genes = block.shape
        for gene, row in enumerate(precisions.dense(k) - np.eye(genes)):
            design = np.column_stack([np.ones(samples), block[:, row != 0]])
            residual = block[:, gene] - design @ np.linalg.lstsq(design, block[:, gene])[0]
            left = max(residual.var() / block[:, gene].var(), samples**-2)
            total -= max(samples - design.shape[1], 0) * np.log(left) / 2
    return total


def gain_by_bayes(blocks, precisions):
    """From each gene's marginal covariance over the samples, I + X Xᵀ / ridge."""
    total = 0.0
    for k, block in enumerate(map(standardise, blocks)):
        samples, genes = block.shape
        for gene, row in zip(block.T, precisions.dense(k) - np.eye(genes), strict=True):
            covariance = np.eye(samples) + block[:, row != 0] @ block[:, row != 0].T / refit.RIDGE
            left = gene @ np.linalg.solve(covariance, gene) / samples
            total -= ((samples - 1) * np.log(left) + np.linalg.slogdet(covariance)[1]) / 2
    return total


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 999),
    sizes=st.lists(st.integers(5, 60), min_size=1, max_size=3),
    density=st.floats(0, 1),
    duplicate=st.booleans(),
)
def test_the_refit_matches_least_squares(seed, sizes, density, duplicate):
    random = np.random.default_rng(seed)
    blocks = [random.normal(size=(n, 12)) + random.normal(size=(n, 1)) for n in sizes]
    for block in blocks if duplicate else ():
        block[:, 3] = block[:, 7]
    values = 1.0 * (random.random((66, len(sizes))) < density)
    precisions = precisions_of(*np.triu_indices(12, 1), values, 12)
    expected = gain_by_least_squares(blocks, precisions), gain_by_bayes(blocks, precisions)
    assert gains(blocks, precisions) == pytest.approx(expected, rel=2e-3, abs=1e-3)


def test_lone_edges_gain_their_likelihood_ratio_in_any_batches(chains, monkeypatch):
    monkeypatch.setattr(refit, "GENES_A_CALL", 3)
    block = chains(np.random.default_rng(0), 50, [0.7] * 3)
    covariance = np.corrcoef(block.T) * np.kron(np.eye(2), np.ones((2, 2)))
    precisions = precisions_of([0, 2], [1, 3], np.ones((2, 1)), 4)
    assert gains([block], precisions)[0] == pytest.approx(
        -48 * np.linalg.slogdet(covariance)[1], rel=1e-5
    )


@pytest.mark.parametrize(("conditions", "candidates"), [(3, 3), (8, 6)])
def test_the_scores_count_what_conditions_share_once(conditions, candidates):
    sizes = [10, 20, 40] + [10] * (conditions - 3)
    blocks = [np.random.default_rng(n).normal(size=(n, 3)) for n in sizes]
    values, losses = np.zeros((2, conditions)), np.zeros(conditions)
    values[:, :3], losses[:3] = [[0.1, 0.1, 0.2], [0, 0, -0.3]], [1, 2, 3]
    fit = Fit(0.1, 0.1, precisions_of([0, 1], [1, 2], values, 3), losses, 0, 0, True)
    cell = criterion_of(blocks).cell(fit, lambda done: None)
    assert cell.bic == pytest.approx(170 + np.log(30) + 2 * np.log(40)) and cell.edges == 4
    deviance = 3 * sum(sizes) - gain_by_least_squares(blocks, fit.precisions)
    assert cell.ebic == pytest.approx(deviance + 2 * 4 + 2 * np.log(math.comb(candidates, 2)))


def test_the_choice_skips_noisy_and_unconverged_fits_and_may_prefer_sparse_ones():
    rows = [(0.4, 100, 0, True), (0.3, 62, 5, True), (0.2, 60, 9, True), (0.1, 10, 30, False)]
    rows.append((0.15, 20, 20, True))
    cells = [
        Cell(at, 0, 0, -at, score, size, 0, at == 0.15, converged)
        for at, score, size, converged in rows
    ]
    for share, expected in [(0, 0.2), (0.04, 0.2), (0.06, 0.3)]:
        assert criterion_of([np.eye(10)], near_minimum=share).choose(cells).lambda1 == expected


def simulated_accuracy(samples, **settings):
    simulation = simulate(Scenario(design="cfgl", samples=samples))
    result = learn(simulation.dataset(), Cfgl(**settings), Context())
    return accuracy(result, simulation.truth)[["f1", "precision"]].mean()


def test_shrinkage_does_not_empty_the_choice_with_few_samples():
    assert (simulated_accuracy(50) > [0.2, 0.6]).all()


def test_shrinkage_is_not_paid_for_with_false_edges():
    assert (simulated_accuracy(300) > 1.2 * simulated_accuracy(300, criterion="bic")).all()


def test_two_halves_of_one_condition_are_fused(small_demo, dataset_of):
    values = small_demo.expression[small_demo.hierarchy["LumA"].samples]
    result = learn(dataset_of(values[::2], values[1::2]), Cfgl(), Context())
    assert result.diagnostics["lambda2"] > 0 and len(result.edges()) > 50


@pytest.mark.parametrize("model", [Cfgl, Glasso])
def test_a_small_study_keeps_its_signal_and_noise_stays_out(demo, dataset_of, model):
    random, leaves = np.random.default_rng(0), [demo.hierarchy[n] for n in ("LumA", "Basal")]
    blocks = [demo.expression[leaf.samples[:20], :400] for leaf in leaves]
    blocks = [np.hstack([own, random.permuted(own[:, :100], axis=0)]) for own in blocks]
    default, strict = (
        learn(dataset_of(*blocks), model(criterion=name), Context())
        for name in ("evidence", "ebic")
    )
    assert len(default.edges()) > max(100, 3 * len(strict.edges()))
    assert (default.stacked(default.networks)["b"] >= 400).mean() < 0.03
