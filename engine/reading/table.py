"""A matrix as a file holds it, and which of its columns are not expression."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data import limits
from engine.data.cells import is_number, is_text, plain
from engine.data.names import spelling
from engine.data.samples import as_text
from engine.data.single_cells import MOST_HELD, Pieces, are_cells, first_values
from engine.messages import InputError, Note, some

POSITION = re.compile(
    r"(gene|tx|transcript|exon|effective|eff)?(start|end|stop|length|width)(bp|kb|position)?"
)
ANNOTATION = re.compile(
    rf"""
    (gene|ncbi|entrez|ensembl|hgnc|hugo|mgi|probe|transcript|feature|refseq|tax|sample|patient)
        (gene|set)?(id|ids|name|names|symbol|symbols|type|biotype|description|title)?
    | id|idref|name|symbol|description|biotype|locus|cytoband|chr|chrom|chromosome|seqnames|strand
    | {POSITION.pattern}
    | gccontent|percentgc|gcpercent|basemean|aveexpr|logcpm|logfc|log2fc|log2foldchange|lfcse
    | pvalue|pval|padj|adjpval|qvalue|fdr|total|sum|mean|average|median|sd|stdev
    | index|(unnamed|column)\d+|reverse|(potential)?contaminant|onlyidentifiedbysite
    | age|sex|batch|group|condition|class|label|stage|grade|replicate|time|status|event|rin
    """,
    re.VERBOSE,
)
"""Names of columns, as `plain` writes them, that describe genes or samples."""


@dataclass(frozen=True, eq=False)
class Table:
    """`values` (r × c) under their `columns`, before it is known whether rows are genes.

    `labels` (r rows) holds the text beside the values, and `attributes` (c rows) the text above
    them. `understood` has the fields of `Reading` that the reader settled. `faults` says, by row
    and column, what is wrong with cells that are no numbers: it matters only if they are used.
    A matrix of cells that is too large to hold comes in `pieces`, and `values` has no rows.
    """

    values: Floats
    columns: Sequence[str]
    labels: pd.DataFrame
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    understood: dict[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    pieces: Pieces | None = None

    def with_rows(self, kept: Ints) -> "Table":
        place = {old: new for new, old in enumerate(kept)} if self.faults else {}
        return replace(
            self,
            values=self.values[kept],
            labels=self.labels.iloc[kept].reset_index(drop=True),
            faults={(place[r], c): fault for (r, c), fault in self.faults.items() if r in place},
        )

    def with_labels(self, moved: Sequence[int]) -> "Table":
        """The table with these columns of numbers among its labels."""
        numbers = pd.DataFrame(self.values[:, moved], columns=[self.columns[at] for at in moved])
        labels = pd.concat([self.labels, as_text(numbers).reset_index(drop=True)], axis=1)
        kept = np.setdiff1d(range(len(self.columns)), moved)
        return replace(self.with_columns(kept), labels=labels)

    def with_columns(self, kept: Ints) -> "Table":
        place = {old: new for new, old in enumerate(kept)}
        about = self.attributes.iloc[kept] if self.attributes.size else self.attributes
        return replace(
            self,
            values=self.values[:, kept],
            columns=[self.columns[at] for at in kept],
            attributes=about.reset_index(drop=True),
            faults={(r, place[c]): fault for (r, c), fault in self.faults.items() if c in place},
        )


def sparse_table(
    name: str, pieces: Pieces, columns: Sequence[str], labels: pd.DataFrame, about: pd.DataFrame
) -> Table:
    """A table of genes in rows, whose `pieces` are put together unless they are many cells."""
    shape = len(labels), len(columns)
    limits.check_limit(name, shape[0], limits.MAX_MEASURED_GENES, "genes")
    table = Table(np.empty((0, shape[1])), columns, labels, about, {"genes_in": "rows"})
    large = shape[0] * shape[1] > MOST_HELD or shape[1] > limits.MAX_SAMPLES
    if large and are_cells(columns, about, first_values(pieces)):
        return replace(table, pieces=pieces)
    limits.check_table(name, *shape)
    values = np.zeros(shape)
    for piece in pieces():
        np.add.at(values.ravel(), np.ravel_multi_index(piece.coords, shape), piece.data)
    return replace(table, values=values)


def label_columns(
    name: str,
    header: Sequence[str],
    columns: Sequence[Sequence[str]],
    chosen: Collection[str],
    listed: Collection[str],
) -> list[int]:
    """Which columns are not expression, judging by the `header` and their first cells.

    The user has `chosen` some, or none to have numeric ones recognised. A column whose name is
    `listed` in the sample sheet is a sample, whatever it holds.
    """
    wanted = {column.strip().casefold() for column in chosen}
    if unknown := wanted - {column.casefold() for column in header}:
        raise InputError(f"{name} has no column {some(sorted(unknown))}. It has: {some(header)}.")
    labels = []
    for at, (title, cells) in enumerate(zip(header, columns, strict=True)):
        if title.casefold() in wanted or (
            spelling(title) not in listed
            and (_wordy(cells) or (not chosen and ANNOTATION.fullmatch(plain(title))))
        ):
            labels.append(at)
    if chosen and labels:
        return labels
    rest = sorted(set(range(len(header))) - set(labels))

    def whole(at: int) -> bool:
        return _whole(columns[at]) and spelling(header[at]) not in listed

    # Ids, lengths and ages under any other name stand out as whole numbers beside fractions.
    edges = {*takewhile(whole, rest[:8]), *takewhile(whole, reversed(rest[-8:]))}
    if len(edges) < len(rest) / 2 and not any(whole(at) for at in rest[:200] if at not in edges):
        labels += edges
    # Counts leave no such sign, but a sample's name has digits where a heading for ids has none.
    if not labels and whole(0) and not re.search(r"\d", header[0]):
        labels = [0]
    return sorted(labels)


def _wordy(cells: Sequence[str]) -> bool:
    words = [cell for cell in cells if is_text(cell)]
    return len(set(words)) > 5 or len(words) > sum(map(is_number, cells)) / 2


def _whole(cells: Sequence[str]) -> bool:
    numbers = set(filter(is_number, cells))
    return len(numbers) > 1 and all(map(str.isdigit, numbers))
