"""Read a sample sheet, and find the column that names the matrix's samples."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.data import limits
from engine.data.cells import DoubtfulMark, decimal_mark, is_number, is_text, parse_numbers, plain
from engine.data.names import bridge, spelling
from engine.data.parameters import Reading
from engine.data.samples import as_text, column_named
from engine.messages import InputError, Note, count, some
from engine.reading import portals
from engine.reading.files import format_of
from engine.reading.frames import r_sheet, read_parquet
from engine.reading.rows import Row, all_rows, commonest, distinct_names, extent, read_rows
from engine.reading.table import ANNOTATION

SMALL_BYTES = 2_000_000
_ID = re.compile(r"(?i)id$|sample|mouse|animal|patient|subject|donor")


@dataclass(frozen=True)
class SheetFile:
    """A sample sheet's rows. Only the matrix can tell which of their cells name samples."""

    name: str
    rows: list[Row]
    worksheet: str | None = None
    notes: tuple[Note, ...] = ()

    @cached_property
    def listed(self) -> frozenset[str]:
        """The spelling of every cell that could be a sample's name."""
        if portals.is_cls(self.rows):
            return frozenset()
        cells = {cell for row in self.rows for cell in row.cells}
        return frozenset(spelling(c) for c in cells if c and not ANNOTATION.fullmatch(plain(c)))


def open_sheet(path: Path, worksheet: str | None) -> SheetFile:
    if (kind := format_of(path)) in ("Parquet", "R"):
        frame = read_parquet(path, limits.MAX_TEXT_CELLS) if kind == "Parquet" else r_sheet(path)
        return _of_frame(path.name, frame)
    opened = read_rows(path, worksheet=worksheet)
    first = list(islice(opened.rows, 1))
    if first and portals.is_geo(first[0]):
        described = portals.split_geo(path.name, chain(first, opened.rows))[1]
        return _of_frame(path.name, portals.geo_sheet(described).reset_index())
    rows = all_rows(path.name, chain(first, opened.rows))
    return SheetFile(path.name, rows, opened.worksheet, opened.notes)


def _of_frame(name: str, frame: pd.DataFrame) -> SheetFile:
    cells = [(text := as_text(frame)).columns, *text.to_numpy()]
    return SheetFile(name, [Row(at, "\t".join(row)) for at, row in enumerate(cells, 1)])


def is_sheet(path: Path) -> bool:
    """Whether a small file clearly is a sample sheet: names, labels and few measurements."""
    try:
        if path.stat().st_size > SMALL_BYTES or format_of(path) == "R":
            return False
        if format_of(path) == "text":
            table, described = portals.split_geo(path.name, read_rows(path).rows)
            if described:
                return len(list(islice(table, 2))) < 2
        rows = open_sheet(path, None).rows
    except InputError:
        return False
    columns = [
        set(cells[1:]) - {""} for cells in zip_longest(*(r.cells for r in rows), fillvalue="")
    ]
    numeric = [cells for cells in columns if sum(map(is_number, cells)) > len(cells) / 2]
    measured = sum(len(cells) > min(10, len(rows) / 2) for cells in numeric)
    named = any(len(cells) > 0.9 * (len(rows) - 1) for cells in columns)
    labelled = any(1 < len(cells) <= len(rows) / 2 for cells in columns if cells not in numeric)
    return named and labelled and measured < max(6, len(columns) / 3)


def index_sheet(
    file: SheetFile, samples: Sequence[str], reading: Reading, notes: list[Note]
) -> pd.DataFrame:
    """The sheet as text, indexed by `column`, or by the column that names most of the samples."""
    if portals.is_cls(file.rows):
        classes = portals.cls_classes(file.name, file.rows, len(samples), reading.class_order)
        notes.append(Note(f"Took the classes of {file.name} in the order of the matrix's samples"))
        return pd.DataFrame({"class": classes}, index=pd.Index(samples, name="sample"))
    table = _table(file, _spellings_here(file, samples), notes)
    found = _matches(samples, table.items())
    # Samples called 1, 2, 3 must not be matched to unnamed row numbers while a named column fits.
    best = max(found, key=lambda name: (found[name], not name.startswith("column ")))
    column = column_named(table, reading.sample_column) if reading.sample_column else best
    if not found[column]:
        raise InputError(
            f"The samples of the matrix ({some(samples, 3)}) are not in {file.name}, whose column "
            f"'{column}' starts with {some(table[column], 3)}. Both need the same sample names."
        )
    if unnamed := int((table[column] == "").sum()):
        text = f"Skipped {count(unnamed, 'row')} of {file.name} with no '{column}'"
        notes.append(Note(text, caution=True))
    sheet = as_text(table[table[column] != ""].set_index(column)).rename_axis(column)
    return sheet.assign(**{title: _plain_numbers(cells, notes) for title, cells in sheet.items()})


def _matches(samples: Sequence[str], columns: Iterable[tuple[str, Any]]) -> dict[str, int]:
    """How many samples each column names. Names are bridged only if no column has most of them."""
    wanted, cells = set(map(spelling, samples)), {title: list(own) for title, own in columns}
    found = {title: len(wanted.intersection(map(spelling, own))) for title, own in cells.items()}
    if 2 * max(found.values(), default=0) > len(wanted):
        return found
    varied = [title for title, own in cells.items() if len(set(own)) > len(own) / 10]
    # Ages and row numbers would fit any samples that are numbered.
    first = next((title for title in cells if not title.startswith("column ")), None)
    varied = [t for t in varied if t == first or _ID.search(t) or any(map(is_text, cells[t]))]
    return found | {title: len(bridge(samples, cells[title])) for title in varied[:20]}


