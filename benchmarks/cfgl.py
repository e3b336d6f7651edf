"""CFGL's solver and screening against gglasso, R's glasso and glmnet; and the learner's own times.

Run it with OPENBLAS_NUM_THREADS=1, or idle BLAS threads count towards the peers' CPU time.
"""

import argparse
import contextlib
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import pandas as pd

from benchmarks.common import Timed, data_parser, load_tables, print_table, run_r, timed
from engine.arrays import Floats
from engine.cfgl.conditions import choose_conditions
from engine.cfgl.cost import estimate
from engine.cfgl.differential import SCALES, differential_test
from engine.cfgl.lasso import regress_all
from engine.cfgl.learner import learn
from engine.cfgl.parameters import Cfgl
from engine.cfgl.problem import Fusion, Problem
from engine.cfgl.solver import solve
from engine.data.dataset import Dataset, correlation
from engine.data.hierarchy import Condition
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Context
from engine.results.result import Result

Rows = list[dict[str, Any]]


def objective(
    values: Sequence[Floats], precisions: Floats, lambda1: float, lambda2: float
) -> float:
    """FGL's objective with equal weights for one or two conditions, by the same code for all."""
    total = 0.0
    for own, precision in zip(values, precisions, strict=True):
        logdet = 2 * np.log(np.linalg.cholesky(precision).diagonal()).sum()
        total += np.sum(correlation(own) * precision) - logdet
    off = precisions * (1 - np.eye(precisions.shape[1]))
    return total + lambda1 * np.abs(off).sum() + lambda2 * np.abs(off[0] - off[-1]).sum()


def ours(values: Sequence[Floats], lambda1: float, lambda2: float) -> Timed:
    """A cold fit from the data on, which includes the correlations and the certificate."""
    fusion = Fusion.complete(len(values), values[0].shape[1])
    run = timed(lambda: solve(Problem.of(values, np.ones(len(values)), fusion), lambda1, lambda2))
    if not run.value.converged:
        raise RuntimeError("The fit did not converge.")
    dense = np.array([run.value.precisions.dense(k) for k in range(len(values))])
    return Timed(dense, run.cpu, run.wall)


def gglasso(values: Sequence[Floats], lambda1: float, lambda2: float) -> Timed:
    from gglasso.solver.admm_solver import ADMM_MGL

    def fit(matrices: Floats) -> Floats:
        start = np.array([np.eye(matrices.shape[1])] * len(matrices))
        with contextlib.redirect_stdout(io.StringIO()):
            return ADMM_MGL(matrices, lambda1, lambda2, "FGL", start, tol=1e-7, rtol=1e-5)[0][
                "Theta"
            ]

    matrices = np.array([correlation(own) for own in values])
    fit(matrices[:, :10, :10].copy())
    return timed(lambda: fit(matrices))


def in_r(task: str, values: Floats, penalties: Sequence[float]) -> Timed:
    genes = values.shape[1]
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder, "values"), Path(folder, "answer")
        values.T.tofile(given)
        seconds = float(run_r("cfgl.R", task, genes, ",".join(map(str, penalties)), given, answer))
        return Timed(np.fromfile(answer).reshape(genes, genes), seconds, seconds)


def race(peer: str, theirs: Timed, values: Sequence[Floats], *penalties: float) -> Rows:
    runs = {peer: theirs, "condnet": ours(values, *penalties)}
    return [
        {
            "solver": name,
            "CPU s": run.cpu,
            "times faster": theirs.cpu / run.cpu,
            "objective": f"{objective(values, run.value, *penalties):.4f}",
            "edges": np.count_nonzero(np.triu(run.value, 1)),
        }
        for name, run in runs.items()
    ]


def fused(dataset: Dataset, arguments: argparse.Namespace) -> Rows:
    values = [dataset.standardised(condition) for condition in largest(dataset)[:2]]
    penalties = (arguments.lambda1, arguments.lambda2)
    return race("gglasso", gglasso(values, *penalties), values, *penalties)


def single(dataset: Dataset, arguments: argparse.Namespace) -> Rows:
    values = dataset.standardised(largest(dataset)[0])
    run = in_r("glasso", values, [arguments.lambda1])
    symmetric = Timed((run.value + run.value.T)[None] / 2, run.cpu, run.wall)
    return race("R glasso", symmetric, [values], arguments.lambda1, 0.0)


