"""What a column of the sample sheet holds: a measurement, or labels."""

import re

import pandas as pd

from engine.data.cells import plain
from engine.data.dataset import FEWEST_COMPARED
from engine.data.samples import as_numbers, one_spelling
from engine.messages import InputError, Note, count

_BATCH = r"batch|plate|^run|run$|lane|flowcell|chip|slide|^lot|^kit|site|cent(er|re)|cage|litter"
DESIGN = re.compile(
    rf"{_BATCH}|stage|grade|group|condition|treat|drug|compound|dose|time|day|week|visit"
    r"|tissue|organ|region|type|class|cluster|cohort|experiment|study|^age|sex|^rep"
)
"""Headings, as `plain` writes them, of columns that describe a study's design, not its subjects."""

_BOUND = r"^[<>≤≥~]=?\s*|\s*(\+|(or|and) (older|over|above|more))$"
_UNIT = r"(?i)(?<=\d)\s*(y|yrs?|years?|months?|weeks?|days?|h|hours?|k?g|[cm]m|%)( old)?$"

MOST_NUMBERED_GROUPS = 12


def measurement(column: pd.Series) -> pd.Series | None:
    """A column's numbers if it measures something, with NaN where it has none, or else None.

    A bound such as '>89' counts as its number. Whole numbers are labels if they are few and
    repeat, or are headed as batches.
    """
    numbers = as_numbers(
        column.str.replace(_BOUND, "", regex=True).map(lambda cell: re.sub(_UNIT, "", cell))
    )
    distinct, words = numbers.nunique(), column[numbers.isna() & (column != "")].nunique()
    if distinct <= max(1, 2 * words):
        return None
    many = distinct > min(MOST_NUMBERED_GROUPS, max(4, numbers.count() / 2))
    batches = re.search(_BATCH, plain(str(column.name)))
    return numbers if (numbers % 1 > 0).any() or (many and not batches) else None


def groupings(sheet: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that could name conditions, with their labels, the likeliest first."""
    found: dict[tuple[bool, bool, int, str], list[str]] = {}
    for name, column in sheet.items():
        sizes = column[column != ""].value_counts()
        large = sizes[sizes >= FEWEST_COMPARED]
        covers = large.sum() >= max(0.9 * sizes.sum(), len(column) / 2)
        if 1 < len(large) <= MOST_NUMBERED_GROUPS and covers and measurement(column) is None:
            unlikely = re.search(rf"{_BATCH}|date|sex|gender", plain(str(name)))
            found[bool(unlikely), as_numbers(column).any(), len(found), str(name)] = sorted(
                large.index
            )
    return {key[-1]: found[key] for key in sorted(found)}


def coded(column: pd.Series, notes: list[Note]) -> pd.DataFrame:
    """A column for a linear model: a measurement as one column, labels as one column each."""
    known = column != ""
    if not known.any():
        raise InputError(f"The covariate '{column.name}' is empty for every sample.")
    numbers = measurement(column)
    kind = count(column[known].nunique(), "group") if numbers is None else "a measurement"
    notes.append(Note(f"Read the covariate '{column.name}' as {kind}"))
    if numbers is not None:
        if len(odd := column[known & as_numbers(column).isna()]):
            read = numbers[odd.index].map("{:g}".format).replace("nan", "missing")
            cells = tuple(f"{sample}: {odd[sample]} as {read[sample]}" for sample in odd.index)
            notes.append(Note(f"Read {count(len(odd), 'cell')} of '{column.name}'", cells, True))
        known = numbers.notna()
    if not known.all():
        fate = "form a group of their own" if numbers is None else "took the mean"
        text = f"Samples with no '{column.name}' {fate}"
        notes.append(Note(text, tuple(column.index[~known]), caution=True))
    if numbers is None:
        return pd.get_dummies(one_spelling(column, notes), dtype=float)
    return (numbers.fillna(numbers.mean()) / numbers.std()).to_frame()
