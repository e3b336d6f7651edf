"""Numbers as people and programs write them."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Bools, Floats
from engine.messages import InputError

EXCEL_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
    | {"#nv", "#bezug!", "#wert!", "#zahl!", "#nom?", "#nombre!", "#nul!", "#valeur!"}
)
"""In English, German and French."""

MISSING = EXCEL_ERRORS | {"", "na", "n/a", "nan", "null", "<na>", "'--"}
MISSING |= {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"}
"""How R, Excel, pandas, the GDC and cBioPortal write an empty cell."""

NO_SYMBOL = MISSING | {"-", "--", "---"}
"""How annotation says that a probe has no gene."""

NO_NUMBER = NO_SYMBOL | {"–", "—", ".", "?", "none", "n.a.", "nd", "n.d.", "missing", "\\n"}
"""Where a number is due, these mean a gap too. As labels they might mean something."""

_SPACERS = " '’\u00a0\u202f"
_LOOSE = re.compile(rf"[-+−]?(\d[\d.,{_SPACERS}]*|[.,]\d+)(e[-+−]?\d+)?|[-+]?inf", re.IGNORECASE)
_PLAIN = r"(?i)^([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|-inf)$"


def plain(name: str) -> str:
    """A column's name in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark."""
    return _LOOSE.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a gap."""
    return not is_number(cell) and cell.casefold() not in NO_NUMBER


class DoubtfulMark(InputError):
    """A number such as 1,234 could have decimals or thousands. `otherwise` assumes thousands."""

    def __init__(self, message: str, otherwise: str = "point") -> None:
        super().__init__(message)
        self.otherwise = otherwise


def decimal_mark(name: str, cells: Iterable[str]) -> str:
    """'point' or 'comma', from a file's cells. If 1,234 could be either, the user is asked."""
    votes = {"point": 0, "comma": 0}
    doubtful, hundreds = "", False
    for cell in filter(is_number, cells):
        digits = cell.lstrip("+-−")
        if not (marks := [mark for mark in digits if mark in ".,"]):
            hundreds |= len(digits) == 3
        elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
            doubtful = cell
        else:
            groups_thousands = len(marks) > 1 and len(set(marks)) == 1
            votes["point" if (marks[-1] == ".") != groups_thousands else "comma"] += 1
            if sum(votes.values()) > 100:
                break
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful and hundreds:
        raise DoubtfulMark(
            f"In {name}, the mark in '{doubtful}' could set off decimals or thousands. "
            "Say whether the decimal mark is a point or a comma (--decimal-mark).",
            "point" if "," in doubtful else "comma",
        )
    return "comma" if "," in doubtful else "point"


def parse_numbers(cells: pa.Array, mark: str) -> tuple[Floats, Bools]:
    """The cells' values, with NaN for a gap, and which cells are neither finite nor a gap.

    Each step is taken only if the one before left something that is no number.
    """
    for step in (_pointed, _without_gaps, _ungrouped):
        with suppress(pa.ArrowInvalid):
            values = pc.cast(step(cells, mark), pa.float64()).to_numpy(zero_copy_only=False)
            return values, np.isinf(values)
    text = _ungrouped(cells, mark)
    plain = pc.match_substring_regex(text, _PLAIN)
    values = pc.cast(pc.if_else(plain, text, None), pa.float64()).to_numpy(zero_copy_only=False)
    return values, ~plain.fill_null(True).to_numpy(zero_copy_only=False) | np.isinf(values)


def _pointed(cells: pa.Array, mark: str) -> pa.Array:
    """Swap commas and points, if the decimal mark is a comma."""
    if mark == "point":
        return cells
    validity, offsets, data = cells.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(
        cells.type, len(cells), [validity, offsets, swapped], offset=cells.offset
    )


def _without_gaps(cells: pa.Array, mark: str) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(cells)
    gaps = pc.is_in(pc.ascii_lower(trimmed), pa.array(NO_NUMBER))
    return pc.if_else(gaps, None, _pointed(trimmed, mark))


def _ungrouped(cells: pa.Array, mark: str) -> pa.Array:
    """Take out what sets off thousands, and replace typographic minus signs."""
    text = pc.replace_substring(_without_gaps(cells, mark), "−", "-")
    spacer = f"[,{_SPACERS}]"
    grouped = pc.match_substring_regex(text, rf"^[-+]?[1-9]\d{{0,2}}({spacer}\d{{3}})+(\.\d*)?$")
    return pc.if_else(grouped, pc.replace_substring_regex(text, spacer, ""), text)
