"""The comparison of networks, modules, pathways and genes: its power, its nulls and its speed.

    python -m benchmarks.scales [--parts power,nulls,level,speed,preservation] [--draws 20]

Each draw chooses its genes and finds its modules anew, as a user's study would.
"""

import resource
from collections.abc import Callable
from itertools import chain

import numpy as np
import pandas as pd

import engine
from benchmarks.common import (
    data_parser,
    load_tables,
    print_table,
    timed,
    wgcna_preservation,
)
from benchmarks.nulls import NULLS, Study
from engine import bundled
from engine.analysis.comparing.contrast import contrast
from engine.analysis.scales.activity import module_members
from engine.analysis.scales.rewiring import Rewiring
from engine.analysis.scales.shuffling import SHUFFLES, splits
from engine.execution import one_blas_thread
from engine.reading.lists import read_gene_sets
from engine.settings import Settings

SPLITS = "clean,unequal sides,shifted means,unnamed replicates,pairs,one side noisier"


def with_modules(dataset: engine.Dataset, **settings: object) -> engine.Result:
    """These analyses need no learned networks."""
    return engine.Result("none", Settings(), dataset, {}, engine.find_modules(dataset, **settings))


def findings(result: engine.Result) -> dict[str, float]:
    """How many findings each family of tests makes between A and B."""
    options = {"context": engine.Context()}
    network = engine.compare_networks(result, "A", "B", **options).table.iloc[0]
    tables = {
        scale: getattr(engine, f"compare_{scale}")(result, "A", "B", **options).table
        for scale in ("modules", "relations", "pathways", "genes")
    }
    found = {"network": network["p_value"] <= engine.LEVEL, "noise": bool(network["noisier"])}
    for scale, table in tables.items():
        for kind in ("rewiring_", "pattern_" * (scale == "modules"), "activity_"):
            if f"{kind}q_value" in table:
                found[f"{scale} {kind[:-1]}"] = (table[f"{kind}q_value"] <= engine.FDR).sum()
    traits = engine.traits(result).table.query("trait in ('trait', 'os_days')")
    found["traits"] = (traits["q_value"] <= engine.LEVEL).sum()
    return found | {"modules": len(tables["modules"])}


def repeated(make: Callable[[np.random.Generator], engine.Dataset], draws: int) -> pd.DataFrame:
    studies = (make(np.random.default_rng(5000 + draw)) for draw in range(draws))
    return pd.DataFrame([findings(with_modules(study)) for study in studies])


def power(sides: list[pd.DataFrame], genes: int, draws: int) -> None:
    rows = []
    for size in (12, 20, 30, 50):

        def make(random: np.random.Generator, size: int = size) -> engine.Dataset:
            drawn = [random.permutation(side.to_numpy().T)[:size] for side in sides]
            study = Study(np.vstack(drawn), settings={"top_genes": genes})
            return study.prepare(sides[0].index, random)

        rows.append({"samples a side": size} | repeated(make, draws).mean().to_dict())
    print_table("Mean findings between the two conditions", rows)


def nulls(cohort: pd.DataFrame, names: list[str], size: int, genes: int, draws: int) -> None:
    shares, means = [], []
    for name in names:

        def make(random: np.random.Generator, name: str = name) -> engine.Dataset:
            study = NULLS[name](random.permutation(cohort.to_numpy().T), size, random)
            study.settings["top_genes"] = genes
            return study.prepare(cohort.index, random)

        found = repeated(make, draws).drop(columns="modules")
        shares.append({"null": name} | (found > 0).mean().to_dict())
        means.append({"null": name} | found.mean().to_dict())
    print_table(f"Share of random splits with any finding ({size} a side, or 15 and 150)", shares)
    print_table("Mean findings", means)