def _spellings_here(file: SheetFile, samples: Sequence[str]) -> set[str]:
    """The samples' names as the matrix spells them, and as the sheet's likeliest line does."""
    wanted = set(map(spelling, samples))
    if wanted <= file.listed:
        return wanted
    rows = [row.cells for row in file.rows]
    lines = [*islice(zip_longest(*rows, fillvalue=""), 200), *rows[:3]]
    found = _matches(samples, ((str(at), cells) for at, cells in enumerate(lines)))
    best = lines[int(max(found, key=found.__getitem__))]
    return wanted | set(map(spelling, bridge(samples, best).values()))


def _plain_numbers(column: pd.Series, notes: list[Note]) -> pd.Series:
    """Rewrite a column of numbers such as '1.234,5' or '12.0' as '1234.5' and '12'."""
    filled = list(filter(None, column.tolist()))
    if not all(map(is_number, filled)) or all(map(str.isdecimal, filled)):
        return column
    try:
        mark = decimal_mark(column.name, filled)
    except DoubtfulMark as doubt:
        mark = doubt.otherwise
        notes.append(Note(f"Took the marks in '{column.name}' to set off thousands", caution=True))
    if mark == "point" and all(re.fullmatch(r"-?[\d.]+(?<!\.0)", cell) for cell in filled):
        return column
    numbers, bad = parse_numbers(pa.array(column.tolist(), pa.string()), mark)
    texts = ["" if np.isnan(number) else f"{number:.15g}" for number in numbers]
    return column if bad.any() else pd.Series(texts, column.index, dtype=str)


def _table(file: SheetFile, wanted: set[str], notes: list[Note]) -> pd.DataFrame:
    """The rows under the header, without titles, comments and empty columns."""
    rows = [row.cells for row in file.rows]
    named = [len(wanted.intersection(map(spelling, cells))) for cells in rows]
    if max(named) > max(2, sum(map(bool, named))) and max(named) > len(wanted) / 2:
        top = rows[named.index(max(named)) :]
        notes.append(Note(f"Read {file.name} with its samples in columns"))
        flipped = zip_longest(*top, fillvalue="")
        turned = [Row(at, "\t".join(cells)) for at, cells in enumerate(flipped, 1)]
        return _under_header(file.name, turned, 1, wanted, notes)
    first = next((at for at, found in enumerate(named) if found), len(rows))
    return _under_header(file.name, file.rows, first, wanted, notes)


def _under_header(
    name: str, rows: list[Row], first: int, wanted: set[str], notes: list[Note]
) -> pd.DataFrame:
    """The header is the first of the fullest rows above `first`, the first row of a sample."""
    rows = rows[:first] + [row for row in rows[first:] if not _is_remark(row, wanted)]
    body = [row.cells for row in rows[first:]]
    width = commonest(map(extent, body))
    above = [at for at in range(first) if not rows[at].is_comment] or list(range(first))[-1:]
    filled = {at: sum(map(bool, rows[at].cells[1:])) for at in above}
    only_titles = width > 1 and not any(filled.values())
    if not above or (only_titles and len(rows[above[-1]].cells) >= width):
        notes.append(Note(f"{name} has no header, so its columns are numbered", caution=True))
        start, header = first, [""] * max(map(extent, body))
    else:
        fullest = max(filled.values())
        at = next(at for at in above if filled[at] == fullest or _lacks_corner(rows, at))
        start, header = at + 1, rows[at].cells
        header = [header[0].lstrip("# "), *header[1:]]
        if _lacks_corner(rows, at):
            header = ["", *header]
    cells = []
    for row in rows[start:]:
        if _is_remark(row, wanted) or (start and row.text == rows[start - 1].text):
            continue
        if extent(found := row.cells) > len(header):
            raise InputError(
                f"Line {row.line} of {name} has {extent(found)} cells, but its header has "
                f"{len(header)}. Look for a stray separator, or name every column."
            )
        cells.append((found + [""] * len(header))[: len(header)])
    if not cells:
        raise InputError(f"{name} has no rows under its header.")
    uses = Counter(header)
    if repeated := tuple(title for title, times in uses.items() if title and times > 1):
        notes.append(Note(f"Numbered the headings that {name} repeats", repeated))
    titles = [f"{t} column {at}" if t in repeated else t for at, t in enumerate(header, 1)]
    table = pd.DataFrame(cells, columns=distinct_names(titles), dtype=str)
    return table.loc[:, [bool(title) for title in header] | (table != "").any().to_numpy()]


def _is_remark(row: Row, wanted: set[str]) -> bool:
    """Whether a row is a comment, and not a sample's that starts as one does: mouse '#12'."""
    return row.is_comment and wanted.isdisjoint(map(spelling, row.cells))


def _lacks_corner(rows: list[Row], at: int) -> bool:
    """Whether the row is a header as R writes it, with no cell above the row names."""
    header, below = rows[at].cells, [row.cells for row in rows[at + 1 : at + 20]]
    if not below or rows[at + 1].line > rows[at].line + 1:
        return False
    shorter = extent(header) == max(map(extent, below)) - 1 == commonest(map(len, below)) - 1
    # A title of one cell less is told apart by the real header under it.
    return shorter and not any(ANNOTATION.fullmatch(plain(cell)) for cell in below[0][:1])
