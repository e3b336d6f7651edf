"""Repairs of the values, covariates as people type them, and confounders."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.data.columns import groupings, measurement
from engine.data.robust import extreme_genes, sample_weights


def run(values, columns=(), **settings):
    names = [f"s{number:03}" for number in range(len(values))]
    matrix = pd.DataFrame(values.T, [f"g{n:03}" for n in range(values.shape[1])], names)
    return engine.prepare(matrix, pd.DataFrame(dict(columns), names), **settings)


@given(st.integers(0, 1000), st.integers(6, 150), st.integers(2, 150), st.floats(0, 3))
def test_gaussian_data_are_left_as_they_are(seed, samples, genes, strength):
    random = np.random.default_rng(seed)
    shared = random.normal(size=(samples, 2)) @ random.normal(size=(2, genes))
    values = strength * shared + random.normal(size=(samples, genes))
    np.testing.assert_allclose(run(values).values, stats.zscore(values), atol=1e-9)


def test_weights_are_one_over_the_samples_variances():
    spreads = np.r_[5, 3, np.ones(38)]
    weights = sample_weights(np.random.default_rng(0).normal(size=(40, 2000)) * spreads[:, None])
    np.testing.assert_allclose(weights / np.median(weights), spreads**-2.0, rtol=0.2)


def test_dropouts_are_reined_in_and_other_values_stay():
    values = np.random.default_rng(0).normal(12, 0.5, (40, 30))
    values[:2, :2] = 0
    assert np.flatnonzero(extreme_genes(values)).tolist() == [0, 1]
    assert max(stats.shapiro(values[:, :2], axis=0).pvalue) < 1e-6
    repaired = run(values).values
    assert np.corrcoef(values[:, :2].T)[0, 1] > 0.9 > 0.6 > np.corrcoef(repaired[:, :2].T)[0, 1]
    assert np.corrcoef(values[2:, 0], repaired[2:, 0])[0, 1] > 0.99
    np.testing.assert_allclose(run(values, transform="none").values, stats.zscore(values))


def test_zeros_stay_tied_under_depth_weights_and_covariates():
    random = np.random.default_rng(0)
    means = random.lognormal(6, 1, 50) * random.lognormal(0, 0.4, (60, 1))
    means[:30, 0] = 0.1
    columns = {"group": np.repeat(["A", "B"], 30), "age": random.uniform(20, 80, 60)}
    dataset = run(random.poisson(means), columns, by="group", covariates=("age",))
    assert not dataset.values[:30, 0].any()
    assert dataset.values[30:, 0].std() == pytest.approx(1)


@pytest.mark.parametrize(
    ("cell", "number"), [(">89", 89), ("90+", 90), ("≤ 5", 5), ("8 weeks", 8), ("unknown", np.nan)]
)
def test_one_odd_cell_leaves_a_measurement_a_measurement(cell, number):
    ages = [cell, *map(str, range(30, 69))]
    np.testing.assert_array_equal(measurement(pd.Series(ages, name="age"))[:2], [number, 30])
    dataset = run(np.random.default_rng(0).normal(size=(40, 5)), {"age": ages}, covariates=("age",))
    assert dataset.effects == 1
    assert any(name.startswith(f"s000: {cell}") for note in dataset.notes for name in note.names)


def test_numbered_batches_are_labels_however_many():
    numbers = pd.Series(np.arange(80) // 4).astype(str)
    for name in ("Batch", "seqbatch", "PlateID", "plate_no", "SeqRun", "run date", "lane2"):
        assert measurement(numbers.rename(name)) is None
    for name in ("weight", "platelets", "Platelet count", "parasites", "composite_score"):
        assert measurement(numbers.rename(name)) is not None


def test_conditions_are_offered_before_dates_and_samples():
    columns = {
        "diet_start": ["1/2/03", "4/5/03"],
        "sample_id": list("abcd"),
        "cluster": list("abcdef"),
        "group": ["control", "treated"],
    }
    sheet = pd.DataFrame({name: np.resize(labels, 24) for name, labels in columns.items()})
    assert list(groupings(sheet)) == ["cluster", "group", "diet_start", "sample_id"]


def test_mixed_units_are_brought_to_the_commonest():
    ages = pd.Series(
        ["6 months", "18 Months old", *(f"{n} years" for n in range(2, 20))], name="age"
    )
    assert measurement(ages)[:3].tolist() == [0.5, 1.5, 2]


def test_a_confounders_share_is_the_adjusted_r_squared():
    random = np.random.default_rng(0)
    batch, age = np.arange(60) % 3, random.uniform(20, 80, 60)
    values = random.normal(size=(60, 40)) + 0.6 * random.normal(size=(3, 40))[batch]
    dataset = run(values, {"batch": batch, "age": age})
    (found,) = engine.confounders(dataset)
    ratio = stats.f_oneway(*(values[batch == level] for level in range(3))).statistic
    assert found.column == "batch"
    assert found.share == pytest.approx(np.mean(1 - 59 / (2 * ratio + 57)))
    assert found.note(()) in dataset.notes
    assert not engine.confounders(run(values, {"batch": batch}, covariates=("batch",)))


def test_a_column_that_tells_the_conditions_apart_is_grouped_by_and_not_regressed_out():
    random, day = np.random.default_rng(0), np.repeat(["d0", "d4", "d8"], 20)
    values = random.normal(size=(60, 40)) + np.outer(day == "d8", random.normal(size=40))
    dataset = run(values, {"infected": day != "d0", "day": day}, by=("infected",))
    advice = dataset.notes[-1].advice
    assert (advice.setting, advice.value) == ("by", ["infected", "day"])
