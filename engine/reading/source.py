"""A user's files as they were read, before any choice about genes, samples or conditions."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine import files
from engine.data import limits
from engine.data.cells import plain
from engine.data.dataset import Dataset
from engine.data.identifiers import updated_by_ids
from engine.data.names import bridge, spelling
from engine.data.parameters import Preparation, Reading
from engine.data.preparation import prepare
from engine.data.samples import as_text, match_samples
from engine.data.single_cells import condensed
from engine.files import read_json, read_table, write_json, write_table
from engine.messages import InputError, Note, count, some, stored_notes
from engine.reading.axes import (
    find_genes,
    gene_names,
    sample_names,
    turned,
    used_samples,
    without_decoys,
    without_facts,
)
from engine.reading.files import files_in, format_of
from engine.reading.frames import read_parquet, read_r, table_of
from engine.reading.matrix import read_matrix
from engine.reading.measures import joined, reshaped
from engine.reading.sheets import SheetFile, index_sheet, open_sheet
from engine.reading.sparse import read_hdf5, read_libraries
from engine.reading.table import Table
from engine.reading.workbooks import worksheets

FORMAT = 1
AS_FOUND = Reading()

_SAMPLES_TAB = re.compile(
    r"samples?(sheet|table|info.*|annot.*|meta.*)?|meta(data)?|(pheno|clinical|design|coldata).*"
)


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
    origin: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, expression: pd.DataFrame, sheet: pd.DataFrame | None) -> "Source":
        """Tables that came from no file."""
        return cls(expression, sheet, pd.DataFrame(index=expression.index))

    def prepare(self, settings: Preparation) -> Dataset:
        """The dataset, whose report starts with the notes on reading."""
        expression, notes = self.expression, list(self.notes)
        if settings.map_ids and self.annotation.size and not settings.id_table:
            names = updated_by_ids(list(expression.index), self.annotation, notes)
            expression = expression.set_axis(names)
        dataset = prepare(expression, self.sheet, settings)
        return replace(dataset, notes=(*notes, *dataset.notes), origin=self.origin)


def read_source(
    expression: Path | Sequence[Path], sheet: Path | None = None, reading: Reading = AS_FOUND
) -> Source:
    """Read a matrix, or the files that make one, and its sheet, in any format of docs/data.md."""
    paths = [expression] if isinstance(expression, Path) else list(expression)
    name = paths[0].resolve().name if paths[0].is_dir() else paths[0].name
    name = name if len(paths) == 1 else paths[0].resolve().parent.name
    sheet_file = _open_sheet(paths[0], sheet, reading)
    listed = sheet_file.listed if sheet_file else frozenset()
    tab = sheet_file.worksheet if sheet_file else None
    besides = reading.model_copy(update={"samples_worksheet": tab})
    with _opened(name, paths, besides, listed) as table:
        source = _source(name, table, sheet_file, reading)
    corrected = reading.model_dump(mode="json", exclude_defaults=True)
    origin = {"expression": name, "samples": sheet.name if sheet else None, "reading": corrected}
    return replace(source, origin=origin)


def _source(name: str, table: Table, sheet_file: SheetFile | None, reading: Reading) -> Source:
    """Find the table's genes and samples, and their rows in the sheet."""
    listed = sheet_file.listed if sheet_file else frozenset()
    notes = [*table.notes, *(sheet_file.notes if sheet_file else ())]
    genes_in = table.understood.get("genes_in") or reading.genes_in or find_genes(table, listed)
    understood = table.understood | {"genes_in": genes_in}
    if genes_in == "columns" and not reading.annotation_columns:
        before, table = table.labels.shape[1], without_facts(table)
        if facts := tuple(table.labels)[before:]:
            text = "Took some columns of numbers for facts about the samples, not for genes"
            notes.append(Note(f"{text}. To overrule, list the annotation columns", facts, True))
    if "genes_in" not in table.understood:
        understood["annotation_columns"] = tuple(table.labels)
    if genes_in == "columns":
        table = turned(table, listed)
        notes.append(Note(f"Read {name} with its genes in columns"))
    if table.attributes.size:
        text = f"Found facts about the samples in {name}"
        notes.append(Note(text, tuple(table.attributes)))
    if not table.pieces:
        limits.check_limit(name, len(table.labels), limits.MAX_MEASURED_GENES, "genes")
        limits.check_limit(name, len(table.columns), limits.MAX_SAMPLES, "samples")
        limits.check_limit(name, table.values.size, limits.MAX_VALUES, "values")
        table = without_decoys(table, notes)

    chosen = reading.gene_column if genes_in == "rows" else None
    genes, column = gene_names(name, table.labels, chosen, notes)
    if genes_in == "rows":
        understood["gene_column"] = column
    samples = sample_names(name, table.columns, listed, notes)
    # A sheet may describe the libraries that cells came from, in place of the cells.
    libraries = table.attributes.get("library", pd.Series(dtype=str)).tolist()
    by_library = bool(libraries) and not any(spelling(sample) in listed for sample in samples[:99])
    keys = list(dict.fromkeys(libraries)) if by_library else samples
    given = index_sheet(sheet_file, keys, reading, notes) if sheet_file else None
    if given is not None and by_library:
        title, given = given.index.name, match_samples(keys, given, (), notes)
        given = given.reindex(libraries).set_axis(pd.Index(samples, name=title)).dropna(how="all")
    used = samples if given is None or table.pieces else bridge(samples, given.index)
    table = used_samples(name, replace(table, columns=samples), used, notes)
    samples = list(table.columns)
    about = as_text(table.attributes.set_axis(samples)) if table.attributes.size else None
    if sheet_file and given is not None:
        if given.shape[1] > max(100, 10 * len(genes)):
            raise InputError(
                f"{name} has {count(len(genes), 'gene')}, and the sample sheet {sheet_file.name} "
                f"has {given.shape[1]:,} columns. They seem swapped: give the matrix first."
            )
        understood |= {"sample_column": given.index.name, "samples_worksheet": sheet_file.worksheet}
        about = _joined(given.rename_axis("sample"), about)
    index, values = pd.Index(genes, name="gene", dtype=str), table.values
    if table.pieces:
        about = pd.DataFrame(index=samples) if about is None else about
        cells = match_samples(samples, about, (), notes)
        columns = pd.Index(samples).get_indexer(cells.index)
        values, about = condensed(table.pieces, len(genes), cells, columns)
        samples = list(about.index)
    return Source(
        pd.DataFrame(values, index, pd.Index(samples, dtype=str), copy=False),
        about,
        table.labels.drop(columns=column).set_axis(index),
        reading.model_copy(update=understood),
        tuple(notes),
    )


