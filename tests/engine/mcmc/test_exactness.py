"""The samplers against enumeration, with the score written out from determinants."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numba import njit
from scipy.special import gammaln, logit, softmax

from engine.mcmc import families, joint_sampler, sampler
from engine.mcmc.candidates import all_pairs, detours, pair_genes, some_pairs
from engine.mcmc.joint_sampler import sample_jointly
from engine.mcmc.joint_tree import fit_retention
from engine.mcmc.profiles import RIDGE, Profiles
from engine.mcmc.sampler import sample

NO_PAIRS = np.empty(0, dtype=np.int64)


def ignore(*_):
    pass


def correlation_of(samples, genes, seed):
    random = np.random.default_rng(seed)
    mixing = np.eye(genes) + random.normal(0, 0.3, (genes, genes))
    return np.corrcoef(random.standard_normal((samples, genes)) @ mixing, rowvar=False)


def graphs_of(correlations, sizes, tempering, candidates=None):
    roots = [np.linalg.cholesky(matrix) * len(matrix) ** 0.5 for matrix in correlations]
    conditions = [
        Profiles(root.astype(np.float32), n) for root, n in zip(roots, sizes, strict=True)
    ]
    return families.empty_graphs(conditions, candidates or all_pairs(len(roots[0])), tempering)


def gene_score(matrix, n, gene, neighbours):
    k, family = len(neighbours), [gene, *neighbours]
    if k > (n - 1) // 2:
        return -np.inf
    with_gene, without = (np.linalg.slogdet(matrix[np.ix_(s, s)])[1] for s in (family, family[1:]))
    sized = gammaln((n + k) / 2) - gammaln((k + 1) / 2) - k * np.log(n)
    return sized - (n - 1) / 2 * (with_gene - without)


def all_graphs(matrix, n):
    """Every graph as a row of packed pairs, and its score."""
    genes = len(matrix)
    pairs = [(a, b) for a in range(genes) for b in range(a)]
    graphs = np.array(list(product((0, 1), repeat=len(pairs))))
    scores = np.zeros(len(graphs))
    for gene in range(genes):
        bits = [2 ** (a + b - gene) if gene in (a, b) else 0 for a, b in pairs]
        table = np.zeros(2**genes)
        for k in range(genes):
            for chosen in combinations(set(range(genes)) - {gene}, k):
                table[sum(2**other for other in chosen)] = gene_score(matrix, n, gene, chosen)
        scores += table[graphs @ bits]
    return graphs, scores


@pytest.mark.parametrize(
    ("genes", "n", "tempering", "spread", "boost"),
    [
        (5, 30, 1.0, 0, sampler.BOOST),
        (6, 40, 0.5, 2, sampler.BOOST),
        (6, 100, 1.0, 2, sampler.BOOST),
        (6, 6, 1.0, 1, sampler.BOOST),  # The limit on neighbours binds.
        (6, 40, 0.7, 2, 0.3),  # Every pair is skipped in most sweeps.
    ],
)
def test_a_chain_matches_enumeration(monkeypatch, genes, n, tempering, spread, boost):
    monkeypatch.setattr(sampler, "BOOST", boost)
    matrix, random = correlation_of(max(n, 20), genes, seed=n), np.random.default_rng(1)
    prior = random.normal(0, spread, genes * (genes - 1) // 2).astype(np.float32)
    graphs, scores = all_graphs(matrix, n)
    exact = softmax(tempering * scores + graphs @ prior) @ graphs
    found = sample(graphs_of([matrix], [n], tempering), prior, NO_PAIRS, 80_000, random, ignore)
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 2
    np.testing.assert_allclose(found, exact, atol=0.01)


def test_a_chain_moves_between_genes_that_stand_in_for_each_other():
    random = np.random.default_rng(3)
    values = random.standard_normal((300, 5))
    values[:, 1] = values[:, 0] + 0.1 * values[:, 1]
    values[:, 2] += values[:, 0] + values[:, 1]
    matrix = np.corrcoef(values, rowvar=False)
    prior = np.full(10, logit(1e-5), dtype=np.float32)
    graphs, scores = all_graphs(matrix + RIDGE * np.eye(5), 300)
    exact = softmax(0.5 * scores + graphs @ prior) @ graphs
    found = sample(graphs_of([matrix], [300], 0.5), prior, NO_PAIRS, 100_000, random, ignore)
    assert 0.05 < exact[1] < 0.95
    np.testing.assert_allclose(found, exact, atol=0.01)


def test_a_chain_on_some_pairs_matches_enumeration():
    matrix, random = correlation_of(40, 6, seed=5), np.random.default_rng(1)
    kept = random.permutation(15)[:10]
    candidates = some_pairs(np.column_stack(pair_genes(kept)), 6)
    graphs, scores = all_graphs(matrix, 40)
    allowed = ~np.delete(graphs, kept, axis=1).any(axis=1)
    exact = softmax(0.5 * scores[allowed]) @ graphs[allowed]
    empty, prior = graphs_of([matrix], [40], 0.5, candidates), np.zeros(10, dtype=np.float32)
    found = sample(empty, prior, NO_PAIRS, 80_000, random, ignore)
    np.testing.assert_allclose(found, exact[candidates.packed], atol=0.01)


@njit
def flip_all(graphs, pairs):
    for pair in pairs:
        families.flip(graphs, pair, 0)


@given(st.integers(0, 1000), st.booleans())
def test_evidence_stays_exact_through_births_and_deaths(seed, twins):
    genes, n, random = 30, 80, np.random.default_rng(seed)
    values = random.standard_normal((n, genes)) @ (np.eye(genes) + random.normal(0, 0.2, (30, 30)))
    if twins:
        values[:, 1] = values[:, 0] + 0.05 * values[:, 1]
    matrix = np.corrcoef(values, rowvar=False)
    graphs, linked = graphs_of([matrix], [n], 1.0), np.zeros((genes, genes), dtype=bool)
    ends = graphs.candidates.ends
    flipped = random.choice(len(ends), 1500)
    flip_all(graphs, flipped)
    for a, b in ends[flipped]:
        linked[a, b] = linked[b, a] = not linked[a, b]
    ridged = matrix + RIDGE * np.eye(genes)
    for pair in random.choice(len(ends), 10):
        exact = 0
        for gene, other in (ends[pair], ends[pair, ::-1]):
            rest = set(np.flatnonzero(linked[gene])) - {other}
            exact += gene_score(ridged, n, gene, rest | {other}) - gene_score(ridged, n, gene, rest)
        assert families.evidence(graphs, pair, 0) == pytest.approx(exact, rel=0.02, abs=0.1)


@given(st.integers(0, 1000))
def test_detours_count_the_paths_that_avoid_the_pair(seed):
    random = np.random.default_rng(seed)
    candidates = some_pairs(np.column_stack(pair_genes(random.permutation(45)[:30])), 10)
    probability, weights = random.random(30, dtype=np.float32), np.zeros((10, 10))
    weights[*candidates.ends.T] = weights[*candidates.ends.T[::-1]] = probability
    for (a, b), found in zip(candidates.ends, detours(candidates, probability), strict=True):
        rest = np.setdiff1d(range(10), [a, b])
        onward = np.eye(8) + weights[np.ix_(rest, rest)]
        assert found == pytest.approx(weights[a, rest] @ onward @ weights[rest, b], abs=1e-4)


PARENTS, LEAVES = [-1, 0, 0, 2, 2], [1, 3, 4]
STATES = np.array(list(product((0, 1), repeat=len(PARENTS))))


def state_priors(density, retention):
    chances = retention * STATES[:, PARENTS] + (1 - retention) * density
    chances[:, 0] = density
    return np.where(STATES, chances, 1 - chances).prod(axis=1)


@pytest.mark.parametrize(("boost", "retention"), [(sampler.BOOST, 0.8), (0.3, 0.5)])
def test_the_joint_chain_matches_enumeration(monkeypatch, boost, retention):
    monkeypatch.setattr(sampler, "BOOST", boost)
    monkeypatch.setattr(joint_sampler, "NEARBY", 0.0)
    sizes, density, prior = [25, 60, 40], 0.25, np.float32([0, -1, 1, 0, 0.5, -0.5])
    matrices = [correlation_of(25, 4, 1), correlation_of(60, 4, 2), np.eye(4)]
    matrices[2][0, 1] = matrices[2][1, 0] = 0.6
    graphs, scores = zip(*map(all_graphs, matrices, sizes), strict=True)
    codes = 4 * graphs[0][:, None, None] + 2 * graphs[0][None, :, None] + graphs[0][None, None, :]
    patterns = np.equal.outer(STATES[:, LEAVES] @ [4, 2, 1], np.arange(8))
    joint = state_priors(density, retention)[:, None] * patterns
    total = 0.6 * np.add.outer(np.add.outer(*scores[:2]), scores[2])
    total += (codes > 0) @ prior
    posterior = softmax(total + np.log(joint.sum(axis=0))[codes].sum(axis=-1)).ravel()
    by_pattern = [np.bincount(codes[..., pair].ravel(), posterior, 8) for pair in range(6)]
    by_state = joint / joint.sum(axis=0) @ np.transpose(by_pattern)
    unequal = np.array([np.ptp(STATES[:, leaves], axis=1) for leaves in (LEAVES, LEAVES[1:])])

    compared = np.isin(range(len(PARENTS)), LEAVES)
    empty, random = graphs_of(matrices, sizes, 0.6), np.random.default_rng(0)
    found = sample_jointly(
        empty, PARENTS, compared, prior, density, retention, 100_000, random, ignore
    )
    assert (unequal @ by_state).max() > 0.3
    np.testing.assert_allclose(found.edge, STATES.T @ by_state, atol=0.01)
    np.testing.assert_allclose(found.differs[[0, 2]], unequal @ by_state, atol=0.01)


@pytest.mark.parametrize("retention", [0.4, 0.9])
def test_retention_is_recovered_from_patterns(retention):
    drawn = np.random.default_rng(0).choice(STATES, 100_000, p=state_priors(0.05, retention))
    patterns = drawn[:, LEAVES].astype(bool)
    fitted = fit_retention(PARENTS, 0.05, patterns[patterns.any(axis=1)])
    assert 1 - fitted == pytest.approx(1 - retention, rel=0.15)
