"""Recognise single cells, and sum them by donor and cell type: a cell is not a subject.

Sums follow Crowell et al. 2020, and Squair et al. 2021 show what happens without them.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.data.cells import plain
from engine.data.columns import measurement
from engine.data.dataset import FEWEST_COMPARED, FEWEST_POOLED
from engine.data.limits import MAX_SAMPLES, check_table
from engine.data.parameters import Preparation
from engine.data.samples import column_named
from engine.messages import InputError, Note, count, some

Pieces = Callable[[], Iterator[sparse.coo_array]]
"""Reads a matrix of genes × cells as sparse arrays of its full shape, which add up to it."""

MOST_HELD = 5 * 10**7
"""The most values of cells that are held at once."""
FEWEST_CELLS = 10
POOLS = 50
SUMMED, POOL = "cells summed", "pool of cells"

_BARCODE = re.compile(r"[ACGT]{12,}")
_DONOR = re.compile(
    r"(donor|patient|subject|ind|individual|participant|animal|mouse|replicate)(id|name|no)?"
)
_SAMPLE = re.compile(r"(sample|specimen|library|biosample|channel)(id|name)?|origident|batch")
_TYPES = (
    r".*cell(type|class|label|annotation).*|cell|.*annotations?",
    r".*(cluster|leiden|louvain).*",
)
_METRICS = re.compile(r"n(count|feature|genes|umi).*|(percent|pctcounts)mt")


def first_values(pieces: Pieces) -> Floats:
    """A dense corner of the matrix to judge it by: the first genes and cells that have values."""
    piece = next(pieces(), None)
    if piece is None or not piece.nnz:
        return np.zeros((1, 1))
    return piece.tocsr()[: piece.row.max() + 1][:, np.unique(piece.col)[:200]].toarray()


def are_cells(names: Sequence[str], sheet: pd.DataFrame, some_values: Floats) -> bool:
    """Whether there are many sparse or scaled columns, with barcodes or with a sheet of cells."""
    if len(names) < 100:
        return False
    zeros, scaled = np.mean(some_values == 0), np.mean(some_values < 0) > 0.6
    if sum(bool(_BARCODE.search(name)) for name in names[:100]) > 50:
        return bool(zeros > 0.3 or scaled)
    if zeros < 0.6:
        return len(names) > MAX_SAMPLES
    donor, kind = _donors(sheet)[:1], _kind(sheet)
    grouped = kind and len(sheet) >= 5 * len(sheet[donor + kind].drop_duplicates())
    measured = any(_METRICS.fullmatch(plain(title)) for title in sheet)
    return bool(len(names) > MAX_SAMPLES or grouped or measured)


def holds_cells(expression: pd.DataFrame, sheet: pd.DataFrame, settings: Preparation) -> bool:
    """Whether the columns are cells, or what `condensed` made of them."""
    if settings.single_cells != "auto":
        return settings.single_cells == "yes"
    few = expression.iloc[:: 1 + len(expression) // 1000, :50].apply(pd.to_numeric, errors="coerce")
    return SUMMED in sheet or are_cells(sheet.index, sheet, few.to_numpy(float, na_value=np.nan))


def _headed(sheet: pd.DataFrame, patterns: Sequence[str | re.Pattern[str]]) -> list[str]:
    """The columns with such headings, in the patterns' order, whose labels group the cells."""
    found = [c for words in patterns for c in sheet if re.fullmatch(words, plain(c))]
    most = len(sheet) if SUMMED in sheet else len(sheet) / 2
    return [title for title in found if 1 < sheet[title].nunique() <= most]


def _donors(sheet: pd.DataFrame) -> list[str]:
    """The columns of donors, and then of their samples."""
    return _headed(sheet, (_DONOR, _SAMPLE))


def _kind(sheet: pd.DataFrame) -> list[str]:
    """The column of cell types, if there is one."""
    return _headed(sheet, _TYPES)[:1]


def _with_libraries(sheet: pd.DataFrame) -> pd.DataFrame:
    """Without a column of donors, what stands around each barcode tells its library."""
    if _donors(sheet) or SUMMED in sheet or not sheet.index.str.contains(_BARCODE).all():
        return sheet
    around = sheet.index.str.replace(_BARCODE, "", regex=True).str.strip("-_.")
    return sheet.assign(library=around) if around.nunique() > 1 else sheet


def _numbered(sheet: pd.DataFrame, columns: list[str]) -> Ints:
    if not columns:
        return np.zeros(len(sheet), dtype=np.int64)
    return sheet.groupby(columns).ngroup().to_numpy()


def _pools(sheet: pd.DataFrame, columns: list[str]) -> pd.Series:
    """Deal each group's cells into pools, about `POOLS` in all."""
    groups = pd.Series(_numbered(sheet, columns), sheet.index)
    pools = groups.map(groups.value_counts()) // max(FEWEST_CELLS, len(sheet) // POOLS)
    return (groups.groupby(groups).cumcount() % pools.clip(1) + 1).astype(str)


