"""SHINE against WGCNA with BDgraph: CPU time for the whole pipeline, and agreement of two seeds."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.common import Timed, data_parser, load, print_table, run_r, timed
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.mcmc.parameters import Shine
from engine.mcmc.shine import learn


@dataclass(frozen=True)
class PeerRun:
    """Each network's edges (gene columns `a` < `b`, and `probability`), and the CPU seconds."""

    edges: dict[str, pd.DataFrame]
    cpu: float


def r_pipeline(dataset: Dataset, seed: int = 1) -> PeerRun:
    """Run the published pipeline in R: Mp 0.9, root prior 0.5, 5,000 iterations, cut 0.9."""
    conditions = dataset.learnable()
    line = {condition.name: number for number, condition in enumerate(conditions, start=1)}
    rows = [[line.get(c.parent or "", 0), *(c.samples + 1)] for c in conditions]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dataset.standardised(dataset.hierarchy.root).tofile(folder / "values")
        (folder / "conditions").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
        modules_script = Path(__file__).parent / "peers" / "modules.R"
        printed = run_r("shine.R", modules_script, folder, len(dataset.values), seed)
        table = pd.read_csv(folder / "edges", sep="\t").astype({"a": int, "b": int})
    edges = {
        condition.name: table[table["condition"] == number].drop(columns="condition")
        for number, condition in enumerate(conditions)
    }
    return PeerRun(edges, float(printed.split()[-1]))


def jaccard(first: pd.DataFrame, second: pd.DataFrame) -> float:
    shared = len(first.merge(second, on=["a", "b"]))
    either = len(first) + len(second) - shared
    return shared / either if either else 1.0


def run(dataset: Dataset, context: Context, **settings: object) -> Timed:
    return timed(lambda: learn(dataset, Shine.build(**settings), context))


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--no-r", action="store_true", help="leave out R, which takes minutes")
    arguments = parser.parse_args()
    dataset = load(arguments)
    run(dataset, Context(), sweeps=20)  # Compiles the kernels, or loads them.
    peer = None if arguments.no_r else r_pipeline(dataset)

    speeds, networks = [], []
    if peer:
        speeds.append({"pipeline": "WGCNA + BDgraph", "CPU s": peer.cpu})
    for preset in (None, "published"):
        title = preset or "defaults"
        first, second = (run(dataset, Context(), preset=preset, seed=seed) for seed in (1, 2))
        cpu = (first.cpu + second.cpu) / 2
        ratio = {"speed-up": peer.cpu / cpu} if peer else {}
        speeds.append({"pipeline": title, "CPU s": cpu, "clock s": first.wall} | ratio)
        for name, network in first.value.networks.items():
            row = {
                "settings": title,
                "network": name,
                "edges": len(network.edges),
                "Jaccard of seeds": jaccard(network.edges, second.value.networks[name].edges),
                "agreement of chains": network.diagnostics["agreement"],
            }
            networks.append(row | ({"edges in R": len(peer.edges[name])} if peer else {}))

    tuning = Context()
    run(dataset, tuning)
    step = run(dataset, tuning, mp=0.8)
    speeds.append({"pipeline": "defaults, Mp 0.9 to 0.8", "CPU s": step.cpu, "clock s": step.wall})
    print_table(f"{len(dataset.genes):,} genes, {len(dataset.values):,} samples", speeds)
    print_table("Networks", networks)


if __name__ == "__main__":
    main()
