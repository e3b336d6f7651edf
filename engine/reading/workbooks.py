"""Read a tab of an Excel or ODS workbook as lines of text."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from engine.messages import InputError, Note, some
from engine.reading.files import format_of, open_whole, refusing_damage


def worksheets(path: Path) -> tuple[str, ...]:
    """The tabs of a workbook. Any other file has none."""
    if format_of(path) != "workbook":
        return ()
    with refusing_damage(path, CalamineError), open_whole(path) as file:
        return tuple(CalamineWorkbook.from_filelike(file).sheet_names)


def open_worksheet(
    path: Path, wanted: str | None, besides: str | None, notes: list[Note]
) -> CalamineSheet:
    """The tab `wanted`, or else the largest. The tab `besides` is taken only as a last resort."""
    with refusing_damage(path, CalamineError), open_whole(path) as file:
        book = CalamineWorkbook.from_filelike(file)
        names = [n for n in book.sheet_names if not wanted or n.casefold() == wanted.casefold()]
        if not names:
            known = some(book.sheet_names, 30)
            raise InputError(f"{path.name} has no worksheet '{wanted}'. It has: {known}.")
        try:
            sheets = [_load(book, name) for name in [n for n in names if n != besides] or names]
        except CalamineError as error:
            raise InputError(
                f"A worksheet of {path.name} cannot be read: {error}. "
                "Delete any stray cells far from the table, or save it as CSV."
            ) from None
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if others := tuple(other.name for other in sheets if other.height and other is not sheet):
        text = f"Read the largest tab of {path.name}, '{sheet.name}', and left out the others"
        notes.append(Note(text, others, caution=True))
    return sheet


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ODS
        return book.get_sheet_by_name(name, load_merged_cells=False)


def sheet_lines(sheet: CalamineSheet) -> Iterator[tuple[int, str]]:
    """The rows that are not blank, each after its number, with tabs between the cells.

    A cell that is merged down a column stands in each of its rows.
    """
    if not sheet.start:
        return
    merged = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            if 0 <= column - sheet.start[1] < sheet.width:
                merged[top].append((column - sheet.start[1], bottom))
    held: dict[int, tuple[str, int]] = {}
    for at, values in enumerate(sheet.iter_rows()):
        cells = list(map(_shown, values))
        held |= {column: (cells[column], bottom) for column, bottom in merged.get(at, ())}
        for column, (cell, bottom) in held.items():
            if at <= bottom:
                cells[column] = cell
        if any(cells):
            yield at + 1, "\t".join(cells)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return " ".join(str(value).split())


def dated_number(cell: str) -> float | None:
    """The number that a cell's style shows as a date, unless Excel may have made it of typing.

    '1.5' can become the first of May of the year of typing, and '8.45' the first of August 1945.
    """
    try:
        date = datetime.datetime.fromisoformat(f"1899-12-31 {cell}" if cell[2:3] == ":" else cell)
        days = (date - datetime.datetime(1899, 12, 30)) / datetime.timedelta(days=1)
    except (ValueError, TypeError):
        return None
    if 1995 <= date.year <= 2045 or (date.day == 1 and date.year >= 1930) or 1 < days < 2:
        return None
    return days - (days < 61)  # Excel counts a 29 February 1900.
