"""Compare conditions from the whole to the part: networks, modules, pathways and genes."""

from typing import Any

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Contrast, Side, contrast
from engine.analysis.enriching.gene_sets import Sets, gene_sets
from engine.analysis.fdr import FDR, check_rate
from engine.analysis.findings import Findings, names_of
from engine.analysis.ranking.centrality import centralities
from engine.analysis.scales import stages
from engine.analysis.scales.activity import (
    activity,
    describe_modules,
    measured,
    module_loadings,
    module_members,
    set_scores,
)
from engine.analysis.scales.shuffling import suffices, well_measured
from engine.data.dataset import FEWEST_COMPARED, Dataset
from engine.execution import Context
from engine.messages import InputError, Note, count, some
from engine.records import record
from engine.results.result import Result


@record
class Differences:
    """A `table` of how the `first` side differs from the `second`, the largest findings first.

    What the sides are too small for is NaN, and `notes` say so.
    """

    first: Side
    second: Side
    table: pd.DataFrame
    notes: tuple[Note, ...]


def compare_networks(
    result: Result, a: str, b: str | None = None, *, seed: int = 0, context: Context | None = None
) -> Differences:
    """Whether two conditions' networks differ at all, in one row.

    `p_value` tests whether the correlations differ beyond noise, and `rewiring` is their root mean
    square change, less that of chance. If every correlation is weaker on one side, `noisier` names
    it, and `weaker_by` is the share that is lost.
    """
    sides, tests, notes = _compared(result, a, b, seed, context)
    names = {"first": sides.first.name, "second": sides.second.name}
    sizes = {"first_samples": sides.first.size, "second_samples": sides.second.size}
    table = pd.DataFrame([names | sizes]).join(tests["network"])
    table["noisier"] = table["noisier"].astype(object).fillna("")
    return Differences(*sides.sides, table, tuple(notes))


def compare_level(
    result: Result, level: str | None = None, *, seed: int = 0, context: Context | None = None
) -> Findings:
    """Whether any of the networks of a level differs from the others, in one row.

    `most_distinct` is the condition that stands out most, and `rewiring` its change from the rest.

    Args:
        level: One of the columns that the samples are grouped by. The default is the lowest.
    """
    dataset, context = result.dataset, context or Context()
    dataset.require_samples()
    if not (levels := dataset.hierarchy.levels):
        raise InputError("This run has one condition, so nothing to compare. Group the samples.")
    named = {name.casefold(): name for name in levels}
    if (level := named.get((level or levels[-1]).strip().casefold())) is None:
        raise InputError(f"There is no such level. The levels are: {some(levels)}.")
    every = [Side(c.name, c.samples) for c in dataset.hierarchy.level(levels.index(level) + 1)]
    sides = [side for side in every if suffices(dataset, side)]
    notes = stages.cautions(dataset, every) + (stages.cautions(dataset, sides) if sides else [])
    table = pd.DataFrame([{"level": level, "conditions": tuple(side.name for side in sides)}])
    table = table.join(stages.of_level(result, sides, seed, context))
    return Findings(table, tuple(dict.fromkeys(notes)))


