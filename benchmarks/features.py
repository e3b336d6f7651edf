"""Every feature's seconds on the clock, through Python and the command line, at several sizes.

The samples are cut into equal conditions along their first principal component. The first row of
each table is a yardstick: NumPy's correlation of the genes, and Python importing pandas.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import engine
from benchmarks.common import data_parser, equal_groups, load_tables, print_table, timed
from dashboard.exports.formats import export
from engine.analysis.drawing.union import run_atlas
from engine.analysis.validating.topology import graph_properties
from engine.costs import duration
from engine.modules.detection import find_modules
from engine.modules.parameters import ModuleSettings
from tests.driver import CONDNET

Timings = Iterator[tuple[str, float | str]]


def in_python(expression: pd.DataFrame, sheet: pd.DataFrame, genes: int, budget: float) -> Timings:
    prepared = timed(lambda: engine.prepare(expression, sheet, by="group", top_genes=genes))
    dataset, context = prepared.value, engine.Context()
    yield "NumPy's correlation", timed(lambda: np.corrcoef(dataset.values.T)).wall
    yield "prepare", prepared.wall
    yield "modules", timed(lambda: find_modules(dataset, ModuleSettings(), context)).wall
    result = None
    for method, settings in [
        ("shine", {}),
        ("joint", {}),
        ("cfgl", {}),
        ("cfgl", {"lambda1": 0.4, "lambda2": 0.02}),
    ]:
        name, described = f"{method}{', given λ' if settings else ''}", engine.METHODS[method]
        try:
            estimate = described.estimate(dataset, described.parameters(**settings)).wall_seconds
            if result and estimate > budget:
                yield name, f"({duration(estimate)})"
                continue
            learned = timed(partial(engine.learn, dataset, method, context=context, **settings))
        except engine.InputError:
            yield name, "refused"
            continue
        result = result or learned.value
        yield name, learned.wall
        yield f"{name}, as estimated", estimate

    seeds, reactome = result.genes[:5], engine.gene_sets(dataset, "reactome")
    calls: dict[str, Callable[[], Any]] = {
        "compare": lambda: engine.compare(result, "C0", "C1"),
        "layout": lambda: run_atlas(result),
        "hubs": lambda: engine.top_hubs(engine.centralities(result)),
        "propagate, Reactome": lambda: engine.propagate(result, seeds).enrichment(reactome),
        "disease": lambda: engine.disease_neighbourhoods(result, "all", result.genes[::20]),
        "validate": lambda: graph_properties(result, list(result.networks)),
        "report": lambda: export(result, "report", None, with_samples=False),
        "one file": lambda: export(result, "run", None, with_samples=True),
    }
    for name, call in calls.items():
        yield name, timed(call).wall


def in_commands(expression: pd.DataFrame, sheet: pd.DataFrame, genes: int) -> Timings:
    with TemporaryDirectory() as name:
        matrix, samples, run = (Path(name, part) for part in ("matrix.tsv", "samples.tsv", "run"))
        kept = engine.prepare(expression, sheet, by="group", top_genes=genes).genes
        expression.loc[list(kept)].to_csv(matrix, sep="\t")
        sheet.to_csv(samples, sep="\t")
        commands: dict[str, list[Any]] = {
            "--help": [],
            "learn": [matrix, "--samples", samples, "--by", "group", "--out", run],
            "compare": [run, "C0", "C1"],
            "hubs": [run],
            "propagate": [run, "--network", "all", "--seeds", ",".join(kept[:5])],
            "enrich": [run],
            "validate": [run],
            "export": [run, Path(name, "all.graphml")],
        }
        launch = partial(subprocess.run, check=True, capture_output=True)
        yield "import pandas", timed(partial(launch, [sys.executable, "-c", "import pandas"])).wall
        for command, words in commands.items():
            yield command, timed(partial(launch, [*CONDNET, command, *words])).wall


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--genes", type=int, nargs="+", default=[100, 873])
    parser.add_argument("--conditions", type=int, nargs="+", default=[2, 4, 11])
    parser.add_argument("--budget", type=float, default=20, help="estimate slower runs instead")
    parser.add_argument("--parts", nargs="+", default=["python", "commands"])
    arguments = parser.parse_args()
    expression = load_tables(arguments)[0]
    sheet = partial(equal_groups, expression)
    list(in_python(expression, sheet(2), 60, np.inf))  # Compiles the kernels, or loads them.
    parts = {"python": partial(in_python, budget=arguments.budget), "commands": in_commands}
    for part in arguments.parts:
        rows: dict[str, dict[str, str]] = {}
        for genes, conditions in product(arguments.genes, arguments.conditions):
            for name, seconds in parts[part](expression, sheet(conditions), genes):
                shown = seconds if isinstance(seconds, str) else f"{seconds:.2f}"
                rows.setdefault(name, {"what": name})[f"{genes} × {conditions}"] = shown
        print_table(f"Seconds in {part}, by genes × conditions", list(rows.values()))


if __name__ == "__main__":
    main()
