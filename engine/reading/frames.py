"""Read the formats that hold data frames: Parquet, and R's .rds and .RData."""

import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from engine.data import limits
from engine.data.parameters import Reading
from engine.data.samples import as_text
from engine.messages import InputError, Note, some
from engine.reading.files import open_whole, refusing_damage
from engine.reading.rows import HEAD, distinct_names
from engine.reading.table import Table, label_columns, sparse_table


def read_parquet(path: Path, most_cells: int) -> pd.DataFrame:
    """A Parquet file, with any index that pandas stored in it as its first columns."""
    with (
        refusing_damage(path, pa.ArrowException, ValueError, TypeError, KeyError),
        open_whole(path) as stream,
        pq.ParquetFile(stream) as file,
    ):
        meta = file.metadata
        size = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
        limits.check_limit(path.name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
        limits.check_limit(path.name, meta.num_rows * meta.num_columns, most_cells, "values")
        frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
    return _with_index(path.name, frame)


def _with_index(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise InputError(f"{name} is empty.")
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        index = frame.index.to_frame(index=False).rename(columns={0: ""})
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
    return frame.set_axis(distinct_names([str(name).strip() for name in frame.columns]), axis=1)


def table_of(name: str, frame: pd.DataFrame, reading: Reading, listed: Collection[str]) -> Table:
    limits.check_limit(name, frame.size, limits.MAX_VALUES, "values")
    shown = frame.head(max(8, min(HEAD, 20_000 // frame.shape[1]))).to_numpy(dtype=object)
    columns = [["" if pd.isna(cell) is True else str(cell) for cell in own] for own in shown.T]
    text = label_columns(name, list(frame), columns, reading.annotation_columns, listed)
    numbers = frame.drop(columns=frame.columns[text])
    if numbers.empty:
        raise InputError(f"{name} has no columns of numbers. It may be a sample sheet.")
    values, faults = np.full(numbers.shape, np.nan, order="F"), dict[tuple[int, int], str]()
    for at, (title, column) in enumerate(numbers.items()):
        try:
            values[:, at] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            fault = f"The column '{title}' of {name} is not all numbers. Correct it, or name it"
            faults |= {(row, at): f"{fault} as annotation." for row in (0, len(values) - 1)}
    labels = as_text(frame.iloc[:, text]).reset_index(drop=True)
    return Table(values, list(numbers), labels, faults=faults)


def read_r(path: Path, reading: Reading, listed: Collection[str]) -> Table:
    """The object that `worksheet` names, or the largest, with any data frame of its samples."""
    objects = _r_tables(path)
    chosen = reading.worksheet or max(objects, key=lambda name: np.prod(objects[name][0].shape))
    if chosen not in objects:
        raise InputError(f"{path.name} has no table '{chosen}'. It has: {some(objects, 30)}.")
    values, rows, columns = objects.pop(chosen)
    if sparse.issparse(values):
        labels, piece = pd.DataFrame({"gene": rows}), values.tocoo()
        table = sparse_table(path.name, lambda: iter([piece]), columns, labels, pd.DataFrame())
    else:
        table = table_of(path.name, _r_frame(path, values, rows, columns), reading, listed)
    notes = [Note(f"Read '{chosen}' of {path.name}, and not", (*objects,))] if objects else []
    for frame, names, _ in objects.values():
        if isinstance(frame, pd.DataFrame) and list(names) == list(table.columns):
            table, notes = replace(table, attributes=frame.reset_index(drop=True)), []
    understood = table.understood | {"worksheet": chosen or None}
    return replace(table, understood=understood, notes=tuple(notes))


def r_sheet(path: Path) -> pd.DataFrame:
    """The data frame with the most columns that are not numbers."""
    frames = [_r_frame(path, *t) for t in _r_tables(path).values() if not sparse.issparse(t[0])]
    frames = [frame for frame in frames if frame.size <= limits.MAX_TEXT_CELLS]
    if not frames:
        raise InputError(f"{path.name} holds no data frame that could be the sample sheet.")
    return max(frames, key=lambda frame: frame.select_dtypes(exclude="number").shape[1])


def _r_frame(path: Path, values: Any, rows: Any, columns: Any) -> pd.DataFrame:
    frame = pd.DataFrame(values).set_axis(columns, axis=1).set_axis(rows)
    numbered = list(map(str, rows)) == list(map(str, range(1, len(rows) + 1)))
    return _with_index(path.name, frame.reset_index(drop=True) if numbered else frame)


def _r_tables(path: Path) -> dict[str, tuple[Any, Any, Any]]:
    """Each matrix and data frame, also inside lists, with the names of its rows and columns."""
    import rdata

    # The library fails in many ways on classes that it does not know, and warns of the rest.
    with open_whole(path) as stream, warnings.catch_warnings(action="ignore"):
        try:
            content = stream.read()
            ending = ".rda" if content.startswith(b"RD") else ".rds"
            parsed = rdata.parser.parse_data(content, extension=ending)
            tables = dict(_tables_in("", rdata.conversion.convert(parsed, default_encoding="utf8")))
        except Exception:
            tables = {}
    if not tables:
        raise InputError(
            f"{path.name} is damaged, or holds no plain matrix or data frame. Of a Seurat or "
            "Bioconductor object, save the counts with saveRDS() and the samples with write.csv()."
        )
    return tables


def _tables_in(name: str, item: Any) -> Iterator[tuple[str, tuple[Any, Any, Any]]]:
    if isinstance(item, dict):
        for key, inner in item.items():
            yield from _tables_in(f"{name}${key}".lstrip("$"), inner)
    elif hasattr(item, "Dimnames") and hasattr(item, "p"):
        matrix = sparse.csc_array((item.x, item.i, item.p), shape=tuple(item.Dim))
        matrix.check_format()
        rows, columns = (list(map(str, names)) for names in item.Dimnames)
        yield name, (matrix, rows, columns)
    elif getattr(item, "ndim", 0) == 2:
        frame = item.to_pandas() if hasattr(item, "to_pandas") else pd.DataFrame(item)
        rows, columns = (
            axis + 1 if isinstance(axis, pd.RangeIndex) and not axis.start else axis
            for axis in frame.axes
        )
        yield name, (frame, pd.Index(map(str, rows)), list(map(str, columns)))