def compare_modules(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Differences:
    """Which modules are more active in one condition, and which are rewired.

    `activity` is the difference in `module_scores`. `rewiring` is the root mean square change of
    the module's correlations, less that of chance. `change` says of a rewired module whether it is
    tighter on a side, has a new pattern, or both. `pathway` and `hubs` say what it is.
    """
    check_rate(fdr)
    context = context or Context()
    sides, tests, notes = _compared(result, a, b, seed, context)
    dataset, members = result.dataset, module_members(result)
    if not members:
        notes.append(Note("This run has no modules. Keep more genes, or allow smaller modules"))
    scores = set_scores(measured(dataset), list(members.values()), module_loadings(result, context))
    table = describe_modules(result, context=context).join(activity(dataset, sides, scores, notes))
    return _ranked(sides, _with_changes(table.join(tests["modules"]), sides, fdr), fdr, notes)


def compare_relations(
    result: Result, a: str, b: str | None = None, *, seed: int = 0, context: Context | None = None
) -> Differences:
    """Which pairs of modules changed their relation: the correlation of their eigengenes.

    `rewiring` is the size of the change, less that of chance. The 100 largest modules are tested.
    """
    sides, tests, notes = _compared(result, a, b, seed, context)
    names = np.array(list(module_members(result)), dtype=object)
    table = tests["relations"].sort_values(["q_value", "rewiring"], ascending=[True, False])
    table = table.assign(**{end: names[table[end].to_numpy(dtype=int)] for end in "ab"})
    table = table.rename(columns={"a": "module_a", "b": "module_b"})
    return Differences(*sides.sides, _side_named(table, sides), tuple(notes))


def compare_pathways(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    sets: Sets = "hallmark",
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Differences:
    """Which gene sets are more active in one condition, and which are rewired.

    The columns are those of `compare_modules`, but a set's score is the plain mean of its
    standardised genes. `above_random_sets` is the share of random sets of its size whose
    correlations moved less: with many samples nearly every set is rewired.
    """
    check_rate(fdr)
    dataset, context = result.dataset, context or Context()
    sides, notes = _sides(dataset, a, b)
    index = gene_sets(dataset, sets)
    tests = stages.of_pathways(result, sides.sides, index.gene_columns, seed, context)
    scores = set_scores(measured(dataset), index.gene_columns)
    table = pd.DataFrame({"name": index.names, "pathway": index.titles})
    table = table.assign(genes=[len(genes) for genes in index.gene_columns])
    table = table.join(activity(dataset, sides, scores, notes)).join(tests)
    return _ranked(sides, _with_changes(table, sides, fdr), fdr, [*notes, *index.notes])


def compare_genes(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    rank_hubs: bool = True,
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Differences:
    """Which genes changed their partners, or their expression: the candidates for the bench.

    `activity` is the difference in mean expression: for log2 values, the log2 fold change. A
    rewired gene lists the partners that it follows most on each side alone. `membership` is its
    absolute correlation with its `module`'s eigengene, and `hub_rank` its best rank by centrality
    in the two conditions' networks, or in the others if they have none.

    Args:
        rank_hubs: Without this `hub_rank` is left empty, which saves time for many genes.
    """
    check_rate(fdr)
    sides, tests, notes = _compared(result, a, b, seed, context)
    dataset, modules = result.dataset, result.gene_table().reindex(columns=["module", "membership"])
    table = modules.reset_index(names="name").astype({"module": object}).fillna({"module": ""})
    table["hub_rank"] = _hub_ranks(result, sides, context) if rank_hubs else np.nan
    table = table.join(activity(dataset, sides, measured(dataset), notes, genes=True))
    table = table.join(tests["genes"])
    shown = table["rewiring_q_value"] <= fdr
    for side in ("partners_first", "partners_second"):
        found = zip(table[side], shown & table[side].notna(), strict=True)
        table[side] = [names_of(dataset, genes) if listed else () for genes, listed in found]
    return _ranked(sides, table, fdr, notes)


def _hub_ranks(result: Result, sides: Contrast, context: Context | None) -> pd.Series | float:
    linked = [name for name, network in result.networks.items() if not network.edges.empty]
    if not linked:
        return np.nan
    own = [side.name for side in sides.sides if side.name in linked]
    central = centralities(result, networks=own or linked, context=context)
    return central.ranks.where(central.values > 0).min(axis=1).reset_index(drop=True)


def _sides(dataset: Dataset, a: str, b: str | None) -> tuple[Contrast, list[Note]]:
    dataset.require_samples()
    sides = contrast(dataset, a, b, FEWEST_COMPARED)
    notes = [*sides.notes, *stages.cautions(dataset, sides.sides)]
    lost = [np.setdiff1d(s.samples, well_measured(dataset, s).samples) for s in sides.sides]
    if shallow := tuple(dataset.sheet.index[np.concatenate(lost)]):
        text = f"Left {count(len(shallow), 'sample')} with far more zeros out of these tests"
        notes.append(Note(text, shallow, caution=True))
    return sides, notes


def _compared(
    result: Result, a: str, b: str | None, seed: int, context: Context | None
) -> tuple[Contrast, stages.Tables, list[Note]]:
    dataset = result.dataset
    sides, notes = _sides(dataset, a, b)
    tests = stages.of_pair(result, sides.sides, seed, context or Context())
    off = names_of(dataset, np.setdiff1d(np.arange(len(dataset.genes)), tests["genes"].index))
    if off and all(suffices(dataset, side) for side in sides.sides):
        text = f"Tested no rewiring of {count(len(off), 'gene')} switched off on one side"
        notes.append(Note(text, off))
    return sides, tests, notes


def _with_changes(table: pd.DataFrame, sides: Contrast, fdr: float) -> pd.DataFrame:
    """Say in words how each rewired set changed."""

    def change(row: Any) -> str:
        tighter = sides.first if row.tightening > 0 else sides.second
        kinds = {
            f"tighter in {tighter.name}": row.tightness_q_value,
            "new pattern": row.pattern_q_value,
        }
        words = ", ".join(kind for kind, q_value in kinds.items() if q_value <= fdr)
        return words or ("rewired" if row.rewiring_q_value <= fdr else "")

    table.insert(table.columns.get_loc("rewiring"), "change", [*map(change, table.itertuples())])
    return table.drop(columns="tightening")


def _ranked(sides: Contrast, table: pd.DataFrame, fdr: float, notes: list[Note]) -> Differences:
    """Rewired rows first, by their effect; then those whose activity differs; then the rest."""
    rewired, moved = (table[f"{kind}_q_value"] <= fdr for kind in ("rewiring", "activity"))
    order = np.lexsort(
        [-table["activity"].abs(), ~moved, -table["rewiring"].where(rewired, 0), ~rewired]
    )
    return Differences(*sides.sides, _side_named(table.iloc[order], sides), tuple(notes))


def _side_named(table: pd.DataFrame, sides: Contrast) -> pd.DataFrame:
    names = {
        f"{column}_{place}": f"{column}_in_{side.name}"
        for column in ("tightness", "partners", "r")
        for place, side in zip(("first", "second"), sides.sides, strict=True)
    }
    return table.rename(columns=names).reset_index(drop=True)
