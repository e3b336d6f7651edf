"""What each method learns from a few samples of two conditions, judged on the other samples.

Each gene is ridge-regressed on its neighbours in the first condition, on normal scores. R² is the
mean over all genes, in that condition's held-out samples.
"""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

import engine
from benchmarks.common import data_parser, load_tables, print_table
from engine.arrays import Floats, Ints
from engine.data.dataset import standardise

RIDGE = 10
SHUFFLED_GENES = 200
FIRST_SEED = 1000


def normal_scores(expression: pd.DataFrame) -> Floats:
    return standardise(ndtri((rankdata(expression.T, axis=0) - 0.5) / expression.shape[1]))


def held_out(ends: Ints, seen: Floats, unseen: Floats) -> float:
    linked = np.zeros((seen.shape[1],) * 2, dtype=bool)
    linked[*ends.T] = linked[*ends.T[::-1]] = True
    explained = 0.0
    for gene in np.flatnonzero(linked.any(axis=1)):
        given = seen[:, linked[gene]]
        gram = given.T @ given + RIDGE * np.eye(given.shape[1])
        fitted = unseen[:, linked[gene]] @ np.linalg.solve(gram, given.T @ seen[:, gene])
        explained += 1 - np.mean((unseen[:, gene] - fitted) ** 2)
    return explained / len(linked)


def study(
    expression: pd.DataFrame, labels: pd.Series, size: int, seed: int, arguments: Namespace
) -> list[dict[str, Any]]:
    random, names = np.random.default_rng(seed), arguments.conditions.split(",")
    first, second = (random.permutation(labels.index[labels == name]) for name in names)
    taken = expression[[*first[:size], *second[:size]]]
    shuffled = taken.sample(SHUFFLED_GENES, random_state=random)
    shuffled[:] = random.permuted(shuffled.to_numpy(), axis=1)
    real, noise = (
        engine.prepare(
            own, labels[taken.columns].to_frame(), by=labels.name, top_genes=arguments.top_genes
        )
        for own in (taken, shuffled)
    )
    kept = expression.loc[list(real.genes)]
    seen, unseen = normal_scores(kept[first[:size]]), normal_scores(kept[first[size:]])
    rows = []
    for method in arguments.methods:
        network = engine.learn(real, method).networks[names[0]]
        both = network.with_tentative[["a", "b"]].to_numpy()
        by_chance = engine.learn(noise, method).networks.values()
        rows.append(
            {
                "samples": size,
                "method": method,
                "edges": len(network.edges),
                "expected false": network.false_edges,
                "R²": held_out(network.ends, seen, unseen),
                "with tentative": len(both),
                "their R²": held_out(both, seen, unseen),
                "most on shuffled genes": max(len(own.with_tentative) for own in by_chance),
            }
        )
    return rows


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--conditions", default="LumA,Basal")
    parser.add_argument("--genes-of", type=Path, help="keep the genes that this matrix has too")
    parser.add_argument("--sizes", type=int, nargs="+", default=[12, 30])
    parser.add_argument("--replicates", type=int, default=5)
    parser.add_argument("--methods", nargs="+", choices=engine.METHODS, default=[*engine.METHODS])
    arguments = parser.parse_args()
    expression, sheet = load_tables(arguments)
    if arguments.genes_of:
        others = pd.read_csv(arguments.genes_of, sep="\t", index_col=0).index
        expression = expression.loc[expression.index.intersection(others)]
    labels = sheet.loc[sheet.index.intersection(expression.columns), arguments.by]
    rows = [
        row
        for size in arguments.sizes
        for seed in range(FIRST_SEED, FIRST_SEED + arguments.replicates)
        for row in study(expression, labels, size, seed, arguments)
    ]
    groups = pd.DataFrame(rows).groupby(["samples", "method"], sort=False)
    table = groups.mean().assign(**groups[["most on shuffled genes"]].max()).reset_index()
    print_table("Small studies", table.to_dict("records"))


if __name__ == "__main__":
    main()
