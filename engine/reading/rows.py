"""Delimited text and worksheets as one kind of thing: numbered rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path
from typing import NamedTuple, TypeVar

from engine.data import limits
from engine.data.cells import EXCEL_ERRORS
from engine.messages import InputError, Note
from engine.reading.files import format_of, read_lines
from engine.reading.workbooks import open_worksheet, sheet_lines

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
HEAD = 200
"""How many rows decide a file's layout."""

_ERRORS = "|".join(map(re.escape, EXCEL_ERRORS))
_COMMENT = re.compile(rf"\s*(?!(?i:{_ERRORS})(\W|$))(#|!|\^[A-Za-z]|//|```|sep=)")
_BLANK = re.compile(r"[\s\x1a]*")

Item = TypeVar("Item")


class Row(NamedTuple):
    """A row that is not blank: its line in the file, and its cells joined by tabs."""

    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("\t")]

    @property
    def is_comment(self) -> bool:
        return _COMMENT.match(self.text) is not None


@dataclass(frozen=True)
class Rows:
    """A file's rows, to be read once, and the separator or worksheet that gave them."""

    rows: Iterator[Row]
    separator: str | None = None
    worksheet: str | None = None
    notes: tuple[Note, ...] = ()


def read_rows(
    path: Path,
    separator: str | None = None,
    worksheet: str | None = None,
    besides: str | None = None,
) -> Rows:
    """Open a table. In a workbook it is the `worksheet`, or else the largest `besides` another."""
    kind = format_of(path)
    if kind == "workbook":
        notes: list[Note] = []
        sheet = open_worksheet(path, worksheet, besides, notes)
        return Rows(starmap(Row, sheet_lines(sheet)), None, sheet.name, tuple(notes))
    if kind == "archive":
        raise InputError(f"{path.name} holds several files or none. Unpack it; give one file.")
    if kind != "text":
        raise InputError(f"{path.name} is in {kind} format. Give this table as CSV, TSV or Excel.")
    lines = read_lines(path)
    head = head_of(lines, lambda line: len(line[1]))
    separator = separator or _separator([line for _, line in head])
    return Rows(_split(path.name, chain(head, lines), SEPARATORS[separator]), separator)


def head_of(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    """Take the first lines or rows: fewer, if they are very long."""
    head, total = [], 0
    for item in items:
        head.append(item)
        total += size(item)
        if len(head) == HEAD or total > 3 * limits.MAX_LINE_LENGTH:
            break
    return head


def all_rows(name: str, rows: Iterable[Row]) -> list[Row]:
    """The whole of a table of text, which must not be empty."""
    kept, cells = [], 0
    for row in rows:
        cells += row.text.count("\t") + 1
        limits.check_limit(name, cells, limits.MAX_TEXT_CELLS, "cells")
        kept.append(row)
    if not kept:
        raise InputError(f"{name} is empty.")
    return kept


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def commonest(numbers: Iterable[int]) -> int:
    """The most frequent number: the largest if several are, and 0 if there is none."""
    uses = Counter(numbers)
    return max(uses, key=lambda number: (uses[number], number), default=0)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Call blank and repeated column names by their position."""
    first = {name: at for at, name in reversed(list(enumerate(names)))}
    return [
        name if name and first[name] == at else f"{name} column {at + 1}".strip()
        for at, name in enumerate(names)
    ]


def _separator(head: list[str]) -> str:
    """The mark that cuts most lines into equally many cells, give or take a corner cell."""
    lines = [line for line in head if not _COMMENT.match(line)][-20:]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "tab"
    unquoted = ["".join(line.split('"')[::2]) for line in lines]

    def agreeing(name: str) -> tuple[bool, int]:
        marks = [line.count(SEPARATORS[name]) for line in unquoted]
        usual = commonest(filter(None, marks))
        common = 2 * sum(map(bool, marks)) >= len(lines)
        return common, sum(found > 0 and found in (usual, usual - 1) for found in marks)

    best = max(["semicolon", "comma", "bar"], key=agreeing)
    if agreeing(best)[0]:
        return best
    return "space" if agreeing("space")[0] else "tab"


def _split(name: str, lines: Iterator[tuple[int, str]], mark: str) -> Iterator[Row]:
    numbered = ((number, line.replace("\0", "")) for number, line in lines)
    for number, line in numbered:
        if mark == " ":
            line = " ".join(line.split())
        if '"' not in line or line.startswith("#"):
            text = _tabbed(line, mark)
        elif line.count('"') == 2 and line[0] == '"' and (cut := line.find(f'"{mark}', 1)) > 0:
            # R quotes only the row's name, and the csv module is slow on the numbers after it.
            text = line[1:cut].replace("\t", " ") + _tabbed(line[cut + 1 :], mark)
        else:
            cells = _quoted_cells(chain([line], (f" {later}" for _, later in numbered)), mark)
            if cells is None:
                raise InputError(f'Line {number} of {name} opens a quote (") that never closes.')
            text = "\0".join(cells).replace("\t", " ").replace("\0", "\t")
        if not _BLANK.fullmatch(text):
            yield Row(number, text)


def _tabbed(line: str, mark: str) -> str:
    return line if mark == "\t" else line.replace("\t", " ").replace(mark, "\t")


def _quoted_cells(lines: Iterator[str], mark: str) -> list[str] | None:
    """The first record, which may go on over several lines, or None if it never ends."""
    try:
        cells = next(csv.reader(chain(lines, ["\0"]), delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return None
    return None if cells[-1].endswith("\0") else cells
