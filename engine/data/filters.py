"""Decide which samples are used."""

import operator
import re
from collections import defaultdict

import pandas as pd

from engine.data.names import spelling
from engine.data.parameters import Preparation
from engine.data.samples import as_numbers, column_named, label_key
from engine.messages import InputError, Note, count, some

_FILTER = re.compile(r"(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*)")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def columns_in_use(settings: Preparation) -> list[str]:
    """The columns of the sheet that the settings name."""
    filtered = [parts[1] for text in settings.where if (parts := _FILTER.fullmatch(text.strip()))]
    single = (settings.pair_by, settings.survival_time, settings.survival_event)
    return [*settings.by, *settings.covariates, *filtered, *filter(None, single)]


def filter_samples(sheet: pd.DataFrame, settings: Preparation, notes: list[Note]) -> pd.DataFrame:
    """The samples that pass every filter and are not excluded.

    Two filters `column=label` on one column allow either label.
    """
    passes = pd.Series(True, index=sheet.index)
    allowed: dict[str, pd.Series] = defaultdict(lambda: pd.Series(False, index=sheet.index))
    for text in settings.where:
        if not (parts := _FILTER.fullmatch(text.strip())):
            raise InputError(
                f"'{text}' is not a filter. Write column=label, column=one|another, "
                "column!=label or column>=number."
            )
        column, sign, wanted = column_named(sheet, parts[1]), parts[2], parts[3]
        if sign in _ORDERS:
            passes &= _compared(sheet[column], sign, wanted)
        elif sign == "!=":
            passes &= ~_labelled(sheet[column], wanted)
        else:
            allowed[column] |= _labelled(sheet[column], wanted)
    for matches in allowed.values():
        passes &= matches
    excluded = sheet.index.isin(_excluded(sheet.index, settings.exclude_samples))
    for left, why in [(excluded, "as asked"), (~passes & ~excluded, "by the filters")]:
        if left.any():
            text = f"Left out {count(left.sum(), 'sample')} {why}"
            notes.append(Note(text, tuple(sheet.index[left])))
    if not (kept := passes & ~excluded).any():
        raise InputError("The filters and exclusions leave no sample. Loosen them.")
    return sheet[kept]


def _labelled(column: pd.Series, wanted: str) -> pd.Series:
    keys = column.map(label_key)
    whole = keys.eq(label_key(wanted)).any()  # A label may itself hold a bar or a quote.
    labels = [wanted] if whole else [label.strip(" '\"") for label in wanted.split("|")]
    if unknown := [label for label in labels if label and not keys.eq(label_key(label)).any()]:
        raise InputError(
            f"No sample has '{unknown[0]}' in the column '{column.name}'. "
            f"It holds: {some(sorted(set(column) - {''}), 30)}."
        )
    return keys.isin(list(map(label_key, labels)))


def _compared(column: pd.Series, sign: str, wanted: str) -> pd.Series:
    numbers, bound = as_numbers(column), as_numbers(pd.Series([wanted])).iloc[0]
    if pd.isna(bound):
        raise InputError(f"The filter on '{column.name}' needs a number after {sign}.")
    if len(words := column[numbers.isna() & (column != "")]):
        raise InputError(
            f"'{column.name}' cannot be compared with a number, as sample {words.index[0]} has "
            f"'{words.iloc[0]}' there. Correct it, or filter by labels."
        )
    return _ORDERS[sign](numbers, bound)


def _excluded(samples: pd.Index, names: tuple[str, ...]) -> list[str]:
    spellings, found = samples.map(spelling), []
    for name in names:
        alike = [name] if name in samples else list(samples[spellings == spelling(name)])
        if len(alike) != 1:
            raise InputError(
                f"There is no sample '{name}' to leave out. The samples are: {some(samples)}."
            )
        found += alike
    return found


def measured_samples(
    expression: pd.DataFrame, sheet: pd.DataFrame, notes: list[Note]
) -> pd.DataFrame:
    """Leave out the samples that are all zeros, or have under half the usual number of values."""
    known = expression.count()[sheet.index]
    zeros = expression.eq(0).sum()[sheet.index]
    failed = (known < known.median() / 2) | (zeros == known)
    if failed.all():
        raise InputError("The matrix holds only zeros and empty cells for these samples.")
    if failed.any():
        text = f"Left out {count(failed.sum(), 'sample')} with only zeros or mostly missing values"
        notes.append(Note(text, tuple(sheet.index[failed]), caution=True))
    return sheet[~failed]
