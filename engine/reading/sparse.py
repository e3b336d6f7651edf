"""Read the formats of single cells in pieces: h5ad, 10x's HDF5 and Matrix Market.

h5ad is read with h5py, since AnnData for Python 3.11 cannot be installed beside pandas 3.
"""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from engine.data import limits
from engine.data.names import distinguishing
from engine.data.parameters import Reading
from engine.data.samples import as_text
from engine.data.single_cells import Pieces, are_cells, first_values
from engine.messages import InputError, Note, some
from engine.reading.files import open_whole, refusing_damage, unpacked
from engine.reading.rows import all_rows, read_rows
from engine.reading.table import Table, sparse_table

PIECE = 2**22
"""How many values are read at once."""

Sparse = tuple[Pieces, list[str], pd.DataFrame]
"""A matrix's pieces, the names of its columns, and the labels of its genes."""

_MALFORMED = (KeyError, ValueError, TypeError, IndexError, AttributeError, RuntimeError)
_NAMES = {
    "genes": r"features?|genes?|rows?(names)?",
    "cells": r"barcodes?|cells?|col(s|names)|samples",
}


@contextmanager
def _hdf5(path: Path) -> Iterator[Any]:
    try:
        import h5py
    except ImportError:
        raise InputError(f"Reading {path.name} needs h5py. Run: pip install h5py") from None
    with refusing_damage(path, *_MALFORMED), open_whole(path) as stream, h5py.File(stream) as file:
        if file.visititems(_points_outside):
            raise InputError(f"{path.name} keeps values in other files. Save it as one file.")
        yield file


def _points_outside(_: str, item: Any) -> bool | None:
    """None tells h5py to visit the next item."""
    return getattr(item, "external", None) or getattr(item, "is_virtual", None) or None


def read_hdf5(path: Path, reading: Reading) -> Table:
    """A layer as genes × samples, with `var` as the labels and `obs` as the attributes.

    Of cells, the layer that holds counts is preferred, and then one that is not scaled.
    """
    with _hdf5(path) as file:
        if "matrix/barcodes" in file:
            return sparse_table(path.name, *_cell_ranger(path), pd.DataFrame())
        if not all(p in file and _encoding(file[p]) == "dataframe" for p in ("obs", "var")):
            raise InputError(
                f"{path.name} is HDF5, but neither Cell Ranger's nor h5ad as AnnData 0.8 or later "
                "saves it. Convert loom, h5Seurat and GCTX files to h5ad, as with scanpy."
            )
        places = {"X": "X", "raw": "raw/X"} | {n: f"layers/{n}" for n in file.get("layers", ())}
        places = {name: place for name, place in places.items() if place in file}
        if (layer := reading.layer or next(iter(places), "X")) not in places:
            raise InputError(f"{path.name} has no layer {layer}. It has: {some(places) or 'none'}.")
        about, notes = _frame(path, file["obs"]), []
        if not reading.layer and len(places) > 1:
            firsts = {n: first_values(partial(_pieces, path, p)) for n, p in places.items()}
            if any(are_cells(about.index, about, first) for first in firsts.values()):
                layer = min(firsts, key=lambda n: ((firsts[n] < 0).any(), (firsts[n] % 1).any()))
                notes.append(Note(f"Read the layer '{layer}' of {path.name}", (*places,)))
        genes = _frame(path, file["raw/var" if places[layer] == "raw/X" else "var"])
        if _shape(file[places[layer]]) != (len(about), len(genes)):
            raise ValueError
    labels = genes.reset_index(names="var_names" if "var_names" not in genes else "index of var")
    pieces = partial(_pieces, path, places[layer])
    table = sparse_table(path.name, pieces, list(about.index), labels, about.reset_index(drop=True))
    return replace(table, notes=tuple(notes))


