"""Supported differences: false calls on random splits, error rate on simulations, and speed."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import data_parser, load_tables, print_table, timed
from engine.analysis.comparing.differences import compare
from engine.analysis.comparing.permutation import difference_test
from engine.analysis.fdr import FDR
from engine.api import learn
from engine.arrays import Bools, Ints
from engine.cfgl.differential import differential_test
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Context
from engine.methods import METHODS
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate

FIRST_SEED = 1000
NEGATED_SHARE = 0.03
UNEQUAL = (50, 300)
SCENARIOS = [
    {"design": "rewired", "samples": 130},
    {"design": "rewired", "samples": 300, "last_samples": 50},
    {"design": "rewired", "samples": 400},
    {"design": "cfgl", "samples": 100},
    {"design": "cfgl", "samples": 300, "last_samples": 50},
]


def supported(dataset: Dataset, a: str = "A", b: str = "B") -> Ints:
    test = difference_test(dataset, a, b)
    return test.pairs[test.q_values <= FDR]


def false_share(true: Bools) -> float:
    return (~true).sum() / max(len(true), 1)


class Study:
    """Two real conditions, and random splits of them."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.expression, sheet = load_tables(arguments)
        self.a, self.b = arguments.conditions.split(",")
        self.pair_by, self.genes = arguments.pair_by, arguments.top_genes
        sheet = sheet.assign(side=sheet[arguments.by.split(",")[-1]])
        self.sheet = sheet[sheet["side"].isin([self.a, self.b])]

    def dataset(self, sheet: pd.DataFrame, genes: int | None) -> Dataset:
        settings = Preparation(by=("side",), top_genes=genes, pair_by=self.pair_by)
        return prepare(self.expression, sheet, settings)

    def splits(self, seed: int) -> Iterator[tuple[str, Dataset]]:
        """Datasets whose conditions A and B differ by chance alone."""
        rng = np.random.default_rng(seed)
        own = self.sheet[self.sheet["side"] == self.a].sample(frac=1, random_state=rng)
        for sizes in [(len(own) // 2,) * 2, (20, 20), UNEQUAL]:
            if sum(sizes) <= len(own):
                sheet = own[: sum(sizes)].assign(side=np.repeat(["A", "B"], sizes))
                yield f"{self.a}, {sizes[0]} against {sizes[1]}", self.dataset(sheet, self.genes)
        if self.pair_by:
            real = self.dataset(self.sheet, self.genes)
            swapped = rng.random(real.subjects.max() + 1)[real.subjects] < 0.5
            sheet = real.sheet.assign(
                side=np.where((real.sheet["side"] == self.a) ^ swapped, "A", "B")
            )
            values = pd.DataFrame(real.values.T, index=real.genes, columns=sheet.index)
            for title, share in [("all paired", 1.0), ("partly paired", 0.7)]:
                kept = sheet.sample(frac=share, random_state=rng)
                settings = Preparation(by=("side",), pair_by=self.pair_by)
                yield f"swapped within patients, {title}", prepare(values, kept, settings)


def splits_table(study: Study, seeds: range) -> None:
    found: dict[str, list[int]] = {}
    for seed in seeds:
        for title, dataset in study.splits(seed):
            found.setdefault(title, []).append(len(supported(dataset)))
    rows = [
        {
            "split": title,
            "splits": len(counts),
            "with none": counts.count(0),
            "with at most 2": sum(count <= 2 for count in counts),
            "most": max(counts),
        }
        for title, counts in found.items()
    ]
    print_table("Supported differences in random splits, the same for every method", rows)


def methods_table(study: Study) -> None:
    contrasts = [(title, dataset, "A", "B") for title, dataset in study.splits(FIRST_SEED)]
    real = study.dataset(study.sheet, study.genes)
    contrasts.append((f"{study.a} against {study.b}", real, study.a, study.b))
    rows, context = [], Context()
    for title, dataset, a, b in contrasts:
        for method in METHODS:
            comparison = compare(learn(dataset, method), a, b, context=context)
            row = {"contrast": title, "method": method, "in one network only": comparison.one_sided}
            rows.append(row | comparison.counts)
    print_table("The plain count beside the supported one", rows)


def simulations_table(seeds: range) -> None:
    rows = []
    for settings in SCENARIOS:
        scores: dict[str, list[dict[str, float]]] = {"permutation": [], "Xia et al.": []}
        for seed in seeds:
            simulation = simulate(Scenario.build(seed=seed, **settings))
            first, second = (simulation.partial_correlations(name) for name in "AB")
            dataset = simulation.dataset()
            peer = differential_test(dataset, *dataset.hierarchy.leaves, Context()).pairs(FDR)
            for test, pairs in zip(scores, [supported(dataset), peer], strict=True):
                a, b = first[tuple(pairs.T)], second[tuple(pairs.T)]
                true = ~np.isclose(a, b)
                fdr = false_share(true)
                scores[test].append({"true": true.sum(), "flips": (a * b < 0).sum(), "FDR": fdr})
        sizes = f"{settings['samples']} and {settings.get('last_samples', settings['samples'])}"
        for test, replicates in scores.items():
            table = pd.DataFrame(replicates)
            row: dict[str, Any] = {"design": settings["design"], "samples": sizes, "test": test}
            rows.append(row | table.mean().to_dict() | {"SE of FDR": table["FDR"].sem()})
    print_table(f"Differences found at FDR {FDR}, mean of {len(seeds)} simulations", rows)


def planted_table(study: Study, seeds: range) -> None:
    """Negating a gene on one side flips its edges there, and leaves all others as they are."""
    rows = []
    for seed in seeds:
        for title, dataset in study.splits(seed):
            negated = np.random.default_rng(seed).random(len(dataset.genes)) < NEGATED_SHARE
            values = dataset.values.copy()
            values[np.ix_(dataset.hierarchy["B"].samples, negated)] *= -1
            true = negated[supported(replace(dataset, values=values))].sum(axis=1) == 1
            rows.append({"split": title, "true": true.sum(), "FDR": false_share(true)})
    means = pd.DataFrame(rows).groupby("split", sort=False, as_index=False).mean()
    print_table("Flips planted in random splits", means.to_dict("records"))


def speed_table(study: Study, genes: int | None) -> None:
    dataset, context = study.dataset(study.sheet, genes), Context()
    result = learn(dataset)
    rows = []
    for title in ("first", "again"):
        run = timed(lambda: compare(result, study.a, study.b, context=context))
        rows.append({"comparison": title, "CPU s": run.cpu, "clock s": run.wall} | run.value.counts)
    print_table(f"{study.a} against {study.b}, {len(dataset.genes):,} genes", rows)


def main() -> None:
    parser = data_parser(__doc__)
    parser.set_defaults(top_genes=250)
    parser.add_argument("--conditions", default="LumA,Basal", help="the first is the one to split")
    parser.add_argument("--pair-by", help="the sheet's column of patients")
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--speed-genes", type=int, help="genes to time on (all by default)")
    tables = ["splits", "planted", "methods", "simulations", "speed"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    arguments = parser.parse_args()
    study, seeds = Study(arguments), range(FIRST_SEED, FIRST_SEED + arguments.replicates)
    if "splits" in arguments.tables:
        splits_table(study, seeds)
    if "planted" in arguments.tables:
        planted_table(study, seeds)
    if "methods" in arguments.tables:
        methods_table(study)
    if "simulations" in arguments.tables:
        simulations_table(seeds)
    if "speed" in arguments.tables:
        speed_table(study, arguments.speed_genes)


if __name__ == "__main__":
    main()
