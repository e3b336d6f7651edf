"""Which way round a table is, and what its genes and samples are called."""

import re
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from engine.data.cells import NO_SYMBOL
from engine.data.identifiers import share_known, share_symbols
from engine.data.samples import spelling
from engine.data.table import POSITION, Table, plain
from engine.messages import InputError, Note, count, some

_SYMBOLS = re.compile(r"(external|hugo|hgnc|mgi)?(gene)?symbols?|(external)?genenames?")
_SAMPLES = re.compile(r"(sample|patient|subject|cellline)s?(id|name)?|barcode")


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
    return Table(table.values.T, samples, genes.loc[:, ~genes.columns.duplicated()], labels)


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
    blank = labels[column].str.casefold().isin(NO_SYMBOL)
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
    if len(set(samples)) < len(samples):
        repeated = pd.Index(samples)[pd.Index(samples).duplicated()].unique()
        long = 2 * len(set(samples)) <= len(samples)
        fix = "Give each sample one column, or one row." if long else "Rename or remove one."
        raise InputError(f"{name} has two samples called '{repeated[0]}'. {fix}")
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
