"""How CFGL's time and peak memory grow with genes and with conditions, screening included.

Each case runs in a process of its own. Its conditions are random draws from the samples.
"""

import argparse
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cfgl import warm_up
from benchmarks.common import data_parser, load_tables, print_table, timed
from engine.cfgl.cost import estimate
from engine.cfgl.learner import learn
from engine.cfgl.parameters import Cfgl
from engine.cfgl.screening import screen
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Context


def measure(arguments: argparse.Namespace, genes: int, conditions: int) -> dict[str, Any]:
    expression, random = load_tables(arguments)[0], np.random.default_rng(0)
    drawn = [random.permutation(expression.shape[1])[: arguments.size] for _ in range(conditions)]
    expression = expression.iloc[:, np.concatenate(drawn)]
    expression.columns = [f"sample {number}" for number in range(expression.shape[1])]
    labels = np.repeat(np.arange(conditions), len(drawn[0]))
    sheet = pd.DataFrame({"draw": labels}, index=expression.columns)
    dataset = prepare(expression, sheet, Preparation(by=("draw",), top_genes=genes))
    warm_up(dataset)

    # Each condition feels the same pull from all the others together, whatever their number.
    parameters, context = Cfgl(lambda1=0.2, lambda2=0.04 / max(conditions - 1, 1)), Context()
    screening = timed(lambda: screen(dataset, dataset.hierarchy.leaves, parameters, context, []))
    fit, cost = timed(lambda: learn(dataset, parameters, context)), estimate(dataset, parameters)
    return {
        "genes": len(dataset.genes),
        "conditions": conditions,
        "screening CPU s": screening.cpu,
        "fit CPU s": fit.cpu,
        "estimated s": cost.seconds,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "estimated GB": cost.memory / 1e9,
        "edges": len(fit.value.edges()),
        "sweeps": fit.value.diagnostics["sweeps"],
        "converged": fit.value.diagnostics["converged"],
    }


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--genes", type=int, nargs="*", default=[200, 400, 800])
    parser.add_argument("--conditions", type=int, nargs="*", default=[1, 2, 3, 6, 12, 25])
    parser.add_argument("--size", type=int, default=150, help="samples in each condition")
    arguments = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for title, cases in [
            ("By genes", [(genes, 3) for genes in arguments.genes]),
            ("By conditions", [(500, conditions) for conditions in arguments.conditions]),
        ]:
            if cases:
                print_table(title, [pool.submit(measure, arguments, *at).result() for at in cases])


if __name__ == "__main__":
    main()
