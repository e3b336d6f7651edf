"""Replicate a run in a second cohort, beside WGCNA, and with its labels or gene names shuffled.

    python -m benchmarks.replication [--second MATRIX --second-samples SHEET] [--conditions A,B]

Without a second cohort, the first is split in two.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.common import data_parser, load_tables, print_table, timed, wgcna_preservation
from engine.analysis.replicating.cohorts import cohorts_of
from engine.analysis.scales.shuffling import SHUFFLES

Tables = tuple[pd.DataFrame, pd.DataFrame]


def in_wgcna(
    result: engine.Result, cohort: engine.Dataset, permutations: int
) -> tuple[pd.Series, float]:
    """Each module's Z_summary over all samples, and R's CPU seconds."""
    cohorts = cohorts_of(result, cohort, 0, engine.Context())
    both = (values[:, cohorts.shared] for values in cohorts.values("all"))
    found, seconds = wgcna_preservation(*both, result.module_labels[cohorts.shared], permutations)
    return found.rename(lambda label: result.modules.names[int(label[1:]) - 1]), seconds


def beside_wgcna(result: engine.Result, cohort: engine.Dataset) -> None:
    pooled = replace(result, networks={"all": result.networks["all"]})
    ours = timed(lambda: engine.replicate_modules(pooled, cohort))
    theirs, seconds = in_wgcna(result, cohort, SHUFFLES)
    both = ours.value.table.set_index("module").join(theirs)
    row = {
        "modules": len(both),
        "Spearman": both["preservation"].corr(both["z_summary"], method="spearman"),
        "condnet s": ours.cpu,
        "WGCNA s": seconds,
        "speed-up": seconds / ours.cpu,
    }
    print_table(f"Preservation, with {SHUFFLES} permutations", [row])


def replicated(
    result: engine.Result, cohort: engine.Dataset, context: engine.Context
) -> pd.DataFrame:
    return engine.summarise_replication(result, cohort, context=context).table.set_index("finding")


def shuffled(tables: Tables, column: str, what: str, seed: int) -> Tables:
    (expression, sheet), random = tables, np.random.default_rng(seed)
    if what == "names":
        return expression.set_axis(random.permutation(expression.index)), sheet
    return expression, sheet.assign(**{column: random.permutation(sheet[column])})


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--second", type=Path, help="the second cohort's matrix")
    parser.add_argument("--second-samples", type=Path, help="its sheet, with the same --by")
    parser.add_argument("--conditions", default="LumA,Basal")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    (a, b), column = arguments.conditions.split(","), arguments.by
    expression, sheet = load_tables(arguments)
    sheet = sheet[sheet[column].isin([a, b])]
    if arguments.second:
        files = arguments.second, arguments.second_samples
        other, labels = (pd.read_csv(path, sep="\t", index_col=0) for path in files)
        second = other.filter(expression.index, axis=0), labels[labels[column].isin([a, b])]
    else:
        second, sheet = (expression, sheet[1::2]), sheet[::2]
    genes = tuple(second[0].index)
    first = engine.prepare(
        expression, sheet, by=column, keep_genes=genes, top_genes=arguments.top_genes
    )
    result, context = engine.learn(first), engine.Context()

    def cohort(tables: Tables) -> engine.Dataset:
        return engine.prepare(*tables, by=column, keep_genes=first.genes, top_genes=len(genes))

    table = replicated(result, cohort(second), context)
    for what in ("labels", "names"):
        nulls = (cohort(shuffled(second, column, what, run)) for run in range(arguments.runs))
        held = pd.concat([replicated(result, null, context)["hold"] for null in nulls], axis=1)
        table[f"runs with any, {what} shuffled"] = (held > 0).sum(axis=1)
    title = f"Findings that hold, and nulls of {arguments.runs} runs"
    print_table(title, table.reset_index(names="finding").to_dict("records"))
    if not arguments.no_peer:
        beside_wgcna(result, cohort(second))


if __name__ == "__main__":
    main()
