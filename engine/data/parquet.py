"""Read tables from Parquet."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine.data import limits
from engine.data.files import refusing_damage
from engine.data.parameters import Reading
from engine.data.rows import HEAD, distinct_names
from engine.data.samples import as_text
from engine.data.table import Table, label_columns
from engine.messages import InputError


def read_frame(path: Path, most_cells: int) -> pd.DataFrame:
    """A Parquet file, with any index that pandas stored in it as its first columns."""
    with refusing_damage(path, pa.ArrowException), pq.ParquetFile(path) as file:
        meta = file.metadata
        size = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
        limits.check_limit(path.name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
        limits.check_limit(path.name, meta.num_rows * meta.num_columns, most_cells, "values")
        frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
    if frame.empty:
        raise InputError(f"{path.name} is empty.")
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        index = frame.index.to_frame(index=False).rename(columns={0: ""})
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
    return frame.set_axis(distinct_names([str(name).strip() for name in frame.columns]), axis=1)


def read_parquet(path: Path, reading: Reading, listed: Collection[str]) -> Table:
    frame = read_frame(path, limits.MAX_VALUES)
    limits.check_table(path.name, *frame.shape)
    shown = frame.head(max(8, min(HEAD, 20_000 // frame.shape[1]))).to_numpy(dtype=object)
    columns = [["" if pd.isna(cell) else str(cell) for cell in column] for column in shown.T]
    text = label_columns(path.name, list(frame), columns, reading.annotation_columns, listed)
    numbers = frame.drop(columns=frame.columns[text])
    values = np.empty(numbers.shape, order="F")
    for at, (title, column) in enumerate(numbers.items()):
        try:
            values[:, at] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(
                f"The column '{title}' of {path.name} is not all numbers. "
                "Correct it, or name it as annotation."
            ) from None
    return Table(values, list(numbers), as_text(frame.iloc[:, text]).reset_index(drop=True))