def condensed(
    pieces: Pieces, genes: int, sheet: pd.DataFrame, columns: Ints
) -> tuple[Floats, pd.DataFrame]:
    """Sum too many cells to hold, keeping apart as many of their labels as there is room for.

    The sheet's cells are the matrix's `columns`. `sum_cells` later sums these sums as a run asks.
    """
    sheet = _with_libraries(sheet)
    kept = [*_donors(sheet)[:1], *_kind(sheet)]
    sheet = sheet.assign(**{POOL: _pools(sheet, kept)})
    sizes = sheet.nunique().sort_values(kind="stable")
    for title in [*_donors(sheet), *sizes.index[sizes <= 200].drop(POOL), POOL]:
        room = min(MAX_SAMPLES, MOST_HELD // genes)
        if title not in kept and _numbered(sheet, [*kept, title]).max() < room:
            kept.append(title)
    return _sums(pieces, genes, sheet, columns, kept)


def _sums(
    pieces: Pieces, genes: int, sheet: pd.DataFrame, columns: Ints, by: list[str]
) -> tuple[Floats, pd.DataFrame]:
    """Genes × groups, and the sheet's columns that hold one value for each group."""
    first, groups = first_values(pieces), _numbered(sheet, by)
    check_table("The sums of cells", genes, groups.max() + 1)
    if (first < 0).any():
        raise InputError("The cells' values are scaled, and cannot be summed. Give their counts.")
    logged = SUMMED not in sheet and first.max() < 20 and (first % 1).any()
    sums = np.zeros((genes, groups.max() + 1))
    for piece in pieces():
        group = np.full(piece.shape[1], -1)
        group[columns] = groups
        used = (group := group[piece.col]) >= 0
        values = np.nan_to_num(piece.data[used])
        places = piece.row[used].astype(np.int64) * sums.shape[1] + group[used]
        np.add.at(sums.ravel(), places, np.expm1(values) if logged else values)
    cells = sheet[SUMMED].astype(int) if SUMMED in sheet else pd.Series(1, sheet.index)
    labels = sheet.groupby(groups)
    kept = labels.first().loc[:, (labels.nunique().max() == 1)]
    kept[SUMMED] = cells.groupby(groups).sum().astype(str)
    names = kept[by].agg(" · ".join, axis=1) if by else ["all cells"]
    return sums, kept.set_axis(pd.Index(names, name="sample", dtype=str))


def pieces_of(values: Any) -> Iterator[sparse.coo_array]:
    """The pieces of a dense or sparse matrix of genes × cells that is in memory."""
    for start in range(0, values.shape[1], step := max(1, 2**22 // values.shape[0])):
        part = sparse.coo_array(values[:, start : start + step])
        yield sparse.coo_array((part.data, (part.row, part.col + start)), values.shape)


def sum_cells(
    values: Floats, sheet: pd.DataFrame, settings: Preparation, notes: list[Note]
) -> tuple[Floats, pd.DataFrame, Preparation]:
    """Sum `values` (cells × genes) for each sample, cell type and label in use.

    The settings come back with the donor as the subject, and with cell types regressed out unless
    they are conditions. If the sums are too few for a network, each is split into pools.
    """
    sheet = _with_libraries(sheet)
    if not (donors := _donors(sheet)):
        sheet, donors = sheet.assign(donor=sheet.get("donor", "one donor")), ["donor"]
    donors = [column_named(sheet, settings.pair_by)] if settings.pair_by else donors
    kind, levels = _kind(sheet), [column_named(sheet, name) for name in settings.by]
    covariates = [column_named(sheet, name) for name in settings.covariates]
    labels = [name for name in covariates if measurement(sheet[name]) is None]
    by = list(dict.fromkeys([donors[0], *kind, *levels, *labels]))
    kinds = _numbered(sheet, kind).max() + 1
    if pooled := _numbered(sheet, by).max() + 2 - kinds < FEWEST_POOLED:
        sheet = sheet if SUMMED in sheet else sheet.assign(**{POOL: _pools(sheet, by)})
        by += [POOL] if POOL in sheet else []
    pieces = partial(pieces_of, values.T)
    sums, sheet = _sums(pieces, values.shape[1], sheet, np.arange(len(sheet)), by)
    sheet = sheet.drop(columns=["cells", POOL], errors="ignore").rename(columns={SUMMED: "cells"})
    cells = sheet["cells"].astype(int)
    text = f"Summed {count(cells.sum(), 'single cell')} by {some(by)}, into {len(sheet):,} samples"
    notes.append(Note(f"{text}. If they are not cells, set 'Single cells' to no"))
    if (few := (cells < FEWEST_CELLS).to_numpy()).any():
        text = f"Left out {count(few.sum(), 'sum')} of under {FEWEST_CELLS} cells"
        notes.append(Note(text, tuple(sheet.index[few]), caution=True))
    sheet = sheet[~few]
    if sheet.empty:
        raise InputError(f"No group by {some(by)} has {FEWEST_CELLS} cells. Use coarser labels.")
    _note_donors(sheet, donors[0], levels[:1], pooled, notes)
    nuisance = [c for c in kind if c not in levels and sheet[c].nunique() > 1]
    covariates = [name for name in covariates if name not in kind] + nuisance
    sheet = sheet.assign(
        **{c: sheet[c].replace(r"^(\d+)$", r"type \1", regex=True) for c in nuisance}
    )
    settled = {"pair_by": donors[0], "covariates": tuple(covariates)}
    return sums.T[~few], sheet, settings.model_copy(update=settled)


def _note_donors(
    sheet: pd.DataFrame, donor: str, level: list[str], pooled: bool, notes: list[Note]
) -> None:
    fewest = sheet[donor].groupby(_numbered(sheet, level)).nunique().min()
    if pooled or fewest < FEWEST_COMPARED:
        cells = "cells of a condition" if level else "cells"
        text = (
            f"The {cells} come from only {count(fewest, 'donor')} "
            f"('{donor}'). The networks show which genes vary together in these cells, and may not "
            "hold in other donors. No difference between conditions can be tested with under "
            f"{FEWEST_COMPARED} donors each, however many cells there are"
        )
        notes.append(Note(text, caution=True))
