"""Quick versions of benchmarks/calibration.py: each null from real tumours, and a real effect."""

from functools import partial

import numpy as np
import pytest

import engine
from benchmarks.calibration import CHECKS, MOST_EDGES, _count, most_edges, real_study
from benchmarks.nulls import NULLS, draw
from engine.analysis.scales.activity import with_modules

LISTS = ("near seeds", "drivers", "gene score", "known pairs", "near genes", "disease")
LISTS += ("module pathways", "community pathways")
LISTS += ("specific hubs", "closer genes", "closer pathways")
"""These depend on a random list or on networks, and have tests of their own."""
SCALES = (
    "network",
    "modules",
    "relations",
    "pathways",
    "partners",
    "activity",
    "expression",
    "traits",
)
"""These may each make a finding in one run of ten, so they are counted over all the nulls."""


@pytest.fixture(scope="module")
def subtypes(demo_tables):
    expression, sheet = demo_tables
    genes = expression.std(axis=1).nlargest(200).index
    return [expression.loc[genes, sheet["pam50"] == name] for name in ("LumA", "Basal")]


@pytest.mark.parametrize("null", NULLS)
def test_independent_genes_get_no_edges(subtypes, null):
    dataset = draw(null, subtypes[0], 30, 0, independent=True)
    assert max(most_edges(method, dataset) for method in ("shine", "joint", "cfgl")) <= MOST_EDGES


@pytest.mark.parametrize("null", NULLS)
def test_artefacts_give_no_findings(subtypes, null):
    result = engine.learn(draw(null, subtypes[0][:120], 100, 0), "overlap")
    for name in CHECKS.keys() - LISTS - set(SCALES):
        assert CHECKS[name].findings(result, np.random.default_rng(0)) <= CHECKS[name].most, name


def test_artefacts_give_findings_at_any_scale_no_more_often_than_stated(subtypes):
    found = {name: [] for name in SCALES}
    for seed, null in enumerate(NULLS):
        result = with_modules(draw(null, subtypes[0], 25, seed), None)
        for name in SCALES:
            if null not in CHECKS[name].unless:
                found[name].append(_count(partial(CHECKS[name].findings, result, None)) or 0)
    assert max(np.count_nonzero(counts) for counts in found.values()) <= 6, found
    assert np.mean(np.concatenate([*found.values()]) > 0) <= 0.1, found


def test_real_effects_are_found(subtypes):
    result = engine.learn(real_study(*subtypes))
    assert not [
        name
        for name in CHECKS.keys() - LISTS
        if CHECKS[name].findings(result, None) <= CHECKS[name].most
    ]
    assert len(engine.compare(result, "A", "B").differences) >= 100


@pytest.mark.parametrize(
    ("null", "column"), [("recorded batch", "batch"), ("unrecorded batch", None)]
)
def test_a_batch_is_named_beside_the_comparison(subtypes, null, column):
    dataset = draw(null, subtypes[0], 60, 0)
    (found,) = engine.confounders(dataset)
    assert (found.column, found.condition) == (column, "A")
    assert len(found.samples) == (0 if column else 30)
    notes = engine.compare(engine.learn(dataset, "overlap"), "A", "B").notes
    assert any(note.text.startswith(found.finding) for note in notes)


def test_a_batch_of_ten_samples_is_found_behind_the_biology(subtypes):
    found = (engine.confounders(draw("unrecorded batch", subtypes[0], 20, n)) for n in range(30))
    assert sum([len(factor.samples) for factor in factors] == [10] for factors in found) >= 21


def test_chance_names_no_confounder(subtypes):
    assert sum(bool(engine.confounders(draw("clean", subtypes[0], 25, n))) for n in range(30)) <= 1


def test_genes_chosen_by_a_real_difference_keep_it(demo_tables):
    dataset = engine.prepare(*demo_tables, by="lineage", select_by="difference", top_genes=50)
    genes = engine.compare_genes(engine.learn(dataset, "overlap"), "Luminal").table
    assert genes["activity_q_value"].max() < 1e-6