def _cell_ranger(path: Path) -> Sparse:
    with _hdf5(path) as file:
        _require_small(path, [file["matrix/barcodes"], file["matrix/features"]])
        labels = {name: _column(file[f"matrix/features/{name}"]) for name in ("id", "name")}
        cells = list(_column(file["matrix/barcodes"]))
        if _shape(file["matrix"]) != (len(labels["id"]), len(cells)):
            raise ValueError
    return partial(_pieces, path, "matrix"), cells, pd.DataFrame(labels, dtype=str)


def _shape(stored: Any) -> tuple[int, ...]:
    if hasattr(stored, "shape"):
        return tuple(stored.shape)
    return tuple(map(int, stored["shape"][:2] if "shape" in stored else stored.attrs["shape"]))


def _pieces(path: Path, place: str) -> Iterator[sparse.coo_array]:
    """Parts of a matrix, as genes × cells."""
    with _hdf5(path) as file:
        stored = file[place]
        cells, genes = _shape(stored)[:: -1 if place == "matrix" else 1]
        limits.check_limit(path.name, genes, limits.MAX_MEASURED_GENES, "genes")
        limits.check_limit(path.name, cells, limits.MAX_CELLS, "cells")
        dense = hasattr(stored, "shape")
        size = stored.size if dense else stored["data"].size
        most = min(limits.MAX_SPARSE_VALUES, max(10**7, limits.MAX_EXPANSION * path.stat().st_size))
        limits.check_limit(path.name, size, most, "values")
        if dense:
            for start in range(0, cells, step := max(1, PIECE // max(1, genes))):
                part = sparse.coo_array(stored[start : start + step].astype(np.float64))
                yield sparse.coo_array((part.data, (part.col, part.row + start)), (genes, cells))
            return
        starts = stored["indptr"][: max(cells, genes) + 1]
        for start in range(0, size, PIECE):
            span = slice(start, min(size, start + PIECE))
            lengths = np.diff(starts.clip(span.start, span.stop))
            at = stored["indices"][span], np.repeat(np.arange(len(lengths)), lengths)
            at = at[::-1] if _encoding(stored) == "csc_matrix" else at
            yield sparse.coo_array((stored["data"][span].astype(np.float64), at), (genes, cells))


def _encoding(element: Any) -> str:
    return str(element.attrs.get("encoding-type", ""))


def _require_small(path: Path, parts: list[Any]) -> None:
    sizes = [getattr(part, "nbytes", 0) for part in parts]
    for part in filter(lambda part: hasattr(part, "visititems"), parts):
        part.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    most = limits.unpacked_limit(path.stat().st_size)
    limits.check_limit(path.name, sum(sizes), most, "bytes unpacked")


def _frame(path: Path, group: Any) -> pd.DataFrame:
    _require_small(path, [group])
    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return as_text(pd.DataFrame(columns, index=_column(group[group.attrs["_index"]])))


def _column(element: Any) -> Any:
    if _encoding(element) == "categorical":
        return pd.Categorical.from_codes(element["codes"][()], _column(element["categories"]))
    if _encoding(element).startswith("nullable"):
        return np.where(element["mask"][()], "", _column(element["values"]).astype(str))
    return element.asstr()[()] if element.dtype.kind in "OS" else element[()]


def read_libraries(
    name: str, matrices: list[PurePosixPath], files: Mapping[PurePosixPath, Path]
) -> Table:
    """Matrix Market files with their names, or Cell Ranger's HDF5, each of one sample's cells."""
    matrices = [m for m in matrices if not re.search(r"raw_(feature|gene)", str(m))] or matrices
    parts = [_cell_ranger(files[m]) if m.suffix == ".h5" else _market(m, files) for m in matrices]
    (pieces, cells, genes), samples = parts[0], distinguishing(matrices)
    if len(parts) == 1:
        return sparse_table(name, pieces, cells, genes, pd.DataFrame())
    if others := [m for m, part in zip(matrices, parts, strict=True) if not part[2].equals(genes)]:
        raise InputError(f"{others[0]} lists other genes than {matrices[0]}. Count them alike.")
    sizes = [len(part[1]) for part in parts]
    limits.check_limit(name, sum(sizes), limits.MAX_CELLS, "cells")

    def joined() -> Iterator[sparse.coo_array]:
        for part, start in zip(parts, np.cumsum([0, *sizes]), strict=False):
            for p in part[0]():
                yield sparse.coo_array((p.data, (p.row, p.col + start)), (len(genes), sum(sizes)))

    cells = [f"{s}_{cell}" for s, part in zip(samples, parts, strict=True) for cell in part[1]]
    about = pd.DataFrame({"library": np.repeat(samples, sizes)})
    return sparse_table(name, joined, cells, genes, about)


def _market(matrix: PurePosixPath, files: Mapping[PurePosixPath, Path]) -> Sparse:
    path = files[matrix]
    with refusing_damage(path, *_MALFORMED), unpacked(path) as stream:
        rows, columns, _ = _market_head(path, stream)
    genes, cells = (_names_beside(matrix, files, kind, {rows, columns}) for kind in _NAMES)
    if {len(genes), len(cells)} != {rows, columns}:
        raise InputError(f"The names beside {path.name} do not fit its {rows} × {columns} values.")
    return partial(_market_pieces, path, len(genes) != rows), cells.iloc[:, 0].tolist(), genes


def _market_head(path: Path, stream: Any) -> tuple[int, int, int]:
    if not re.search(rb"(?i)coordinate (real|integer|double) general", stream.readline(200)):
        raise InputError(f"{path.name} is not a sparse, general matrix. Save it as CSV.")
    lines = (stream.readline(limits.MAX_LINE_LENGTH) for _ in range(100))
    sizes = next((line for line in lines if line.strip() and not line.startswith(b"%")), b"")
    rows, columns, entries = map(int, sizes.split())
    limits.check_limit(path.name, max(rows, columns), limits.MAX_CELLS, "cells")
    limits.check_limit(path.name, entries, limits.MAX_SPARSE_VALUES, "values")
    return rows, columns, entries


def _market_pieces(path: Path, turn: bool) -> Iterator[sparse.coo_array]:
    with refusing_damage(path, *_MALFORMED), unpacked(path) as stream:
        rows, columns, left = _market_head(path, stream)
        while left > 0 and (block := stream.read(4 * PIECE) + stream.readline(200)):
            part = pd.read_csv(io.BytesIO(block), sep=r"\s+", header=None, dtype=float).to_numpy()
            left -= len(part) if not np.isnan(part[:, :2]).any() else -1
            at = part[:, :2].T.astype(np.int64) - 1
            piece = sparse.coo_array((part[:, 2], at), (rows, columns))
            yield piece.T if turn else piece
        if left:
            raise EOFError


def _names_beside(
    matrix: PurePosixPath, files: Mapping[PurePosixPath, Path], kind: str, sizes: set[int]
) -> pd.DataFrame:
    """The list of genes or cells in the matrix's folder whose name starts most like its own."""
    pattern = re.compile(rf"(?i)(.*?)({_NAMES[kind]})(\.(tsv|txt|csv))?(\.gz)?")
    beside = {f: pattern.fullmatch(f.name) for f in files if f.parent == matrix.parent}
    fits = {f: m[1] for f, m in beside.items() if m and matrix.name.startswith(m[1].rstrip("._-"))}
    if not fits:
        raise InputError(
            f"{matrix.name} needs the names of its {kind} beside it: features.tsv and "
            "barcodes.tsv. Give them together, or their folder or zip."
        )
    path = files[max(fits, key=lambda file: len(fits[file]))]
    rows = [row.cells for row in all_rows(path.name, read_rows(path).rows)]
    names = pd.DataFrame(rows if len(rows) in sizes else rows[1:], dtype=str).fillna("")
    return names.rename(columns=lambda at: f"column {at + 1}")
