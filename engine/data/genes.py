"""Decide which rows of a matrix become genes, and fill their gaps."""

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import CONSTANT
from engine.execution import fingerprint
from engine.messages import Note, count

MOST_MISSING = 0.2


def usable_genes(values: Floats, names: list[str], groups: Ints, notes: list[Note]) -> Ints:
    """The columns to keep, in the order of their names: named, measured, varying and distinct."""
    keep = np.ones(len(names), dtype=bool)

    def drop(unusable: Bools, why: str) -> None:
        if len(columns := np.flatnonzero(unusable & keep)):
            dropped = tuple(sorted(filter(None, (names[column] for column in columns))))
            notes.append(Note(f"Left out {count(len(columns), 'gene')} {why}", dropped, True))
            keep[columns] = False

    drop(np.array([not name for name in names]), "with no name")
    gaps = np.isnan(values).mean(axis=0)
    drop(gaps > MOST_MISSING, f"with over {MOST_MISSING:.0%} of values missing")
    by_group = [constant(values[groups == group]) for group in np.unique(groups)]
    drop(np.all(by_group, axis=0), "with no variation inside any condition")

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
        text = (
            f"Kept the row with the highest mean for {count(len(best), 'gene')} listed repeatedly"
        )
        notes.append(Note(text, tuple(sorted(best)), caution=True))
    return np.array(sorted(np.flatnonzero(keep), key=names.__getitem__), dtype=np.int64)


def constant(values: Floats) -> Bools:
    """Which columns hold one value, or none, gaps aside."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    return ~(high - low > CONSTANT * np.abs(high))


def fill_gaps(values: Floats, names: list[str], groups: Ints, notes: list[Note]) -> None:
    """Replace each missing value by the gene's mean in that condition, or else overall."""
    gaps = np.isnan(values)
    if not len(columns := np.flatnonzero(gaps.any(axis=0))):
        return
    table = pd.DataFrame(values[:, columns])
    values[:, columns] = table.fillna(table.groupby(groups).transform("mean")).fillna(table.mean())
    text = (
        f"Filled {count(int(gaps.sum()), 'missing value')} with the gene's mean in that condition"
    )
    notes.append(Note(text, tuple(names[column] for column in columns), caution=True))


def most_variable(values: Floats, conditions: list[Ints], number: int) -> Ints:
    """Take each condition's next most variable gene in turn, by median absolute deviation."""
    rankings = []
    for samples in conditions:
        own = values[samples]
        spread = np.median(np.abs(own - np.median(own, axis=0)), axis=0)
        rankings.append(np.argsort(-spread, kind="stable"))
    return np.sort(pd.unique(np.column_stack(rankings).ravel())[:number])
