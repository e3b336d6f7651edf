"""Every method on a whole transcriptome: CPU time and peak memory, beside WGCNA's modules alone."""

import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import engine
from benchmarks.common import print_table, run_r, sized_parser, sized_study, timed
from benchmarks.reading import alone, peak_bytes
from engine.data.dataset import Dataset


def measure(arguments: Namespace, method: str) -> dict[str, Any]:
    """The method's name may be followed by settings, as in 'cfgl,lambda1=0.6'."""
    name, *settings = method.split(",")
    chosen = dict(setting.split("=") for setting in settings)
    engine.learn(engine.demo(top_genes=50), name, **chosen)  # Compiles the kernels, or loads them.
    dataset = sized_study(arguments)
    run = timed(lambda: engine.learn(dataset, name, **chosen))
    row = {"method": method, "CPU s": run.cpu, "clock s": run.wall}
    row["estimate"] = engine.METHODS[name].estimate(dataset, run.value.parameters).seconds
    row |= {"edges": len(run.value.edges()), "agreement": run.value.diagnostics.get("agreement")}
    if arguments.compare:
        sides = [leaf.name for leaf in dataset.hierarchy.leaves[:2]]
        row["test of edges, clock s"] = timed(lambda: engine.compare(run.value, *sides)).wall
    return row | {"peak GB": peak_bytes() / 1e9} | run.value.chosen


def wgcna(dataset: Dataset) -> float:
    with tempfile.TemporaryDirectory() as folder:
        dataset.values.tofile(Path(folder) / "values")
        return float(run_r("blockwise.R", Path(folder) / "values", len(dataset.values)).split()[-1])


def main() -> None:
    parser = sized_parser(__doc__)
    parser.add_argument("--genes", type=int, default=12_000)
    parser.add_argument("--methods", nargs="+", default=["joint"], help="such as cfgl,lambda1=0.6")
    parser.add_argument("--compare", action="store_true", help="also time the test of edges")
    parser.add_argument("--no-r", action="store_true", help="leave out WGCNA")
    arguments = parser.parse_args()
    rows = [alone(measure, arguments, method) for method in arguments.methods]
    if not arguments.no_r:
        peer = wgcna(sized_study(arguments))
        rows = [row | {"× WGCNA": row["CPU s"] / peer} for row in rows]
        rows.append({"method": "WGCNA's modules", "CPU s": peer})
    print_table(f"{arguments.genes:,} genes", rows)


if __name__ == "__main__":
    main()
