"""Accuracy on the SHINE and CFGL papers' simulations, at the published settings and ours."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import print_table
from benchmarks.roc import lasso_paths
from benchmarks.shine import r_pipeline
from engine.api import learn
from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.hierarchy import Hierarchy
from engine.execution import Context, cores, one_blas_thread
from engine.methods import METHODS
from engine.results.result import Result
from engine.simulate.accuracy import accuracy, score_edges
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import Simulation, simulate

Rows = list[dict[str, Any]]

FIRST_SEED = 1000
LEAF = "leaf6"
PEER = "R pipeline"
PRESETS = {"published": "published", "defaults": None}
SEARCHES: dict[str, dict[str, Any]] = {
    "unconstrained": {"mp": 0},
    "isolated": {"mp": 1},
    "extended": {"divide": False},
    "divide and conquer": {},
}
MIXES = [("II+II", "none"), ("II+ID", "none"), ("II+DD", "none"), ("DD+DD", "none")]
THREE_CONDITIONS = ("II+ID", "DD+DD")
TABLES = {
    "searches": "SHINE's searches, with and without the hierarchy",
    "methods": "every method beside the R pipeline, and the joint model's figure",
    "genie3": "GENIE3 beside SHINE",
    "lassos": "the graphical lasso, FGL and CFGL on the CFGL paper's simulation",
}


def lineage(dataset: Dataset) -> Dataset:
    """Only the scored leaf and its ancestors. Down a hierarchy, no other network affects it."""
    kept = dataset.hierarchy[LEAF].path
    paths = tuple(tuple(label for label in p if label in kept) for p in dataset.hierarchy.paths)
    return replace(dataset, hierarchy=Hierarchy(dataset.hierarchy.levels, paths))


def leaf_score(simulation: Simulation, called: Result | Ints) -> dict[str, Any]:
    if isinstance(called, Result):
        called = called.networks[LEAF].edges[["a", "b"]].to_numpy()
    true = np.argwhere(np.triu(simulation.partial_correlations(LEAF)))
    return asdict(score_edges(called, true))


def searches(simulation: Simulation, context: Context) -> Rows:
    dataset, rows = lineage(simulation.dataset()), []
    for title, inherit, search in product(PRESETS, (False, True), SEARCHES):
        settings = {"preset": PRESETS[title], "inherit": inherit} | SEARCHES[search]
        row = {"settings": title, "hierarchy": "yes" if inherit else "no", "search": search}
        rows.append(
            row | leaf_score(simulation, learn(dataset, "shine", context=context, **settings))
        )
    return rows


def methods(simulation: Simulation, context: Context, *, with_r: bool) -> Rows:
    dataset, called = simulation.dataset(), {}
    if with_r:
        called[PEER] = r_pipeline(lineage(dataset)).edges[LEAF][["a", "b"]].to_numpy()
    called["shine, published"] = learn(dataset, context=context, preset="published")
    called |= {method: learn(dataset, method, context=context) for method in METHODS}
    return [{"method": name} | leaf_score(simulation, edges) for name, edges in called.items()]


def genie3(simulation: Simulation, context: Context, *, trees: int) -> Rows:
    from benchmarks.genie3 import best_cut, ranked_pairs

    dataset = simulation.dataset()
    ranked = ranked_pairs(dataset.standardised(dataset.hierarchy[LEAF]), trees)
    called = {
        f"GENIE3, {trees} trees, best cut": best_cut(ranked, simulation.partial_correlations(LEAF)),
        "shine, published": learn(dataset, context=context, preset="published"),
        "shine": learn(dataset, "shine", context=context),
    }
    return [{"method": name} | leaf_score(simulation, edges) for name, edges in called.items()]


def chosen_lassos(simulation: Simulation, context: Context) -> Rows:
    dataset, rows = simulation.dataset(), []
    for title, method in product(PRESETS, ("glasso", "fgl", "cfgl")):
        result = learn(dataset, method, context=context, preset=PRESETS[title])
        scores = accuracy(result, simulation.truth)[["f1", "precision"]].mean().to_dict()
        rows.append({"settings": title, "method": method} | scores)
    return rows


def _replicate(measure: Callable[[Simulation, Context], Rows], scenario: Scenario) -> Rows:
    with one_blas_thread(), ThreadPoolExecutor(1) as executor:
        rows = measure(simulate(scenario), Context(executor))
    mix = f"{scenario.mix} {scenario.third_mix}".removesuffix(" none")
    cell = f"{scenario.weights if scenario.design == 'shine' else mix}, n={scenario.samples}"
    return [row | {"cell": cell} for row in rows]


def measured(
    measure: Callable[[Simulation, Context], Rows], cells: Sequence[Scenario], replicates: int
) -> pd.DataFrame:
    """Measure every replicate of every cell, one a core."""
    seeds = range(FIRST_SEED, FIRST_SEED + replicates)
    scenarios = [cell.model_copy(update={"seed": seed}) for seed in seeds for cell in cells]
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        done = pool.map(partial(_replicate, measure), scenarios)
        return pd.DataFrame([row for rows in done for row in rows])


def show(title: str, table: pd.DataFrame, by: list[str], value: str, beside: str) -> None:
    """Print the mean of `value` (and of `beside`) by cell, and over all cells."""
    table = pd.concat([table, table.assign(cell="mean")])
    means = table.groupby([*by, "cell"], sort=False)[[value, beside]].mean()
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for (*labels, cell), (first, second) in means.iterrows():
        row = rows.setdefault(tuple(labels), dict(zip(by, labels, strict=True)))
        row[cell] = f"{first:.3f} ({second:.2f})"
    print_table(f"{title}: {value} ({beside})", list(rows.values()))


def show_ratios(table: pd.DataFrame) -> None:
    f1 = table.pivot_table("f1", "cell", "method", sort=False)
    ratios = f1.div(f1[PEER], axis=0)
    rows = [
        {
            "method": method,
            "mean F1": f1[method].mean(),
            "times the R pipeline's": f1[method].mean() / f1[PEER].mean(),
            "in the worst cell": ratios[method].min(),
            "which is": ratios[method].idxmin(),
            "mean precision": table.loc[table["method"] == method, "precision"].mean(),
        }
        for method in f1
    ]
    print_table("Against the R pipeline", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    described = "; ".join(f"{name}: {text}" for name, text in TABLES.items())
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=[*TABLES], help=described)
    parser.add_argument("--replicates", type=int, default=3)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[20, 50, 150], help="samples a leaf"
    )
    parser.add_argument("--lasso-size", type=int, choices=(50, 100), default=50)
    parser.add_argument("--genie3-replicates", type=int, default=1)
    parser.add_argument("--trees", type=int, default=100, help="in each of GENIE3's forests")
    parser.add_argument("--no-r", action="store_true", help="leave out the R pipeline")
    arguments = parser.parse_args()
    tables, replicates = arguments.tables, arguments.replicates
    cells = [
        Scenario.build(weights=weights, samples=samples)
        for weights, samples in product(("shared", "independent"), arguments.sizes)
    ]
    if "searches" in tables:
        table = measured(searches, cells, replicates)
        show("SHINE's searches", table, ["settings", "hierarchy", "search"], "f1", "precision")
    if "methods" in tables:
        table = measured(partial(methods, with_r=not arguments.no_r), cells, replicates)
        show("Methods on the SHINE simulation", table, ["method"], "f1", "precision")
        if not arguments.no_r:
            show_ratios(table)
    if "genie3" in tables:
        table = measured(partial(genie3, trees=arguments.trees), cells, arguments.genie3_replicates)
        show("GENIE3 on the SHINE simulation", table, ["method"], "f1", "precision")
    if "lassos" in tables:
        cells = [
            Scenario.build(design="cfgl", mix=mix, third_mix=third, samples=arguments.lasso_size)
            for mix, third in [*MIXES, THREE_CONDITIONS]
        ]
        table = measured(lasso_paths, cells, replicates)
        show("Along λ1", table, ["method"], "partial AUC", "least squared error")
        table = measured(chosen_lassos, cells, replicates)
        show("At the chosen penalties", table, ["settings", "method"], "f1", "precision")


if __name__ == "__main__":
    main()
