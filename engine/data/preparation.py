"""From an expression table and a sample sheet to a checked dataset."""

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.covariates import regress_out
from engine.data.dataset import Dataset, standardise
from engine.data.filters import filter_samples, measured_samples
from engine.data.genes import constant, fill_gaps, gene_rows, members, usable_genes
from engine.data.hierarchy import Hierarchy
from engine.data.identifiers import match_rate, to_symbols
from engine.data.limits import MAX_MEASURED_GENES, MAX_SAMPLES, check_limit
from engine.data.nesting import cluster_parents, nest, with_levels
from engine.data.parameters import Preparation
from engine.data.samples import as_text, column_named, label_samples, match_samples
from engine.data.scale import normal_scores, rescale
from engine.data.selection import listed_genes, select_genes
from engine.execution import one_blas_thread
from engine.messages import InputError, Note, count, some

CAUTION_SAMPLES = 20
LARGEST_VALUE = 1e30


def prepare(expression: pd.DataFrame, sheet: pd.DataFrame | None, settings: Preparation) -> Dataset:
    """Check and prepare `expression` (genes × samples), with `sheet` indexed by sample.

    Everything that is changed or left out is listed in the dataset's notes.
    """
    notes: list[Note] = []
    expression = expression.set_axis(_sample_names(expression), axis=1)
    check_limit("The matrix", len(expression), MAX_MEASURED_GENES, "genes")
    check_limit("The matrix", len(expression.columns), MAX_SAMPLES, "samples")
    _require_genes(len(expression), notes)
    sheet, hierarchy = _samples(expression, sheet, settings, notes)
    if settings.pair_by:
        settings = settings.model_copy(update={"pair_by": column_named(sheet, settings.pair_by)})
    groups = hierarchy.groups if settings.centre_within else np.zeros(len(sheet), dtype=np.int64)
    large = [leaf for leaf in hierarchy.leaves if leaf.size >= settings.min_samples]
    conditions = [condition.samples for condition in large or [hierarchy.root]]

    names = ["" if pd.isna(name) else str(name).strip() for name in expression.index]
    rows = gene_rows(names, notes)
    _require_genes(len(rows), notes)
    values = _numbers(expression, rows, expression.columns.get_indexer(sheet.index))
    names = to_symbols([names[row] for row in rows], settings, notes)
    rescaled = rescale(values, sheet.index, conditions, groups, settings, notes)
    candidates = rescaled.expressed & listed_genes(names, settings, notes)
    kept = usable_genes(values, names, candidates, groups, notes)
    kept = select_genes(values, kept, sheet, hierarchy, conditions, settings, notes)
    _require_genes(len(kept), notes)
    names = [names[column] for column in kept]
    values = fill_gaps(np.ascontiguousarray(values[:, kept]), names, groups, notes)
    notes.append(match_rate(names))
    for leaf in large:
        if len(flat := np.flatnonzero(constant(values[leaf.samples]))):
            text = f"{leaf.name} has {count(len(flat), 'constant gene')}, with no edges there"
            notes.append(Note(text, tuple(names[column] for column in flat), caution=True))

    adjusted, effects = values, 0
    if settings.covariates:
        with one_blas_thread():
            adjusted, effects = regress_out(values, sheet, settings.covariates, groups, notes)
    if settings.cluster_conditions:
        hierarchy = nest(hierarchy, cluster_parents(values, hierarchy), notes)
    if rescaled.noise:
        adjusted = rescaled.noise.even_out(adjusted, kept, groups)
    if settings.transform == "rank":
        adjusted = normal_scores(adjusted, groups)
        notes.append(Note("Replaced each gene's values by the normal scores of their ranks"))
    prepared = _standardise_within(adjusted, values, groups)
    if settings.parents:
        hierarchy = nest(hierarchy, settings.parents, notes)
    sheet = with_levels(sheet, hierarchy)
    _note_sizes(hierarchy, settings.min_samples, notes)
    return Dataset(
        tuple(names), sheet, values, prepared, hierarchy, settings, tuple(notes), effects
    )


