"""Every method on a whole transcriptome: CPU time and peak memory, beside WGCNA's modules alone.

A matrix with fewer genes than --genes is widened from its own structure.
"""

import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import engine
from benchmarks.common import data_parser, load_tables, print_table, run_r, timed
from benchmarks.reading import alone, peak_bytes
from engine.data.dataset import Dataset, standardise

FACTORS = 30


def widened(expression: pd.DataFrame, genes: int) -> pd.DataFrame:
    """Each new gene follows the main factors as a real one does, with shuffled residuals."""
    random, values = np.random.default_rng(0), standardise(expression.to_numpy().T).T
    axes = np.linalg.svd(values, full_matrices=False)[2][:FACTORS]
    like = values[random.integers(len(values), size=max(genes - len(values), 0))]
    common = like @ axes.T @ axes
    new = pd.DataFrame(common + random.permuted(like - common, axis=1), columns=expression.columns)
    return pd.concat([expression, (new + expression.mean(axis=None)).rename(index="NEW{}".format)])


def study(arguments: Namespace) -> Dataset:
    expression, sheet = load_tables(arguments)
    by = arguments.by.split(",")
    sheet = sheet.loc[sheet.index.intersection(expression.columns)].dropna(subset=by)
    sheet = sheet.groupby(by).head(arguments.each)
    wide = widened(expression[sheet.index], arguments.genes)
    return engine.prepare(wide, sheet, by=by, top_genes=arguments.genes)


def measure(arguments: Namespace, method: str) -> dict[str, Any]:
    """The method's name may be followed by settings, as in 'cfgl,lambda1=0.6'."""
    name, *settings = method.split(",")
    chosen = dict(setting.split("=") for setting in settings)
    engine.learn(engine.demo(top_genes=50), name, **chosen)  # Compiles the kernels, or loads them.
    dataset = study(arguments)
    run = timed(lambda: engine.learn(dataset, name, **chosen))
    row = {"method": method, "CPU s": run.cpu, "clock s": run.wall, "peak GB": peak_bytes() / 1e9}
    row["estimate"] = engine.METHODS[name].estimate(dataset, run.value.parameters).seconds
    row |= {"edges": len(run.value.edges()), "agreement": run.value.diagnostics.get("agreement")}
    if arguments.compare:
        sides = [leaf.name for leaf in dataset.hierarchy.leaves[:2]]
        row["test of edges, clock s"] = timed(lambda: engine.compare(run.value, *sides)).wall
    return row | run.value.chosen


def wgcna(dataset: Dataset) -> float:
    with tempfile.TemporaryDirectory() as folder:
        dataset.values.tofile(Path(folder) / "values")
        return float(run_r("blockwise.R", Path(folder) / "values", len(dataset.values)).split()[-1])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--genes", type=int, default=12_000)
    parser.add_argument("--each", type=int, default=44, help="samples of a condition, at most")
    parser.add_argument("--methods", nargs="+", default=["joint"], help="such as cfgl,lambda1=0.6")
    parser.add_argument("--compare", action="store_true", help="also time the test of edges")
    parser.add_argument("--no-r", action="store_true", help="leave out WGCNA")
    arguments = parser.parse_args()
    rows = [alone(measure, arguments, method) for method in arguments.methods]
    if not arguments.no_r:
        peer = wgcna(study(arguments))
        rows = [row | {"× WGCNA": row["CPU s"] / peer} for row in rows]
        rows.append({"method": "WGCNA's modules", "CPU s": peer})
    print_table(f"{arguments.genes:,} genes", rows)


if __name__ == "__main__":
    main()
