"""The comparison of networks, modules, pathways and genes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from benchmarks.nulls import draw
from engine.analysis.comparing.contrast import contrast
from engine.analysis.fdr import two_stage
from engine.analysis.scales.activity import with_modules
from engine.analysis.scales.coexpression import ANCHORS, by_gene, by_set
from engine.analysis.scales.shuffling import Split, splits, studentised
from engine.results.result import Result
from engine.settings import Settings

MODULES, SIZE = 8, 15
GENES = [f"g{number:03}" for number in range(MODULES * SIZE)]
PLANTED = {f"m{m}": GENES[m * SIZE : (m + 1) * SIZE] for m in range(MODULES)}


def modular(samples, seed, loadings=0.8, change=None):
    """Samples × genes, where each module follows a factor of its own."""
    random = np.random.default_rng(seed)
    factors = random.normal(size=(samples, MODULES))
    if change:
        change(factors)
    noise = random.normal(size=(samples, len(GENES))) * np.sqrt(1 - np.square(loadings))
    return factors.repeat(SIZE, axis=1) * loadings + noise


def study(sides, genes=GENES, modules=PLANTED, columns=None, **settings):
    """A result with modules and no networks, from the samples × genes of A, B and so on."""
    values = np.vstack(sides)
    names = [f"s{number:03}" for number in range(len(values))]
    labels = np.repeat(list("ABCD")[: len(sides)], [len(side) for side in sides])
    sheet = pd.DataFrame({"group": labels} | (columns or {}), names)
    matrix = pd.DataFrame(values.T, genes, names)
    dataset = engine.prepare(matrix, sheet, by="group", transform="none", **settings)
    return Result("test", Settings(), dataset, {}, engine.find_modules(dataset, modules=modules))


def called(table, column, names="name"):
    return set(table.loc[table[column] <= 0.02, names])


@pytest.fixture(scope="module")
def planted():
    """In B, m0 is looser, a third of m1 flips, m2 is lower, m4 follows m3, and g075 joins m6."""

    def change(factors):
        factors[:, 4] = 0.8 * factors[:, 3] + 0.6 * factors[:, 4]

    loadings = np.full(len(GENES), 0.8)
    loadings[:SIZE], loadings[SIZE : SIZE + 5] = 0.5, -0.8
    second = modular(90, 1, loadings, change)
    second[:, 2 * SIZE : 3 * SIZE] -= 1
    second[:, 75] = second[:, 90:105].mean(axis=1) + np.random.default_rng(2).normal(0, 0.5, 90)
    return study([modular(70, 0), second])


@given(st.integers(0, 99), st.integers(4, 12), st.integers(4, 12), st.sampled_from([3, 20, 300]))
def test_the_sums_are_those_of_each_shuffles_correlation_matrices(seed, first, second, genes):
    random = np.random.default_rng(seed)
    values = random.normal(size=(first + second, genes)).astype(np.float32)
    marks = np.array([random.permutation(first + second) < first for _ in range(3)])
    split, columns = Split.of(values, marks), np.arange(genes)
    anchors = np.linspace(0, genes - 1, min(genes, ANCHORS)).round().astype(int)
    each, whole = (sums(split, [columns], engine.Context()) for sums in (by_gene, by_set))
    for shuffle, mark in enumerate(marks):
        unit = (values[rows] / np.linalg.norm(values[rows], axis=0) for rows in (mark, ~mark))
        r, s = ((side.T @ side - np.eye(genes))[:, anchors] for side in unit)
        expected = np.sum([r * r, s * s, r * s, r**6, s**6, (r * s) ** 3], axis=2)
        np.testing.assert_allclose(each.sums[:, shuffle], expected, rtol=2e-3, atol=1e-3)
        np.testing.assert_allclose(whole.sums[:, shuffle, 0], expected.sum(1), rtol=2e-3, atol=1e-2)
    assert each.pairs.sum() == whole.pairs[0] == len(anchors) * (genes - 1)


def test_residuals_keep_the_correlations_and_the_pairs(planted):
    columns = {"patient": [f"P{number}" for number in range(20)] * 2}
    paired = study([modular(20, 0), modular(20, 1)], columns=columns, pair_by="patient").dataset
    split = next(splits(paired, contrast(paired, "A", "B").sides, 0))
    assert split.sizes == (19, 19)
    assert (split.first[:, :19] != split.first[:, 19:]).all()
    assert len(np.unique(split.first, axis=0)) > 190

    split = next(splits(planted.dataset, contrast(planted.dataset, "A", "B").sides, 0))
    own, plain = split.values[split.first[0]], np.corrcoef(planted.dataset.values[:70].T)
    assert np.abs(own.T @ own / 69 - plain).mean() < 0.03


def test_a_shuffle_is_studentised_by_the_other_shuffles():
    values = np.random.default_rng(0).gamma(2, size=(12, 3))
    for row, scores in enumerate(studentised(values)):
        others = np.delete(values, [0, row], axis=0)
        expected = (values[row] - others.mean(axis=0)) / others.std(axis=0, ddof=1)
        np.testing.assert_allclose(scores, expected, rtol=1e-4)


@given(st.integers(0, 999), st.integers(1, 40), st.floats(0.01, 0.5))
def test_two_stage_q_values_follow_the_procedure(seed, tests, rate):
    p_values = np.random.default_rng(seed).random(tests) ** 4
    plain, level = stats.false_discovery_control(p_values), rate / (1 + rate)
    expected = plain * (plain > level).mean() <= level
    np.testing.assert_array_equal(two_stage(p_values) <= rate, expected & (p_values <= rate))


def test_each_kind_of_change_is_told_apart(planted):
    context = engine.Context()
    network = engine.compare_networks(planted, "A", "B", context=context).table.iloc[0]
    assert (network["p_value"], network["noisier"]) == (0.005, "")
    modules = engine.compare_modules(planted, "A", "B", fdr=0.02, context=context).table
    assert called(modules, "rewiring_q_value") == {"m0", "m1"}
    assert called(modules, "activity_q_value") == {"m2"}
    modules = modules.set_index("name")
    assert modules.loc[["m0", "m1"], "change"].tolist() == ["tighter in A", "new pattern"]
    assert modules.loc["m0", "rewiring"] == pytest.approx(0.3, abs=0.08)  # As drawn.
    assert modules.loc["m2", "activity"] == pytest.approx(1, abs=0.25)
    assert modules.loc[["m2", "m6", "m7"], "rewiring"].max() < 0.12

    relations = engine.compare_relations(planted, "A", "B", context=context).table
    best = relations.iloc[0]
    assert (best["module_a"], best["module_b"]) == ("m3", "m4")
    assert best["q_value"] < 0.01 < relations["q_value"][1]
    assert best["r_in_B"] == pytest.approx(0.78, abs=0.1)

    genes = engine.compare_genes(planted, "A", "B", context=context).table.set_index("name")
    moved = genes.loc["g075"]
    assert (moved["rewiring_q_value"] < 0.05, moved["module"]) == (True, "m5")
    assert set(moved["partners_in_A"]) < set(PLANTED["m5"])
    assert set(moved["partners_in_B"]) < set(PLANTED["m6"])
    assert (genes.loc[PLANTED["m7"], "rewiring_q_value"] > 0.1).sum() >= 13
    assert (genes.loc[PLANTED["m2"], "activity_q_value"] < 0.01).all()

    text = str(engine.summarise(planted, "A", "B", fdr=0.02, context=context))
    assert "The networks of A and B differ (p ≤ 0.005)" in text
    assert "2 of 8 modules are rewired: m1" in text
    assert "Higher in A: m2" in text
    assert "No gene set has enough of these genes" in text


def test_pathways_are_set_against_random_sets_of_their_size(planted):
    sets = {"flipped": GENES[15:25], "lower": GENES[30:40], "calm": GENES[105:115]}
    table = engine.compare_pathways(planted, "A", "B", sets=sets).table
    assert table["name"].tolist() == list(sets)
    assert called(table, "rewiring_q_value") == {"flipped"}
    assert called(table, "activity_q_value") == {"lower"}
    assert table["above_random_sets"][0] == 1
    assert table["above_random_sets"][2] < 0.5


def test_the_order_of_the_sides_only_turns_the_answer_round(planted):
    forth, back = (engine.compare_modules(planted, *pair).table for pair in ("AB", "BA"))
    pd.testing.assert_frame_equal(forth, back.assign(activity=-back["activity"])[forth.columns])


def test_a_level_is_tested_at_once():
    loadings = np.where(np.arange(len(GENES)) % 30 < 5, -0.8, 0.8)
    alike = [modular(25, seed) for seed in range(3)]
    found = engine.compare_level(study([*alike[:2], modular(25, 3, loadings), modular(4, 4)]))
    row = found.table.iloc[0]
    assert (row["p_value"], row["most_distinct"], row["conditions"]) == (0.005, "C", tuple("ABC"))
    assert found.notes[0].names == ("D has 4",)
    assert engine.compare_level(study(alike), "GROUP").table["p_value"][0] > 0.05
    with pytest.raises(engine.InputError, match="The levels are: group"):
        engine.compare_level(study(alike), "tissue")


def test_small_sides_compare_activity_and_say_what_needs_more():
    second = modular(3, 1)
    second[:, :SIZE] += 12
    small = study([modular(3, 0), second, modular(4, 2)])
    found = engine.compare_modules(small, "B", "A")
    assert found.table.loc[found.table["activity_q_value"] <= 0.1, "name"].tolist() == ["m0"]
    assert found.table["rewiring_q_value"].isna().all()
    assert "needs 10 independent samples in a condition (B has 3, A has 3)" in str(found.notes[0])
    assert "only activity is compared" in str(engine.summarise(small, "B", "A"))
    assert engine.compare_relations(small, "B", "A").table.empty


def test_genes_that_are_off_on_one_side_are_not_rewired():
    first = modular(40, 0)
    first[:, :20] = -5
    context, result = engine.Context(), study([first, modular(40, 1)])
    found = engine.compare_genes(result, "A", "B", context=context)
    assert found.notes[-1].names == tuple(GENES[:20])
    assert called(found.table, "activity_q_value") == set(GENES[:20])
    assert not called(found.table, "rewiring_q_value")
    modules = engine.compare_modules(result, "A", "B", context=context).table.set_index("name")
    assert modules["rewiring_q_value"].isna()[lambda untested: untested].index.tolist() == ["m0"]


def test_sides_with_no_gene_in_common_still_compare_activity():
    first, second = modular(20, 0), modular(20, 1)
    first[:, :60], second[:, 60:] = -5, -5
    text = str(engine.summarise(study([first, second]), "A", "B"))
    assert "too few genes in common to test rewiring" in text
    assert "120 of 120 genes differ in expression" in text


def test_a_batch_on_one_side_is_named_and_is_not_rewiring():
    first = modular(60, 0)
    first[:30] += np.random.default_rng(2).normal(0, 1.5, len(GENES))
    result = study([first, modular(60, 1)], columns={"batch": [2] * 30 + [1] * 90})
    summary = engine.summarise(result, "A", "B", fdr=0.02)
    assert "'batch' explains" in summary.notes[0].text
    rewiring = [s for s in summary.sentences if "differ in" not in s.text]
    assert len(rewiring) > 2
    assert not any(sentence.found for sentence in rewiring)


def test_a_run_without_modules_still_compares_networks_and_genes(planted):
    bare = replace(planted, modules=None)
    assert engine.compare_modules(bare, "A", "B").table.empty
    assert [s.scale for s in engine.summarise(bare, "A", "B").sentences if s.found] == [
        *("Network", "Genes", "Genes")
    ]


def test_modules_that_dissolve_are_not_taken_for_noise():
    loadings = np.where(np.arange(len(GENES)) < 5 * SIZE, 0.1, 0.8)
    result = study([modular(60, 0), modular(60, 1, loadings)])
    assert engine.compare_networks(result, "A", "B").table["noisier"][0] == ""
    table = engine.compare_modules(result, "A", "B").table
    assert called(table, "tightness_q_value") == {f"m{number}" for number in range(5)}


def real(demo_tables, second, sizes, seed, noise=0.0):
    """Random LumA tumours against others of a subtype, on 300 genes, with detected modules."""
    expression, sheet = demo_tables
    expression = expression.loc[expression.std(axis=1).nlargest(300).index]
    random = np.random.default_rng(seed)
    order = sheet.iloc[random.permutation(len(sheet))]
    a = expression[order.index[order["pam50"] == "LumA"][: sizes[0]]].to_numpy().T
    b = expression[order.index[order["pam50"] == second][-sizes[1] :]].to_numpy().T
    a = a + noise * a.std(axis=0) * random.normal(size=a.shape)
    return study([a, b], expression.index, None)


@pytest.mark.parametrize("sizes", [(15, 150), (12, 12)])
def test_random_splits_of_real_tumours_give_few_findings(demo_tables, sizes):
    found = 0
    for seed in range(8):
        summary = engine.summarise(real(demo_tables, "LumA", sizes, seed), "A", "B")
        found += sum(sentence.found for sentence in summary.sentences)
    assert found <= 8  # Of 72 families of tests, each with a rate of 0.05 or 0.1.


@pytest.mark.parametrize("null", ["dropout", "shallow samples"])
def test_zeros_on_one_side_are_not_rewiring(demo_tables, null):
    expression, sheet = demo_tables
    cohort = expression.loc[expression.std(axis=1).nlargest(200).index, sheet["pam50"] == "LumA"]
    results = (with_modules(draw(null, cohort, 100, seed), None) for seed in range(4))
    found = [engine.compare_modules(result, "A", "B") for result in results]
    assert sum((one.table["rewiring_q_value"] <= 0.1).sum() for one in found) <= 1
    assert ("far more zeros" in str(found[0].notes)) == (null == "shallow samples")


def test_real_subtypes_differ_at_twenty_a_side(demo_tables):
    for seed in range(3):
        result = real(demo_tables, "Basal", (20, 20), seed)
        assert engine.compare_networks(result, "A", "B").table["p_value"][0] <= 0.05


def test_noise_on_one_side_is_reported_as_noise(demo_tables):
    rewired = 0
    for seed in range(4):
        context, result = engine.Context(), real(demo_tables, "LumA", (100, 100), seed, noise=0.6)
        network = engine.compare_networks(result, "A", "B", context=context).table.iloc[0]
        assert network["noisier"] == "A"
        assert network["weaker_by"] == pytest.approx(1 - 1 / 1.36, abs=0.1)
        table = engine.compare_modules(result, "A", "B", context=context).table
        rewired += (table["rewiring_q_value"] <= 0.1).sum()
    assert rewired <= 2
