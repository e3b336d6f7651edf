"""What the analyses share: the form of an answer, and the checks on what is asked."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.messages import InputError, Note, count, some
from engine.reading.lists import read_genes
from engine.records import record
from engine.results.result import Network, Result

NO_EDGES = "Learn again with a lower cut or penalty, or with more samples."

Names = str | Iterable[str] | Path | None
"""Genes or networks. A bare string is one name, and a `Path` is a file that lists them."""


@record
class Findings:
    """A table that is ready to plot or print, and what its reader should know."""

    table: pd.DataFrame
    notes: tuple[Note, ...] = ()


def listed(names: Names) -> list[str]:
    if isinstance(names, Path):
        return list(read_genes(names))
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def with_edges(result: Result, names: Names, notes: list[Note]) -> dict[str, Network]:
    """Those of the named networks (all by default) that have an edge. One of them must."""
    chosen = {name: result.network(name) for name in listed(names) or result.networks}
    empty = [name for name, network in chosen.items() if network.edges.empty]
    if len(empty) == len(chosen):
        raise InputError(f"There are no edges in {some(empty)}, so nothing to analyse. {NO_EDGES}")
    if empty:
        text = f"Left out {count(len(empty), 'network')} with no edges"
        notes.append(Note(text, tuple(empty), caution=True))
    return {name: network for name, network in chosen.items() if name not in empty}


def one_network(result: Result, name: Names) -> str:
    """The network of an analysis that takes one. It needs no name if the run has no other."""
    first, *others = listed(name) or result.networks
    if others:
        raise InputError(f"Name one network: {some(result.networks, 30)}.")
    return next(iter(with_edges(result, first, [])))


def matched(dataset: Dataset, genes: Names, what: str, notes: list[Note]) -> Ints:
    """The columns of the listed genes, of which there must be one. `what` names the list."""
    columns, absent = dataset.match(names := listed(genes))
    if not len(columns):
        lacking, like = f" ({some(absent)})" if absent else "", some(dataset.genes[:3])
        why = "".join(f"{note}. " for note in dataset.why_absent(absent))
        raise InputError(
            f"None of the {what}{lacking} is among the {len(dataset.genes):,} genes of this run. "
            + (f"{why}Prepare again with --add-genes." if why else f"Use names like {like}.")
        )
    notes += dataset.gene_index.report(names, what) + dataset.why_absent(absent)
    return columns


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")


def by_gene(dataset: Dataset, columns: dict[str, Floats]) -> pd.DataFrame:
    """A table of genes × networks."""
    return pd.DataFrame(columns, index=pd.Index(dataset.genes, name="gene"))


def names_of(dataset: Dataset, columns: Ints) -> tuple[str, ...]:
    return tuple(dataset.genes[column] for column in np.asarray(columns).tolist())
