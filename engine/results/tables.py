"""Any table as CSV, TSV or Excel. The index is left out, and lists are joined by commas."""

import io
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from engine.messages import InputError

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767

_SIGNED_LABEL = re.compile(r"[+-][\w ./+-]*")
"""It starts like a formula, but has no way to call a function or another program."""


def printable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with tuples of names joined by commas, and truth values as 'yes' or 'no'."""
    plain = table.copy()
    for name, column in table.items():
        if column.dtype == bool:
            plain[name] = np.where(column, "yes", "no")
        elif len(column) and isinstance(column.iloc[0], tuple):
            plain[name] = column.map(", ".join)
    return plain


def to_csv(table: pd.DataFrame) -> bytes:
    """For spreadsheets. A cell that one would run as a formula gets an apostrophe in front.

    Other names, such as SEPT2, are written as they are, so that programs read them back.
    """
    text = _delimited(table, ",", _inert)
    # Excel needs the byte-order mark to read UTF-8, and plain ASCII is best left without one.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def to_tsv(table: pd.DataFrame) -> str:
    """For programs: no byte-order mark, and labels such as -/- or +Dox stay as they are."""
    return _delimited(table, "\t", _inert_unless_label)


def to_excel(table: pd.DataFrame) -> bytes:
    """A workbook in which text is typed as text, so that it becomes no date and no formula."""
    from xlsxwriter import Workbook

    if len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
        raise InputError(
            f"Excel holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{len(table):,} and {table.shape[1]:,}. Download it as CSV."
        )
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for at, (name, column) in enumerate(table.items()):
            sheet.write_string(0, at, str(name), bold)
            sheet.set_column(at, at, max(12, len(str(name)) + 4))
            for row, value in enumerate(map(_plain, column.tolist()), 1):
                if isinstance(value, bool):
                    sheet.write_boolean(row, at, value)
                elif isinstance(value, int | float) and math.isfinite(value):
                    sheet.write_number(row, at, value)
                elif value is not None:
                    sheet.write_string(row, at, _whole(str(value), name), text)
        sheet.freeze_panes(1, 0)
    return file.getvalue()


def _delimited(table: pd.DataFrame, separator: str, cell: Callable[[Any], Any]) -> str:
    safe = pd.DataFrame(
        {
            at: column if pd.api.types.is_numeric_dtype(column) else column.map(cell)
            for at, (_, column) in enumerate(table.items())
        }
    )
    header = [cell(str(name)) for name in table.columns]
    return safe.to_csv(sep=separator, index=False, header=header, lineterminator="\n")


def _plain(value: Any) -> Any:
    """A cell as a Python scalar, or None if it is missing."""
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _inert(value: Any) -> Any:
    value = _plain(value)
    formula = isinstance(value, str) and len(value) > 1 and value.lstrip()[:1] in tuple("=+-@")
    return f"'{value}" if formula else value


def _inert_unless_label(value: Any) -> Any:
    return value if isinstance(value, str) and _SIGNED_LABEL.fullmatch(value) else _inert(value)


def _whole(text: str, column: object) -> str:
    if len(text) > EXCEL_CHARACTERS:
        raise InputError(f"A cell of '{column}' is too long for Excel. Download the table as CSV.")
    return text
