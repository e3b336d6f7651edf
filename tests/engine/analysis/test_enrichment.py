import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from engine.analysis.enriching.enrichment import enrich_lists, module_titles
from engine.analysis.enriching.gene_sets import gene_sets
from engine.analysis.enriching.titles import title_of
from engine.analysis.significance import hypergeometric_tail, kolmogorov_smirnov, rank_sum
from engine.execution import Context
from engine.messages import InputError
from engine.modules.detection import find_modules
from engine.modules.parameters import ModuleSettings
from tests.engine.analysis.builders import name, names, result_of

seeds = st.integers(0, 10_000)


@pytest.fixture(scope="module")
def collection():
    sets = {
        "first": (*names(range(20)), name(0).upper(), "elsewhere"),
        "nearly first": tuple(gene.upper() for gene in names(range(2, 23))),
        "second": names(range(30, 40)),
        "last": names(range(180, 200)),
        "tiny": names(range(2)),
    }
    return gene_sets(result_of(200).dataset, sets)


@given(seeds, st.integers(1, 3000))
def test_hypergeometric_tail_matches_scipy(seed, total):
    marked, drawn, hits = np.random.default_rng(seed).integers(0, total + 1, (3, 20))
    hits %= np.minimum(marked, drawn) + 1
    expected = stats.hypergeom.sf(hits - 1, total, marked, drawn)
    assert np.allclose(hypergeometric_tail(hits, marked, drawn, total), expected, 1e-8, 1e-300)


@given(seeds, st.integers(3, 60), st.floats(0, 1.5), st.booleans())
def test_kolmogorov_smirnov_matches_scipy(seed, size, shift, ties):
    inside = np.arange(600) < size
    scores = np.random.default_rng(seed).normal(size=600) + shift * inside
    scores = scores.round() if ties else scores
    exact = stats.ks_2samp(scores[inside], scores[~inside], "less", method="exact")
    depths = stats.rankdata(-scores, "max").astype(int)
    statistic, p_value = kolmogorov_smirnov(depths[inside], 600)
    assert statistic == pytest.approx(exact.statistic)
    assert np.log(p_value) == pytest.approx(np.log(exact.pvalue), rel=0.1, abs=0.15)


@pytest.mark.parametrize("size", [3, 10, 100])
def test_random_sets_are_enriched_no_more_than_by_chance(size):
    random = np.random.default_rng(size)
    members = random.permuted(np.tile(np.arange(300) < size, (10_000, 1)), axis=1)
    p_values = np.array([kolmogorov_smirnov(1 + np.flatnonzero(own), 300)[1] for own in members])
    assert 0.03 < (p_values <= 0.05).mean() < 0.057
    assert (p_values <= 0.005).mean() < 0.007


@given(st.integers(0, 1000), st.integers(2, 30))
def test_rank_sum_matches_scipy_with_ties(seed, distinct):
    values = np.random.default_rng(seed).integers(distinct, size=45).astype(float)
    expected = stats.mannwhitneyu(values[:15], values[15:], method="asymptotic")
    found = rank_sum(values[:15], values[15:])
    assert found == pytest.approx((expected.statistic / 450, expected.pvalue))


def test_with_nothing_enriched_the_best_sets_come_with_a_caution(collection):
    top = enrich_lists(collection, {"mine": names([30, *range(100, 110)])}).top()
    assert top.table["set"].tolist() == ["second"]
    assert top.notes[-1].caution


def test_sets_are_matched_in_any_case_and_counted_once(collection):
    assert collection.names == ("first", "nearly first", "second", "last")
    assert collection.members.sum(axis=1).tolist() == [20, 21, 10, 20]
    assert collection.genes("Second") == names(range(30, 40))
    with pytest.raises(InputError, match="No gene set called 'tiny'"):
        collection.genes("tiny")
    for sets in ({}, {"foreign": ("a", "b", "c")}):
        with pytest.raises(InputError, match="No gene set has"):
            gene_sets(collection.dataset, sets)


def test_lists_are_tested_against_the_runs_genes_and_folded(collection):
    listed = (*names(range(15)), *names(range(30, 38)), "absent")
    enrichment = enrich_lists(collection, {"mine": listed, "other": names(range(100, 110))})
    tests = enrichment.table
    mine = tests.query("group == 'mine'")
    fisher = stats.fisher_exact([[15, 8], [5, 172]], alternative="greater")
    assert mine["p_value"].iloc[0] == pytest.approx(fisher.pvalue)
    assert np.allclose(tests["q_value"], stats.false_discovery_control(tests["p_value"]))
    assert enrichment.notes[-1].names == ("absent",)
    top = enrichment.top().table
    assert top["set"].tolist() == ["first", "second"] * 2
    assert top["similar"][0] == ("nearly first",)
    assert top["genes"].tolist() == [names(range(15)), names(range(30, 38)), (), ()]
    with pytest.raises(InputError, match="None of the genes of mine"):
        enrich_lists(collection, {"mine": ["absent"]})


def test_demo_modules_are_labelled_by_known_biology(demo):
    modules = find_modules(demo, ModuleSettings(), Context())
    names, _, titles = zip(*(t.partition(" · ") for t in module_titles(demo, modules)), strict=True)
    assert names == modules.names
    assert titles[modules.labels[demo.position["CDK1"]]] in ("E2F targets", "G2M checkpoint")
    assert "" in titles


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("REACTOME_DNA_DAMAGE_BYPASS", "DNA damage bypass"),
        ("REACTOME_CELL_CYCLE", "Cell cycle"),
        ("REACTOME_MRNA_SPLICING", "mRNA splicing"),
        ("HALLMARK_P53_PATHWAY", "p53 pathway"),
        ("HALLMARK_KRAS_SIGNALING_DN", "KRAS signaling down"),
        ("MY_OWN_SET", "MY_OWN_SET"),
    ],
)
def test_titles(written, title):
    assert title_of(written) == title
