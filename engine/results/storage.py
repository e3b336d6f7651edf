"""The stored form of datasets and runs: a folder of JSON and Parquet, as docs/formats.md lists."""

from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from engine import __version__
from engine.data.dataset import Dataset
from engine.data.hierarchy import Hierarchy
from engine.data.limits import MAX_MEASURED_GENES
from engine.data.parameters import Preparation
from engine.files import new_folder, read_json, read_table, reading, write_json, write_table
from engine.messages import InputError, stored_notes
from engine.methods import method_named
from engine.results.archive import pack, unpacked
from engine.results.modules import Detection, Modules
from engine.results.result import Network, Result
from engine.results.tables import to_tsv

FORMAT = 1
DATASET_FORMAT = 2
MANIFEST = "run.json"
DATASET = "dataset"
MEMBERSHIP = ("core", "mm1", "mm2", "posterior")
LINKAGE = ["left", "right", "height", "size"]
EDGE_COLUMNS = ["network", "gene_a", "gene_b", "partial_correlation", "probability"]


def save(result: Result, folder: str | Path) -> None:
    """Write a run, with its prepared data and `edges.tsv`, to a folder that is new or empty.

    Args:
        folder: Where to write it. Nothing is ever overwritten.
    """
    with new_folder(Path(folder)) as scratch:
        write_run(result, scratch)
        (scratch / DATASET).mkdir()
        write_dataset(result.dataset, scratch / DATASET)
        edges = result.edges()[EDGE_COLUMNS].round(6)
        (scratch / "edges.tsv").write_bytes(to_tsv(edges).encode())
        if "tentative" in (both := result.edges(tentative=True)):
            edges = both.loc[both["tentative"], EDGE_COLUMNS].round(6)
            (scratch / "tentative_edges.tsv").write_bytes(to_tsv(edges).encode())


def save_archive(result: Result, file: IO[bytes]) -> None:
    """Write the same as one zip file."""
    with TemporaryDirectory() as folder:
        save(result, folder)
        pack(Path(folder), file)


def load(path: str | Path) -> Result:
    """Read a run's folder, as `save` and `condnet learn` write it, or its one-file form.

    Args:
        path: The folder, or the .condnet file.
    """
    with unpacked(Path(path)) if Path(path).is_file() else nullcontext(Path(path)) as folder:
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"'{Path(path).name or path}' is not a condnet run: it has no {MANIFEST}."
            )
        return read_run(folder, read_dataset(folder / DATASET))


def write_dataset(dataset: Dataset, folder: Path) -> None:
    description = {
        "key": dataset.key,
        "preparation": dataset.preparation.model_dump(mode="json"),
        "origin": dataset.origin,
        "effects": dataset.effects,
        "candidates": dataset.candidates,
        "left_out": dataset.left_out,
        "subjects": dataset.subjects.tolist(),
        "notes": dataset.notes,
        "levels": dataset.hierarchy.levels,
        "genes": dataset.genes,
        "samples": dataset.sheet.index.tolist(),
        "paths": dataset.hierarchy.paths,
        "sheet": dataset.sheet.to_dict("list"),
    }
    write_json(folder / "dataset.json", DATASET_FORMAT, description)
    matrices = {"expression": dataset.expression.ravel(), "prepared": dataset.values.ravel()}
    write_table(folder / "values.parquet", pa.table(matrices))


def dataset_key(folder: Path) -> str:
    """The `key` of a stored dataset, without reading its values."""
    with reading("The dataset"):
        return read_json(folder / "dataset.json", DATASET_FORMAT)["key"]


def read_dataset(folder: Path) -> Dataset:
    with reading("The dataset"):
        stored = read_json(folder / "dataset.json", DATASET_FORMAT)
        if stored["format"] == 1:
            stored |= _format_1_lacks(stored)
        matrices = read_table(folder / "values.parquet")
        expression, values = (
            matrices[name].to_numpy().reshape(-1, len(stored["genes"]))
            for name in ("expression", "prepared")
        )
        samples = pd.Index(stored["samples"], name="sample")
        return Dataset(
            tuple(stored["genes"]),
            pd.DataFrame(stored["sheet"], index=samples, dtype=str),
            expression.copy(),
            values.copy(),
            np.array(stored["subjects"]),
            Hierarchy(tuple(stored["levels"]), tuple(map(tuple, stored["paths"]))),
            Preparation(**stored["preparation"]),
            stored_notes(stored["notes"]),
            stored["effects"],
            stored["candidates"],
            stored["origin"],
            stored.get("left_out", {}),
        )


