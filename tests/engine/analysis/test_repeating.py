"""The stability of hubs, and the tests of hubs and of closeness between conditions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.nulls import draw
from engine.analysis.comparing.contrast import contrast
from engine.analysis.ranking.stability import _refits
from engine.analysis.scales.attachment import to_seeds
from engine.analysis.scales.shuffling import splits
from engine.data.halves import halves

MOVED = [f"g{gene:03}" for gene in range(20, 40)]


@pytest.fixture(scope="module")
def tumours(demo_tables):
    expression, sheet = demo_tables
    genes = expression.std(axis=1).nlargest(200).index
    return expression.loc[genes, sheet["pam50"] == "LumA"]


@pytest.fixture(scope="module")
def planted():
    """Genes 0–19 follow one factor in both conditions. Genes 20–39 follow it best, in A alone."""
    random = np.random.default_rng(0)
    values, factor = random.normal(size=(120, 160)), random.normal(size=160)
    values[:20] += 1.2 * factor
    values[20:40, :80] += 2 * factor[:80]
    values[40:70] += random.normal(size=160)
    matrix = pd.DataFrame(values + 9, [f"g{gene:03}" for gene in range(120)]).add_prefix("s")
    sheet = pd.DataFrame({"group": np.repeat(["A", "B"], 80)}, matrix.columns)
    return engine.learn(engine.prepare(matrix, sheet, by="group"))


def test_stable_hubs_are_hubs_in_other_tumours(demo_tables):
    expression, sheet = demo_tables
    dataset = engine.prepare(expression.loc[:, sheet["pam50"] == "LumA"], top_genes=400)
    rated, kept = [], []
    for seed, method in enumerate(["joint", "glasso"]):
        parts = halves(dataset, np.random.default_rng(seed))
        first, second = (engine.learn(half, method) for half in parts)
        table = engine.hub_stability(first).table.set_index("gene")
        assert table["rank"].between(table["rank_low"], table["rank_high"]).all()
        rated.append(table["stability"])
        kept.append(engine.centralities(second).hubs(25)["all"][table.index])
    rated, kept = np.concatenate(rated), np.concatenate(kept)
    assert (rated >= 0.8).sum() >= 10
    assert kept[rated >= 0.8].mean() == pytest.approx(rated[rated >= 0.8].mean(), abs=0.12)
    assert kept[rated <= 0.2].mean() < 0.05


def test_hubs_of_noise_are_not_stable(tumours):
    result = engine.learn(draw("clean", tumours, 30, 0, independent=True), "overlap")
    assert engine.hub_stability(result, "A", 10, measure="degree").table["stability"].max() < 0.8


def test_refits_keep_subjects_whole_report_progress_and_are_reused(tumours, monkeypatch):
    result = engine.learn(draw("repeated visits", tumours[:60], 30, 0), "overlap")
    learn, seen, reports = engine.learning.run_method, [], []
    monkeypatch.setattr(
        "engine.analysis.ranking.stability.run_method",
        lambda half, *more: seen.append(half.subjects) or learn(half, *more),
    )
    context = engine.Context(progress=reports.append)
    engine.hub_stability(result, "A", context=context)
    assert np.all(np.diff([report.fraction for report in reports]) > -1e-9)
    assert reports[-1].stage == "Learning again on half 20 of 20"
    engine.hub_stability(result, "B", 10, measure="pagerank", context=context)
    assert len(seen) == 20
    assert not any(set(a) & set(b) for a, b in zip(seen[::2], seen[1::2], strict=True))


def test_refits_are_at_the_runs_cut(planted):
    refits = (next(_refits(run, 0, engine.Context()))[0] for run in (planted, planted.at_cut(0.8)))
    loose, strict = (refit.edges()["probability"].min() for refit in refits)
    assert loose < 0.8 < strict


def test_stability_needs_subjects_and_samples(tumours, planted):
    few = replace(planted, dataset=draw("seven a side", tumours[:120], 7, 0))
    with pytest.raises(engine.InputError, match="needs 10, and A has 7"):
        engine.hub_stability(few, "A")
    with pytest.raises(engine.InputError, match="shared without"):
        engine.hub_stability(replace(planted, dataset=planted.dataset.without_samples()), "A")


def test_attachment_matches_its_definition(planted):
    sides, seeds = contrast(planted.dataset, "B", "A"), np.array([0, 1, 50])
    tests = to_seeds(planted, sides, seeds, None, 0, engine.Context())
    split = next(splits(planted.dataset, sides.sides, 0))
    for column, rows in [("first", split.first[0]), ("second", ~split.first[0])]:
        r = split.values[rows].T @ split.values[rows][:, seeds] / rows.sum()
        assert np.allclose(tests[column], (r**6).mean(axis=1)[tests.index] ** (1 / 6), atol=1e-4)


@pytest.mark.parametrize("networks", [["A", "B"], ["B", "A"], "A"])
def test_planted_hubs_are_specific(planted, networks):
    table = engine.specific_hubs(planted, networks, top=20).table
    own = table.query("network == 'A'")
    assert set(own["gene"]) <= set(MOVED) and len(own) >= 15
    assert (own["against"] == "B").all() and own["q_value"].max() < 0.01


def test_planted_genes_and_their_set_are_closer(planted):
    seeds = ["g000", "g001", "g002"]
    genes = engine.compare_proximity(planted, seeds, "B", "A").table
    assert set(MOVED) <= set(genes.query("closer_in == 'A'")["gene"])
    assert (genes["closer_in"] != "").sum() <= len(MOVED) + 3
    sets = {"moved": MOVED, "same": planted.genes[:20], "apart": planted.genes[40:70]}
    found = engine.compare_proximity(planted, seeds, "B", "A", sets=sets).table
    assert found.set_index("set")["closer_in"].to_dict() == {"moved": "A", "same": "", "apart": ""}


def test_conditions_may_be_named_as_columns_are(planted):
    data = planted.dataset
    matrix = pd.DataFrame(data.expression.T, data.genes, data.sheet.index)
    sheet = data.sheet.replace({"A": "first", "B": "second"})
    result = engine.learn(engine.prepare(matrix, sheet, by="group"))
    genes = engine.compare_proximity(result, ["g000", "g001", "g002"], "second", "first").table
    assert set(MOVED) <= set(genes.query("closer_in == 'first'")["gene"])


def test_random_halves_have_no_specific_hubs_and_nothing_closer(tumours):
    found = np.zeros(3)
    for seed in range(12):
        result = engine.learn(draw("clean", tumours, (20, 100)[seed % 2], seed), sweeps=20)
        seeds, context = np.random.default_rng(seed).choice(result.genes, 5), engine.Context()
        tables = [engine.specific_hubs(result, context=context).table] + [
            engine.compare_proximity(result, seeds, "A", "B", sets=sets, context=context).table
            for sets in (None, "hallmark")
        ]
        found += [(table["q_value"] <= engine.LEVEL).any() for table in tables]
    assert found.max() <= 1
