"""From an expression table and a sample sheet to a checked dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.confounders import confounders
from engine.data.covariates import design_matrix, regress_out
from engine.data.dataset import FEWEST_COMPARED, FEWEST_POOLED, Dataset, standardise
from engine.data.filters import columns_in_use, filter_samples, measured_samples
from engine.data.genes import constant, fill_gaps, gene_rows, members, usable_genes
from engine.data.hierarchy import Hierarchy
from engine.data.identifiers import match_rate, summed_transcripts, to_symbols
from engine.data.limits import MAX_MEASURED_GENES, MAX_SAMPLES, check_limit
from engine.data.nesting import cluster_parents, nest, with_levels
from engine.data.parameters import Preparation
from engine.data.robust import normal_scores, repair
from engine.data.samples import as_text, label_samples, match_samples
from engine.data.scale import rescale
from engine.data.selection import left_out, listed_genes, named_genes, select_genes
from engine.data.single_cells import holds_cells, sum_cells
from engine.data.subjects import averaged, find_subjects, merged_sheet
from engine.execution import one_blas_thread
from engine.messages import InputError, Note, count, some

CAUTION_SAMPLES = 20
LARGEST_VALUE = 1e30


@one_blas_thread()
def prepare(expression: pd.DataFrame, sheet: pd.DataFrame | None, settings: Preparation) -> Dataset:
    """Check and prepare `expression` (genes × samples), with `sheet` indexed by sample.

    Everything that is changed or left out is listed in the dataset's notes.
    """
    notes: list[Note] = []
    expression = expression.set_axis(_sample_names(expression), axis=1)
    check_limit("The matrix", len(expression), MAX_MEASURED_GENES, "genes")
    check_limit("The matrix", len(expression.columns), MAX_SAMPLES, "samples")
    _require_genes(len(expression), notes)
    sheet = _samples(expression, sheet, settings, notes)
    if holds_cells(expression, sheet, settings):
        cells = expression.columns.get_indexer(sheet.index)
        counts = _numbers(expression, np.arange(len(expression)), cells, notes)
        sums, sheet, settings = sum_cells(counts, sheet, settings, notes)
        expression = pd.DataFrame(sums.T, expression.index, sheet.index, copy=False)
    sheet = measured_samples(expression, sheet, notes)
    sheet, hierarchy = label_samples(sheet, settings.by, settings.relabel, notes)
    _check_sizes(hierarchy, sheet.index, settings, notes)
    names = ["" if pd.isna(name) else str(name).strip() for name in expression.index]
    rows = gene_rows(names, notes)
    _require_genes(len(rows), notes)
    values = _numbers(expression, rows, expression.columns.get_indexer(sheet.index), notes)
    ids = [names[row] for row in rows]
    values, names = summed_transcripts(values, ids, to_symbols(ids, settings, notes), notes)
    compared = _large_leaves(hierarchy, settings.min_samples, FEWEST_COMPARED)
    rescaled = rescale(values, sheet.index, compared, hierarchy.groups, settings, notes)

    expressed = np.flatnonzero(rescaled.expressed)
    found = find_subjects(values, expressed, sheet, hierarchy.groups, settings, notes)
    subjects, rows, settings = found.numbers, found.rows, found.settings
    design = design_matrix(sheet, settings.covariates, notes)
    if len(first := np.unique(rows, return_index=True)[1]) < len(rows):
        values, design, subjects = averaged(values, rows), averaged(design, rows), subjects[first]
        sheet = merged_sheet(sheet, rows, notes)
        hierarchy = Hierarchy(hierarchy.levels, tuple(hierarchy.paths[row] for row in first))
        if rescaled.depths is not None:
            rescaled = replace(rescaled, depths=averaged(rescaled.depths[:, None], rows)[:, 0])

    groups = hierarchy.groups if settings.centre_within else np.zeros(len(sheet), dtype=np.int64)
    added = named_genes(names, settings.add_genes, settings, notes)
    passing = {"unlisted": listed_genes(names, settings, notes) | added}
    passing["unexpressed"] = rescaled.expressed | added
    candidates = passing["unlisted"] & passing["unexpressed"]
    usable = usable_genes(values, names, candidates, groups, notes)
    conditions = _large_leaves(hierarchy, settings.min_samples)
    kept = select_genes(values, usable, sheet, subjects, hierarchy, conditions, settings, notes)
    kept = usable[np.isin(usable, kept) | added[usable]]
    for reason, columns in (("unusable", usable), ("unselected", kept)):
        passing[reason] = np.isin(np.arange(len(names)), columns)
    _require_genes(len(kept), notes)
    genes = [names[column] for column in kept]
    values = fill_gaps(np.ascontiguousarray(values[:, kept]), genes, groups, notes)
    notes.append(match_rate(genes))

    adjusted, effects = values.copy(), 0
    if settings.covariates:
        adjusted, effects = regress_out(values, design, settings.covariates, groups, notes)
    if settings.transform != "none":
        measured = pd.DataFrame(values, sheet.index, genes, copy=False)
        repair(adjusted, measured, rescaled.of_genes(kept), hierarchy, notes)
    if settings.transform == "rank":
        notes.append(Note("Replaced each gene's values by the normal scores of their ranks"))
    for rows in members(groups):
        own = normal_scores(adjusted[rows]) if settings.transform == "rank" else adjusted[rows]
        adjusted[rows] = standardise(own) * ~constant(values[rows])
    _note_silent(adjusted, genes, hierarchy, settings.min_samples, notes)

    if settings.cluster_conditions:
        hierarchy = nest(hierarchy, cluster_parents(values, hierarchy), notes)
    hierarchy = nest(hierarchy, settings.parents, notes)
    _note_sizes(hierarchy, settings.min_samples, notes)
    dataset = Dataset(
        tuple(genes),
        with_levels(sheet, hierarchy),
        values,
        adjusted,
        subjects,
        hierarchy,
        settings,
        tuple(notes),
        effects,
        0 if settings.select_by == "variability" else len(usable),
        left_out=left_out(names, passing),
    )
    notes += [factor.note(settings.covariates) for factor in confounders(dataset)]
    return replace(dataset, notes=tuple(notes))


def _large_leaves(hierarchy: Hierarchy, *sizes: int) -> list[Ints]:
    """The samples of the leaves that have the first of these sizes that any has, or else all."""
    large = ([leaf.samples for leaf in hierarchy.leaves if leaf.size >= size] for size in sizes)
    return next(filter(None, large), [hierarchy.root.samples])


def _samples(
    expression: pd.DataFrame, sheet: pd.DataFrame | None, settings: Preparation, notes: list[Note]
) -> pd.DataFrame:
    """The sheet of the samples that pass the filters, sorted by name."""
    if sheet is None:
        if settings.by or settings.covariates or settings.where:
            raise InputError("Conditions and covariates come from a sample sheet. Give one.")
        sheet = pd.DataFrame(index=expression.columns)
    sheet = match_samples(list(expression.columns), as_text(sheet), columns_in_use(settings), notes)
    return filter_samples(sheet, settings, notes)


def _sample_names(expression: pd.DataFrame) -> pd.Index:
    samples = pd.Index([str(name).strip() for name in expression.columns])
    if samples.empty:
        raise InputError("The matrix has no samples. It needs a column for each.")
    if samples.has_duplicates:
        repeated = some(f"'{name}'" for name in samples[samples.duplicated()].unique())
        raise InputError(f"The matrix has two columns called {repeated}. Rename or remove one.")
    return samples


def _numbers(expression: pd.DataFrame, rows: Ints, columns: Ints, notes: list[Note]) -> Floats:
    """A copy of those cells as samples × genes, or a refusal that names the first bad one."""
    try:
        values = expression.to_numpy(dtype=np.float64)[np.ix_(rows, columns)]
        bad = (values > LARGEST_VALUE) | (values < -LARGEST_VALUE)
    except (TypeError, ValueError):
        cells = expression.iloc[rows, columns]
        numbers = cells.apply(pd.to_numeric, errors="coerce")
        values = np.array(numbers.to_numpy(np.float64, na_value=np.nan), order="C")
        bad = ~(np.abs(values) <= LARGEST_VALUE) & cells.notna().to_numpy()
    if bad.any() and (logs_of_zero := np.isneginf(values)).any():
        values[logs_of_zero] = floor = values.min(where=np.isfinite(values), initial=LARGEST_VALUE)
        text = f"Raised {count(logs_of_zero.sum(), 'cell')} of -Inf, the log of 0, to the lowest"
        notes.append(Note(f"{text} value, {floor:.3g}", caution=True))
        bad &= ~logs_of_zero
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
    if len(samples) < (least := min(FEWEST_POOLED, settings.min_samples)):
        raise InputError(
            f"A study needs at least {least} samples, and there are {len(samples)} "
            f"({some(samples)})." + "".join(f" {note}." for note in notes if note.caution)
        )
    tops, regrouped = hierarchy.level(1), settings.parents or settings.cluster_conditions
    small = sum(top.size for top in tops if top.size < FEWEST_COMPARED)
    if not regrouped and small > len(samples) / 2:
        raise InputError(
            f"Most conditions of '{hierarchy.levels[0]}' lack the {FEWEST_COMPARED} samples that a "
            f"comparison needs: {some(f'{top.name} has {top.size}' for top in tops)}. "
            "Choose a column with larger groups."
        )


def _note_silent(
    values: Floats, genes: list[str], hierarchy: Hierarchy, least: int, notes: list[Note]
) -> None:
    for leaf in (leaf for leaf in hierarchy.leaves if leaf.size >= least):
        if len(flat := np.flatnonzero(constant(values[leaf.samples]))):
            text = f"{leaf.name} has {count(len(flat), 'silent or constant gene')}"
            names = tuple(genes[column] for column in flat)
            notes.append(Note(f"{text}, with no edges there", names, caution=True))


def _note_sizes(hierarchy: Hierarchy, least: int, notes: list[Note]) -> None:
    sizes = {c: c.size if c.path else max(c.size, least) for c in hierarchy}
    for low, high, text in [
        (0, least, f"Conditions under {least} samples get no network, but feed their parents"),
        (least, CAUTION_SAMPLES, f"Conditions under {CAUTION_SAMPLES} samples reveal few edges"),
    ]:
        if small := [f"{c.name}: {c.size}" for c in hierarchy if low <= sizes[c] < high]:
            notes.append(Note(text, tuple(small), caution=True))


def _require_genes(genes: int, notes: list[Note]) -> None:
    if genes < 2:
        raise InputError(
            f"A network needs at least 2 genes that vary, and there are {genes}."
            + "".join(f" {note}." for note in notes if note.caution)
        )
