"""The CFGL paper's measures: partial AUC and squared error along λ1, at a fixed λ2."""

from itertools import combinations
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.cfgl.parameters import Cfgl
from engine.cfgl.problem import Fusion, Problem
from engine.cfgl.screening import screen
from engine.cfgl.solver import ROUGH_TOLERANCE, solve
from engine.execution import Context
from engine.simulate.simulation import Simulation

PUBLISHED_LAMBDA2 = {50: 0.15, 100: 0.10}
"""By samples a condition."""

MOST_FALSE_RATE = 0.05
LAMBDA1 = 0.9 * 0.85 ** np.arange(25)


def lasso_paths(simulation: Simulation, context: Context) -> list[dict[str, Any]]:
    """A row for each method. With equal sample sizes, our weights are the paper's."""
    dataset = simulation.dataset()
    leaves, genes = dataset.hierarchy.leaves, len(dataset.genes)
    true = np.array([simulation.precisions[leaf.name] for leaf in leaves])
    fused, oracle = (Fusion.complete(len(leaves), genes) for _ in range(2))
    for first, second in combinations(range(len(leaves)), 2):
        a, b = np.nonzero(np.triu(~np.isclose(true[first], true[second]), 1))
        oracle.release(a, b, first, second)
    lambda2 = PUBLISHED_LAMBDA2[leaves[0].size]
    methods = {
        "glasso": (fused, 0.0),
        "fgl": (fused, lambda2),
        "cfgl": (screen(dataset, leaves, Cfgl(), context, []), lambda2),
        "cfgl, true screening": (oracle, lambda2),
    }
    values, weights = [dataset.standardised(leaf) for leaf in leaves], np.ones(len(leaves))
    return [
        {"method": name} | _path(Problem.of(values, weights, fusion), penalty, true)
        for name, (fusion, penalty) in methods.items()
    ]


def _path(problem: Problem, lambda2: float, true: Floats) -> dict[str, float]:
    """Lower λ1 until the false positive rate passes its limit. A perfect partial AUC is 1.

    The squared error is summed over pairs a < b, and averaged over conditions.
    """
    a, b = np.triu_indices(problem.genes, 1)
    true, fit = true[:, a, b], None
    false_rates, true_rates, errors = [0.0], [0.0], []
    for lambda1 in LAMBDA1:
        fit = solve(problem, lambda1, lambda2, start=fit, tolerance=ROUGH_TOLERANCE)
        found = np.array([fit.precisions.dense(k)[a, b] for k in range(len(true))])
        false_rates.append(np.mean(found[true == 0] != 0))
        true_rates.append(np.mean(found[true != 0] != 0))
        errors.append(np.square(found - true).sum() / len(true))
        if false_rates[-1] > MOST_FALSE_RATE:
            break
    curve = np.interp(
        np.linspace(0, MOST_FALSE_RATE, 1001), np.maximum.accumulate(false_rates), true_rates
    )
    return {"partial AUC": float(curve.mean()), "least squared error": min(errors)}
