from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.analysis.enriching.gene_sets import gene_sets
from engine.analysis.evidence import weighted_graph
from engine.analysis.propagating.communities import communities, components
from engine.analysis.propagating.disease import disease_neighbourhoods
from engine.messages import InputError
from tests.engine.analysis.builders import (
    dense,
    name,
    names,
    planted_pairs,
    random_pairs,
    result_of,
    scale_free_pairs,
)

propagate = partial(engine.propagate, walk="plain")


def solved(adjacency, seeds, restart, normalisation="symmetric"):
    degrees = np.where(adjacency.any(axis=0), adjacency.sum(axis=0), 1)
    scale = np.sqrt(np.outer(degrees, degrees)) if normalisation == "symmetric" else degrees
    start = np.isin(np.arange(len(degrees)), seeds)
    scores = np.linalg.solve(np.eye(len(degrees)) - (1 - restart) * adjacency / scale, start)
    return scores / scores.sum()


@pytest.fixture(scope="module")
def planted():
    """Four groups of 30 genes and ten genes with no edge; and a random graph beside it."""
    return result_of(130, groups=planted_pairs(4, 30, 0.3, 0.005), mixed=random_pairs(130, 500, 0))


@given(st.integers(0, 1000), st.floats(0.01, 0.99), st.sampled_from(["symmetric", "column"]))
def test_scores_match_a_dense_solve(seed, restart, normalisation):
    pairs = random_pairs(50, 45, seed)
    result, seeds = result_of(50, one=pairs), [pairs[0][0], 7, 31]
    spread = propagate(result, names(seeds), restart=restart, normalisation=normalisation, draws=9)
    expected = solved(dense(result, "one"), seeds, restart, normalisation)
    assert np.allclose(spread.scores["one"], expected, rtol=1e-9, atol=1e-14)
    table = spread.table("one")
    assert table.notna().all(axis=None)
    assert (table["p_value"][table["score"] == 0] == 1).all()


@pytest.mark.parametrize("normalisation", ["symmetric", "column"])
def test_the_weighted_walk_matches_a_dense_solve(shine, normalisation):
    seeds, weights = ["ESR1", "PGR"], weighted_graph(shine, "Basal", engine.Context()).toarray()
    spread = engine.propagate(shine, seeds, "Basal", normalisation=normalisation, draws=1)
    expected = solved(weights, shine.dataset.match(seeds)[0], 0.5, normalisation)
    assert np.allclose(spread.scores["Basal"], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("method", "more"), [("shine", {"sweeps": 20}), ("glasso", {"lambda1": 0.5})]
)
def test_a_published_run_gets_the_plain_walk(shine, method, more):
    model = engine.METHODS[method].parameters
    for preset, walk in [(None, "weighted"), ("published", "plain")]:
        run = replace(shine, parameters=model.build(preset=preset, **more))
        usual, asked = (engine.propagate(run, "ESR1", "all", walk=w, draws=1) for w in (None, walk))
        assert usual.scores.equals(asked.scores)
    with pytest.raises(InputError, match="'weighted' or 'plain'"):
        engine.propagate(shine, "ESR1", walk="brisk")


def test_random_seeds_give_uniform_p_values_for_hubs_too():
    result = result_of(300, one=scale_free_pairs(300, 0))
    hubs = np.argsort(-result.network("one").degrees(300))[:15]
    random, p_values, scores = np.random.default_rng(0), [], []
    for _ in range(60):
        seeds = random.choice(300, 10, replace=False)
        spread = propagate(result, names(seeds), draws=199)
        is_seed = np.isin(np.arange(300), seeds)
        p_values.append(spread.p_values["one"].mask(is_seed))
        scores.append(spread.scores["one"].mask(is_seed).rank(pct=True))
    p_values = np.array(p_values)
    assert np.nanmean(np.array(scores)[:, hubs]) > 0.7
    assert np.nanmean(p_values[:, hubs]) == pytest.approx(0.5, abs=0.05)
    assert 0.03 < (p_values <= 0.05).sum() / np.isfinite(p_values).sum() < 0.06


def test_hubs_as_seeds_are_compared_with_other_hubs():
    result = result_of(300, one=scale_free_pairs(300, 0))
    hubs = np.argsort(-result.network("one").degrees(300))[:25]
    assert propagate(result, names(hubs)).p_values["one"].min() < 0.05


