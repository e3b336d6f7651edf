"""Read a matrix from h5ad, AnnData's on-disk format.

It is read with h5py, since AnnData for Python 3.11 cannot be installed beside pandas 3.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats
from engine.data import limits
from engine.data.files import refusing_damage
from engine.data.parameters import Reading
from engine.data.samples import as_text
from engine.data.table import Table
from engine.messages import InputError, some

_SPARSE = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}


def read_h5ad(path: Path, reading: Reading) -> Table:
    """X or a layer, as genes × samples, with `var` as the labels and `obs` as the attributes."""
    try:
        import h5py
    except ImportError:
        raise InputError(f"Reading {path.name} needs h5py. Run: pip install h5py") from None
    malformed = (KeyError, ValueError, TypeError, IndexError, AttributeError)
    with refusing_damage(path, *malformed), h5py.File(path) as file:
        if not all(p in file and _encoding(file[p]) == "dataframe" for p in ("obs", "var")):
            raise InputError(f"{path.name} is HDF5, but not h5ad as AnnData 0.8 or later saves it.")
        place = f"layers/{reading.layer}" if reading.layer else "X"
        if place not in file:
            layers = some(file.get("layers", ())) or "none"
            raise InputError(f"{path.name} has no {place}. Its layers are: {layers}.")
        stored, sizes = file[place], list[int]()
        shape = stored.attrs["shape"] if _encoding(stored) in _SPARSE else stored.shape
        limits.check_table(path.name, *map(int, shape))
        for part in (stored, file["obs"], file["var"]):
            if isinstance(part, h5py.Group):
                part.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        limits.check_limit(path.name, sum(sizes), limits.MAX_UNPACKED_BYTES, "bytes unpacked")
        samples, genes = _frame(file["obs"]), _frame(file["var"])
        values = _matrix(stored).reshape(len(samples), len(genes))
    labels = genes.reset_index(names="var_names")
    attributes = samples.reset_index(drop=True)
    return Table(values.T, list(samples.index), labels, attributes, {"genes_in": "rows"})


def _encoding(element: Any) -> str:
    return str(element.attrs.get("encoding-type", ""))


def _matrix(stored: Any) -> Floats:
    if _encoding(stored) not in _SPARSE:
        return stored.astype(np.float64)[()]
    parts = (stored["data"].astype(np.float64)[()], stored["indices"][()], stored["indptr"][()])
    matrix = _SPARSE[_encoding(stored)](parts, shape=tuple(stored.attrs["shape"]))
    matrix.check_format()
    return matrix.toarray()


def _frame(group: Any) -> pd.DataFrame:
    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return as_text(pd.DataFrame(columns, index=_column(group[group.attrs["_index"]])))


def _column(element: Any) -> Any:
    if _encoding(element) == "categorical":
        return pd.Categorical.from_codes(element["codes"][()], _column(element["categories"]))
    if _encoding(element).startswith("nullable"):
        return np.where(element["mask"][()], "", _column(element["values"]).astype(str))
    return element.asstr()[()] if element.dtype.kind in "OS" else element[()]
