"""Who gave each sample, found from the sheet and from the values."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import engine
from engine.data.replicates import near_identical


@pytest.fixture(scope="module")
def tumours(demo_tables):
    """Samples × genes of one subtype."""
    expression, sheet = demo_tables
    return expression[sheet.index[sheet["pam50"] == "LumA"]].to_numpy()[::4].T


def repeated(tumours, subjects, noise, seed=0):
    values = tumours[subjects]
    random = np.random.default_rng(seed)
    return values + noise * tumours.std(axis=0) * random.normal(size=values.shape)


def run(values, columns=(), **settings):
    names = [f"s{number:03}" for number in range(len(values))]
    halves = {"group": np.where(np.arange(len(values)) < len(values) / 2, "A", "B")}
    matrix = pd.DataFrame(values.T, [f"g{n:03}" for n in range(values.shape[1])], names)
    sheet = pd.DataFrame(halves | dict(columns), names)
    return engine.prepare(matrix, sheet, **{"by": "group"} | settings)


def said(dataset, words):
    return [note for note in dataset.notes if words in note.text]


@pytest.mark.parametrize(("people", "times", "noise"), [(40, 2, 0), (10, 2, 0.2), (30, 3, 0.6)])
def test_replicates_are_found_from_the_values_and_averaged(tumours, people, times, noise):
    values = repeated(tumours, np.repeat(np.arange(people), times), noise)
    dataset = run(values)
    np.testing.assert_allclose(dataset.expression, values.reshape(people, times, -1).mean(axis=1))
    assert said(dataset, "Averaged")[0].names[0].startswith("s000 + s001")
    assert len(run(values, find_subjects=False).values) == people * times


def test_one_duplicate_is_found_and_paired_across_conditions(tumours):
    dataset = run(repeated(tumours, [*range(59), 0], 0.1))
    assert said(dataset, "near-identical")[0].names == ("s000", "s059")
    assert (len(dataset.values), len(set(dataset.subjects))) == (60, 59)


def test_no_tumours_of_the_demo_are_merged(demo, demo_tables):
    assert len(set(demo.subjects)) == len(demo_tables[1])
    assert len(set(engine.prepare(*demo_tables).subjects)) == len(demo_tables[1])


@given(st.integers(0, 1000), st.integers(6, 200), st.integers(2, 60), st.integers(1, 5))
def test_independent_samples_are_never_near_identical(seed, samples, genes, factors):
    random = np.random.default_rng(seed)
    values = random.normal(size=(samples, factors)) @ random.normal(size=(factors, genes))
    values += 0.3 * random.normal(size=values.shape)
    assert not any(map(len, near_identical(values, np.zeros(samples, dtype=int))))


@pytest.mark.parametrize("heading", ["patient", "Donor ID", "mouse", "bcr_patient_barcode", "MRN"])
def test_the_column_of_subjects_is_found(tumours, heading):
    subjects = np.repeat(np.arange(30), 3)
    dataset = run(repeated(tumours, subjects, 1.2), {"age": 40 + subjects, heading: 100 + subjects})
    assert dataset.preparation.pair_by == heading
    assert len(set(dataset.subjects)) == 30
    assert 45 < dataset.effective_size(dataset.hierarchy.root) < 75


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("batch", [f"b{number // 4}" for number in range(80)]),
        ("plate_id", [f"p{number // 4}" for number in range(80)]),
        ("tissue", [f"t{number // 5}" for number in range(80)]),
        ("stage", ["I", "II", "III", "IV"] * 20),
        ("mouse", ["WT", "KO", "Het", "KO"] * 20),
        ("patient", [0, 1] * 40),
        ("patient_group", [f"g{number % 8}" for number in range(80)]),
    ],
)
@pytest.mark.parametrize("effect", [0, 0.7, 2])
def test_a_batch_a_stage_or_a_condition_is_no_subject(tumours, heading, labels, effect):
    shifts = np.random.default_rng(0).normal(size=tumours.shape) * tumours.std(axis=0)
    dataset = run(
        tumours[:80] + effect * shifts[pd.factorize(np.array(labels))[0]], {heading: labels}
    )
    assert dataset.preparation.pair_by is None
    assert len(set(dataset.subjects)) == 80


def test_unlike_samples_of_a_subject_stay_apart_and_unknown_is_nobody(tumours):
    patient = [*np.repeat([f"P{number}" for number in range(15)], 2), *["unknown"] * 10]
    dataset = run(tumours[:40], {"patient": patient})
    assert (len(dataset.values), len(set(dataset.subjects))) == (40, 25)


def test_replicates_share_a_row_of_the_sheet_and_keep_their_covariates(tumours):
    subjects = np.repeat(np.arange(20), 2)
    columns = {"donor": subjects, "lane": ["x", "y"] * 20, "rin": np.tile([7.5, 8.5], 20)}
    dataset = run(repeated(tumours, subjects, 0.2), columns, covariates=("lane",))
    assert dataset.sheet.iloc[3].tolist() == ["A", "3", "", "8"]
    assert dataset.effects == 0


def test_a_column_that_pairs_almost_nothing_is_said_to(tumours):
    dataset = run(tumours[:40], {"tube": [*range(39), 0]}, pair_by="TUBE")
    assert said(dataset, "'tube' pairs only 2 of the 40")[0].caution


@pytest.mark.parametrize("heading", ["patient", "block"])
def test_subjects_as_a_covariate_give_the_paired_analysis(tumours, heading):
    columns = {heading: [f"n{number % 30}" for number in range(60)]}
    meant = run(tumours[:60], columns, pair_by=heading)
    asked = run(tumours[:60], columns, covariates=(heading,))
    np.testing.assert_array_equal(asked.values, meant.values)
    np.testing.assert_array_equal(asked.subjects, meant.subjects)
    assert asked.preparation == meant.preparation


def test_too_few_subjects_are_refused_with_the_way_out(tumours):
    subjects = np.repeat(np.arange(4), 6)
    dataset = run(repeated(tumours, subjects, 0.2), {"mouse": subjects})
    with pytest.raises(engine.InputError, match=r"count as 4.*--no-find-subjects"):
        engine.learn(dataset)


def test_subjects_are_stored(tumours, tmp_path):
    dataset = run(repeated(tumours[:, :30], np.tile(range(20), 2), 0.1))
    engine.save(engine.learn(dataset, "glasso"), tmp_path / "run")
    assert engine.load(tmp_path / "run").dataset.subjects.tolist() == [*range(20)] * 2