def _samples(
    expression: pd.DataFrame, sheet: pd.DataFrame | None, settings: Preparation, notes: list[Note]
) -> tuple[pd.DataFrame, Hierarchy]:
    """The sheet of the samples to use, sorted by name, and their conditions."""
    if sheet is None:
        if settings.by or settings.covariates or settings.where:
            raise InputError("Conditions and covariates come from a sample sheet. Give one.")
        sheet = pd.DataFrame(index=expression.columns)
    sheet = match_samples(list(expression.columns), as_text(sheet), notes)
    sheet = measured_samples(expression, filter_samples(sheet, settings, notes), notes)
    sheet, hierarchy = label_samples(sheet, settings.by, settings.relabel, notes)
    _check_sizes(hierarchy, sheet.index, settings, notes)
    return sheet, hierarchy


def _sample_names(expression: pd.DataFrame) -> pd.Index:
    samples = pd.Index([str(name).strip() for name in expression.columns])
    if samples.empty:
        raise InputError("The matrix has no samples. It needs a column for each.")
    if samples.has_duplicates:
        repeated = some(f"'{name}'" for name in samples[samples.duplicated()].unique())
        raise InputError(f"The matrix has two columns called {repeated}. Rename or remove one.")
    return samples


def _numbers(expression: pd.DataFrame, rows: Ints, columns: Ints) -> Floats:
    """A copy of those cells as samples × genes, or a refusal that names the first bad one."""
    try:
        values = expression.to_numpy(dtype=np.float64)[np.ix_(rows, columns)]
        bad = (values > LARGEST_VALUE) | (values < -LARGEST_VALUE)
    except (TypeError, ValueError):
        cells = expression.iloc[rows, columns]
        numbers = cells.apply(pd.to_numeric, errors="coerce")
        values = np.array(numbers.to_numpy(np.float64, na_value=np.nan), order="C")
        bad = ~(np.abs(values) <= LARGEST_VALUE) & cells.notna().to_numpy()
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        row, column = rows[row], columns[column]
        raise InputError(
            f"The value of gene '{expression.index[row]}' in sample '{expression.columns[column]}' "
            f"is '{expression.iat[row, column]}', which is not a finite number of a usable size. "
            "Correct it, or leave the cell empty."
        )
    return values.T


def _check_sizes(
    hierarchy: Hierarchy, samples: pd.Index, settings: Preparation, notes: list[Note]
) -> None:
    least, regrouped = settings.min_samples, settings.parents or settings.cluster_conditions
    if hierarchy.root.size < least:
        raise InputError(
            f"A network needs at least {least} samples, and there are {len(samples)} "
            f"({some(samples)})." + "".join(f" {note}." for note in notes if note.caution)
        )
    if hierarchy.levels and not regrouped and all(top.size < least for top in hierarchy.level(1)):
        raise InputError(
            f"No condition of '{hierarchy.levels[0]}' has the {least} samples that a network "
            f"needs: {some(f'{top.name} has {top.size}' for top in hierarchy.level(1))}. "
            "Choose a column with larger groups."
        )


def _note_sizes(hierarchy: Hierarchy, least: int, notes: list[Note]) -> None:
    for low, high, text in [
        (0, least, f"Conditions under {least} samples get no network, but feed their parents"),
        (least, CAUTION_SAMPLES, f"Conditions under {CAUTION_SAMPLES} samples reveal few edges"),
    ]:
        if small := [f"{c.name}: {c.size}" for c in hierarchy if low <= c.size < high]:
            notes.append(Note(text, tuple(small), caution=True))


def _require_genes(genes: int, notes: list[Note]) -> None:
    if genes < 2:
        raise InputError(
            f"A network needs at least 2 genes that vary, and there are {genes}."
            + "".join(f" {note}." for note in notes if note.caution)
        )


def _standardise_within(adjusted: Floats, measured: Floats, groups: Ints) -> Floats:
    """Standardise each group. A gene measured as constant stays so, whatever the adjustment."""
    prepared = np.empty_like(adjusted)
    for rows in members(groups):
        prepared[rows] = standardise(adjusted[rows]) * ~constant(measured[rows])
    return prepared
