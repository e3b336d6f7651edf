"""Match the samples to the sheet, and read their conditions from it."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd

from engine.data.cells import MISSING, is_number
from engine.data.hierarchy import Hierarchy
from engine.data.limits import MAX_CONDITIONS
from engine.data.names import bridge
from engine.messages import InputError, Note, count, some
from engine.settings import Pairs

MOST_GENOTYPES = 8


def as_text(sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet as trimmed text, with '' for every spelling of an empty cell."""
    text = sheet.astype(object).map(_cell).astype(str).apply(_without_gaps)
    text.index = pd.Index([str(name).strip() for name in sheet.index], name="sample", dtype=str)
    text.columns = [str(name).strip() for name in sheet.columns]
    if text.columns.has_duplicates:
        repeated = some(text.columns[text.columns.duplicated()])
        raise InputError(f"The sample sheet has two columns called {repeated}. Rename one.")
    return text


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    missing = not isinstance(value, str) and pd.isna(value) is True
    return "" if missing else " ".join(str(value).split())


def _without_gaps(column: pd.Series) -> pd.Series:
    """Beside a few labels 'null' is a genotype. A database's NULL stands out by its capitals."""
    gaps = {cell for cell in column.unique() if cell.casefold() in MISSING}
    labels = set(column.unique()) - gaps
    if len(labels) <= MOST_GENOTYPES and not all(map(is_number, labels)):
        gaps -= {"null", "Null", "NULL"} if all(map(str.isupper, labels)) else {"null", "Null"}
    return column.mask(column.isin(gaps), "")


