"""Decide which rows of a matrix become genes, and fill their gaps."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import CONSTANT
from engine.execution import fingerprint
from engine.messages import Note, count

MOST_MISSING = 0.2
BLOCK = 2**18
"""How many values are worked on at once, so that no step copies a whole genome's matrix."""

SUMMARY = re.compile(
    r"X?__\w+|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"  # HTSeq
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"  # STAR
    r"|(grand )?totals?:?|sum|mean|average|median|sd|sem|st(d|andard)?.?dev.*|%?cv%?"
    r"|(max |plate )?(lod|l?loq|uloq)|missing (data|freq).*",
    re.IGNORECASE,
)


def blocks(values: Floats) -> Iterator[Floats]:
    """Views of a few genes at a time."""
    step = max(1, BLOCK // len(values))
    return (values[:, start : start + step] for start in range(0, values.shape[1] or 1, step))


def per_gene(function: Callable[[Floats], Any], values: Floats, columns: Ints | None = None) -> Any:
    """Join what `function` gives for blocks of the genes `columns`, or of all genes."""
    if columns is None:
        return np.concatenate([function(block) for block in blocks(values)], axis=-1)
    parts = np.array_split(columns, 1 + len(columns) * len(values) // BLOCK)
    return np.concatenate([function(values[:, part]) for part in parts], axis=-1)


def members(groups: Ints) -> list[Ints]:
    """The samples of each group."""
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def gene_rows(names: list[str], notes: list[Note]) -> Ints:
    """The rows that are not a spreadsheet's totals, or a read counter's unassigned reads."""
    summary = np.array([bool(SUMMARY.fullmatch(name)) for name in names], dtype=bool)
    if summary.any():
        left = tuple(sorted(names[row] for row in np.flatnonzero(summary)))
        notes.append(Note(f"Left out {count(len(left), 'summary row')}", left))
    return np.flatnonzero(~summary)


def usable_genes(
    values: Floats, names: list[str], candidates: Bools, groups: Ints, notes: list[Note]
) -> Ints:
    """The candidates that are named, measured, varying and distinct, in the order of names."""
    keep, parts = candidates.copy(), members(groups)

    def drop(unusable: Bools, why: str) -> None:
        if len(columns := np.flatnonzero(unusable & keep)):
            dropped = tuple(sorted(filter(None, (names[column] for column in columns))))
            notes.append(Note(f"Left out {count(len(columns), 'gene')} {why}", dropped, True))
            keep[columns] = False

    drop(np.array([not name for name in names]), "with no name")
    gaps = np.isnan(values).mean(axis=0)
    drop(gaps > MOST_MISSING, f"with over {MOST_MISSING:.0%} of values missing")
    flat = per_gene(lambda block: np.all([constant(block[rows]) for rows in parts], axis=0), values)
    drop(flat, "with no variation inside any condition")

    repeated = np.flatnonzero(keep)[pd.Index(names)[keep].duplicated(keep=False)]
    best: dict[str, int] = {}
    # The hash settles ties in a way that does not depend on the order of the rows.
    for column in sorted(
        repeated, key=lambda c: (np.nanmean(values[:, c]), fingerprint(values[:, c]))
    ):
        best[names[column]] = column
    keep[repeated] = False
    keep[list(best.values())] = True
    if best:
        text = f"Kept the row with the highest mean for {count(len(best), 'gene')}"
        notes.append(Note(f"{text} listed repeatedly", tuple(sorted(best)), caution=True))
    return np.array(sorted(np.flatnonzero(keep), key=names.__getitem__), dtype=np.int64)


def constant(values: Floats) -> Bools:
    """Which columns hold one value, or none, gaps aside."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    return ~(high - low > CONSTANT * np.abs(high))


def filled(values: Floats, groups: Ints) -> Floats:
    """Replace each missing value by the gene's mean in that condition, or else overall."""
    if not (gaps := np.isnan(values)).any():
        return values
    result, known = np.where(gaps, 0.0, values), ~gaps
    overall = result.sum(axis=0) / known.sum(axis=0)
    for rows in members(groups):
        own, measured = result[rows], known[rows].sum(axis=0)
        mean = np.divide(own.sum(axis=0), measured, out=overall.copy(), where=measured > 0)
        result[rows] = np.where(gaps[rows], mean, own)
    return result


def fill_gaps(values: Floats, names: list[str], groups: Ints, notes: list[Note]) -> Floats:
    """The values `filled`, with a note on it."""
    if (gaps := np.isnan(values).sum(axis=0)).any():
        text = f"Filled {count(gaps.sum(), 'missing value')} with the gene's mean in that condition"
        notes.append(Note(text, tuple(names[at] for at in np.flatnonzero(gaps)), caution=True))
    return filled(values, groups)
