import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from engine.analysis.comparing import partners
from engine.analysis.comparing.neighbourhoods import regress, unit_rows
from engine.analysis.comparing.search import search

GENES = 30


def chained(samples, rng):
    """Genes × samples, where each gene leans on the one before."""
    values = rng.standard_normal((GENES, samples))
    for gene in range(1, GENES):
        values[gene] += rng.uniform(0.6, 0.9) * values[gene - 1]
    return unit_rows(values - values.mean(axis=1, keepdims=True)).astype(np.float32)


def scores_by_least_squares(side, gene, neighbours):
    design = side[neighbours].T
    residual = side[gene] - design @ np.linalg.lstsq(design, side[gene])[0]
    others = np.setdiff1d(np.arange(GENES), [gene, *neighbours])
    r = stats.pearsonr(residual[None], side[others], axis=1).statistic
    scores = np.zeros(GENES)
    scores[others] = -(side.shape[1] - 2 - len(neighbours)) * np.log(1 - r**2)
    return scores


@given(seed=st.integers(0, 10_000), sizes=st.sampled_from([(60,), (50, 120)]))
def test_best_partners_match_least_squares(seed, sizes):
    rng = np.random.default_rng(seed)
    sides = [chained(size, rng) for size in sizes]
    pairs = rng.permutation(np.column_stack(np.triu_indices(GENES, 1)))[:20]
    fits = [regress(side, pairs, min(sizes)) for side in sides]
    correlations = partners.correlate(sides, lambda _: None)
    best, scores = partners.best_partners(correlations, fits, np.arange(GENES), 0.0)
    for gene in range(GENES):
        neighbours = pairs[:, ::-1][pairs == gene]
        expected = sum(scores_by_least_squares(side, gene, neighbours) for side in sides)
        assert scores[gene] == pytest.approx(expected.max(), rel=0.05)
        assert expected[best[gene]] == pytest.approx(expected.max(), rel=0.05)


def test_correlations_are_whole_across_blocks(monkeypatch):
    monkeypatch.setattr(partners, "BLOCK", 7)
    side = chained(40, np.random.default_rng(0))
    (found,) = partners.correlate([side], lambda _: None) / partners.UNIT
    np.testing.assert_allclose(found, np.corrcoef(side), atol=1 / partners.UNIT)


def test_the_search_finds_a_chain_and_nothing_in_noise():
    rng = np.random.default_rng(0)
    found = search([chained(300, rng), chained(300, rng)], 1e-6, 4, lambda _: None)
    assert sorted(found.tolist()) == [[gene, gene + 1] for gene in range(GENES - 1)]
    noise = rng.permuted(chained(300, rng), axis=1)
    assert not len(search([noise], 1e-6, 4, lambda _: None))
