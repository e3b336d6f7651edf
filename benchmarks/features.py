"""Every feature's seconds on the clock, through Python and the command line, at several sizes.

Each call starts with an empty cache. The second cohort is further samples of the same matrix.
The first row is a yardstick: NumPy's correlation of the genes, and Python importing pandas.
"""

import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import engine
from benchmarks.common import print_table, sized_parser, sized_tables, timed
from dashboard.exports.formats import export
from engine.execution import one_blas_thread
from tests.driver import CONDNET

SLOW = {"hubs' stability": 2_000, "learn, SHINE": 2_000, "learn, CFGL": 2_000}
"""The most genes at which these run. `benchmarks.genome` times the methods on more."""


def measure(arguments: Namespace, genes: int, folder: Path) -> dict[str, dict[str, float]]:
    """Seconds by feature and interface."""
    expression, sheet, others = sized_tables(arguments, genes)
    by, options = arguments.by.split(","), {"by": arguments.by.split(","), "top_genes": genes}
    for name, own in [("study", sheet), ("cohort", others)]:
        expression[own.index].to_csv(folder / f"{name}.tsv", sep="\t", float_format="%.3f")
        own.to_csv(folder / f"{name}-sheet.tsv", sep="\t")
    study, cohort = (
        [f"{n}.tsv", "--samples", f"{n}-sheet.tsv", "--by", arguments.by]
        for n in ("study", "cohort")
    )
    learning = ["learn", *study, "--top-genes", str(genes), "--out"]

    def prepare(name: str, **more: Any) -> engine.Dataset:
        return engine.prepare(folder / f"{name}.tsv", folder / f"{name}-sheet.tsv", **more)

    def launch(*words: Any) -> float:
        return timed(
            partial(subprocess.run, words, check=True, capture_output=True, cwd=folder)
        ).wall

    learned = timed(lambda: engine.learn(prepare("study", **options)))
    result, dataset = learned.value, learned.value.dataset
    a, b = (leaf.name for leaf in dataset.learnable(dataset.hierarchy.leaves)[:2])
    seeds, many = result.genes[:5], result.genes[::20]
    with one_blas_thread():
        yardstick = timed(lambda: np.corrcoef(dataset.values.T, dtype=np.float32)).wall
    rows = {
        "yardstick": {
            "Python": yardstick,
            "command": launch(sys.executable, "-c", "import pandas"),
        },
        "learn": {"Python": learned.wall, "command": launch(*CONDNET, *learning, "run")},
    }

    def on_run(function: Any, *more: Any, **named: Any) -> Any:
        return partial(function, result, *more, **named)

    near = ["propagate", "run", "--network", a, "--seeds", ",".join(seeds)]
    features: dict[str, tuple[Any, list[str]]] = {
        "learn, SHINE": (
            lambda: engine.learn(prepare("study", **options), "shine"),
            [*learning, "shine", "--method", "shine"],
        ),
        "learn, CFGL": (
            lambda: engine.learn(prepare("study", **options), "cfgl"),
            [*learning, "cfgl", "--method", "cfgl"],
        ),
        "findings": (on_run(engine.summarise, a, b), ["compare", "run", a, b, "--of", "modules"]),
        "edges that differ": (on_run(engine.compare, a, b), ["compare", "run", a, b]),
        "traits": (on_run(engine.traits), ["traits", "run"]),
        "hubs": (on_run(engine.centralities), ["hubs", "run"]),
        "specific hubs": (
            on_run(engine.specific_hubs, [a, b]),
            ["hubs", "run", "--specific", "--network", a, "--network", b],
        ),
        "hubs' stability": (
            on_run(engine.hub_stability, a),
            ["hubs", "run", "--stability", "--network", a],
        ),
        "survival": (on_run(engine.hub_survival), ["hubs", "run", "--survival"]),
        "propagate": (on_run(engine.propagate, seeds, a), near),
        "nearby pathways": (
            on_run(engine.nearby_pathways, seeds, a, sets="reactome"),
            [*near, "--pathways", "--sets", "reactome"],
        ),
        "enrich": (on_run(engine.enrich), ["enrich", "run"]),
        "disease": (
            on_run(engine.disease_neighbourhoods, a, many),
            ["disease", "run", "--network", a, "--genes", ",".join(many)],
        ),
        "validate": (on_run(engine.graph_properties), ["validate", "run"]),
        "second cohort": (
            lambda: engine.replicate_modules(
                result, prepare("cohort", by=by, keep_genes=result.genes)
            ),
            ["replicate", "run", *cohort],
        ),
        "report": (
            on_run(export, "report", None, with_samples=False),
            ["export", "run", "run.html"],
        ),
    }
    for name, (call, words) in features.items():
        if genes <= SLOW.get(name, genes):
            rows[name] = {"Python": timed(call).wall, "command": launch(*CONDNET, *words)}
            print(genes, name, rows[name], file=sys.stderr)
    return rows


def main() -> None:
    parser = sized_parser(__doc__)
    parser.add_argument("--genes", type=int, nargs="+", default=[100, 2_000, 20_000])
    arguments = parser.parse_args()
    for method in ("joint", "shine", "cfgl"):  # Compiles the kernels, or loads them.
        engine.compare(engine.learn(engine.demo(top_genes=60), method), "LumA", "Basal")
    table: dict[str, dict[str, Any]] = {}
    for genes in arguments.genes:
        with TemporaryDirectory() as folder:
            for name, times in measure(arguments, genes, Path(folder)).items():
                row = table.setdefault(name, {"feature": name})
                row |= {f"{genes:,}, {how}": seconds for how, seconds in times.items()}
    print_table("Seconds, by genes and interface", list(table.values()))


if __name__ == "__main__":
    main()
