"""From an expression table and a sample sheet to a checked dataset."""

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.covariates import regress_out
from engine.data.dataset import Dataset, standardise
from engine.data.genes import constant, fill_gaps, most_variable, usable_genes
from engine.data.hierarchy import Hierarchy
from engine.data.parameters import Preparation
from engine.data.samples import as_text, column_named, label_samples, match_samples
from engine.execution import one_blas_thread
from engine.messages import InputError, Note, count, some

MAX_GENES = 25_000
CAUTION_SAMPLES = 20


def prepare(expression: pd.DataFrame, sheet: pd.DataFrame | None, settings: Preparation) -> Dataset:
    """Check and prepare `expression` (genes × samples), with `sheet` indexed by sample.

    Everything that is changed or left out is listed in the dataset's notes.
    """
    notes: list[Note] = []
    samples = _sample_names(expression)
    if sheet is None:
        if settings.by or settings.covariates:
            raise InputError("Conditions and covariates come from a sample sheet. Give one.")
        sheet = pd.DataFrame(index=samples)
    sheet, hierarchy = label_samples(
        match_samples(samples, as_text(sheet), notes), settings.by, notes
    )
    if settings.pair_by:
        settings = settings.model_copy(update={"pair_by": column_named(sheet, settings.pair_by)})
    _check_sizes(hierarchy, settings.min_samples, notes)
    groups = hierarchy.groups if settings.centre_within else np.zeros(len(sheet), dtype=np.int64)

    names = ["" if pd.isna(name) else str(name).strip() for name in expression.index]
    values = _numbers(expression.iloc[:, samples.get_indexer(sheet.index)])
    kept = usable_genes(values, names, groups, notes)
    values, names = values[:, kept], [names[column] for column in kept]
    fill_gaps(values, names, groups, notes)
    large = [leaf for leaf in hierarchy.leaves if leaf.size >= settings.min_samples]
    if settings.top_genes and settings.top_genes < len(names):
        conditions = [leaf.samples for leaf in large or [hierarchy.root]]
        kept = most_variable(values, conditions, settings.top_genes)
        notes.append(Note(f"Kept the {len(kept):,} most variable of {len(names):,} genes"))
        values, names = values[:, kept], [names[column] for column in kept]
    _check_genes(len(names), notes)
    values = np.ascontiguousarray(values)
    for leaf in large:
        if len(flat := np.flatnonzero(constant(values[leaf.samples]))):
            text = f"{leaf.name} has {count(len(flat), 'constant gene')}, with no edges there"
            notes.append(Note(text, tuple(names[column] for column in flat), caution=True))

    adjusted, effects = values, 0
    if settings.covariates:
        with one_blas_thread():
            adjusted, effects = regress_out(values, sheet, settings.covariates, groups, notes)
    prepared = _standardise_within(adjusted, values, groups)
    return Dataset(
        tuple(names), sheet, values, prepared, hierarchy, settings, tuple(notes), effects
    )


def _sample_names(expression: pd.DataFrame) -> pd.Index:
    samples = pd.Index([str(name).strip() for name in expression.columns])
    if samples.has_duplicates:
        repeated = some(f"'{name}'" for name in samples[samples.duplicated()].unique())
        raise InputError(f"The matrix has two columns called {repeated}. Rename or remove one.")
    return samples


def _numbers(expression: pd.DataFrame) -> Floats:
    """The table as samples × genes, or a refusal that names its first bad cell."""
    try:
        values = expression.to_numpy(dtype=np.float64, na_value=np.nan)
        bad = np.isinf(values)
    except (TypeError, ValueError):
        values = expression.apply(pd.to_numeric, errors="coerce").to_numpy(
            np.float64, na_value=np.nan
        )
        bad = ~np.isfinite(values) & expression.notna().to_numpy()
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(
            f"The value of gene '{expression.index[row]}' in sample '{expression.columns[column]}' "
            f"is '{expression.iat[row, column]}', which is not a finite number. Correct it, or "
            "leave the cell empty."
        )
    return values.T


def _check_sizes(hierarchy: Hierarchy, least: int, notes: list[Note]) -> None:
    if hierarchy.root.size < least:
        raise InputError(
            f"A network needs at least {least} samples, and there are {hierarchy.root.size}."
            + "".join(f" {note}." for note in notes if note.caution)
        )
    if hierarchy.levels and all(top.size < least for top in hierarchy.level(1)):
        raise InputError(
            f"No condition of '{hierarchy.levels[0]}' has the {least} samples that a network "
            f"needs: {some(f'{top.name} has {top.size}' for top in hierarchy.level(1))}. "
            "Choose a column with larger groups."
        )
    for low, high, text in [
        (0, least, f"Conditions under {least} samples get no network, but feed their parents"),
        (least, CAUTION_SAMPLES, f"Conditions under {CAUTION_SAMPLES} samples reveal few edges"),
    ]:
        if small := [f"{c.name}: {c.size}" for c in hierarchy if low <= c.size < high]:
            notes.append(Note(text, tuple(small), caution=True))


def _check_genes(genes: int, notes: list[Note]) -> None:
    if genes < 2:
        raise InputError(
            f"A network needs at least 2 genes that vary, and there are {genes}."
            + "".join(f" {note}." for note in notes if note.caution)
        )
    if genes > MAX_GENES:
        raise InputError(
            f"The limit is {MAX_GENES:,} genes, and there are {genes:,}. "
            "Keep the most variable ones, with --top-genes 5000 for example."
        )


def _standardise_within(adjusted: Floats, measured: Floats, groups: Ints) -> Floats:
    """Standardise each group. A gene measured as constant stays so, whatever the adjustment."""
    prepared = np.empty_like(adjusted)
    for group in np.unique(groups):
        rows = groups == group
        prepared[rows] = standardise(adjusted[rows]) * ~constant(measured[rows])
    return prepared
