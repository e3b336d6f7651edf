"""Connectivity and the weighted graph: their definitions, and that they repeat and find hubs."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import engine
from benchmarks.repeatability import SCENARIOS, planted
from engine.analysis.evidence import coexpression, weighted_graph
from engine.data.halves import halves


def dense_edges(result, name):
    pairs, weights = result.networks[name].pairs, np.zeros((len(result.genes),) * 2)
    weights[pairs["a"], pairs["b"]] = (pairs["called"] + pairs["probability"]) / 2
    return weights + weights.T


@pytest.fixture(scope="module")
def two_halves(demo_tables):
    expression, sheet = demo_tables
    dataset = engine.prepare(expression[sheet.index[sheet["pam50"] == "LumA"]])
    return [engine.learn(half) for half in halves(dataset, np.random.default_rng(0))]


@pytest.mark.parametrize("name", ["Luminal", "LumA"])
def test_connectivity_and_the_graph_match_their_dense_definitions(shine, name, monkeypatch):
    monkeypatch.setattr("engine.analysis.evidence.CELLS_AT_A_TIME", 5000)
    samples, context = shine.dataset.hierarchy[name].samples, engine.Context()
    full = np.corrcoef(shine.dataset.values[samples].T)
    r = full - np.eye(150)
    partners = np.argsort(-np.abs(r))[:, :30]
    left = []
    for gene in np.argsort(-(r**6).sum(axis=0))[:10]:
        for a, b in combinations(partners[gene, :10], 2):
            trios = [[a, b, third] for third in range(150) if third not in (a, b)]
            inverse = np.linalg.inv([full[np.ix_(trio, trio)] for trio in trios])
            partial = -inverse[:, 0, 1] / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
            left.append((partial * np.sign(r[a, b])).min())
    latent = np.clip((np.median(left) + 16 / len(samples) ** 2 - 0.1) / 0.1, 0, 1)
    assert latent > 0.1
    assert coexpression(shine.dataset, samples, context).latent == pytest.approx(latent, abs=1e-3)

    edges, near = dense_edges(shine, name), np.zeros((150, 150))
    np.put_along_axis(near, partners, latent, axis=1)
    reach = (r**10 @ r**10).sum(axis=0)
    expected = edges.sum(axis=0) + latent**3 * reach / reach.max() * (r**6).sum(axis=0).max() ** 2
    assert np.allclose(engine.centralities(shine, networks=name).values[name], expected, rtol=1e-2)
    graph = weighted_graph(shine, name, context).toarray()
    assert np.allclose(graph, r**4 * (edges + np.maximum(near, near.T)), atol=1e-3)


def test_without_samples_only_the_edges_count(shine):
    central = engine.centralities(replace(shine, dataset=shine.dataset.without_samples()))
    assert np.allclose(central.values["LumA"], dense_edges(shine, "LumA").sum(axis=0))
    assert "without its samples" in central.notes[0].text


def test_the_hubs_of_one_half_are_those_of_the_other(two_halves):
    first, second = (set(engine.centralities(run).table()["gene"][:25]) for run in two_halves)
    assert len(first & second) >= 18


def test_the_closest_genes_of_one_half_are_those_of_the_other(two_halves):
    def closest(run, gene, context):
        spread = engine.propagate(run, gene, draws=1, context=context)
        return set(spread.ranks["all"].nsmallest(25).index)

    seeds, context = np.random.default_rng(0).choice(two_halves[0].genes, 30), engine.Context()
    shared = [set.intersection(*(closest(run, g, context) for run in two_halves)) for g in seeds]
    assert np.mean(list(map(len, shared))) >= 10


@pytest.mark.parametrize("design", SCENARIOS)
def test_planted_hubs_are_found_as_well_as_by_degree(design):
    found = planted(design, "joint", 3)
    assert found["connectivity"] >= found["degree"] > 20