def screening(dataset: Dataset, arguments: argparse.Namespace) -> Rows:
    """The whole test of one pair of conditions, against its regressions alone in glmnet."""
    pair, rows = largest(dataset)[:2], []
    test = timed(lambda: differential_test(dataset, *pair, Context()).pairs(0.4))
    paths = [
        (dataset.standardised(c), SCALES * np.sqrt(np.log(len(dataset.genes)) / c.size))
        for c in pair
    ]
    lassos = timed(
        lambda: [
            regress_all(correlation(values).astype(np.float32), penalties, lambda done: None)
            for values, penalties in paths
        ]
    )
    for task, title in [("glmnet", "a call for each penalty"), ("glmnet-path", "one call a gene")]:
        runs = [in_r(task, *path) for path in paths]
        seconds = sum(run.cpu for run in runs)
        errors = [
            np.abs(run.value - own[-1]).max() for run, own in zip(runs, lassos.value, strict=True)
        ]
        rows.append(
            {
                "glmnet with": title,
                "its CPU s": seconds,
                "our lassos": lassos.cpu,
                "times faster": seconds / lassos.cpu,
                "our whole test": test.cpu,
                "whole, times faster": seconds / test.cpu,
                "largest difference": max(errors),
            }
        )
    return rows


def tuning(dataset: Dataset, arguments: argparse.Namespace) -> Rows:
    """The default run, then slider steps from a cache on disk, each compared with a cold fit."""
    lambda1, lambda2 = arguments.lambda1, arguments.lambda2
    steps = [(lambda1, lambda2), (lambda1 + 0.01, lambda2), (lambda1 - 0.02, lambda2)]
    steps += [(lambda1 - 0.02, 2 * lambda2), (2 * lambda1, lambda2)]
    with tempfile.TemporaryDirectory() as folder, diskcache.Cache(folder) as cache:
        return [
            _step(dataset, Cfgl(lambda1=first, lambda2=second), Context(cache=cache))
            for first, second in [(None, None), *steps]
        ]


def _step(dataset: Dataset, parameters: Cfgl, context: Context) -> dict[str, Any]:
    run = timed(lambda: learn(dataset, parameters, context))
    used = {name: run.value.diagnostics[name] for name in ("lambda1", "lambda2")}
    warm, cold = _edges(run.value), _edges(learn(dataset, Cfgl(**used), Context()))
    cost = estimate(dataset, parameters)
    return used | {
        "run": "slider" if parameters.lambda1 else "default",
        "CPU s": run.cpu,
        "clock s": run.wall,
        "estimated s": cost.fitting if parameters.lambda1 else cost.seconds,
        "edges": len(warm),
        "% as in a cold fit": f"{100 * len(warm & cold) / max(len(warm | cold), 1):.3f}",
    }


def _edges(result: Result) -> set[tuple[str, str, str]]:
    return set(result.edges()[["network", "gene_a", "gene_b"]].itertuples(index=False))


def largest(dataset: Dataset) -> list[Condition]:
    return sorted(choose_conditions(dataset, Cfgl()), key=lambda condition: -condition.size)


def load_problem(arguments: argparse.Namespace) -> Dataset:
    expression, sheet = load_tables(arguments)
    by = tuple(arguments.by.split(","))
    if arguments.top_variance:
        expression = expression.loc[expression.var(axis=1).nlargest(arguments.top_variance).index]
    if arguments.first:
        sizes = dict(part.split("=") for part in arguments.first.split(","))
        sheet = pd.concat(sheet[sheet[by[-1]] == name].head(int(n)) for name, n in sizes.items())
    return prepare(expression, sheet, Preparation(by=by, top_genes=arguments.top_genes))


def warm_up(dataset: Dataset) -> None:
    """Compile or load the kernels, outside every clock."""
    few = pd.DataFrame(dataset.values[:, :20].T, dataset.genes[:20], dataset.sheet.index)
    settings = Preparation(by=dataset.preparation.by)
    learn(prepare(few, dataset.sheet, settings), Cfgl(lambda1=0.1, lambda2=0.02), Context())


PARTS = {"fused": fused, "single": single, "screening": screening, "tuning": tuning}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--top-variance", type=int, help="keep the genes of most overall variance")
    parser.add_argument("--first", help="keep the first samples of these labels: A=187,B=98")
    parser.add_argument("--lambda1", type=float, default=0.2)
    parser.add_argument("--lambda2", type=float, default=0.02)
    arguments = parser.parse_args()
    dataset = load_problem(arguments)
    warm_up(dataset)
    sizes = ", ".join(f"{condition.name} {condition.size}" for condition in largest(dataset))
    for part in arguments.parts:
        print_table(
            f"{part}: {len(dataset.genes):,} genes; {sizes}", PARTS[part](dataset, arguments)
        )


if __name__ == "__main__":
    main()
