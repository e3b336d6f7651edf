"""Run every method and every test against every null, beside a real effect that each must find.

    python -m benchmarks.calibration [--runs 10] [--nulls dropout,pairs] [--checks edges]

A cell counts the runs that stayed within the check's limit. If that is too few for a rate of 9 in
10, it is marked '!' and the exit status is 1. To add an analysis, write a function with `@check`.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats

import engine
from benchmarks.common import data_parser, load_tables, print_table
from benchmarks.nulls import NULLS, Study, draw

MOST_EDGES = 5
HELD = 0.9


@dataclass(frozen=True)
class Check:
    """`findings` counts what an analysis reports between A and B: on a null, `most` or fewer.

    Its second argument is a generator on a null, for any list that it needs, and None on real data.
    It is not run on the nulls in `unless`, where what it tests does differ.
    """

    findings: Callable[[engine.Result, Generator | None], int]
    most: int
    unless: tuple[str, ...] = ()


CHECKS: dict[str, Check] = {}


def check(most: int, unless: tuple[str, ...] = ()) -> Callable[[Callable], Callable]:
    def register(findings: Callable) -> Callable:
        CHECKS[findings.__name__.replace("_", " ")] = Check(findings, most, unless)
        return findings

    return register


def _called(table: pd.DataFrame, column: str = "q_value", level: float = engine.FDR) -> int:
    return int((table[column] <= level).sum())


@check(most=2)
def edges(result: engine.Result, _: Generator | None) -> int:
    return len(engine.compare(result, "A", "B").differences)


@check(most=2)
def survival(result: engine.Result, _: Generator | None) -> int:
    return _called(engine.hub_survival(result).table)


_SHUFFLES = engine.Context()
_SHIFTED = (
    *("shifted means", "silent counts", "background on an array", "dropout"),
    *("unrecorded batch", "recorded batch"),
)


def _compared(analysis: Callable[..., engine.Differences], result: engine.Result) -> pd.DataFrame:
    return analysis(result, "A", "B", context=_SHUFFLES).table


@check(most=0)
def network(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_networks, result), "p_value", engine.LEVEL)


@check(most=0)
def modules(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_modules, result), "rewiring_q_value")


@check(most=0)
def relations(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_relations, result))


@check(most=0)
def pathways(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_pathways, result), "rewiring_q_value")


@check(most=0)
def partners(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_genes, result), "rewiring_q_value")


@check(most=0, unless=_SHIFTED)
def activity(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_modules, result), "activity_q_value")


@check(most=0, unless=_SHIFTED)
def expression(result: engine.Result, _: Generator | None) -> int:
    return _called(_compared(engine.compare_genes, result), "activity_q_value")


@check(most=0)
def traits(result: engine.Result, _: Generator | None) -> int:
    table = engine.traits(result).table
    return _called(table[table["trait"].isin(["trait", "os_days"])], level=engine.LEVEL)


@check(most=0)
def specific_hubs(result: engine.Result, _: Generator | None) -> int:
    return len(engine.specific_hubs(result, ["A", "B"], context=_SHUFFLES).table)


def _closer(result: engine.Result, random: Generator | None, sets: str | None = None) -> int:
    hubs = engine.centralities(result, networks="A").table()["gene"]
    seeds = random.choice(result.genes, 5) if random else hubs[:1]
    found = engine.compare_proximity(result, seeds, "A", "B", sets=sets, context=_SHUFFLES)
    return _called(found.table, level=engine.LEVEL)


@check(most=0)
def closer_genes(result: engine.Result, random: Generator | None) -> int:
    return _closer(result, random)


@check(most=0)
def closer_pathways(result: engine.Result, random: Generator | None) -> int:
    return _closer(result, random, "hallmark")


def _chance_scores(result: engine.Result, random: Generator) -> pd.Series:
    """Each gene's association with a trait that is noise. Co-expressed genes score alike."""
    values = result.dataset.values
    return pd.Series(values.T @ random.normal(size=len(values)), result.genes)


def _planted_scores(result: engine.Result) -> pd.Series:
    degrees = engine.centralities(result, "degree", "all").values["all"]
    return degrees + np.random.default_rng(0).normal(0, degrees.std(), len(degrees))


def _scores(result: engine.Result, random: Generator | None) -> pd.Series:
    return _chance_scores(result, random) if random else _planted_scores(result)


@check(most=0)
def near_seeds(result: engine.Result, random: Generator | None) -> int:
    seeds = random.choice(result.genes, 5) if random else ["ESR1", "FOXA1", "GATA3"]
    result = result if random else engine.learn(engine.demo())  # Few genes hold too few pathways.
    return _called(engine.nearby_pathways(result, seeds, "all").table, level=engine.LEVEL)


