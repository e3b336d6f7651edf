"""Which way round a table is, and what its genes and samples are called."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from engine.data.cells import plain
from engine.data.identifiers import placeholders, share_known, share_symbols
from engine.data.names import spelling
from engine.messages import InputError, Note, count, some
from engine.reading.table import POSITION, Table

_SYMBOLS = re.compile(r"(external|hugo|hgnc|mgi)?(gene)?symbols?|(external)?genenames?")
_SAMPLES = re.compile(r"(sample|patient|subject|cellline)s?(id|name)?|barcode")
_MEASURE = re.compile(
    r"\b(age|bmi|weight|height|dose|score|grade|stage|survival|follow ?up|os|pfs|dfs|rfs|ecog"
    r"|outcome|response|duration|time|batch|plate|order|visit|(hour|day|week|month|year)s?)\b",
    re.IGNORECASE,
)


def _share_listed(names: Iterable[str], listed: Collection[str]) -> float:
    """The share of the first few thousand distinct names that are in the sample sheet."""
    distinct = list(dict.fromkeys(names))[:5000]
    return sum(spelling(name) in listed for name in distinct) / max(1, len(distinct))


def find_genes(table: Table, listed: Collection[str]) -> str:
    """'rows' or 'columns': across from the sheet's samples, or else where known ids are."""
    across = _share_listed(table.columns, listed)
    if across > 0.5:
        return "rows"
    naming = [table.labels[column] for column in _naming(table.labels)]
    down = max((_share_listed(cells, listed) for cells in naming), default=0)
    if across or down > 0.5:
        return "columns" if down > across else "rows"
    if any(_SAMPLES.fullmatch(plain(title)) for title in table.labels.columns[:1]):
        return "columns"
    known = max(map(share_known, naming), default=0)
    return "columns" if share_known(table.columns) > max(0.3, known) else "rows"


def _naming(labels: pd.DataFrame) -> list[str]:
    """The columns that could name the rows: varied ones, and row numbers only as a last resort."""
    numbering = [str(row) for row in range(len(labels) + 1)]
    titles = [c for c in labels if not POSITION.fullmatch(plain(c))]
    varied = [c for c in titles if labels[c].nunique() > max(2, len(labels) / 4)]
    named = [c for c in varied if labels[c].tolist() not in (numbering[1:], numbering[:-1])]
    return named or varied or titles or list(labels)


def turned(table: Table, listed: Collection[str]) -> Table:
    """A table with samples in rows, as one with genes in rows."""
    labels = table.labels
    if labels.columns.empty:
        samples = [f"sample {number}" for number in range(1, len(table.values) + 1)]
    else:
        column = max(_naming(labels), key=lambda column: _share_listed(labels[column], listed))
        samples, labels = labels[column].tolist(), labels.drop(columns=column)
    genes = pd.concat([pd.DataFrame({"gene": table.columns}), table.attributes], axis=1)
    genes = genes.loc[:, ~genes.columns.duplicated()]
    faults = {(column, row): fault for (row, column), fault in table.faults.items()}
    return Table(table.values.T, samples, genes, labels, faults=faults)


