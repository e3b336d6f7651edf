"""Reading, saving and preparing a large matrix and the demo, beside pandas' read_csv.

Each measurement runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy import sparse

from benchmarks.common import print_table, timed
from engine import bundled
from engine.data.overview import overview
from engine.data.parameters import Preparation
from engine.reading.source import read_source, save_source

KINDS = ("logs", "counts", "quoted")


def write_matrix(folder: Path, kind: str, genes: int, samples: int) -> tuple[Path, Path]:
    """Ensembl ids with log values or counts as TSV, or 15 digits as R's write.csv quotes them."""
    random = np.random.default_rng(0)
    names = [f"S{number}" for number in range(samples)]
    matrix, sheet = folder / f"{kind}.txt", folder / "samples.tsv"
    groups = {"sample": names, "group": random.choice(list("ABCD"), samples)}
    pd.DataFrame(groups).to_csv(sheet, sep="\t", index=False)
    known = pd.read_csv(bundled.HUMAN_GENES, sep="\t")["ensembl"].dropna().tolist()
    ids = (known + [f"ENSG9{number:010}" for number in range(genes)])[:genes]
    depths = random.lognormal(0, 0.4, samples)
    mark, quoting = (",", "needed") if kind == "quoted" else ("\t", "none")
    with matrix.open("wb") as file:
        file.write((mark.join(["gene", *names]) + "\n").encode())
        for start in range(0, genes, 5000):
            part = ids[start : start + 5000]
            logs = random.normal(random.normal(6, 3, (len(part), 1)), 1, (len(part), samples))
            values = logs.round(14 if kind == "quoted" else 3)
            if kind == "counts":
                values = random.poisson(2**logs * depths)
            options = csv.WriteOptions(include_header=False, delimiter=mark, quoting_style=quoting)
            csv.write_csv(pa.table([part, *values.T], ["gene", *names]), file, options)
    return matrix, sheet


def write_cells(path: Path, cells: int, genes: int = 20_000, block: int = 2000) -> None:
    """An h5ad of 24 donors and 10 cell types, with about 1,500 genes a cell. One block repeats."""
    random, cells = np.random.default_rng(0), cells // block * block
    rates = random.lognormal(-3.9, 1.8, genes)
    part = sparse.vstack(
        [sparse.csr_array(random.poisson(rates, (100, genes))) for _ in range(block // 100)]
    )
    donors, kinds = random.integers(24, size=cells), random.integers(10, size=cells)
    obs = {"_index": np.arange(cells), "donor": donors, "cell_type": kinds, "group": donors % 2}
    with h5py.File(path, "w") as file:
        for place, frame in {"obs": obs, "var": {"_index": np.arange(genes)}}.items():
            group = file.create_group(place)
            group.attrs.update({"encoding-type": "dataframe", "_index": "_index"})
            group.attrs["column-order"] = list(frame)[1:]
            for name, numbers in frame.items():
                group[name] = [f"{place}{number}" for number in numbers]
        group, blocks = file.create_group("X"), cells // block
        group.attrs.update({"encoding-type": "csr_matrix", "shape": (cells, genes)})
        group["indptr"] = np.r_[0, np.tile(np.diff(part.indptr), blocks).cumsum()]
        for name, kind in [("data", "f4"), ("indices", "i4")]:
            stored = group.create_dataset(name, part.nnz * blocks, kind)
            for start in range(0, len(stored), part.nnz):
                stored[start : start + part.nnz] = getattr(part, name)


def summed(path: Path) -> dict[str, float]:
    done = timed(lambda: read_source(path).prepare(Preparation(by=("group",))))
    sizes = {"file MB": path.stat().st_size / 1e6, "sums": len(done.value.sheet)}
    return sizes | {"read and prepare s": done.cpu, "peak GB": peak_bytes() / 1e9}


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def ours(matrix: Path, sheet: Path, by: tuple[str, ...]) -> dict[str, float]:
    read = timed(lambda: read_source(matrix, sheet))
    with tempfile.TemporaryDirectory() as folder:
        saved = timed(lambda: save_source(read.value, Path(folder)))
    prepared = timed(lambda: read.value.prepare(Preparation(by=by)))
    return {
        "read s": read.cpu,
        "save s": saved.cpu,
        "prepare s": prepared.cpu,
        "total s": read.cpu + saved.cpu + prepared.cpu,
        "clock s": read.wall + saved.wall + prepared.wall,
        "peak ×": peak_bytes() / (8 * read.value.expression.size),
        "overview s": timed(lambda: overview(prepared.value)).cpu,
    }


def pandas(matrix: Path, mark: str) -> dict[str, float]:
    read = timed(lambda: pd.read_csv(matrix, sep=mark, index_col=0))
    return {"read_csv s": read.cpu, "read_csv peak ×": peak_bytes() / (8 * read.value.size)}


def alone(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=60_000)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--kinds", nargs="*", choices=KINDS, default=KINDS)
    parser.add_argument("--cells", type=int, help="time that many single cells instead")
    arguments = parser.parse_args()
    if arguments.cells:
        with tempfile.TemporaryDirectory() as folder:
            alone(write_cells, path := Path(folder, "cells.h5ad"), arguments.cells)
            print_table(f"{arguments.cells:,} cells × 20,000 genes", [alone(summed, path)])
        return
    rows = []
    for kind in arguments.kinds:
        with tempfile.TemporaryDirectory() as folder:
            files = alone(write_matrix, Path(folder), kind, arguments.genes, arguments.samples)
            row = {"values": kind, "file MB": files[0].stat().st_size / 1e6}
            peer = alone(pandas, files[0], "," if kind == "quoted" else "\t")
            rows.append(row | alone(ours, *files, ("group",)) | peer)
    title = f"{arguments.genes:,} genes × {arguments.samples:,} samples"
    print_table(f"{title}: CPU time, and the process's peak memory over the numeric size", rows)

    demo = (bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET, bundled.DEMO_LEVELS)
    runs = [{"run": run} | ours(*demo) | pandas(demo[0], "\t") for run in ("first", "later")]
    print_table("The demo", [{k: v for k, v in run.items() if "peak" not in k} for run in runs])


if __name__ == "__main__":
    main()
