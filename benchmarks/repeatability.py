"""How much of a finding repeats between two halves of the largest condition's subjects.

    python -m benchmarks.repeatability [--splits 5] [--methods joint,shine] [--parts halves,time]

Each half is learned on its own. The papers' recipes are the published settings with
degree and the plain walk. WGCNA's is its connectivity and topological overlap, at a power of 6.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

import engine
from benchmarks.common import data_parser, load, print_table, timed
from engine.arrays import Floats
from engine.data.dataset import correlation
from engine.data.halves import halves, subset
from engine.data.hierarchy import Hierarchy
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate

Halves = tuple[engine.Dataset, engine.Dataset]

TOP = 25
SEEDS = 50
STABLE = 0.8
PLANTED = 10
TIES = np.random.default_rng(0)
SCENARIOS = {
    "SHINE's": {},
    "SHINE's, independent weights": {"weights": "independent"},
    "CFGL's": {"design": "cfgl"},
}


@dataclass(frozen=True)
class Found:
    """One half's edges, hubs, and closest genes for each seed."""

    edges: set[tuple[int, ...]]
    hubs: set[int]
    closest: list[set[int]]


def _top(scores: Floats, without: int | None = None) -> set[int]:
    """Ties fall at random, or the genes' order would repeat."""
    order = np.lexsort([TIES.random(len(scores)), -scores])
    return set([gene for gene in order if scores[gene] > 0 and gene != without][:TOP])


def by_condnet(result: engine.Result, seeds: list[int], measure: str, walk: str) -> Found:
    context = engine.Context()

    def closest(seed: int) -> set[int]:
        try:
            spread = engine.propagate(
                result, result.genes[seed], "all", walk=walk, draws=1, context=context
            )
        except engine.InputError:
            return set()
        return _top(spread.scores["all"].to_numpy(), seed)

    if result.networks["all"].edges.empty:
        return Found(set(), set(), [set() for _ in seeds])
    central = engine.centralities(result, measure, "all", context=context).values["all"]
    edges = set(map(tuple, result.networks["all"].ends.tolist()))
    return Found(edges, _top(central.to_numpy()), list(map(closest, seeds)))


def by_wgcna(dataset: engine.Dataset, seeds: list[int]) -> Found:
    """Its edges are the highest overlaps, three for each gene."""
    genes = len(dataset.genes)
    adjacency = correlation(dataset.standardised(dataset.hierarchy.root)) ** 6 - np.eye(genes)
    sums = adjacency.sum(axis=0)
    overlap = (adjacency @ adjacency + adjacency) / (np.minimum.outer(sums, sums) + 1 - adjacency)
    best = np.argsort(-np.triu(overlap, 1), axis=None)[: 3 * genes]
    edges = set(zip(*np.divmod(best, genes), strict=True))
    return Found(edges, _top(sums), [_top(overlap[seed], seed) for seed in seeds])


def shared(first: Found, second: Found) -> dict[str, float]:
    edges = (len(first.edges) + len(second.edges)) / 2
    pairs = zip(first.closest, second.closest, strict=True)
    return {
        "edges": edges,
        "% in both": 100 * len(first.edges & second.edges) / max(edges, 1),
        f"hubs of {TOP}": len(first.hubs & second.hubs),
        f"closest of {TOP}": float(np.mean([len(a & b) for a, b in pairs])),
    }


def between_halves(pairs: list[Halves], methods: list[str]) -> list[dict]:
    genes = len(pairs[0][0].genes)
    seeds = np.random.default_rng(0).choice(genes, SEEDS, replace=False).tolist()

    def condnet(method: str, preset: str | None, *analyses: str) -> Callable[..., Found]:
        return lambda half: by_condnet(engine.learn(half, method, preset=preset), seeds, *analyses)

    recipes = {method: condnet(method, None, "connectivity", "weighted") for method in methods}
    for method in sorted({"shine", "cfgl"} & set(methods), reverse=True):
        recipes[f"{method}, as published"] = condnet(method, "published", "degree", "plain")
    recipes["WGCNA"] = lambda half: by_wgcna(half, seeds)
    return [
        {"recipe": title}
        | pd.DataFrame(shared(*map(find, pair)) for pair in pairs).mean().to_dict()
        for title, find in recipes.items()
    ]


def stability(pairs: list[Halves], method: str) -> dict:
    """The hubs that one half rates as stable, and how many are hubs in the other."""
    tables = []
    for pair in pairs:
        first, second = (engine.learn(half, method) for half in pair)
        table = engine.hub_stability(first, "all").table.set_index("gene")
        ranks = engine.centralities(second, networks="all").ranks["all"]
        inside = ranks[table.index].between(table["rank_low"], table["rank_high"])
        tables.append(table.assign(kept=ranks <= TOP, inside=inside))
    table = pd.concat(tables)
    stable, hubs = table[table["stability"] >= STABLE], table[table["rank"] <= TOP]
    return {
        "method": method,
        "stable hubs": len(stable),
        "their rating": stable["stability"].mean(),
        "kept": stable["kept"].mean(),
        "all hubs' rating": hubs["stability"].mean(),
        "all kept": hubs["kept"].mean(),
        "in their interval": hubs["inside"].mean(),
    }


def planted(title: str, method: str, runs: int) -> dict:
    """The percentage of each true network's top genes by degree that a measure ranks as high."""
    found: dict[str, list[float]] = {"connectivity": [], "degree": []}
    for seed in range(runs):
        simulation = simulate(Scenario(seed=seed, **SCENARIOS[title]))
        result = engine.learn(simulation.dataset(), method)
        for name in simulation.precisions:
            degrees = (np.abs(simulation.partial_correlations(name)) > 1e-9).sum(axis=0)
            hubs = degrees >= np.sort(degrees)[-PLANTED]
            for measure, shares in found.items():
                values = engine.centralities(result, measure, name).values[name].round(9)
                above, through = (values.rank(method=m, ascending=False) for m in ("min", "max"))
                chance = ((hubs.sum() - above + 1) / (through - above + 1)).clip(0, 1)
                shares.append(100 * chance[hubs].mean())
    return {"simulation": title, "method": method} | {k: np.mean(v) for k, v in found.items()}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--methods", default="joint,shine,cfgl")
    parser.add_argument("--parts", default="halves,stability,planted,time")
    arguments = parser.parse_args()
    methods, parts = arguments.methods.split(","), arguments.parts.split(",")
    whole = load(arguments)
    largest = max(whole.hierarchy.leaves, key=lambda leaf: leaf.size)
    alone = replace(subset(whole, largest.samples), hierarchy=Hierarchy((), ((),) * largest.size))
    pairs = [halves(alone, np.random.default_rng(seed)) for seed in range(arguments.splits)]
    if "halves" in parts:
        title = f"Shared by halves of {largest.name}: {largest.size} × {len(whole.genes):,} genes"
        print_table(title, between_halves(pairs, methods))
    if "stability" in parts:
        print_table("Stability against the other half", [stability(pairs, m) for m in methods])
    if "planted" in parts:
        rows = [planted(title, m, arguments.splits) for title in SCENARIOS for m in methods]
        print_table("Planted hubs found, in percent", rows)
    if "time" in parts:
        runs = {method: engine.learn(whole, method) for method in methods}
        times = {m: timed(partial(engine.hub_stability, runs[m], largest.name)) for m in methods}
        rows = [{"method": m, "seconds": t.wall, "CPU s": t.cpu} for m, t in times.items()]
        print_table("Stability of all the data's networks", rows)


if __name__ == "__main__":
    main()
