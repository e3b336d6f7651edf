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
_BATCH_WORD = re.compile(rf"(?i)batch|(^|[\W_])({_BATCH}|run)s?(id|no|nr|number)?([\W_\d]|$)")
"""'Plate no' and 'seq_batch', but not 'platelets' or 'parasites'."""
_UNIT = r"(?i)^(.*?\d)\s*(y|yr|year|month|week|day|h|hour|k?g|[cm]m|%)s?(?: old)?$"
_SIZES = {"y": 8766, "yr": 8766, "year": 8766, "month": 730.5, "week": 168, "day": 24}
_SIZES |= {"kg": 1000, "cm": 10}
"""In hours, grams and millimetres."""
MOST_NUMBERED_GROUPS = 12


def measurement(column: pd.Series) -> pd.Series | None:
    """A column's numbers if it measures something, with NaN where it has none, or else None.

    A bound such as '>89' counts as its number, and '6 months' among years as a half. Whole numbers
    are labels if they are few and repeat, or are headed as batches.
    """
    cells = column.str.replace(_BOUND, "", regex=True)
    number, unit = (part for _, part in cells.str.extract(_UNIT).items())
    numbers = as_numbers(number.fillna(cells))
    distinct, words = numbers.nunique(), column[numbers.isna() & (column != "")].nunique()
    if distinct <= max(1, 2 * words):
        return None
    many = distinct > min(MOST_NUMBERED_GROUPS, max(4, numbers.count() / 2))
    batches = _BATCH_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name)))
    if not (numbers % 1 > 0).any() and (batches or not many):
        return None
    sizes = unit.dropna().map(lambda name: _SIZES.get(name.lower(), 1))
    if sizes.nunique() > 1:
        numbers *= (sizes / sizes.mode()[0]).reindex(numbers.index, fill_value=1)
    return numbers.rename(column.name)


def groupings(sheet: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that could name conditions, with their labels, the likeliest first."""
    found = {}
    for name, column in sheet.items():
        sizes = column[column != ""].value_counts()
        large = sizes[sizes >= FEWEST_COMPARED]
        covers = large.sum() >= max(0.9 * sizes.sum(), len(column) / 2)
        if 1 < len(large) <= MOST_NUMBERED_GROUPS and covers and measurement(column) is None:
            found[str(name)] = sorted(large.index)

    def doubts(name: str) -> tuple[bool, bool]:
        dated = all(re.match(r"\d+[-/.]\w+[-/.]\d+", label) for label in found[name])
        unlikely = re.search(rf"{_BATCH}|date|sex|gender|^sample(id)?$", plain(name))
        return dated or bool(unlikely), as_numbers(sheet[name]).any()

    return {name: found[name] for name in sorted(found, key=doubts)}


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
