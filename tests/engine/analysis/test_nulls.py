"""Tests whose genes are not independent draws, on the demo: a null, and beside it a real effect."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.analysis.nulls import variance_inflation


@pytest.fixture(scope="module")
def run(demo):
    return engine.learn(demo, "shine")


def chance_scores(run, random):
    """Each gene's association with a trait that is noise. Co-expressed genes score alike."""
    return run.dataset.values.T @ random.normal(size=len(run.dataset.values))


@given(st.integers(0, 1000), st.integers(5, 40))
def test_variance_inflation_matches_its_dense_definition(seed, genes):
    random = np.random.default_rng(seed)
    values = random.normal(size=(12, 2)) @ random.normal(size=(2, genes))
    values += random.normal(size=values.shape)
    x, y = stats.zscore(values[:2], axis=1)
    centre, expected = np.eye(genes) - 1 / genes, 1
    for power in (1, 2, 4):
        kernel = centre @ (np.corrcoef(values.T) ** power - np.eye(genes)) @ centre
        kernel -= centre * np.trace(kernel) / (genes - 1)
        expected += max(x @ kernel @ x, 0) * max(y @ kernel @ y, 0) / genes / (kernel**2).sum()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.analysis.nulls.GENES_AT_A_TIME", 16)
        assert variance_inflation(values, 3 * x + 1, y) == pytest.approx([expected], rel=1e-3)


def test_random_seeds_find_no_pathway_and_luminal_ones_find_oestrogen(run, monkeypatch):
    hallmark, random = engine.gene_sets(run.dataset), np.random.default_rng(0)
    near = engine.nearby_pathways(run, ["ESR1", "FOXA1", "GATA3"], ["all", "Luminal", "LumA"])
    best = near.table.groupby("network").first()
    assert best["title"].str.startswith("Estrogen response").all()
    assert best["p_value"].max() < 0.01
    assert best["q_value"].min() < 0.05
    mitotic = ["CDK1", "PLK1", "AURKA", "BUB1", "CCNB2", "CDC20", "MKI67", "TOP2A", "BIRC5", "RRM2"]
    cycle = engine.nearby_pathways(run, mitotic, "all").table
    assert cycle["title"][0] in ("E2F targets", "G2M checkpoint")
    assert cycle["q_value"][0] < 0.05

    monkeypatch.setattr("engine.analysis.propagating.propagation.SET_DRAWS", 999)
    spreads = (
        engine.propagate(run, random.choice(run.genes, 5), "LumA", draws=1) for _ in range(40)
    )
    tables = [spread.enrichment(hallmark).table for spread in spreads]
    assert sum(table["q_value"].min() <= 0.05 for table in tables) <= 4
    assert 0.02 < np.mean([(table["p_value"] <= 0.05).mean() for table in tables]) < 0.07


@pytest.mark.parametrize("measure", ["degree", "eigenvector"])
def test_genes_that_follow_a_chance_trait_are_not_found_among_hubs(run, measure):
    random, genes = np.random.default_rng(0), np.array(run.genes)

    def p_values(scores):
        drivers = genes[np.argsort(-scores)[:30]]
        by_gene = dict(zip(genes, scores, strict=True))
        return [
            engine.drivers_among_hubs(run, drivers, "LumA", measure=measure).table["p_value"][0],
            engine.score_against_centrality(run, by_gene, "LumA", measure=measure).table["p_value"][
                0
            ],
        ]

    null = np.array([p_values(chance_scores(run, random)) for _ in range(30)])
    assert ((null <= 0.05).sum(axis=0) <= 4).all()
    ranks = engine.centralities(run, measure, "LumA").ranks["LumA"].to_numpy()
    assert max(p_values(random.normal(size=len(genes)) - 3 * ranks / len(genes))) < 0.01


def test_known_interactions_are_found_only_under_their_own_names(run):
    random, known = np.random.default_rng(0), run.dataset.interactions
    assert engine.known_overlap(run, known, "LumA").table["p_value"][0] == 0.005
    cliques = np.array(run.genes)[random.permutation(len(run.genes))[:800].reshape(-1, 20)]
    found = 0
    for _ in range(20):
        cliques = random.permutation(cliques.ravel()).reshape(cliques.shape)
        pairs = [(a, b) for clique in cliques.tolist() for a in clique for b in clique if a < b]
        found += engine.known_overlap(run, pairs, "LumA").table["p_value"][0] <= 0.05
    assert found <= 3