@check(most=0)
def drivers(result: engine.Result, random: Generator | None) -> int:
    listed = _scores(result, random).nlargest(len(result.genes) // 8).index
    return _called(engine.drivers_among_hubs(result, listed, "all").table, "p_value", engine.LEVEL)


@check(most=0)
def gene_score(result: engine.Result, random: Generator | None) -> int:
    found = engine.score_against_centrality(result, _scores(result, random).to_dict(), "all")
    return _called(found.table, "p_value", engine.LEVEL)


def _renamed(result: engine.Result, random: Generator | None) -> dict[str, str]:
    """On a null the genes trade names, so that what is known of them keeps its own structure."""
    names = random.permutation(result.genes).tolist() if random else result.genes
    return dict(zip(result.genes, names, strict=True))


def _pathways(result: engine.Result, random: Generator | None, of: str) -> int:
    other, hallmark = _renamed(result, random), engine.gene_sets(result.dataset)
    sets = {name: [other[gene] for gene in hallmark.genes(name)] for name in hallmark.names}
    return _called(engine.enrich(result, of=of, network="all", sets=sets).table, level=engine.LEVEL)


@check(most=0)
def module_pathways(result: engine.Result, random: Generator | None) -> int:
    return _pathways(result, random, "modules")


@check(most=0)
def community_pathways(result: engine.Result, random: Generator | None) -> int:
    return _pathways(result, random, "communities")


def _listed(result: engine.Result, random: Generator | None) -> list[str]:
    """Fifteen genes at random, or else the most typical of the first module."""
    genes = random.permutation(result.genes) if random else result.module_table()["gene"]
    return list(genes[:15])


@check(most=0)
def disease(result: engine.Result, random: Generator | None) -> int:
    found = engine.disease_neighbourhoods(result, "all", _listed(result, random))
    return _called(found.communities, level=engine.LEVEL)


@check(most=0)
def near_genes(result: engine.Result, random: Generator | None) -> int:
    """Whether the greatest hub is called close: to random seeds, or else to its neighbours."""
    hub = result.gene_table()["degree_all"].idxmax()
    beside = engine.neighbours(result, hub, "all").table["gene"]
    spread = engine.propagate(result, _listed(result, random) if random else beside, "all")
    return _called(spread.p_values.loc[[hub]], "all", engine.LEVEL)


@check(most=0)
def known_pairs(result: engine.Result, random: Generator | None) -> int:
    pairs = result.dataset.interactions
    other = _renamed(result, random)
    pairs = tuple((other[a], other[b]) for a, b in pairs if a in other and b in other)
    return _called(engine.known_overlap(result, pairs, "all").table, "p_value", engine.LEVEL)


def most_edges(method: str, dataset: engine.Dataset) -> int:
    return max(len(network.edges) for network in engine.learn(dataset, method).networks.values())


def real_study(first: pd.DataFrame, second: pd.DataFrame) -> engine.Dataset:
    """Two real conditions, in which the genes' first component sets the hazard and the trait."""
    random = np.random.default_rng(0)
    scaled = np.vstack([stats.zscore(side.to_numpy().T) for side in (first, second)])
    trait = stats.zscore(np.linalg.svd(scaled, full_matrices=False)[0][:, 0])
    outcomes = {"os_days": random.exponential(1000 * np.exp(-trait / 2)), "trait": trait}
    study = Study(np.vstack([first.T, second.T]), outcomes, first=first.shape[1])
    return study.prepare(first.index, random)


def _count(findings: Callable[[], int]) -> int | None:
    """None if the analysis declines the data, as it may where samples or edges are too few."""
    try:
        return findings()
    except engine.InputError:
        return None


def _cell(counts: list[int | None], most: int) -> tuple[str, bool]:
    """A cell fails if so many runs pass the limit that a rate of 1 in 10 hardly explains it."""
    if not (answered := [count for count in counts if count is not None]):
        return "declines" * bool(counts), True
    over = sum(count > most for count in answered)
    held = stats.binom.sf(over - 1, len(answered), 1 - HELD) > 0.01
    return f"{len(answered) - over}/{len(answered)} ({max(answered)}){'' if held else ' !'}", held


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--conditions", default="LumA,Basal", help="nulls come from the first")
    parser.add_argument("--sizes", default="20,100", help="samples a side, taken in turn")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--nulls", default=",".join(NULLS))
    parser.add_argument("--checks", default=",".join([*engine.METHODS, *CHECKS]))
    arguments = parser.parse_args()
    expression, sheet = load_tables(arguments)
    labels = sheet[arguments.by.split(",")[-1]]
    sides = [expression[labels.index[labels == c]] for c in arguments.conditions.split(",")]
    whole = pd.concat(sides, axis=1).dropna()
    genes = whole.std(axis=1).nlargest(arguments.top_genes or 200).index
    cohort, other = (side.loc[genes] for side in sides)
    sizes, wanted = [int(n) for n in arguments.sizes.split(",")], arguments.checks.split(",")
    methods = [method for method in engine.METHODS if method in wanted]
    checks = {name: one for name, one in CHECKS.items() if name in wanted}

    limits = dict.fromkeys(methods, MOST_EDGES) | {name: one.most for name, one in checks.items()}
    real = real_study(cohort, other)
    result = engine.learn(real)
    found = {method: most_edges(method, real) for method in methods}
    found |= {name: one.findings(result, None) for name, one in checks.items()}
    rows = [{"null": "(limit)"} | limits, {"null": "(real effect)"} | found]
    passed = all(found[name] > limits[name] for name in limits)
    for null in arguments.nulls.split(","):
        counts: dict[str, list[int | None]] = {name: [] for name in limits}
        for run in range(arguments.runs):
            study = partial(draw, null, cohort, sizes[run % len(sizes)], arguments.first_seed + run)
            shuffled = study(independent=True)
            for method in methods:
                counts[method].append(_count(partial(most_edges, method, shuffled)))
            result = engine.learn(study()) if checks else result
            for name, one in checks.items():
                random = np.random.default_rng([arguments.first_seed + run, *null.encode()])
                if null not in one.unless:
                    counts[name].append(_count(partial(one.findings, result, random)))
        cells = {name: _cell(counts[name], limits[name]) for name in limits}
        rows.append({"null": null} | {name: text for name, (text, _) in cells.items()})
        passed &= all(held for _, held in cells.values())
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    print_table("Runs within the limit (and the most findings in one)", rows)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
