"""Whole-genome sizes: a matrix from upload to its preview in Chromium, and modules' memory."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import numpy as np
import pandas as pd
import psutil

import engine
from benchmarks.common import print_table, timed
from benchmarks.reading import alone, pandas, peak_bytes, write_matrix
from benchmarks.server import held_bytes
from engine.modules.detection import find_modules
from engine.modules.parameters import ModuleSettings
from tests.driver import Server, Tab, chromium


def upload(genes: int, samples: int) -> dict[str, float]:
    """Memory is the peak of the server and all its workers together."""
    with TemporaryDirectory() as folder:
        matrix, _ = alone(write_matrix, Path(folder), "logs", genes, samples)
        peer = alone(pandas, matrix, "\t")["read_csv s"]
        with chromium() as browser, Server(Path(folder) / "workspace") as server:
            tab, process = (
                Tab(browser, server.link).open("data"),
                psutil.Process(server.process.pid),
            )
            sizes, stop = [], Event()

            def watch() -> None:
                while not stop.wait(0.1):
                    sizes.append(held_bytes([process, *process.children()]))

            time.sleep(20)  # The workers warm up.
            Thread(target=watch, daemon=True).start()
            time.sleep(0.3)
            seconds = timed(lambda: tab.upload("Expression matrix", matrix)).wall
            stop.set()
            assert f"{genes:,} genes" in tab.panel("data-loading-preview").inner_text()
    numeric = 8 * genes * samples
    memory = {"added × numeric": (max(sizes) - sizes[0]) / numeric, "idle GB": sizes[0] / 1e9}
    memory["peak × numeric"] = max(sizes) / numeric
    return {"seconds": seconds, "× read_csv": seconds / peer} | memory


def modules(genes: int, samples: int) -> dict[str, float]:
    """Each gene follows one of 60 factors, with a loading of its own."""
    random = np.random.default_rng(0)
    factors = random.normal(size=(60, samples))[random.integers(60, size=genes)]
    values = random.uniform(0, 1.5, (genes, 1)) * factors + random.normal(size=(genes, samples))
    dataset = engine.prepare(pd.DataFrame(values).rename(index="G{}".format), top_genes=genes)
    found = timed(lambda: find_modules(dataset, ModuleSettings(), engine.Context()))
    return {"modules": len(found.value.names), "seconds": found.wall, "peak GB": peak_bytes() / 1e9}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_table("Upload to preview, 60,000 genes × 1,000 samples", [upload(60_000, 1000)])
    print_table("Modules, 20,000 genes × 500 samples", [alone(modules, 20_000, 500)])


if __name__ == "__main__":
    main()