def without_facts(table: Table) -> Table:
    """Move the numbers that describe samples, which are in rows, from the values to the labels.

    Such a column is headed as a clinical measure is, or it stands at the edge of the table with a
    kind of value that no feature has: negative numbers, whole ones, or a few codes.
    """
    values, titles = table.values, list(table.columns)
    named = np.array([bool(_MEASURE.search(re.sub(r"[\W_]", " ", title))) for title in titles])
    facts = named if named.mean() < 0.3 else np.zeros_like(named)
    near = min(10, len(titles) // 5)
    edges, few = [range(near), range(-1, -near - 1, -1)], values[:: 1 + len(values) // 200]
    codes = (np.diff(np.sort(few, axis=0), axis=0) > 0).sum(axis=0) < min(4, len(few) // 4)
    for kind in ((few < 0).any(axis=0), ~(few % 1 > 0).any(axis=0), codes):
        if not (kind & ~facts)[near : len(titles) - near].any():
            for edge in edges:
                facts[list(takewhile((facts | kind).__getitem__, edge))] = True
    moved = [at for at in np.flatnonzero(facts).tolist() if not share_known([titles[at]])]
    if not moved or len(set(titles)) < len(titles):
        return table
    return table.with_labels(moved)


def used_samples(name: str, table: Table, used: Collection[str], notes: list[Note]) -> Table:
    """Refuse a fault in the samples that are `used`, and leave out any others that have one."""
    names = pd.Index(table.columns)
    wanted, unusable = names.isin(used), names.duplicated(keep=False)
    if (wanted & unusable).any():
        repeated = names[wanted & unusable][0]
        raise InputError(f"{name} has two samples called '{repeated}'. Rename or remove one.")
    for (_, column), fault in table.faults.items():
        if wanted[column]:
            raise InputError(fault)
        unusable[column] = True
    if not unusable.any():
        return table
    text = f"Ignored repeats and odd cells of {name} that the sample sheet does not list"
    notes.append(Note(text, tuple(names[unusable].unique())))
    return table.with_columns(np.flatnonzero(~unusable))


def without_decoys(table: Table, notes: list[Note]) -> Table:
    """Leave out the rows that a search engine for proteins marks as decoys or contaminants."""
    marked = np.zeros(len(table.labels), dtype=bool)
    for title, cells in table.labels.items():
        flag = re.search(r"reverse|contaminant|onlyidentified", plain(title))
        marked |= cells.eq("+") if flag else cells.str.match(r"CON__|REV__|(?i:cont(am)?|decoy)_")
    if not marked.any() or marked.mean() > 0.5:
        return table
    names = tuple(table.labels[marked].iloc[:, 0])
    notes.append(Note(f"Left out {count(len(names), 'row')} of decoys or contaminants", names))
    return table.with_rows(np.flatnonzero(~marked))


def gene_names(
    name: str, labels: pd.DataFrame, chosen: str | None, notes: list[Note]
) -> tuple[list[str], str]:
    """Each row's gene, and the column that gave it. A row with no symbol keeps its id."""
    if labels.columns.empty:
        raise InputError(
            f"{name} has no column of gene names. Add one, or say that its genes are in columns."
        )
    naming = _naming(labels)
    ids = column = naming[0]
    if chosen:
        column = next((c for c in labels if c.casefold() == chosen.strip().casefold()), "")
        if not column:
            raise InputError(
                f"{name} has no column of names called '{chosen}'. It has: {some(labels, 30)}."
            )
    elif len(naming) > 1:
        shares = {c: share_symbols(labels[c]) + bool(_SYMBOLS.fullmatch(plain(c))) for c in naming}
        best = max(shares, key=shares.__getitem__)
        column = best if shares[best] > shares[ids] + 0.3 else ids
    blank = labels[column].isin(placeholders(labels[column]))
    if column != ids:
        named = f"{(~blank).sum():,} of {count(len(blank), 'row')} ({(~blank).mean():.0%})"
        notes.append(Note(f"Named {named} by '{column}'; any others keep their '{ids}'"))
    if others := [title for title in labels if title not in (column, ids)]:
        notes.append(Note("Read some columns as annotation, not as samples", tuple(others)))
    return labels[column].mask(blank, labels[ids] if column != ids else "").tolist(), column


def sample_names(
    name: str, columns: Sequence[str], listed: Collection[str], notes: list[Note]
) -> list[str]:
    """The samples' names. featureCounts writes paths, which are cut unless the sheet has them."""
    samples = list(columns)
    alignments = all(re.search(r"(?i)\.(bam|sam|cram)$", sample) for sample in samples)
    if not alignments or _share_listed(samples, listed):
        return samples
    paths = [re.split(r"[/\\]", sample) for sample in samples]
    ending = r"(?i)([._]?(Aligned|sorted\w*|out|dedup|markdup))*\.(bam|sam|cram)$"
    forms = [
        [re.sub(ending, "", parts[-1]) for parts in paths],
        [parts[-1].rpartition(".")[0] for parts in paths],
        [parts[-1] for parts in paths],
        [parts[-2:][0] for parts in paths],
    ]
    if not (forms := [form for form in forms if len(set(form)) == len(form)]):
        return samples
    notes.append(Note("Named the samples after their alignment files"))
    return max(forms, key=lambda form: _share_listed(form, listed))
