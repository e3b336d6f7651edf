"""The designs. Each draws a precision matrix for every leaf, keyed by its path in the hierarchy."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import block_diag

from engine.arrays import Bools, Floats
from engine.simulate.graphs import grow, lfr_graph, scale_free_tree
from engine.simulate.parameters import Scenario
from engine.simulate.weights import balanced, g_wishart, lift, signed_uniform

Precisions = dict[tuple[str, ...], Floats]

SEED_GENES = 250
GROWTH = 25
LFR_WEIGHTS = (0.3, 1.0)
LFR_EIGENVALUE = 0.03

MODULE_GENES = 50
MODULES_A_HALF = 4
MODULE_WEIGHTS = (0.6, 1.0)
MODULE_SHIFT = 0.6
MODULE_EIGENVALUE = 0.05


def shine(scenario: Scenario, rng: Generator) -> Precisions:
    """An LFR graph that grows apart down two branches (Federico et al. 2023, figure 3)."""
    seed_graph = lfr_graph(SEED_GENES, rng)
    graphs: dict[tuple[str, ...], Bools] = {}
    for branch, leaves in {"branch2": ["leaf4"], "branch3": ["leaf5", "leaf6"]}.items():
        grown = grow(seed_graph, GROWTH, rng)
        graphs |= {(branch, leaf): grow(grown, GROWTH, rng) for leaf in leaves}
    if scenario.weights == "independent":
        return {path: g_wishart(graph, rng) for path, graph in graphs.items()}
    weights = signed_uniform(SEED_GENES + 2 * GROWTH, *LFR_WEIGHTS, rng)
    return {
        path: lift([balanced(weights * graph)], LFR_EIGENVALUE)[0] for path, graph in graphs.items()
    }


def cfgl(scenario: Scenario, rng: Generator) -> Precisions:
    """Scale-free modules that later conditions keep, reweight or redraw (Lyu et al. 2018)."""
    mixes: dict[str, str] = {"B": scenario.mix}
    if scenario.third_mix != "none":
        mixes["C"] = scenario.third_mix
    housekeeping = ["II"] * (len(mixes) - 1)
    first = [_module(rng) for _ in range(2 * MODULES_A_HALF + len(housekeeping))]
    modules = {"A": first}
    for name, mix in mixes.items():
        kinds = [kind for kind in mix.split("+") for _ in range(MODULES_A_HALF)] + housekeeping
        modules[name] = [_related(m, kind, rng) for m, kind in zip(first, kinds, strict=True)]
    return {
        (name,): block_diag(*(lift([block], MODULE_EIGENVALUE)[0] for block in blocks))
        for name, blocks in modules.items()
    }


def _module(rng: Generator) -> Floats:
    return scale_free_tree(MODULE_GENES, rng) * signed_uniform(MODULE_GENES, *MODULE_WEIGHTS, rng)


def _related(module: Floats, kind: str, rng: Generator) -> Floats:
    if kind == "ID":
        return module + (module != 0) * signed_uniform(len(module), 0.0, MODULE_SHIFT, rng)
    return _module(rng) if kind == "DD" else module


def rewired(scenario: Scenario, rng: Generator) -> Precisions:
    """One LFR graph, in which B gains, loses or flips some edges of A.

    Both conditions get the same diagonal, so every other edge keeps its partial correlation.
    """
    weights = balanced(lfr_graph(SEED_GENES, rng) * signed_uniform(SEED_GENES, *LFR_WEIGHTS, rng))
    edges = rng.permutation(np.argwhere(np.triu(weights)))
    gained, lost, flipped = np.array_split(edges[: round(scenario.changed * len(edges))], 3)
    first, second = weights.copy(), weights.copy()
    for matrix, pairs, factor in [(first, gained, 0), (second, lost, 0), (second, flipped, -1)]:
        a, b = pairs.T
        matrix[a, b] = matrix[b, a] = factor * weights[a, b]
    return dict(zip([("A",), ("B",)], lift([first, second], LFR_EIGENVALUE), strict=True))


DESIGNS = {"shine": shine, "cfgl": cfgl, "rewired": rewired}
