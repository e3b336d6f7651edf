"""Cells are summed by donor and type, from any format, and never count as subjects."""

import gzip
import itertools
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import engine
from engine import api
from engine.data import single_cells
from engine.messages import InputError
from engine.reading import sparse as reader, table

GENES = [f"G{number:02}" for number in range(40)]


def study(donors=8, cells=1200):
    """Independent genes, with an effect for each donor and cell type and none for the arm."""
    random = np.random.default_rng(0)
    codes = itertools.islice(itertools.product("ACGT", repeat=14), cells)
    donor, kind = np.arange(cells) % donors, random.integers(2, size=cells)
    sheet = pd.DataFrame(
        {
            "donor": [f"d{d}" for d in donor],
            "cell_type": np.array(["B", "T"])[kind],
            "arm": np.array(["x", "y"])[donor % 2],
        },
        ["".join(code) + "-1" for code in codes],
    )
    means = np.exp(
        random.normal(-0.7, 0.4, (40, donors))[:, donor] + random.normal(0, 0.4, (40, 2))[:, kind]
    )
    return pd.DataFrame(random.poisson(means), GENES, sheet.index), sheet


def write_h5ad(path, layers, sheet):
    with h5py.File(path, "w") as file:
        genes = pd.DataFrame({"var_names": GENES}, GENES)
        for place, frame in {"obs": sheet, "var": genes, "raw/var": genes}.items():
            group = file.create_group(place)
            group.attrs.update({"encoding-type": "dataframe", "_index": "_index"})
            group.attrs["column-order"] = list(frame)
            for name, cells in [("_index", frame.index), *frame.items()]:
                group[name] = list(cells)
        for place, values in layers.items():
            if not sparse.issparse(values):
                file[place] = values
                continue
            group = file.create_group(place)
            group.attrs.update({"encoding-type": f"{values.format}_matrix", "shape": values.shape})
            for part in ("data", "indices", "indptr"):
                group[part] = getattr(values, part)


def write_market(folder, counts, prefix=""):
    with gzip.open(folder / f"{prefix}matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_array(counts.to_numpy()))
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(counts.columns))
    (folder / f"{prefix}features.tsv").write_text("".join(f"{g}\tGene Expression\n" for g in GENES))


@pytest.fixture(params=[False, True], ids=["held", "in pieces"])
def pieces(request, monkeypatch):
    monkeypatch.setattr(reader, "PIECE", 5000)
    if request.param:
        for module in (table, single_cells):
            monkeypatch.setattr(module, "MOST_HELD", 2000)


def assert_summed(dataset, counts, sheet, by):
    sums = counts.T.groupby(sheet[by].agg(" · ".join, axis=1)).sum()
    assert list(dataset.sheet.index) == list(sums.index)
    np.testing.assert_allclose(dataset.expression, sums)


@pytest.mark.parametrize("form", ["csr", "csc", "raw", "market"])
def test_cells_are_summed_from_any_format(tmp_path, pieces, form):
    counts, sheet = study()
    by_cell, files = counts.to_numpy(float).T, [tmp_path / "cells.h5ad"]
    if form == "market":
        write_market(tmp_path, counts)
        files = [tmp_path / "matrix.mtx.gz", tmp_path / "sheet.csv"]
        sheet.to_csv(files[1])
    elif form == "raw":
        write_h5ad(files[0], {"X": by_cell - by_cell.mean(axis=0), "raw/X": by_cell}, sheet)
    else:
        write_h5ad(files[0], {"X": sparse.coo_array(by_cell).asformat(form)}, sheet)
    dataset = engine.prepare(*files, by="arm", transform="none")
    assert_summed(dataset, counts, sheet, ["donor", "cell_type", "arm"])
    assert len(set(dataset.subjects)) == 8
    assert dataset.preparation.covariates == ("cell_type",)


def test_a_folder_of_libraries_takes_a_sheet_of_libraries(tmp_path, pieces):
    counts, sheet = study()
    for donor, own in sheet.groupby("donor"):
        write_market(tmp_path, counts[own.index], f"{donor}_")
    sheet.groupby("donor")[["arm"]].first().to_csv(tmp_path / "sheet.csv")
    dataset = engine.prepare(tmp_path, tmp_path / "sheet.csv", by="arm", transform="none")
    assert_summed(dataset, counts, sheet, ["donor", "arm"])


def test_a_cut_off_matrix_is_refused(tmp_path):
    write_market(tmp_path, study()[0])
    path = tmp_path / "matrix.mtx.gz"
    path.write_bytes(b"\n".join(gzip.decompress(path.read_bytes()).split(b"\n")[:-50]))
    with pytest.raises(InputError, match="incomplete"):
        engine.prepare(path)


@pytest.mark.parametrize("donors", [1, 2, 4])
def test_few_donors_give_networks_but_no_differences(donors):
    counts, sheet = study(donors)
    if donors == 1:
        sheet = pd.DataFrame({"arm": sheet["cell_type"]})
    dataset = engine.prepare(counts, sheet, by="arm")
    assert len(dataset.genes) > 25
    assert any("No difference between conditions" in n.text and n.caution for n in dataset.notes)
    assert len(set(dataset.subjects)) == donors
    with pytest.raises(InputError, match="3 subjects a side"):
        engine.compare_genes(engine.learn(dataset, "glasso"), *sheet["arm"].unique())


def test_donors_that_differ_are_no_difference_between_arms():
    counts, sheet = study(cells=4000)
    counts.loc["G00", sheet["arm"] == "x"] *= 30
    result = engine.learn(engine.prepare(counts, sheet, by="arm"), "glasso")
    genes = engine.compare_genes(result, "x", "y").table
    assert genes.query("activity_q_value <= 0.05")["name"].tolist() == ["G00"]


def test_sparse_samples_are_not_cells():
    counts, sheet = study(cells=200)
    names = [f"stool {number}" for number in range(200)]
    counts, sheet = counts.set_axis(names, axis=1), sheet.set_axis(names)[["arm"]]
    assert len(engine.prepare(counts, sheet, transform="none").sheet) == 200


def test_an_anndata_of_many_cells_is_never_made_dense(monkeypatch):
    counts, sheet = study()
    for module in (api, single_cells):
        monkeypatch.setattr(module, "MOST_HELD", 2000)
    parts = {"obs": sheet, "obs_names": sheet.index, "var": {}, "var_names": counts.index}
    matrix = sparse.csr_array(counts.to_numpy().T)
    cells = SimpleNamespace(X=matrix, shape=matrix.shape, layers={}, to_df=None, **parts)
    dataset = engine.prepare(cells, by="arm", transform="none")
    assert_summed(dataset, counts, sheet, ["donor", "cell_type", "arm"])


def test_values_in_other_files_are_not_read(tmp_path):
    write_h5ad(path := tmp_path / "cells.h5ad", {}, study(cells=8)[1])
    (other := tmp_path / "other").write_bytes(bytes(range(160)) * 2)
    with h5py.File(path, "a") as file:
        file.create_dataset("X", (8, 40), "u1", external=other)
    with pytest.raises(InputError, match="keeps values in other files"):
        engine.prepare(path)
