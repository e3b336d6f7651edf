"""What the benchmarks share: their data arguments, clocks, R and tables."""

import argparse
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from engine import bundled
from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, standardise
from engine.data.parameters import Preparation
from engine.data.preparation import prepare

FACTORS = 30


def data_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the arguments that `load` needs. They default to the demo."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--expression", type=Path, default=bundled.DEMO_EXPRESSION)
    parser.add_argument("--samples", type=Path, default=bundled.DEMO_SHEET)
    parser.add_argument("--by", default="pam50", help="the hierarchy's columns, comma-separated")
    parser.add_argument("--only", help="keep these labels of the last column, comma-separated")
    parser.add_argument("--top-genes", type=int)
    return parser


def load_tables(arguments: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    expression, sheet = (
        pd.read_csv(path, sep="\t", index_col=0)
        for path in (arguments.expression, arguments.samples)
    )
    if arguments.only:
        sheet = sheet[sheet[arguments.by.split(",")[-1]].isin(arguments.only.split(","))]
    return expression, sheet


def load(arguments: argparse.Namespace) -> Dataset:
    settings = Preparation(by=tuple(arguments.by.split(",")), top_genes=arguments.top_genes)
    return prepare(*load_tables(arguments), settings)


def sized_parser(description: str | None) -> argparse.ArgumentParser:
    """The same for `sized_tables`. Add `--genes` to it."""
    parser = data_parser(description)
    parser.epilog = "A matrix with fewer genes than --genes is widened from its own structure."
    parser.add_argument("--each", type=int, default=44, help="samples of a condition, at most")
    return parser


def widened(expression: pd.DataFrame, genes: int) -> pd.DataFrame:
    """Each new gene follows the main factors as a real one does, with shuffled residuals."""
    random, values = np.random.default_rng(0), standardise(expression.to_numpy().T).T
    axes = np.linalg.svd(values, full_matrices=False)[2][:FACTORS]
    like = values[random.integers(len(values), size=max(genes - len(values), 0))]
    common = like @ axes.T @ axes
    new = pd.DataFrame(common + random.permuted(like - common, axis=1), columns=expression.columns)
    return pd.concat([expression, (new + expression.mean(axis=None)).rename(index="NEW{}".format)])


def sized_tables(arguments: argparse.Namespace, genes: int) -> tuple[pd.DataFrame, ...]:
    """A matrix of at least so many genes, a study's sheet, and the sheet of as many others."""
    expression, sheet = load_tables(arguments)
    by = arguments.by.split(",")
    sheet = sheet.loc[sheet.index.intersection(expression.columns)].dropna(subset=by)
    study = sheet.groupby(by).head(arguments.each)
    others = sheet.drop(study.index).groupby(by).head(arguments.each)
    return widened(expression[[*study.index, *others.index]], genes), study, others


def sized_study(arguments: argparse.Namespace) -> Dataset:
    expression, sheet, _ = sized_tables(arguments, arguments.genes)
    settings = Preparation(by=tuple(arguments.by.split(",")), top_genes=arguments.genes)
    return prepare(expression[sheet.index], sheet, settings)


@dataclass(frozen=True)
class Timed:
    """A call's value, with its CPU seconds over all threads and its seconds on the clock."""

    value: Any
    cpu: float
    wall: float


def timed(call: Callable[[], Any]) -> Timed:
    cpu, wall = time.process_time(), time.perf_counter()
    value = call()
    return Timed(value, time.process_time() - cpu, time.perf_counter() - wall)


def run_r(script: str, *arguments: object) -> str:
    """Run a script of `benchmarks/peers`, which times itself, and return what it printed."""
    command = ["Rscript", str(Path(__file__).parent / "peers" / script), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wgcna_preservation(
    first: Floats, second: Floats, labels: Ints, permutations: int
) -> tuple[pd.Series, float]:
    """Z_summary by module label, from two tables of samples × genes, and R's CPU seconds."""
    with TemporaryDirectory() as folder:
        for name, values in [("first", first), ("second", second)]:
            table = pd.DataFrame(values).add_prefix("g")
            table.to_csv(Path(folder, f"{name}.tsv"), sep="\t", index=False)
        names = [f"M{label + 1}" if label >= 0 else "grey" for label in labels]
        Path(folder, "modules.txt").write_text("\n".join(names) + "\n")
        seconds = float(run_r("preservation.R", folder, permutations).split()[-1])
        found = pd.read_csv(Path(folder, "preservation.tsv"), sep="\t", index_col=0)
    return found["z_summary"].filter(like="M"), seconds


def print_table(title: str, rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows).to_string(index=False, float_format="{:.4g}".format, na_rep="")
    print(f"\n{title}\n{table}", flush=True)
