"""A simulated hierarchy of the SHINE paper's size, against the R pipeline on one branch of it.

The paper reports 52 hours of sequential time for 34 networks of 1,157 genes.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

import engine
from benchmarks.common import print_table, timed
from benchmarks.shine import r_pipeline
from engine.arrays import Bools, Floats
from engine.simulate.accuracy import accuracy
from engine.simulate.graphs import scale_free_tree
from engine.simulate.simulation import LEVELS, Simulation
from engine.simulate.weights import balanced, lift, signed_uniform

MODULES = (200, 150, 120, 100, 90, 80, 70, 60, 50, 45, 40, 35, 32, 30, 30, 25)
LEAVES = (4, 4, 4, 3, 3, 3, 2, 2)
"""Of each branch: with the branches and the root, 34 networks."""
SAMPLES_A_LEAF = 360
KEPT = 0.95
"""The share of its parent's edges that a condition keeps."""


def hierarchy(seed: int = 0) -> Simulation:
    """Scale-free modules with two edges a gene, which lose some on the way down each branch."""
    rng, genes = np.random.default_rng(seed), sum(MODULES)
    graphs = [scale_free_tree(size, rng) | scale_free_tree(size, rng) for size in MODULES]
    root = block_diag(*graphs).astype(bool)
    # Positive partial correlations make a module's genes move together.
    weights = -np.abs(signed_uniform(genes, 0.3, 1, rng))

    def thinned(graph: Bools) -> Bools:
        kept = np.triu(rng.random(graph.shape) < KEPT)
        return graph & (kept | kept.T)

    precisions: dict[str, Floats] = {}
    values, paths = [], []
    for branch, leaves in enumerate(LEAVES, start=1):
        inherited = thinned(root)
        for leaf in range(1, leaves + 1):
            name = f"leaf{branch}.{leaf}"
            [precisions[name]] = lift([balanced(weights * thinned(inherited))], 0.02)
            factor = np.linalg.cholesky(np.linalg.inv(precisions[name]))
            values.append(factor @ rng.standard_normal((genes, SAMPLES_A_LEAF)))
            paths += [(f"branch{branch}", name)] * SAMPLES_A_LEAF
    samples = [f"S{number:05}" for number in range(len(paths))]
    expression = pd.DataFrame(np.hstack(values), [f"G{n:04}" for n in range(genes)], samples)
    return Simulation(expression, pd.DataFrame(paths, samples, LEVELS), LEVELS, precisions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-r", action="store_true", help="leave out R, which takes minutes")
    arguments = parser.parse_args()
    engine.learn(engine.demo(top_genes=100), "shine")  # Compiles the kernels, or loads them.

    simulation = hierarchy()
    whole = simulation.dataset(transform="none")
    branch = simulation.dataset(transform="none", by=LEVELS[1:], where=["branch=branch1"])
    rows = []
    for dataset, preset in [(whole, None), (whole, "published"), (branch, "published")]:
        run = timed(lambda d=dataset, p=preset: engine.learn(d, "shine", preset=p))
        true, called, correct = accuracy(run.value, simulation.truth)[
            ["true", "called", "correct"]
        ].sum()
        rows.append(
            {
                "pipeline": f"condnet, {preset or 'defaults'}",
                "networks": len(run.value.networks),
                "samples": len(dataset.values),
                "modules": len(run.value.modules.names),
                "clock s": run.wall,
                "CPU s": run.cpu,
                "precision": correct / called,
                "recall": correct / true,
            }
        )
    if not arguments.no_r:
        size = {name: rows[-1][name] for name in ("networks", "samples")}
        rows.append({"pipeline": "WGCNA + BDgraph", **size, "CPU s": r_pipeline(branch).cpu})
    print_table(f"{len(whole.genes):,} genes", rows)


if __name__ == "__main__":
    main()