def _joined(sheet: pd.DataFrame, own: pd.DataFrame | None) -> pd.DataFrame:
    """The sheet, with those of the matrix's `own` facts about its samples that it lacks."""
    if own is None:
        return sheet
    own = own.loc[:, ~own.columns.str.casefold().isin(sheet.columns.str.casefold())]
    samples = defaultdict(list)  # A patient's row may describe several.
    for sample, row in bridge(own.index, sheet.index).items():
        samples[row].append(sample)
    names = pd.Series([samples.get(row, [row]) for row in sheet.index]).explode()
    return (
        sheet.iloc[names.index].set_axis(pd.Index(names, str, name="sample")).join(own).fillna("")
    )


def _open_sheet(expression: Path, sheet: Path | None, reading: Reading) -> SheetFile | None:
    """The sheet's own file, or else the tab about samples in the matrix's workbook."""
    tab = reading.samples_worksheet
    if tab is None:
        tabs = worksheets(sheet or expression)
        others = [name for name in tabs if len(tabs) > 1 and name != reading.worksheet]
        tab = next((name for name in others if _SAMPLES_TAB.fullmatch(plain(name))), None)
        if others and not tab and sheet and filecmp.cmp(sheet, expression, shallow=False):
            raise InputError(
                f"Say which tab of {sheet.name} holds the sample sheet (--samples-worksheet). "
                f"It has: {some(tabs, 30)}."
            )
    if sheet is None and not (tab and worksheets(expression)):
        return None
    return open_sheet(sheet or expression, tab)


@contextmanager
def _opened(
    name: str, paths: list[Path], reading: Reading, listed: Collection[str]
) -> Iterator[Table]:
    """The table in the files. Its pieces can be read as long as this is open."""
    path, kind = paths[0], format_of(paths[0]) if len(paths) == 1 else "archive"
    if kind == "archive":
        with files_in(paths) as held:
            if sparse := [f for f in held if re.search(r"\.mtx(\.gz)?$|matrix\.h5$", f.name)]:
                yield read_libraries(name, sparse, held)
            elif len(held) == 1:
                (only,) = held.values()
                if format_of(only) == "archive":
                    raise InputError(f"{name} holds another archive. Unpack it first.")
                with _opened(only.name, [only], reading, listed) as table:
                    yield table
            else:
                yield joined(name, held, reading)
    elif kind == "Matrix Market":
        beside = {PurePosixPath(file.name): file for file in path.parent.iterdir()}
        yield read_libraries(name, [PurePosixPath(path.name)], beside)
    elif kind == "HDF5":
        yield read_hdf5(path, reading)
    else:
        if kind == "Parquet":
            table = table_of(name, read_parquet(path, limits.MAX_VALUES), reading, listed)
        else:
            table = (read_r if kind == "R" else read_matrix)(path, reading, listed)
        yield table if "genes_in" in table.understood else reshaped(name, table, reading, listed)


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
        "origin": source.origin,
        "notes": source.notes,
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
            stored_notes(record["notes"]),
            record["origin"],
        )


def stored_sheet(folder: Path) -> pd.DataFrame:
    """The sheet's rows for a stored source's samples, without reading its values."""
    with files.reading("The uploaded data"):
        samples = read_json(folder / "source.json", FORMAT)["samples"]
        sheet = as_text(_text_frame(folder / "sheet.parquet", "sample"))
        return match_samples(samples, sheet, (), [])


def _text_table(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame.rename_axis(None), preserve_index=True)


def _text_frame(path: Path, index: str) -> pd.DataFrame:
    return read_table(path).to_pandas(use_threads=False).rename_axis(index)