def column_named(sheet: pd.DataFrame, name: str) -> str:
    """The sheet's column of this name, whatever the letter case."""
    if name in sheet.columns:
        return name
    alike = [column for column in sheet.columns if column.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        known = some(sheet.columns, 30) or "none"
        raise InputError(f"The sample sheet has no column '{name}'. Its columns are: {known}.")
    return alike[0]


def match_samples(
    samples: Sequence[str], sheet: pd.DataFrame, in_use: Collection[str], notes: list[Note]
) -> pd.DataFrame:
    """The sheet's row of each sample that has one, under the matrix's name for that sample."""
    rows = bridge(samples, sheet.index)
    if not rows:
        raise InputError(
            f"No sample of the matrix ({some(samples, 3)}) is in the first column of the sample "
            f"sheet ({some(sheet.index, 3)}). The matrix needs genes in rows and samples in "
            "columns, and the sheet needs the samples' names first."
        )
    if bridged := [f"{sample} → {row}" for sample, row in rows.items() if sample != row]:
        text = f"Matched {count(len(bridged), 'sample')} to the sheet by the only name that fits"
        notes.append(Note(text, tuple(bridged)))
    if lost := [sample for sample in samples if sample not in rows]:
        text = f"Left out {count(len(lost), 'sample')} that the sheet does not list"
        notes.append(Note(text, tuple(lost), caution=True))
    if unused := sorted(set(sheet.index) - set(rows.values())):
        text = f"The matrix lacks {count(len(unused), 'sample')} of the sheet"
        notes.append(Note(text, tuple(unused)))
    kept, sheet = sorted(rows), _one_row_each(sheet.drop(index=unused), in_use, notes)
    return sheet.loc[[rows[sample] for sample in kept]].set_axis(pd.Index(kept, name="sample"))


def _one_row_each(sheet: pd.DataFrame, in_use: Collection[str], notes: list[Note]) -> pd.DataFrame:
    """Merge a sample's rows, which need to agree only on the columns `in_use`."""
    if not sheet.index.has_duplicates:
        return sheet
    cells = sheet.mask(sheet == "").groupby(level=0)
    differ = sheet.map(label_key).mask(sheet == "").groupby(level=0).nunique() > 1
    for column in (column_named(sheet, name) for name in in_use):
        if differ[column].any():
            repeated = some(f"'{name}'" for name in differ.index[differ[column]])
            raise InputError(
                f"The sample sheet has rows that disagree for {repeated} in the column "
                f"'{column}'. Keep one each."
            )
    if mixed := tuple(differ.columns[differ.any()]):
        notes.append(Note("Emptied the sheet's cells where a sample's rows disagree", mixed))
    return cells.first().mask(differ).fillna("")


def label_samples(
    sheet: pd.DataFrame, by: Sequence[str], renamed: Pairs, notes: list[Note]
) -> tuple[pd.DataFrame, Hierarchy]:
    """Build the hierarchy from the columns `by`, leaving out samples with no top-level label."""
    levels = tuple(column_named(sheet, name) for name in by)
    if len(set(levels)) < len(levels):
        raise InputError(f"Each column can be one level only, but these repeat: {some(levels)}.")
    sheet = sheet.assign(**{level: one_spelling(sheet[level], notes) for level in levels})
    if renamed:
        sheet = _relabel(sheet, levels, renamed, notes)
    if levels and (unlabelled := sheet[levels[0]] == "").any():
        if unlabelled.all():
            raise InputError(f"The column '{levels[0]}' is empty for every sample of the matrix.")
        text = f"Left out {count(unlabelled.sum(), 'sample')} with no '{levels[0]}'"
        notes.append(Note(text, tuple(sheet.index[unlabelled]), caution=True))
        sheet = sheet[~unlabelled]
    labels = [(*row, "") for row in sheet[list(levels)].to_numpy()]
    hierarchy = Hierarchy(levels, tuple(row[: row.index("")] for row in labels))
    if len(hierarchy) > MAX_CONDITIONS:
        raise InputError(
            f"Grouping by {some(levels)} gives {len(hierarchy):,} conditions, and the limit is "
            f"{MAX_CONDITIONS}. Choose columns that name groups of samples."
        )
    paths = zip(sheet.index, hierarchy.paths, strict=True)
    if partial := [sample for sample, path in paths if len(path) < len(levels)]:
        text = f"Used {count(len(partial), 'sample')} with a lower label missing"
        notes.append(Note(f"{text} at upper levels only", tuple(partial)))
    return sheet, hierarchy


def _relabel(
    sheet: pd.DataFrame, levels: Sequence[str], renamed: Pairs, notes: list[Note]
) -> pd.DataFrame:
    """Rename a label wherever it stands, or only the condition that a path such as a/b names."""
    labels = sorted(set(sheet[list(levels)].to_numpy().ravel()) - {""})
    paths = {c: sheet[list(levels[: at + 1])].agg("/".join, axis=1) for at, c in enumerate(levels)}
    known = {label_key(name) for names in (labels, *paths.values()) for name in set(names)}
    new = {label_key(old): label.strip() for old, label in renamed}
    if unknown := [old for old, _ in renamed if label_key(old) not in known]:
        raise InputError(
            f"No sample in use has the label {some(unknown)} to rename. "
            f"The labels are: {some(labels, 30) or 'none'}."
        )
    notes.append(Note("Renamed conditions", tuple(f"{old} → {label}" for old, label in renamed)))
    columns = {}
    for level, path in paths.items():
        by_path, by_label = (names.map(label_key).map(new.get) for names in (path, sheet[level]))
        columns[level] = by_path.fillna(by_label).fillna(sheet[level]).astype(str).rename(level)
    return sheet.assign(**{level: one_spelling(c, notes) for level, c in columns.items()})


def label_key(label: str) -> str:
    """What labels share if they differ only in case, spaces or a full stop."""
    return unicodedata.normalize("NFKC", label).casefold().replace(" ", "").removesuffix(".")


def as_numbers(column: pd.Series) -> pd.Series:
    """A sheet's column as numbers, with either decimal mark, and NaN for anything else."""
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(numbers.abs() < float("inf"))


def one_spelling(labels: pd.Series, notes: list[Note]) -> pd.Series:
    """Merge labels that differ only in case or spaces, under the commonest spelling."""
    chosen: dict[str, str] = {}
    spellings = {
        label: chosen.setdefault(label_key(label), label)
        for label, _ in Counter(sorted(labels)).most_common()
    }
    if merged := [f"{label} → {to}" for label, to in spellings.items() if label != to]:
        text = f"Merged labels of '{labels.name}' that differ only in case or spaces"
        notes.append(Note(text, tuple(merged)))
    return labels.map(spellings)
