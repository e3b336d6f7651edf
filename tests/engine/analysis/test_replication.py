"""A run on half of the demo's tumours, beside the other half."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import engine
from engine.analysis.comparing.contrast import Side
from engine.analysis.replicating import differences
from engine.analysis.replicating.cohorts import cohorts_of
from engine.analysis.scales.shuffling import Split
from engine.data.halves import halves
from tests.oracles import preservation

CHECKS = [engine.replicate_modules, engine.replicate_edges, engine.replicate_hubs]


@pytest.fixture(scope="module")
def tables(demo_tables):
    """The matrix, and the sheets of two cohorts."""
    expression, sheet = demo_tables
    sheet = sheet[sheet["pam50"].isin(["LumA", "Basal"])]
    return expression.loc[expression.std(axis=1).nlargest(150).index], sheet[::2], sheet[1::2]


@pytest.fixture(scope="module")
def run(tables):
    return engine.learn(engine.prepare(*tables[:2], by=("lineage", "pam50")))


@pytest.fixture(scope="module")
def cohort(tables):
    return engine.prepare(tables[0], tables[2], by="pam50")


@pytest.fixture(scope="module")
def context():
    return engine.Context()


def held(found):
    return found.table["holds"].mean()


def test_real_findings_hold(run, cohort, context):
    modules, edges, hubs = (check(run, cohort, context=context) for check in CHECKS)
    assert set(modules.table["network"]) == set(run.networks)
    assert held(modules) > 0.8
    assert held(edges) > 0.5
    assert edges.table["same_sign"].mean() > 0.85
    assert held(hubs) > 0.3  # Chance gives 0.1, and seeds give 0.35 to 0.43.
    assert modules.samples.set_index("condition").loc["Basal"].sum() == 117
    table = engine.replicate_differences(run, cohort, "LumA", "Basal", context=context).table
    shares = (table["q_value"] <= 0.1).groupby([table["scale"], table["change"]]).mean()
    assert set(table["scale"]) == {"network", "module", "pathway", "gene", "edge"}
    assert shares["network", "rewiring"] == 1
    assert min(shares["module", "rewiring"], shares["gene", "activity"]) > 0.7
    genes = table.query("scale == 'gene' and change == 'activity'")
    assert genes["effect_first"].corr(genes["effect_second"]) > 0.95


def test_both_cohorts_are_ranked_at_the_runs_cut(run, context):
    table = engine.replicate_hubs(run.at_cut(0.99), run.dataset, context=context).table
    assert (table["rank_first"] == table["rank_second"]).all()


def test_filled_gaps_in_the_second_cohort_make_no_mean_surer(run, tables, context):
    expression, _, sheet = tables
    random, p_values = np.random.default_rng(0), []
    for _ in range(10):
        gappy = expression.mask(random.random(expression.shape) < 0.17)
        noise = pd.DataFrame(random.permuted(gappy, axis=1), gappy.index, gappy.columns)
        cohorts = cohorts_of(run, engine.prepare(noise, sheet, by="pam50"), 0, context)
        sides = [Side(name, cohorts.samples(name)) for name in ("LumA", "Basal")]
        genes = np.flatnonzero(cohorts.shared)[:, None]
        p_values += [*differences._activity(cohorts, sides, genes, np.ones(len(genes)), "gene")[1]]
    assert 0.03 < np.mean(np.array(p_values) <= 0.05) < 0.07


def test_nothing_holds_under_shuffled_names(run, tables, context):
    found = []
    for seed in range(4):
        names = np.random.default_rng(seed).permutation(tables[0].index)
        other = engine.prepare(tables[0].set_axis(names), tables[2], by="pam50")
        checks = [*CHECKS, engine.replicate_differences]
        found.append([held(check(run, other, context=context)) for check in checks])
    assert not np.any(found, axis=0)[1:].any()
    assert np.mean(found, axis=0)[0] < 0.05


def test_differences_hold_at_their_rate_under_shuffled_labels(run, tables, context):
    expression, _, sheet = tables
    any_held = []
    for seed in range(12):
        labels = np.random.default_rng(seed).permutation(sheet["pam50"])
        other = engine.prepare(expression, sheet.assign(pam50=labels), by="pam50")
        table = engine.replicate_differences(run, other, context=context).table
        any_held += list(table.groupby(["scale", "change"])["q_value"].min() <= 0.1)
    assert np.mean(any_held) <= 0.15


def test_preservation_ranks_modules_as_wgcna_does():
    expected = pd.read_csv(Path(preservation.__file__).with_suffix(".tsv"), sep="\t", index_col=0)
    found = engine.replicate_modules(*preservation.cohorts()).table.set_index("module")
    assert len(found) == len(expected) > 10
    assert found["preservation"].corr(expected["z_summary"], method="spearman") > 0.9


@given(st.integers(0, 1000), st.integers(3, 12), st.integers(5, 30), st.integers(5, 30))
def test_the_statistic_is_the_inner_product_of_the_changes(seed, genes, ones, others):
    random, first = np.random.default_rng(seed), np.arange(ones + others) < ones
    cohorts, changes = [], []
    for _ in range(2):
        sides = [random.normal(size=(size, genes)) for size in (ones, others)]
        values = np.vstack([(side - side.mean(axis=0)) / side.std(axis=0) for side in sides])
        cohorts.append(Split.of(values, first[None]))
        changes.append(np.corrcoef(sides[0].T) - np.corrcoef(sides[1].T))
    every = np.arange(genes)
    sums = differences._Rewiring(*cohorts)._products(every, every)[0]
    np.testing.assert_allclose(sums[0], (changes[0] * changes[1]).sum(axis=1), atol=1e-4)


def test_conditions_are_found_in_the_sheet_and_others_are_left_out(run, tables, demo_tables):
    sheet = demo_tables[1].drop(tables[1].index)[["pam50"]].rename(columns={"pam50": "subtype"})
    lower = sheet.assign(subtype=sheet["subtype"].str.lower())
    found = engine.replicate_edges(run, engine.prepare(tables[0][:100].rename(str.lower), lower))
    assert found.genes == 100
    assert found.samples.set_index("condition")["second_samples"]["all"] == len(tables[2])
    assert any(note.names == ("her2", "lumb") for note in found.notes)


def test_the_runs_own_samples_are_left_out(run, tables):
    both = engine.prepare(tables[0], pd.concat(tables[1:]), by="pam50")
    found = engine.replicate_edges(run, both)
    assert found.samples["second_samples"][0] == len(tables[2])
    assert "own samples" in engine.replicate_edges(run, run.dataset).notes[-1].text


def test_refusals_name_both_sides(run, tables, cohort):
    expression, _, sheet = tables
    with pytest.raises(engine.InputError, match=r"share 0 genes.*names like A.*x_A"):
        engine.replicate_modules(run, engine.prepare(expression.add_prefix("x_", axis=0), sheet))
    with pytest.raises(engine.InputError, match=r"run has Luminal, LumA.*cohort has 0, 1"):
        engine.replicate_modules(run, engine.prepare(expression, sheet, by="died"))
    with pytest.raises(engine.InputError, match="two conditions in both"):
        engine.replicate_differences(run, engine.prepare(expression[sheet.index]))
    with pytest.raises(engine.InputError, match="shared without them"):
        engine.replicate_modules(replace(run, dataset=run.dataset.without_samples()), cohort)


def test_without_a_cohort_half_of_the_subjects_check_the_other_half(run, context):
    found = engine.replicate_edges(run, context=context)
    sizes = found.samples.set_index("condition")
    assert sizes.sum(axis=1)["all"] == len(run.dataset.values)
    assert (sizes["first_samples"] - sizes["second_samples"]).abs().max() <= 1
    assert found.table["same_sign"].mean() > 0.8


@given(st.integers(0, 100))
def test_halves_share_no_subject(run, seed):
    random = np.random.default_rng(seed)
    paired = replace(run.dataset, subjects=random.integers(0, 150, len(run.dataset.values)))
    first, second = halves(paired, random)
    assert not set(first.subjects) & set(second.subjects)
    assert len(first.values) + len(second.values) == len(paired.values)