def test_the_seeds_group_is_close_significant_and_enriched(planted):
    spread = propagate(planted, [*names(range(10)), "absent"])
    assert spread.notes[0].names == ("absent",)
    found = spread.table("groups").query("p_value < 0.01")["gene"]
    assert len(found) > 10
    assert set(found) <= set(names(range(10, 30)))
    assert (spread.p_values["mixed"] < 0.01).mean() < 0.05
    close = (spread.p_values["groups"] <= 0.05).sum()
    assert spread.chance("groups").text.startswith(f"In groups, {close} of the 110 genes reached")
    assert not set(spread.differences()["gene"]) & set(spread.seeds)
    sets = {"seeds": names(range(10)), "near": names(range(30)), "far": names(range(60, 90))}
    enrichment = spread.enrichment(gene_sets(planted.dataset, sets))
    tests = enrichment.table.query("group == 'groups'").set_index("set")
    assert tests["p_value"].to_dict() == {"near": pytest.approx(0, abs=0.001), "far": 1}
    assert (tests["size"]["near"], tests["overlap"]["near"]) == (20, 20)


def test_isolated_and_unknown_seeds_are_explained(planted):
    spread = propagate(planted, [name(125)])
    assert list(spread.scores) == ["mixed"]
    assert "no seed has an edge" in spread.notes[0].text
    with pytest.raises(InputError, match="no edges in 'groups'"):
        spread.table("groups")
    with pytest.raises(InputError, match="have no edges in groups"):
        propagate(planted, [name(125)], ["groups"])
    with pytest.raises(InputError, match="None of the seed genes"):
        propagate(planted, ["absent"])
    with pytest.raises(InputError, match="restart must be"):
        propagate(planted, [name(0)], restart=0)


def test_every_gene_as_a_seed_gives_no_p_value_below_one(planted):
    assert (propagate(planted, planted.genes).table("groups")["p_value"] == 1).all()


@pytest.mark.parametrize("most_walked", [0, 1_000])
def test_communities_and_components(planted, monkeypatch, most_walked):
    monkeypatch.setattr("engine.analysis.propagating.communities.MOST_WALKED", most_walked)
    groups = {names(range(start, start + 30)) for start in range(0, 120, 30)}
    assert set(communities(planted, "groups").table["genes"]) == groups
    pieces = result_of(8, one=[(0, 1), (2, 3), (3, 4), (2, 4)])
    expected = [names([2, 3, 4]), names([0, 1])]
    assert list(components(pieces, "one").table["genes"]) == expected
    assert list(communities(pieces, "one").table["genes"]) == expected


def test_disease_neighbourhood_and_its_candidates(planted):
    disease = [*range(30, 40), 100, 125]
    found = disease_neighbourhoods(planted, "groups", names(disease), druggable=[name(45)])
    assert found.communities["enriched"].tolist() == [True, False, False, False]
    assert found.communities["p_value"][0] == pytest.approx(stats.hypergeom.sf(9, 120, 11, 30))
    inside = found.candidates.query("enriched")
    assert inside["score"].is_monotonic_decreasing
    expected = solved(dense(planted, "groups")[30:60, 30:60], range(10), 0.7)[10:]
    assert np.allclose(inside.sort_values("gene")["score"], expected)
    assert found.candidates.query("druggable")["gene"].tolist() == [name(45)]


def test_scattered_disease_genes_are_explained(planted):
    found = disease_neighbourhoods(planted, "groups", names([0, 30, 60, 90]))
    assert "No community" in found.notes[-1].text
    with pytest.raises(InputError, match="no disease gene lies in a community"):
        disease_neighbourhoods(planted, "groups", [name(125)])


def test_walks_from_single_genes_add_up_to_those_from_random_sets(small_demo, monkeypatch):
    result = engine.learn(small_demo, sweeps=20)
    summed = engine.propagate(result, result.genes[:4], "LumA").table("LumA")
    monkeypatch.setattr("engine.analysis.propagating.walks.MOST_HELD", 0)
    direct = engine.propagate(result, result.genes[:4], "LumA").table("LumA")
    pd.testing.assert_frame_equal(summed, direct, rtol=1e-4)
    assert direct["p_value"].min() < 0.05
