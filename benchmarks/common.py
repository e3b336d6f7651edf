"""What the benchmarks share: their data arguments, clocks, R and tables."""

import argparse
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from engine import bundled
from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.overview import overview
from engine.data.parameters import Preparation
from engine.data.preparation import prepare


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


def equal_groups(expression: pd.DataFrame, groups: int) -> pd.DataFrame:
    """A sheet whose `group` cuts the samples into C0, C1, .. along their first component."""
    first = overview(prepare(expression, None, Preparation(top_genes=500))).samples["pc1"]
    return pd.qcut(first, groups, [f"C{n}" for n in range(groups)]).to_frame("group")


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
