"""A user's files as they were read, before any choice about genes, samples or conditions."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine import files
from engine.data import limits
from engine.data.cells import MISSING
from engine.data.dataset import Dataset
from engine.data.files import format_of
from engine.data.h5ad import read_h5ad
from engine.data.identifiers import share_known, share_symbols
from engine.data.matrix import read_matrix
from engine.data.parameters import Preparation, Reading
from engine.data.parquet import read_parquet
from engine.data.preparation import prepare
from engine.data.rows import worksheets
from engine.data.samples import as_text, spelling
from engine.data.sheets import SheetFile, index_sheet, open_sheet
from engine.data.table import Table, plain
from engine.files import read_json, read_table, write_json, write_table
from engine.messages import InputError, Note, count, some

FORMAT = 1
AS_FOUND = Reading()

_SYMBOLS = re.compile(r"(external|hugo|hgnc|mgi)?(gene)?symbols?|(external)?genenames?")
_SAMPLES = re.compile(r"(sample|patient|subject|cellline)s?(id|name)?|barcode")


@dataclass(frozen=True, eq=False)
class Source:
    """`expression` (genes × samples) with each row's `annotation`, and `sheet` by sample.

    `reading` is what was understood of the layout: read again with it, the files give the same.
    """

    expression: pd.DataFrame
    sheet: pd.DataFrame | None
    annotation: pd.DataFrame
    reading: Reading = AS_FOUND
    notes: tuple[Note, ...] = ()

    def prepare(self, settings: Preparation) -> Dataset:
        """The dataset, whose report starts with the notes on reading."""
        dataset = prepare(self.expression, self.sheet, settings)
        return replace(dataset, notes=self.notes + dataset.notes)


def read_source(expression: Path, sheet: Path | None = None, reading: Reading = AS_FOUND) -> Source:
    """Read a matrix and its sample sheet, in any of the formats of docs/data.md."""
    name = expression.name
    sheet_file = _open_sheet(expression, sheet, reading)
    listed = sheet_file.listed if sheet_file else frozenset()
    table = _read_table(expression, reading, listed)
    notes = list(table.notes)
    genes_in = table.understood.get("genes_in") or reading.genes_in or _genes_in(table, listed)
    understood = table.understood | {"genes_in": genes_in}
    if "genes_in" not in table.understood:
        understood["annotation_columns"] = tuple(table.labels)
    if genes_in == "columns":
        table = _turned(table, listed)
        notes.append(Note(f"Read {name} with its genes in columns"))
    limits.check_limit(name, len(table.columns), limits.MAX_SAMPLES, "samples")

    chosen = reading.gene_column if genes_in == "rows" else None
    genes, column = _gene_names(name, table.labels, chosen, notes)
    if genes_in == "rows":
        understood["gene_column"] = column
    samples = _sample_names(name, table.columns, listed, notes)
    about = as_text(table.attributes.set_axis(samples)) if table.attributes.size else None
    if sheet_file:
        given = index_sheet(sheet_file, samples, reading.sample_column, notes)
        understood |= {"sample_column": given.index.name, "samples_worksheet": sheet_file.worksheet}
        about = given.rename_axis("sample")
    index = pd.Index(genes, name="gene", dtype=str)
    return Source(
        pd.DataFrame(table.values, index, pd.Index(samples, dtype=str), copy=False),
        about,
        table.labels.drop(columns=column).set_axis(index),
        reading.model_copy(update=understood),
        tuple(notes),
    )


def _open_sheet(expression: Path, sheet: Path | None, reading: Reading) -> SheetFile | None:
    """The sheet's own file, or else the tab about samples in the matrix's workbook."""
    tab = reading.samples_worksheet
    if tab is None:
        tabs = worksheets(sheet or expression)
        about = re.compile(r"sample(s|sheet|info)?$|meta|pheno|clinical|design|coldata")
        named = [
            t for t in tabs if len(tabs) > 1 and t != reading.worksheet and about.match(plain(t))
        ]
        tab = named[0] if named else None
    if sheet is None and not (tab and worksheets(expression)):
        return None
    return open_sheet(sheet or expression, tab)


def _read_table(path: Path, reading: Reading, listed: Collection[str]) -> Table:
    match format_of(path):
        case "h5ad":
            return read_h5ad(path, reading)
        case "parquet":
            return read_parquet(path, reading, listed)
        case _:
            return read_matrix(path, reading, listed)


def _share_listed(names: Iterable[str], listed: Collection[str]) -> float:
    """The share of the first few thousand distinct names that are in the sample sheet."""
    distinct = list(dict.fromkeys(names))[:5000]
    return sum(spelling(name) in listed for name in distinct) / max(1, len(distinct))


def _genes_in(table: Table, listed: Collection[str]) -> str:
    """Samples are where the sheet's names are; failing that, genes are where known ids are."""
    across = _share_listed(table.columns, listed)
    if across > 0.5:
        return "rows"
    naming = [cells for _, cells in table.labels.items() if cells.nunique() > len(cells) / 2]
    down = max((_share_listed(cells, listed) for cells in naming), default=0)
    if across or down > 0.5:
        return "columns" if down > across else "rows"
    if any(_SAMPLES.fullmatch(plain(title)) for title in table.labels.columns[:1]):
        return "columns"
    known = max(map(share_known, naming), default=0)
    return "columns" if share_known(table.columns) > max(0.3, known) else "rows"


