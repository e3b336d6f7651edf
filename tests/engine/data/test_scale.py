"""Counts and intensities are recognised and brought to a log scale; nothing else is touched."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.data.scale import recognise, size_factors
from engine.messages import InputError


def table(values):
    return pd.DataFrame(values).rename(index="G{:04}".format, columns="S{:03}".format)


def counts(genes=200, samples=60, fold=30, dispersion=1e-6, level=5):
    """Independent genes in samples whose depths span `fold`, and those depths."""
    random = np.random.default_rng(0)
    depths = fold ** random.uniform(-0.5, 0.5, samples)
    means = random.lognormal(level, 1.5, (genes, 1)) * depths
    return table(
        random.poisson(means * random.gamma(1 / dispersion, dispersion, means.shape))
    ), depths


@given(
    st.integers(0, 10**6), st.integers(2, 200), st.integers(10, 100), st.sampled_from([0, 8, 1000])
)
def test_gaussian_data_of_any_mean_and_scale_are_left_alone(seed, genes, samples, mean):
    random = np.random.default_rng(seed)
    values = random.normal(mean, 1, (samples, genes)) * 10 ** random.uniform(-2, 3, genes)
    assert recognise(values) == "logs"


def test_real_values_are_recognised_on_either_scale(demo_tables):
    logs = demo_tables[0].to_numpy().T
    for values in (logs, logs + 20, logs.clip(0).round(), stats.zscore(logs), logs[:12, :100]):
        assert recognise(values) == "logs"
    for values in (2**logs, 2**logs / 1000, 2**logs - 20, 2 ** logs[:12, :100]):
        assert recognise(values) == "unlogged values"
    assert recognise((2**logs).round()) == "counts"


def test_z_scores_of_unlogged_values_are_not_taken_for_intensities(demo_tables):
    scores = stats.zscore(2 ** demo_tables[0].to_numpy().T)
    scores[0, 0] = 400  # cBioPortal scores tumours against a reference group.
    assert recognise(scores) == "logs"


@pytest.mark.parametrize("decimals", [4, 15])
def test_logged_counts_are_still_counts(decimals):
    matrix, _ = counts(level=3)
    logs = np.log2(matrix + 1).round(decimals)
    dataset, expected = engine.prepare(logs), engine.prepare(matrix)
    assert "log2(count + 1)" in dataset.notes[0].text
    np.testing.assert_allclose(dataset.values, expected.values, atol=0.01)
    np.testing.assert_array_equal(engine.prepare(logs, transform="none").expression, logs.T)


@pytest.mark.parametrize("decimals", [0, 1, 2, 4])
def test_other_logs_are_not_taken_for_logged_counts(decimals):
    values = np.random.default_rng(0).lognormal(2, 2, (200, 30))
    for logs in (np.log2(values + 1), np.log2(values.clip(20)), np.log1p(values)):
        notes = engine.prepare(table(logs.round(decimals)), min_count=0).notes
        assert not any("log2(count + 1)" in note.text for note in notes)


def test_estimated_counts_are_counts_and_rounded_intensities_are_not():
    values = counts(level=3)[0].to_numpy(float).T
    shared = np.random.default_rng(0).uniform(0.5, 1, values.shape)
    assert recognise((values * shared).round(1)) == "unlogged values"
    shared[:, ::2] = 1
    assert recognise(values * shared) == "counts"


def test_logs_pass_through_unchanged(demo, demo_tables):
    given = demo_tables[0].loc[list(demo.genes), demo.sheet.index]
    np.testing.assert_array_equal(demo.expression, given.T)


def test_size_factors_are_median_ratios_and_resist_a_dominant_gene():
    matrix, depths = counts(level=8)
    matrix.iloc[0, :30] *= 10_000
    complete = matrix[(matrix > 0).all(axis=1)].to_numpy(float)
    expected = stats.gmean(
        np.sort(complete / stats.gmean(complete, axis=1)[:, None], axis=0)[99:101]
    )
    found = size_factors(matrix.to_numpy(float).T)
    np.testing.assert_allclose(found, expected / stats.gmean(expected))
    np.testing.assert_allclose(found, depths / stats.gmean(depths), rtol=0.01)


def test_sparse_counts_are_normalised_by_their_totals():
    matrix = np.random.default_rng(0).poisson(np.linspace(0.5, 2, 40)[:, None], (40, 300))
    totals = matrix.sum(axis=1)
    np.testing.assert_allclose(size_factors(matrix.astype(float)), totals / stats.gmean(totals))


def test_counts_are_transformed_visibly_and_reversibly():
    matrix, _ = counts()
    dataset = engine.prepare(matrix)
    normalised = matrix / size_factors(matrix.to_numpy(float).T)
    kept = normalised[(normalised >= 10).mean(axis=1) >= 0.5]
    assert 150 < len(kept) < 200
    np.testing.assert_allclose(dataset.expression, np.log2(kept + 1).T)
    report = " ".join(note.text for note in dataset.notes)
    assert all(
        words in report for words in ("Recognised counts", "size factor", "under 10", "log2")
    )

    untouched = engine.prepare(matrix, transform="none")
    np.testing.assert_array_equal(untouched.expression, matrix.T)
    assert untouched.notes[0].caution
    plain = engine.prepare(matrix, normalise=False, min_count=0)
    np.testing.assert_allclose(plain.expression, np.log2(matrix + 1).T)


def test_a_gene_expressed_in_one_condition_only_stays():
    matrix, _ = counts(fold=2, level=7)
    matrix.iloc[0, 15:] = 0
    sheet = pd.DataFrame({"group": ["on"] * 15 + ["off"] * 45}, matrix.columns)
    assert "G0000" in engine.prepare(matrix, sheet, by="group").genes
    assert "G0000" not in engine.prepare(matrix).genes


@pytest.mark.parametrize(("fold", "dispersion"), [(100, 1e-6), (10, 0.05)])
def test_samples_that_differ_only_in_depth_give_almost_no_edges(fold, dispersion):
    matrix, _ = counts(genes=120, fold=fold, dispersion=dispersion)
    dataset = engine.prepare(matrix)
    correlations = np.corrcoef(dataset.values.T)[np.triu_indices(len(dataset.genes), 1)]
    assert np.mean(correlations**2) * 59 == pytest.approx(1, abs=0.12)
    assert len(engine.learn(dataset).edges()) <= 2
    assert np.median(np.corrcoef(engine.prepare(matrix, transform="none").values.T)) > 0.7


def test_true_dependence_survives_normalisation():
    random = np.random.default_rng(0)
    logs = random.normal(0, 0.5, (60, 80))
    logs[1:20:2] = 0.8 * logs[:20:2] + 0.6 * logs[1:20:2]
    matrix = table(random.poisson(np.exp(5 + logs) * 30 ** random.uniform(-0.5, 0.5, 80)))
    edges = engine.learn(engine.prepare(matrix), "shine", mp=0).edges()
    true = {(f"G{gene:04}", f"G{gene + 1:04}") for gene in range(0, 20, 2)}
    assert len(true ^ set(zip(edges["gene_a"], edges["gene_b"], strict=True))) <= 1


def test_vst_evens_out_the_variance_where_the_log_does_not():
    matrix, _ = counts(genes=600, samples=100, fold=1, dispersion=0.05, level=4)

    def unevenness(transform):
        values = engine.prepare(matrix, transform=transform, min_count=3).expression
        spreads = values.std(axis=0)[values.mean(axis=0).argsort()]
        return spreads[:80].mean() / spreads[-80:].mean()

    assert unevenness("vst") == pytest.approx(1, abs=0.1)
    assert unevenness("log") > 1.5


def test_ranks_are_normal_scores():
    values = np.random.default_rng(0).standard_cauchy((5, 40)).round(1)
    expected = stats.norm.ppf((stats.rankdata(values, axis=1) - 0.5) / 40)
    found = engine.prepare(table(values), transform="rank").values
    np.testing.assert_allclose(found, stats.zscore(expected.T))


def test_a_log_of_negative_values_is_refused():
    with pytest.raises(InputError, match="may be logs already"):
        engine.prepare(table(np.random.default_rng(0).normal(size=(5, 20))), transform="log")


@pytest.mark.parametrize("factor", [1e-9, 1e-6, 0.003, 37, 1e5])
def test_the_unit_of_unlogged_values_does_not_matter(demo_tables, factor):
    values = 2 ** demo_tables[0].iloc[:200, :30]
    values[:20] = counts(20, 30, fold=2, level=0)[0].to_numpy() * 1e-4
    expected, found = engine.prepare(values), engine.prepare(values * factor)
    assert found.genes == expected.genes
    np.testing.assert_allclose(found.expression - np.log2(factor), expected.expression, atol=1e-9)


@pytest.mark.parametrize("form", [np.round, np.log2, lambda values: values / 1e7])
def test_zeros_among_large_intensities_are_gaps(form):
    random = np.random.default_rng(0)
    spreads = np.where(np.arange(60) < 10, 0.8, 0.2)[:, None]
    values = form(random.lognormal(random.normal(17, 1, (60, 1)), spreads, (60, 40)))
    values[10:][random.random((50, 40)) < 0.12] = 0
    dataset = engine.prepare(table(values), top_genes=10)
    assert dataset.genes == tuple(table(values).index[:10])
    assert not any("counts" in note.text for note in dataset.notes)


def test_zeros_among_counts_and_their_shares_are_values():
    matrix, _ = counts(level=1.5, fold=3)
    for values in (matrix, matrix / matrix.sum(), np.log1p(1e4 * matrix / matrix.sum())):
        assert not any("not measured" in note.text for note in engine.prepare(values).notes)


def test_background_noise_is_not_the_most_variable():
    random = np.random.default_rng(0)
    levels = np.r_[random.lognormal(8, 0.7, 200), np.zeros(300)][:, None]
    spreads = np.where(np.arange(500) < 20, 0.9, 0.25)[:, None]
    values = levels * random.lognormal(0, spreads, (500, 40)) + random.normal(0, 250, (500, 40))
    dataset = engine.prepare(table(values.round()), top_genes=20)
    assert len(set(dataset.genes) & set(table(values).index[:20])) >= 18
    assert dataset.expression.max() < 20
