"""Read a matrix from delimited text or a worksheet: the layout from its head, then the values."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Bools, Floats, Ints
from engine.data import limits
from engine.data.cells import decimal_mark, is_number, is_text, parse_numbers, plain
from engine.data.genes import SUMMARY
from engine.data.identifiers import share_known
from engine.data.names import spelling
from engine.data.parameters import Reading
from engine.messages import InputError, Note, count
from engine.reading import portals
from engine.reading.measures import WIDEST_LONG
from engine.reading.rows import Row, commonest, distinct_names, extent, head_of, read_rows
from engine.reading.table import ANNOTATION, Table, label_columns
from engine.reading.workbooks import dated_number

BLOCK = 2**22
"""How many characters are parsed at once."""
MOST_FOOTER_ROWS = 10


@dataclass(frozen=True)
class _Head:
    """A table's first rows: its header, rows of text about the columns, and rows of values."""

    header: Row
    names: list[str]
    about: list[Row]
    body: list[Row]


def read_matrix(path: Path, reading: Reading, listed: Collection[str]) -> Table:
    """Read a matrix. `listed` has the spellings of the sample sheet's names."""
    opened = read_rows(path, reading.separator, reading.worksheet, reading.samples_worksheet)
    name, notes = path.name, list(opened.notes)
    rows, described = portals.split_geo(name, opened.rows)
    first = head_of(rows, lambda row: len(row.text))
    if described and len(first) < 2:
        raise InputError(
            f"{name} describes its samples, but has no values. Download the series' supplementary "
            "counts as the matrix, and give this file as the sample sheet."
        )
    gct = portals.gct_shape(name, first)
    head = _find_head(name, first, reading.header_line, gct.sample_rows if gct else 0, notes)

    width = len(head.names)
    # A few thousand cells settle the layout, however wide the table.
    shown = head.body[:: max(1, len(head.body) // max(8, 20_000 // width))]
    columns = list(zip(*(_padded(row, width) for row in shown), strict=True))
    chosen = reading.annotation_columns or (head.names[: gct.label_columns] if gct else ())
    titles = distinct_names(head.names)
    unnamed = {at for at, title in enumerate(head.names) if not title}
    text = sorted({*label_columns(name, titles, columns, chosen, listed), *unnamed})
    numeric = sorted(set(range(width)) - set(text))
    if not numeric:
        raise InputError(
            f"{name} has no columns of numbers under its header, line {head.header.line}. "
            "It needs a row for each gene and a column for each sample, or the reverse."
        )
    cells = (cell for at in numeric for cell in columns[at])
    mark = reading.decimal_mark or decimal_mark(name, cells)

    body = _full_rows(name, chain(head.body, rows), head, notes)
    values, beside, faults, lines = _parse(
        name, body, titles, text, numeric, mark, bool(opened.worksheet)
    )
    if gct:
        gct.check(name, len(values))
    labels = pd.DataFrame(beside, columns=[titles[at] for at in text], dtype=str)
    empty = [titles[at] for at in unnamed if (labels[titles[at]] == "").all()]
    names = [head.names[at] for at in numeric]
    about = {
        row.cells[0]: np.array(_padded(row, width))[numeric] for row in head.about if row.cells[0]
    }
    understood = {
        "header_line": head.header.line,
        "separator": opened.separator,
        "worksheet": opened.worksheet,
        "decimal_mark": mark,
    }
    attributes = pd.DataFrame(about)
    if len(facts := portals.geo_sheet(described)):
        attributes = facts.reindex(names).reset_index(drop=True)
    labels = labels.drop(columns=empty)
    table = Table(values, names, labels, attributes, understood, tuple(notes), faults)
    return _without_footer(name, table, lines, listed)


def _without_footer(name: str, table: Table, lines: Ints, listed: Collection[str]) -> Table:
    """Cut off last rows that are statistics, or that are set apart and named unlike the rest."""
    if table.labels.columns.empty:
        return table
    names = table.labels.iloc[:, 0].tolist()
    end, gaps = len(names), (np.flatnonzero(np.diff(lines) > 1) + 1).tolist()
    apart = [gap for gap in gaps if end - gap <= min(MOST_FOOTER_ROWS, end / 3)]
    above = set(map(_shape, names[: apart[0]])) if apart else set()
    if len(gaps) < end / 4 and len(above) <= 3:
        for gap in reversed(apart):
            own = names[gap:end]
            if not above.isdisjoint(map(_shape, own)) or share_known(own):
                break
            end = gap
    extremes = {"min", "max"} if "min" in map(plain, names[-MOST_FOOTER_ROWS:]) else ()
    while end > 1 and (SUMMARY.fullmatch(names[end - 1]) or plain(names[end - 1]) in extremes):
        end -= 1
    if not (footer := [at for at in range(end, len(names)) if spelling(names[at]) not in listed]):
        return table
    note = Note(f"Left out the rows at the foot of {name}", tuple(names[at] for at in footer))
    kept = np.delete(np.arange(len(names)), footer)
    return replace(table.with_rows(kept), notes=(*table.notes, note))


def _shape(name: str) -> str:
    """How a name is built: 'a0' for both 's01' and 'KO3'."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", name))


def _padded(row: Row, width: int) -> list[str]:
    cells = row.cells[:width]
    return cells + [""] * (width - len(cells))


def _find_head(
    name: str, rows: list[Row], line: int | None, known: int, notes: list[Note]
) -> _Head:
    """Find the header: of the wide rows above the values, the one with most distinct cells.

    The `known` rows under it describe the columns, even if they hold numbers.
    """
    if not rows:
        raise InputError(f"{name} is empty.")
    width = commonest(row.text.rstrip().count("\t") + 1 for row in rows if not row.is_comment)
    limits.check_table(name, 1, width)
    if width < 2:
        raise InputError(
            f"{name} has only one column. Separate its cells by tabs, commas or semicolons."
        )
    start = next((at for at, row in enumerate(rows) if _is_wide(row, width)), 0)
    stop = next((at for at in range(start + 1, len(rows)) if _has_values(rows[at])), start + 1)
    while start + 1 < stop < len(rows) and _is_like(rows[stop - 1], rows[stop]):
        stop -= 1
    if line == 0 or (line is None and _lacks_header(rows[start:])):
        notes.append(Note(f"{name} has no header, so its samples are numbered", caution=True))
        return _Head(Row(0, ""), ["", *(f"sample {n}" for n in range(1, width))], [], rows[start:])
    if line is None:
        above = [at for at in range(start, stop) if _is_wide(rows[at], width)] or [start]
        above = [at for at in above if not rows[at].is_comment] or above
        at = max(above, key=lambda at: len(set(rows[at].cells[1:]) - {""}))
        _require_names(name, rows[at])
    elif (at := next((at for at, row in enumerate(rows) if row.line == line), -1)) < 0:
        raise InputError(f"Line {line} of {name} is blank or too far down to be the header.")
    elif _lacks_header(rows[at:]) and not all(map(str.isdigit, rows[at].cells[1:])):
        raise InputError(f"Line {line} of {name} holds a gene's values. For no header, say line 0.")
    stop = max(stop, at + 1 + known)
    about = [row for row in rows[start:stop] if row is not rows[at] and _is_wide(row, width)]
    about = [row for row in about if not row.is_comment and (line is None or row.line > line)]
    if not (body := rows[stop:]):
        raise InputError(f"{name} has no rows under its header, line {rows[at].line}.")
    if skipped := stop - len(about) - 1:
        notes.append(Note(f"Skipped {count(skipped, 'line')} of titles or comments in {name}"))
    return _Head(rows[at], _column_names(name, rows[at], width), about, body)


def _is_wide(row: Row, width: int) -> bool:
    cells = row.cells
    return extent(cells) >= width - 1 and sum(map(bool, cells)) > width / 2


def _has_values(row: Row) -> bool:
    name, *cells = row.cells[:100]
    if row.is_comment or ANNOTATION.fullmatch(plain(name)):
        return False
    gaps_only = bool(name) and any(cells) and not any(map(is_text, cells))
    return gaps_only or sum(map(is_number, cells)) > min(2, len(cells) / 3)


def _is_like(row: Row, below: Row) -> bool:
    """Whether two rows of a long table have words and numbers in the same places, but for one."""
    pairs = list(zip(row.cells, below.cells, strict=False))
    words = sum(is_text(a) and is_text(b) for a, b in pairs)
    unlike = sum(is_text(a) != is_text(b) for a, b in pairs)
    return words > 1 and unlike <= 1 and any(a == b and is_text(a) for a, b in pairs)


def _lacks_header(rows: list[Row]) -> bool:
    """Whether the first row has values, after a known gene or a name like those below it."""
    corner, *cells = rows[0].cells
    if not any(map(is_number, cells)) or sum(map(is_text, cells)) > len(cells) / 4:
        return False
    alike = [_shape(row.cells[0]) == _shape(corner) for row in rows[1:]]
    numbered = re.search(r"\d", corner) and (is_text(corner) or corner.isdigit())
    like_others = bool(numbered) and sum(alike) > len(alike) / 2
    return like_others or bool(share_known([corner]) or SUMMARY.fullmatch(corner))


def _require_names(name: str, header: Row) -> None:
    corner, *cells = header.cells
    if corner and not ANNOTATION.fullmatch(plain(corner)) and not any(map(is_text, cells)):
        names = list(filter(None, cells))
        numbered = len(set(names)) == len(names) and all(map(str.isdigit, names))
        if not numbered or corner.isdigit() or share_known([corner]):
            raise InputError(
                f"Line {header.line} of {name} holds values where the columns' names should be. "
                "Add a header, or say that there is none (--header-line 0) or that this is it."
            )


def _column_names(name: str, header: Row, width: int) -> list[str]:
    names = header.cells
    names = names[: extent(names)]
    names[0] = names[0].lstrip("# ")
    if len(names) == width - 1:
        corner = plain(names[0])
        if not corner or (ANNOTATION.fullmatch(corner) and len(header.cells) >= width):
            raise InputError(f"Column {width} of {name} has no name on line {header.line}.")
        # R writes no cell above the row names.
        return ["", *names]
    return names


def _full_rows(name: str, rows: Iterable[Row], head: _Head, notes: list[Note]) -> Iterator[Row]:
    """The rows of values, each with exactly the header's number of cells."""
    width, skipped = len(head.names), []
    for row in rows:
        found = row.text.count("\t") + 1
        if row.is_comment or row.text == head.header.text or _is_remark(row, found, width):
            skipped.append(f"line {row.line}")
        elif found == width:
            yield row
        elif found > width and extent(cells := row.cells) <= width:
            yield Row(row.line, "\t".join(cells[:width]))
        else:
            raise InputError(
                f"Line {row.line} of {name} has {count(found, 'cell')}, but its header on line "
                f"{head.header.line} calls for {width}. Look for a lost or stray separator."
            )
    if skipped:
        notes.append(Note(f"Skipped comments or repeated headers in {name}", tuple(skipped)))


def _is_remark(row: Row, found: int, width: int) -> bool:
    """Whether a row is words and no values, as a footnote is."""
    if found < width / 2:
        return " " in row.text.strip() and not any(map(is_number, row.cells[1:]))
    words = row.text.rstrip()
    return "\t" not in words and " " in words


def _parse(
    name: str,
    rows: Iterator[Row],
    titles: list[str],
    text: list[int],
    numeric: list[int],
    mark: str,
    styled: bool,
) -> tuple[Floats, list[list[str]], dict[tuple[int, int], str], Ints]:
    """The values, each row's cells of text, the first fault of each row and column, and the lines.

    Arrow splits and converts a block at a time. The values gather in one growing buffer, since
    joining blocks would hold them twice.
    """
    buffer, labels, faults = bytearray(), list[list[str]](), {}
    lines = []
    is_numeric = np.isin(np.arange(len(titles)), numeric)
    for block in _blocks(rows):
        lines.append(np.array([row.line for row in block]))
        if len(numeric) > WIDEST_LONG:
            limits.check_table(name, len(labels) + len(block), len(numeric))
        limits.check_limit(name, len(labels) * len(text), limits.MAX_TEXT_CELLS, "cells of text")
        cells = pc.split_pattern(pa.array([row.text for row in block]), "\t").flatten()
        words = pc.utf8_trim_whitespace(cells.filter(pa.array(np.tile(~is_numeric, len(block)))))
        labels += words.to_numpy(zero_copy_only=False).reshape(len(block), len(text)).tolist()
        cells = cells.filter(pa.array(np.tile(is_numeric, len(block))))
        values, bad = parse_numbers(cells, mark)
        values, bad = values.copy(), bad & ~np.isneginf(values)
        for at in np.flatnonzero(bad) if styled else ():
            if (number := dated_number(cells[at].as_py())) is not None:
                values[at], bad[at] = number, False
        for row, column in _firsts(bad.reshape(len(block), -1)):
            cell = cells[row * len(numeric) + column].as_py().strip()[:40]
            faults[len(labels) - len(block) + row, column] = (
                f"Line {block[row].line} of {name} has '{cell}' in the column "
                f"'{titles[numeric[column]]}', which is not a finite number with a decimal "
                f"{mark}. Correct it, empty the cell, or name that column as annotation."
            )
        buffer += values.data
    if not labels:
        raise InputError(f"{name} has no rows of values.")
    values = np.frombuffer(buffer).reshape(len(labels), len(numeric))
    return values, labels, faults, np.concatenate(lines)


def _firsts(bad: Bools) -> list[tuple[int, int]]:
    rows, columns = (np.flatnonzero(bad.any(axis=axis)).tolist() for axis in (1, 0))
    across = zip(rows, bad[rows].argmax(axis=1), strict=True)
    return sorted({*across, *zip(bad[:, columns].argmax(axis=0), columns, strict=True)})


def _blocks(rows: Iterator[Row]) -> Iterator[list[Row]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        size += len(row.text) + 100
        if size > BLOCK:
            yield block
            block, size = [], 0
    if block:
        yield block