def _turned(table: Table, listed: Collection[str]) -> Table:
    """A table with samples in rows, as one with genes in rows."""
    labels = table.labels
    if labels.columns.empty:
        samples = [f"sample {number}" for number in range(1, len(table.values) + 1)]
    else:
        column = max(
            labels,
            key=lambda c: (
                round(2 * labels[c].nunique() / len(labels)),
                _share_listed(labels[c], listed),
            ),
        )
        samples, labels = labels[column].tolist(), labels.drop(columns=column)
    genes = pd.concat([pd.DataFrame({"gene": table.columns}), table.attributes], axis=1)
    return Table(table.values.T, samples, genes.loc[:, ~genes.columns.duplicated()], labels)


def _gene_names(
    name: str, labels: pd.DataFrame, chosen: str | None, notes: list[Note]
) -> tuple[list[str], str]:
    """Each row's gene, and the column that gave it. A row with no symbol keeps its id."""
    if labels.columns.empty:
        raise InputError(
            f"{name} has no column of gene names. Add one, or say that its genes are in columns."
        )
    numbering = [str(row) for row in range(len(labels) + 1)]
    naming = [c for c in labels if labels[c].tolist() not in (numbering[1:], numbering[:-1])]
    naming = [c for c in naming if labels[c].nunique() > len(labels) / 4] or list(labels)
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
    blank = labels[column].str.casefold().isin(MISSING | {"-", "--", "---"})
    if column != ids:
        named = f"{(~blank).sum():,} of {count(len(blank), 'row')} ({(~blank).mean():.0%})"
        notes.append(Note(f"Named {named} by '{column}'; any others keep their '{ids}'"))
    if others := [title for title in labels if title not in (column, ids)]:
        notes.append(Note("Read some columns as annotation, not as samples", tuple(others)))
    return labels[column].mask(blank, labels[ids] if column != ids else "").tolist(), column


def _sample_names(
    name: str, columns: Sequence[str], listed: Collection[str], notes: list[Note]
) -> list[str]:
    """The samples' names. featureCounts writes paths, which are cut unless the sheet has them."""
    samples = list(columns)
    if len(set(samples)) < len(samples):
        repeated = pd.Index(samples)[pd.Index(samples).duplicated()].unique()
        raise InputError(f"{name} has two samples called '{repeated[0]}'. Rename or remove one.")
    alignments = all(re.search(r"\.(bam|sam|cram)$", sample) for sample in samples)
    if not alignments or _share_listed(samples, listed):
        return samples
    paths = [re.split(r"[/\\]", sample) for sample in samples]
    ending = r"([._]?(Aligned|sorted\w*|out|dedup|markdup))*\.(bam|sam|cram)$"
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


def save_source(source: Source, folder: Path) -> None:
    """Write into `folder`. The values are one column, gene after gene: quick at any shape."""
    folder.mkdir(parents=True, exist_ok=True)
    values = source.expression.to_numpy(dtype=np.float64)
    schema = pa.schema([pa.field("value", pa.float64(), nullable=False)])
    step = max(1, 2**20 // values.shape[1])
    with pq.ParquetWriter(
        folder / "values.parquet",
        schema,
        compression="none",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        for start in range(0, len(values), step):
            writer.write_table(pa.table([values[start : start + step].ravel()], schema=schema))
    write_table(folder / "genes.parquet", _text_table(source.annotation))
    if source.sheet is not None:
        write_table(folder / "sheet.parquet", _text_table(source.sheet))
    record = {
        "samples": list(source.expression.columns),
        "sheet": source.sheet is not None,
        "reading": source.reading.model_dump(mode="json"),
        "notes": [asdict(note) for note in source.notes],
    }
    write_json(folder / "source.json", FORMAT, record)


def load_source(folder: Path) -> Source:
    """Read back what `save_source` wrote."""
    with files.reading("The uploaded data"):
        record = read_json(folder / "source.json", FORMAT)
        annotation = _text_frame(folder / "genes.parquet", "gene")
        samples = pd.Index(record["samples"], dtype=str)
        values, filled = np.empty(len(annotation) * len(samples)), 0
        with pq.ParquetFile(folder / "values.parquet", page_checksum_verification=True) as file:
            for group in range(file.num_row_groups):
                part = file.read_row_group(group)["value"].to_numpy()
                values[filled : filled + len(part)] = part
                filled += len(part)
        matrix = values[:filled].reshape(len(annotation), len(samples))
        return Source(
            pd.DataFrame(matrix, annotation.index, samples, copy=False),
            _text_frame(folder / "sheet.parquet", "sample") if record["sheet"] else None,
            annotation,
            Reading(**record["reading"]),
            tuple(Note(n["text"], tuple(n["names"]), n["caution"]) for n in record["notes"]),
        )


def _text_table(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame.rename_axis(None), preserve_index=True)


def _text_frame(path: Path, index: str) -> pd.DataFrame:
    return read_table(path).to_pandas(use_threads=False).rename_axis(index)