def _format_1_lacks(stored: dict[str, Any]) -> dict[str, Any]:
    """Its subjects were a column of the sheet. Its genes were chosen from the limit at most."""
    column, samples = stored["preparation"]["pair_by"], stored["samples"]
    labels = stored["sheet"][column] if column else [""] * len(samples)
    names = pd.Series([label.casefold() or at for at, label in enumerate(labels)], dtype=object)
    by_outcome = stored["preparation"]["select_by"] != "variability"
    return {
        "subjects": pd.factorize(names)[0],
        "candidates": MAX_MEASURED_GENES if by_outcome else 0,
    }


def write_run(result: Result, folder: Path) -> None:
    """Write all of a run but its dataset."""
    pairs = pd.concat({name: net.pairs for name, net in result.networks.items()}, names=["network"])
    _write(folder, "pairs", pairs.reset_index(level=0))
    for name, table in result.tables.items():
        _write(folder, f"table-{name}", table)
    if result.blocks is not None:
        _write(folder, "blocks", pd.DataFrame({"searched": result.blocks.ravel()}))
    manifest = {
        "condnet": __version__,
        "method": result.method,
        "parameters": result.parameters.model_dump(mode="json"),
        "diagnostics": result.diagnostics,
        "notes": result.notes,
        "networks": {
            name: {"columns": list(network.pairs), "diagnostics": network.diagnostics}
            for name, network in result.networks.items()
        },
        "modules": result.modules and _write_modules(result.modules, folder),
        "blocks": result.blocks is not None,
        "tables": list(result.tables),
    }
    write_json(folder / MANIFEST, FORMAT, manifest)


def read_run(folder: Path, dataset: Dataset) -> Result:
    genes = len(dataset.genes)
    with reading("The run"):
        stored = read_json(folder / MANIFEST, FORMAT)
        pairs = _read(folder, "pairs")
        if not (pairs["a"].between(0, pairs["b"] - 1) & (pairs["b"] < genes)).all():
            raise ValueError("pairs.parquet names genes that the dataset does not have.")
        networks = {
            dataset.hierarchy[name].name: Network(
                pairs.loc[pairs["network"] == name, network["columns"]].reset_index(drop=True),
                network["diagnostics"],
            )
            for name, network in stored["networks"].items()
        }
        model = method_named(stored["method"]).parameters
        return Result(
            stored["method"],
            model(**model.unstored | stored["parameters"]),
            dataset,
            networks,
            stored["modules"] and _read_modules(stored["modules"], folder, genes),
            _read(folder, "blocks").to_numpy().reshape(-1, genes) if stored["blocks"] else None,
            stored["diagnostics"],
            {name: _read(folder, f"table-{name}") for name in stored["tables"]},
            stored_notes(stored["notes"]),
        )


def _write_modules(modules: Modules, folder: Path) -> dict[str, Any]:
    _write(folder, "modules", pd.DataFrame({n: getattr(modules, n).ravel() for n in MEMBERSHIP}))
    if detection := modules.detection:
        _write(folder, "scale-free", detection.scale_free)
        _write(folder, "dendrogram", pd.DataFrame(detection.linkage, columns=LINKAGE))
    power = detection.power if detection else None
    return {"names": modules.names, "power": power, "notes": modules.notes}


def _read_modules(stored: dict[str, Any], folder: Path, genes: int) -> Modules:
    table = _read(folder, "modules")
    shape = len(stored["names"]), genes
    core, mm1, mm2, posterior = (table[name].to_numpy().reshape(shape) for name in MEMBERSHIP)
    detection = None
    if stored["power"] is not None:
        linkage = np.ascontiguousarray(_read(folder, "dendrogram")[LINKAGE].to_numpy(copy=True))
        detection = Detection(stored["power"], _read(folder, "scale-free"), linkage)
    notes = stored_notes(stored["notes"])
    return Modules(tuple(stored["names"]), core, mm1, mm2, posterior, detection, notes)


def _write(folder: Path, name: str, table: pd.DataFrame) -> None:
    write_table(folder / f"{name}.parquet", pa.Table.from_pandas(table, preserve_index=False))


def _read(folder: Path, name: str) -> pd.DataFrame:
    if not name.replace("-", "_").isidentifier():
        raise ValueError(f"'{name}' is not the name of a table.")
    return read_table(folder / f"{name}.parquet").to_pandas(use_threads=False)
