"""Choose the genes of a network: from a list, or by variability, difference or survival."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.genes import filled, per_gene
from engine.data.hierarchy import Hierarchy
from engine.data.identifiers import GeneIndex
from engine.data.limits import MAX_GENES
from engine.data.parameters import Preparation
from engine.data.survival import cox, likely_columns, read_survival
from engine.messages import InputError, Note, count, some

KEEP_ALL_UP_TO = 6000
DEFAULT_GENES = 4000


def listed_genes(names: list[str], settings: Preparation, notes: list[Note]) -> Bools:
    """Which genes are in the user's list or gene sets: all, if there is neither."""
    wanted = sorted({*settings.keep_genes, *chain(*settings.keep_gene_sets.values())})
    return named_genes(names, wanted, settings, notes) | (not wanted)


def named_genes(
    names: list[str], wanted: Sequence[str], settings: Preparation, notes: list[Note]
) -> Bools:
    if not wanted:
        return np.zeros(len(names), dtype=bool)
    found = GeneIndex(names, settings).find(wanted)
    absent = tuple(name for name in wanted if name not in found)
    if len(absent) == len(wanted):
        raise InputError(
            f"None of the listed genes ({some(wanted, 3)}) is in the matrix ({some(names, 3)}). "
            "Both need the same kind of names."
        )
    text = f"Found {len(wanted) - len(absent):,} of {count(len(wanted), 'listed gene')}"
    notes.append(Note(text + ("; the matrix lacks the others" if absent else ""), absent))
    kept = {name: names[at] for name, at in found.items()}
    if read := [f"{a} → {b}" for a, b in kept.items() if a.strip().casefold() != b.casefold()]:
        notes.append(Note(f"Found {len(read):,} of them under another name", tuple(read)))
    return pd.Index(names).str.casefold().isin([gene.casefold() for gene in kept.values()])


def left_out(names: list[str], stages: dict[str, Bools]) -> dict[str, list[str]]:
    """The genes that each of the `stages` was the first to drop, given those that pass each."""
    index, reasons = pd.Index(names), {}
    passed = np.logical_and.accumulate([*stages.values()])
    before = index[index != ""].unique()
    for reason, passing in zip(stages, passed, strict=True):
        reasons[reason] = before.difference(index[passing]).tolist()
        before = index[passing].unique()
    return {reason: [gene for gene in genes if gene] for reason, genes in reasons.items() if genes}


def select_genes(
    values: Floats,
    columns: Ints,
    sheet: pd.DataFrame,
    subjects: Ints,
    hierarchy: Hierarchy,
    conditions: list[Ints],
    settings: Preparation,
    notes: list[Note],
) -> Ints:
    """The best of the genes `columns`, in their order. `conditions` are the large leaves' rows."""
    number = settings.top_genes
    if number is None:
        number = len(columns) if len(columns) <= KEEP_ALL_UP_TO else DEFAULT_GENES
        if settings.select_by != "variability" and number == len(columns):
            raise InputError(f"Say how many genes to choose by {settings.select_by} (--top-genes).")
    if min(number, len(columns)) > MAX_GENES:
        raise InputError(
            f"The limit is {MAX_GENES:,} genes a network, and {min(number, len(columns)):,} were "
            "asked for. Keep fewer, with --top-genes 5000 for example."
        )
    if number >= len(columns):
        return columns

    def scores(function: Callable[[Floats], Floats]) -> Floats:
        return per_gene(lambda block: function(filled(block, hierarchy.groups)), values, columns)

    if settings.select_by == "variability":
        kind = "most variable"
        merit = scores(lambda block: np.array([_deviation(block[rows]) for rows in conditions]))
    elif settings.select_by == "difference":
        if len(hierarchy.leaves) < 2:
            raise InputError("Choosing genes by difference takes two conditions. Group samples.")
        kind = "most differently expressed"
        merit = scores(lambda block: _between(block, [leaf.samples for leaf in hierarchy.leaves]))
    else:
        time, event = likely_columns(sheet, settings)
        if not (time and event):
            raise InputError(
                "Choosing genes by survival takes the sheet's columns of times and of events "
                "(--survival-time, --survival-event). "
                f"Its columns are: {some(sheet, 30) or 'none'}."
            )
        kind = f"most associated with survival ({time}, {event})"
        survival = read_survival(sheet, subjects, time, event, notes)
        merit = scores(lambda block: -cox(block, survival).p_value)
    text = f"Kept the {number:,} {kind} of {len(columns):,} genes"
    notes.append(Note(text + ("" if settings.top_genes else "; set the number to keep more")))
    rankings = np.argsort(-np.atleast_2d(merit), axis=1, kind="stable")
    return columns[np.sort(pd.unique(rankings.T.ravel())[:number])]


def _deviation(values: Floats) -> Floats:
    """Each gene's median absolute deviation. Sorting is quicker here than `np.median`."""

    def median(rows: Floats) -> Floats:
        rows.sort(axis=1)
        return (rows[:, (len(values) - 1) // 2] + rows[:, len(values) // 2]) / 2

    rows = np.array(values.T, order="C")
    centre = median(rows)
    return median(np.abs(rows - centre[:, None]))


def _between(values: Floats, conditions: list[Ints]) -> Floats:
    """The share of each gene's variance that lies between conditions. It ranks as ANOVA's F."""
    used = values[np.concatenate(conditions)]
    mean = used.mean(axis=0)
    between = sum(len(rows) * (values[rows].mean(axis=0) - mean) ** 2 for rows in conditions)
    return between / np.maximum(np.square(used - mean).sum(axis=0), 1e-300)