def level(cohort: pd.DataFrame, genes: int, draws: int) -> None:
    labels, p_values = np.repeat(list("ABCD"), [12, 15, 30, 100]), []
    for random in map(np.random.default_rng, range(5000, 5000 + draws)):
        values = random.permutation(cohort.to_numpy().T)[: len(labels)]
        study = Study(values, {"group": labels}, {"top_genes": genes}).prepare(cohort.index, random)
        p_values.append(engine.compare_level(with_modules(study)).table["p_value"][0])
    row = {"share with a finding": np.mean(np.array(p_values) <= engine.LEVEL)}
    print_table("All of a level: random groups of 12, 15, 30 and 100", [row])


def transcriptome(genes: int = 20_000, samples: int = 200) -> engine.Result:
    """Made-up values under real genes' names, in 80 modules. One side is noisier: the slow case."""
    random = np.random.default_rng(0)
    sets = (read_gene_sets(path).values() for path in bundled.GENE_SETS.values())
    names = list(dict.fromkeys(chain(*chain(*sets), map("G{}".format, range(genes)))))[:genes]
    labels = random.exponential(15, genes).astype(int) % 80
    values = random.normal(size=(samples, 80))[:, labels] + random.normal(size=(samples, genes))
    values[: samples // 2] += random.normal(0, 0.7, (samples // 2, genes))
    dataset = Study(values, settings={"top_genes": genes}).prepare(pd.Index(names), random)
    modules = pd.Series(names).groupby([f"M{label}" for label in labels]).agg(tuple).to_dict()
    return with_modules(dataset, modules=modules)


def speed() -> None:
    demo, rows = engine.learn(engine.demo()), []
    engine.summarise(demo, "Her2", "Basal")  # Loads the kernel.
    cases = {"the demo": (demo, "LumA", "Basal"), "20,000 × 200": (transcriptome(), "A", "B")}
    for name, case in cases.items():
        taken = timed(lambda case=case: engine.summarise(*case))
        rows.append({"data": name, "CPU s": taken.cpu, "wall s": taken.wall})
    print_table("All four scales", rows)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def preservation(sides: list[pd.DataFrame], genes: int, size: int = 50) -> None:
    values = np.vstack([side.to_numpy().T[:size] for side in sides])
    study = Study(values, settings={"top_genes": genes})
    result = with_modules(study.prepare(sides[0].index, np.random.default_rng(0)))
    dataset, members = result.dataset, list(module_members(result).values())
    pair = contrast(dataset, "A", "B").sides

    def test() -> pd.DataFrame:
        with one_blas_thread():
            split = next(splits(dataset, pair, 0))
            return Rewiring(split, members, 0, engine.Context()).of_modules()

    test()
    ours = timed(test).cpu
    sides = [dataset.expression[side.samples] for side in pair]
    theirs = wgcna_preservation(*sides, result.module_labels, SHUFFLES)[1]
    row = {"modules": len(members), "condnet": ours, "WGCNA": theirs, "speed-up": theirs / ours}
    print_table(f"CPU s to test the modules with {SHUFFLES} permutations", [row])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--conditions", default="LumA,Basal", help="nulls come from the first")
    parser.add_argument("--parts", default="power,nulls,level,speed,preservation")
    parser.add_argument("--nulls", default=SPLITS, help=f"of: {', '.join(NULLS)}")
    parser.add_argument("--size", type=int, default=30, help="samples a side in the nulls")
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    expression, sheet = load_tables(arguments)
    labels = sheet[arguments.by.split(",")[-1]].reindex(expression.columns)
    sides = [expression.dropna().loc[:, labels == c] for c in arguments.conditions.split(",")]
    genes, draws = arguments.top_genes or 1000, arguments.draws
    parts = {
        "power": lambda: power(sides, genes, draws),
        "nulls": lambda: nulls(sides[0], arguments.nulls.split(","), arguments.size, genes, draws),
        "level": lambda: level(sides[0], genes, draws),
        "speed": speed,
        "preservation": lambda: preservation(sides, genes),
    }
    for part in arguments.parts.split(","):
        parts[part]()


if __name__ == "__main__":
    main()
