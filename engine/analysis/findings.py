"""What the analyses share: the form of an answer, and the checks on what is asked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.messages import InputError, Note, count, some
from engine.results.result import Network, Result

NO_EDGES = "Learn again with a lower cut or penalty, or with more samples."


@dataclass(frozen=True, eq=False)
class Findings:
    """A table that is ready to plot or print, and what its reader should know."""

    table: pd.DataFrame
    notes: tuple[Note, ...] = ()


def with_edges(
    result: Result, names: Sequence[str] | None, notes: list[Note]
) -> dict[str, Network]:
    """Those of the named networks (all by default) that have an edge. One of them must."""
    chosen = {name: result.network(name) for name in names or result.networks}
    empty = [name for name, network in chosen.items() if network.edges.empty]
    if len(empty) == len(chosen):
        raise InputError(f"There are no edges in {some(empty)}, so nothing to analyse. {NO_EDGES}")
    if empty:
        notes.append(
            Note(f"Left out {count(len(empty), 'network')} with no edges", (*empty,), True)
        )
    return {name: network for name, network in chosen.items() if name not in empty}


def matched(dataset: Dataset, genes: Iterable[str], what: str, notes: list[Note]) -> Ints:
    """The columns of the listed genes, of which there must be one. `what` names the list."""
    columns, absent = dataset.match(genes)
    if not len(columns):
        listed = f" ({some(absent)})" if absent else ""
        raise InputError(
            f"None of the {what}{listed} is among the {len(dataset.genes):,} genes of this run. "
            f"Use names like {some(dataset.genes[:3])}."
        )
    if absent:
        notes.append(Note(f"This run lacks {len(absent):,} of the {what}", tuple(absent)))
    return columns


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")


def by_gene(dataset: Dataset, columns: dict[str, Floats]) -> pd.DataFrame:
    """A table of genes × networks."""
    return pd.DataFrame(columns, index=pd.Index(dataset.genes, name="gene"))


def names_of(dataset: Dataset, columns: Ints) -> tuple[str, ...]:
    return tuple(dataset.genes[column] for column in np.asarray(columns).tolist())


def printable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with tuples of names joined by commas, and truth values as 'yes' or 'no'."""
    plain = table.copy()
    for name, column in table.items():
        if column.dtype == bool:
            plain[name] = np.where(column, "yes", "no")
        elif len(column) and isinstance(column.iloc[0], tuple):
            plain[name] = column.map(", ".join)
    return plain
