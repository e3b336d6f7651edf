"""The CFGL paper's baseline: each condition's pairs of highest topological overlap, as in WGCNA."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.cfgl.conditions import choose_conditions, unused_samples
from engine.cfgl.cost import check_size
from engine.cfgl.parameters import Overlap
from engine.data.dataset import Dataset
from engine.execution import Context, one_blas_thread
from engine.messages import Note
from engine.modules.correlation import unit_profiles
from engine.modules.overlap import STRIP, topological_overlap
from engine.results.result import Diagnostics, Network, NetworkDiagnostics, Result, edge_table

SHUFFLES = 5
"""Noise has 1/SHUFFLES pairs, on average, that beat the highest of this many shuffles."""

MOST_EDGES_PER_GENE = 5

RIDGE = 1.0
"""Added to the correlations' diagonal, so that partial correlations exist with few samples."""


def learn(dataset: Dataset, parameters: Overlap, context: Context) -> Result:
    conditions = choose_conditions(dataset, parameters)
    check_size(1, len(dataset.genes))
    networks, notes = {}, unused_samples(dataset, conditions)
    for condition, part in context.each(conditions):
        with one_blas_thread():
            networks[condition.name] = _network(dataset.standardised(condition), parameters, part)
    powers = tuple(f"{name}: {network.diagnostics['power']}" for name, network in networks.items())
    notes.append(Note("Edges are the pairs of highest topological overlap, at soft powers", powers))
    diagnostics: Diagnostics = {
        "score": float(
            np.mean([network.diagnostics["scale_free"] for network in networks.values()])
        ),
        "score_name": "Scale-free R² (higher is better)",
        "converged": True,
    }
    return Result(
        "overlap", parameters, dataset, networks, diagnostics=diagnostics, notes=tuple(notes)
    )


def _network(values: Floats, parameters: Overlap, context: Context) -> Network:
    profiles = unit_profiles(values, parameters.correlation)
    counting = context.part(0, 0.3, "Comparing correlations with shuffled genes")
    wanted = parameters.edges or _above_noise(profiles, parameters.seed, counting)
    overlap = topological_overlap(profiles, parameters.power, context.part(0.3, 1))
    wanted = min(wanted, int(np.count_nonzero(overlap.pairs)))
    top = np.argpartition(overlap.pairs, -wanted)[len(overlap.pairs) - wanted :]

    row_starts = np.append(0, np.cumsum(np.arange(len(profiles) - 1, 0, -1)))
    a = np.searchsorted(row_starts, top, side="right") - 1
    b = top - row_starts[a] + a + 1
    pairs = edge_table(a, b, _partial_correlations(values, a, b), overlap=overlap.pairs[top])
    fits = overlap.scale_free.set_index("power")["r_squared"]
    diagnostics: NetworkDiagnostics = {
        "power": overlap.power,
        "scale_free": float(fits.get(overlap.power, 0)),
        "chance_edges": _chance_edges(profiles, a, b, parameters.seed),
    }
    return Network(pairs, diagnostics)


def _chance_edges(profiles: Floats, a: Ints, b: Ints, seed: int) -> float:
    """At the best threshold: the edges less correlated, plus the shuffled pairs that are more."""
    chunks = np.array_split(np.arange(len(a)), len(a) // 10_000 + 1)
    sizes = np.concatenate([np.abs(np.vecdot(profiles[a[at]], profiles[b[at]])) for at in chunks])
    sizes, chance = np.sort(sizes), np.zeros(len(a))
    for strip in _correlations(np.random.default_rng(seed).permuted(profiles, axis=1)):
        high = np.sort(strip[strip > sizes.min(initial=1)])
        chance += len(high) - np.searchsorted(high, sizes)
    return float(np.min(np.arange(len(a)) + chance, initial=len(a)))


def _above_noise(profiles: Floats, seed: int, context: Context) -> int:
    """Count the pairs more correlated than any pair of shuffled genes, up to the cap."""
    random, noise = np.random.default_rng(seed), 0.0
    for shuffle in range(SHUFFLES):
        for strip in _correlations(random.permuted(profiles, axis=1)):
            context.report(shuffle / SHUFFLES)
            noise = max(noise, strip.max())
    above = sum(int(np.count_nonzero(strip > noise + 1e-6)) for strip in _correlations(profiles))
    return min(above, MOST_EDGES_PER_GENE * len(profiles))


def _correlations(profiles: Floats) -> Iterator[Floats]:
    """The upper triangle of |correlation|, in strips of rows."""
    single = profiles.astype(np.float32)
    for first in range(0, len(single), STRIP):
        yield np.triu(np.abs(single[first : first + STRIP] @ single[first:].T), 1)


def _partial_correlations(values: Floats, a: Ints, b: Ints) -> Floats:
    """From (S + ridge·I)⁻¹ ∝ I − F Fᵀ, where F comes from the singular vectors of the data."""
    _, singular, vectors = np.linalg.svd(values / len(values) ** 0.5, full_matrices=False)
    factors = np.ascontiguousarray(vectors.T * (singular / np.sqrt(singular**2 + RIDGE)))
    factors /= np.sqrt(1 - np.sum(factors**2, axis=1, keepdims=True))
    chunks = np.array_split(np.arange(len(a)), len(a) // 10_000 + 1)
    return np.concatenate([np.vecdot(factors[a[at]], factors[b[at]]) for at in chunks])
