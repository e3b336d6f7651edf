"""Connectivity and the weighted graph: their definitions, and that they repeat and find hubs."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.analysis.evidence import coexpression, weighted_graph
from engine.data.halves import halves
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate


def dense_edges(result, name):
    pairs, weights = result.networks[name].pairs, np.zeros((len(result.genes),) * 2)
    weights[pairs["a"], pairs["b"]] = (pairs["called"] + pairs["probability"]) / 2
    return weights + weights.T


@pytest.fixture(scope="module")
def two_halves(demo_tables):
    expression, sheet = demo_tables
    dataset = engine.prepare(expression[sheet.index[sheet["pam50"] == "LumA"]])
    return [engine.learn(half) for half in halves(dataset, np.random.default_rng(0))]


@pytest.mark.parametrize("name", ["Luminal", "Basal"])
def test_connectivity_and_the_graph_match_their_dense_definitions(shine, name, monkeypatch):
    monkeypatch.setattr("engine.analysis.evidence.CELLS_AT_A_TIME", 5000)
    samples, context = shine.dataset.hierarchy[name].samples, engine.Context()
    full = np.corrcoef(shine.dataset.values[samples].T)
    r = full - np.eye(150)
    partners = np.argsort(-np.abs(r))[:, :30]
    left = []
    for gene in np.argsort(-(r**6).sum(axis=0))[:25]:
        for partner in partners[gene]:
            trios = [[gene, partner, third] for third in range(150) if third not in (gene, partner)]
            inverse = np.linalg.inv([full[np.ix_(trio, trio)] for trio in trios])
            partial = -inverse[:, 0, 1] / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
            left.append((partial * np.sign(r[gene, partner])).min())
    latent = np.clip((np.median(left) - 0.1) / 0.2, 0, 1)
    assert latent > 0.1
    assert coexpression(shine.dataset, samples, context).latent == pytest.approx(latent, abs=1e-3)

    edges, near = dense_edges(shine, name), np.zeros((150, 150))
    np.put_along_axis(near, partners, latent, axis=1)
    expected = edges.sum(axis=0) + latent**3 * (r**6 @ r**6).sum(axis=0)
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


@pytest.mark.parametrize("scenario", [{}, {"weights": "independent"}, {"design": "cfgl"}])
def test_planted_hubs_are_found_as_well_as_by_degree(scenario):
    found = {"connectivity": 0.0, "degree": 0.0}
    for seed in range(2):
        simulation = simulate(Scenario(seed=seed, **scenario))
        result = engine.learn(simulation.dataset())
        for name in simulation.precisions:
            degrees = (np.abs(simulation.partial_correlations(name)) > 1e-9).sum(axis=0)
            planted = degrees >= np.sort(degrees)[-10]
            for measure in found:
                found[measure] += (
                    engine.centralities(result, measure, name).ranks[planted][name].mean()
                )
    assert found["connectivity"] <= 1.02 * found["degree"]
