"""Module scores, the linear models of activity, and traits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine.analysis.scales.activity import measured
from engine.analysis.scales.linear import slopes
from engine.results.result import Result
from engine.settings import Settings
from tests.engine.analysis.test_scales import GENES, SIZE, modular, study


@pytest.fixture(scope="module")
def from_r():
    table = pd.read_csv(Path(__file__).parents[2] / "oracles/activity.tsv", sep="\t")
    return {what: rows.set_index("name")["value"] for what, rows in table.groupby("what")}


@pytest.fixture(scope="module")
def tumours(demo_tables, from_r):
    """The matrix and the sheet that R was given."""
    samples = from_r["M1"].index
    return demo_tables[0].loc[from_r["age"].index, samples], demo_tables[1].loc[samples]


@pytest.mark.parametrize("design", ["unpaired", "paired"])
def test_genes_are_moderated_as_in_limma_and_then_guarded(tumours, from_r, design):
    matrix, sheet = tumours
    sheet = sheet.assign(pair=[f"P{number}" for number in range(12)] * 2)
    settings = {"pair_by": "pair"} if design == "paired" else {"find_subjects": False}
    dataset = engine.prepare(matrix, sheet, by="pam50", **settings)
    table = engine.compare_genes(Result("test", Settings(), dataset, {}), "Basal", "LumB").table
    table = table.set_index("name").loc[matrix.index]
    subjects = np.arange(24) % (12 if design == "paired" else 24)
    fit = slopes(matrix.to_numpy().T, np.repeat([1.0, 0], 12), np.empty((24, 0)), subjects)
    np.testing.assert_allclose(fit.moderated().p_values, from_r[design], rtol=1e-5)
    limma = stats.false_discovery_control(from_r[design])
    assert (table["activity_q_value"] >= 0.999 * limma).all()
    assert (table["activity_q_value"] < 0.05).sum() >= 0.9 * (limma < 0.05).sum() > 10
    change = matrix.iloc[:, :12].mean(axis=1) - matrix.iloc[:, 12:].mean(axis=1)
    np.testing.assert_allclose(table["activity"], change, atol=1e-9)


def test_slopes_are_those_of_clubsandwich(tumours, from_r):
    matrix, sheet = tumours
    subjects = np.r_[1, 1, 1, 2, 2, 3:10, 8, 9, 10, 10, 11:19]
    basal = (sheet[["pam50"]] == "Basal").to_numpy(float)
    fit = slopes(matrix.to_numpy().T, sheet["age"].to_numpy(float), basal, subjects)
    np.testing.assert_allclose(fit.p_values, from_r["age"], rtol=1e-6)
    assert slopes(matrix.to_numpy().T, 3 * basal[:, 0], basal, subjects) is None
    assert slopes(matrix.to_numpy().T, basal[:, 0], basal[:, :0], basal[:, 0].astype(int)) is None


def test_scores_are_wgcnas_eigengenes(tumours, from_r):
    matrix, _ = tumours
    dataset = engine.prepare(matrix)
    sets = {"M1": list(matrix.index[::2]), "M2": list(matrix.index[1::2])}
    result = Result("test", Settings(), dataset, {}, engine.find_modules(dataset, modules=sets))
    for name, score in engine.module_scores(result).items():
        assert score.corr(from_r[name]) > 0.999


@pytest.fixture(scope="module")
def cohort():
    """m0 follows weight, m1 the condition, m2 the diet 'fat' and m3 the hazard."""
    random, values = np.random.default_rng(0), modular(120, 5)
    factors = values.reshape(120, -1, SIZE).mean(axis=2)
    second, diet = np.arange(120) >= 60, np.resize(["chow", "fat", "sugar"], 120)
    values[second, SIZE : 2 * SIZE] += 2
    values[diet == "fat", 2 * SIZE : 3 * SIZE] -= 1.5
    columns = {
        "weight": np.where(np.arange(120) < 5, np.nan, factors[:, 0] + random.normal(size=120)),
        "diet": diet,
        "age": 50 + 20 * second + random.normal(0, 4, 120),
        "pfi_days": random.exponential(np.exp(-factors[:, 3])),
        "pfi_event": (random.random(120) < 0.8).astype(int),
        "mouse_id": np.arange(120),
        "strain": "B6",
    }
    return study([values[:60], values[60:]], columns=columns)


def pairs(found):
    return set(found.table.query("q_value < 0.01")[["module", "trait"]].itertuples(False, None))


def test_traits_find_groups_measurements_and_survival(cohort):
    found = engine.traits(cohort)
    inside = {("m0", "weight"), ("m2", "diet"), ("m3", "pfi_days")}
    assert pairs(found) == inside | {("m1", "group"), ("m1", "age")}
    assert pairs(engine.traits(cohort, within_conditions=True)) == inside
    assert found.notes[0].names == ("mouse_id", "strain")
    assert (len(found.table), len(found.by_group)) == (8 * 5, 8 * 7)

    table, scores = found.table.set_index(["module", "trait"]), engine.module_scores(cohort)
    weight = table.loc["m0", "weight"]
    assert weight["r"] == pytest.approx(scores["m0"].corr(found.values["weight"]))
    assert weight["samples"] == 115
    assert (table.loc["m2", "diet"]["group"], table.loc["m2", "diet"]["r"] < -0.5) == ("fat", True)
    assert table.loc["m3", "pfi_days"]["hazard_ratio"] > 1.5
    best = found.by_group.groupby(["module", "trait"])["q_value"].min()
    pd.testing.assert_series_equal(best, table["q_value"].sort_index())

    genes = engine.gene_correlations(cohort, "DIET", "fat")
    assert set(genes.nsmallest(SIZE).index) == set(GENES[2 * SIZE : 3 * SIZE])


def test_an_index_is_a_trait_unless_it_numbers_the_samples():
    values, count = modular(60, 0), np.arange(60)
    columns = {"body mass index": 20 + count / 7, "node_number": count % 17, "sample no": count}
    dataset = study([values[:30], values[30:]], columns=columns).dataset
    found = {trait for trait, *_ in engine.trait_groups(dataset)}
    assert found == {"group", "body mass index", "node_number"}


def test_a_module_is_described_by_what_rises_with_its_score(demo):
    context = engine.Context()
    scores = engine.module_scores(demo, context=context)
    hallmark = engine.gene_sets(demo)
    expression = pd.DataFrame(demo.values, scores.index, demo.genes)
    modules = engine.find_modules(demo, context=context)
    described = engine.describe_modules(demo, context=context)
    assert described["pathway"].str.startswith("low ").any()
    for row, core in zip(described.itertuples(), modules.core, strict=True):
        r = expression.loc[:, core].corrwith(scores[row.name])
        assert (r[list(row.hubs)] > 0).all()
        if row.pathway:
            own = r[r.index.isin(hallmark.genes(row.pathway.removeprefix("low ")))]
            assert (own.mean() < 0) == row.pathway.startswith("low ")


def test_a_subjects_visits_count_once():
    found = 0
    for seed in range(10):
        random, subjects = np.random.default_rng(seed), np.repeat(np.arange(16), 5)
        values = modular(16, seed)[subjects] + random.normal(0, 1.2, (80, len(GENES)))
        columns = {"patient": [f"P{n}" for n in subjects], "bmi": random.normal(size=16)[subjects]}
        result = study([values[:40], values[40:]], columns=columns, pair_by="patient")
        found += (engine.traits(result).table["p_value"] <= 0.05).sum()
    assert found <= 14  # Of 160 tests.


def test_filled_gaps_make_no_mean_surer():
    p_values = []
    for seed in range(8):
        values = modular(60, seed, loadings=0.3)
        values[np.random.default_rng(seed).random(values.shape) < 0.18] = np.nan
        dataset = study([values[:30], values[30:]]).dataset
        side = np.repeat([1.0, 0], 30)
        p_values += list(slopes(measured(dataset), side, np.empty((60, 0)), np.arange(60)).p_values)
    assert 0.03 < np.mean(np.array(p_values) < 0.05) < 0.075


def test_covariates_explain_a_confounded_difference():
    random = np.random.default_rng(0)
    age = np.r_[random.normal(50, 8, 40), random.normal(65, 8, 40)]
    values = modular(80, 0)
    values[:, :SIZE] += (age[:, None] - 57) / 5
    for covariates, differs in [((), True), (("age",), False)]:
        result = study([values[:40], values[40:]], columns={"age": age}, covariates=covariates)
        modules = engine.compare_modules(result, "A", "B").table.set_index("name")
        assert (modules.loc["m0", "activity_q_value"] < 0.1) == differs
        assert (("m0", "group") in pairs(engine.traits(result))) == differs


def test_genes_chosen_by_their_difference_give_no_module_a_p_value():
    values = np.random.default_rng(0).normal(size=(40, len(GENES)))
    result = study([values[:20], values[20:]], modules=None, select_by="difference", top_genes=40)
    sets = {"some": result.genes[:10]}
    found = engine.compare_pathways(result, "A", "B", sets=sets)
    assert found.table["activity_q_value"].isna().all()
    assert "chosen by difference" in found.notes[0].text
    assert engine.compare_genes(result, "A", "B").table["activity_q_value"].min() > 0.1
