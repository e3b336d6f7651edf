import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from engine.messages import InputError


def assert_same_run(loaded, result):
    assert (loaded.method, loaded.parameters) == (result.method, result.parameters)
    assert (loaded.notes, loaded.diagnostics) == (result.notes, result.diagnostics)
    assert loaded.dataset.key == result.dataset.key
    assert loaded.dataset.hierarchy.paths == result.dataset.hierarchy.paths
    np.testing.assert_array_equal(loaded.dataset.values, result.dataset.values)
    np.testing.assert_array_equal(loaded.blocks, result.blocks)
    assert list(loaded.networks) == list(result.networks)
    for name, network in result.networks.items():
        pd.testing.assert_frame_equal(loaded.networks[name].pairs, network.pairs)
        assert loaded.networks[name].diagnostics == network.diagnostics
    assert loaded.modules.names == result.modules.names
    np.testing.assert_array_equal(loaded.modules.posterior, result.modules.posterior)
    np.testing.assert_array_equal(
        loaded.modules.detection.linkage, result.modules.detection.linkage
    )
    assert list(loaded.tables) == list(result.tables)
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table)


@pytest.fixture
def saved(shine, tmp_path):
    engine.save(shine, tmp_path / "run")
    return tmp_path / "run"


@pytest.mark.parametrize("method", engine.METHODS)
def test_every_method_survives_storage(method, demo_tables, tmp_path):
    result = engine.learn(engine.prepare(*demo_tables, by="pam50", top_genes=40), method)
    engine.save(result, tmp_path / "run")
    assert len(result.edges())
    assert_same_run(engine.load(tmp_path / "run"), result)


def test_a_run_with_no_edges_modules_or_sheet_survives(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 30)))
    result = engine.learn(engine.prepare(noise))
    engine.save(result, tmp_path)
    assert result.edges().empty
    assert_same_run(engine.load(tmp_path), result)


def test_withheld_samples_leave_no_trace(shine, tmp_path):
    engine.save(replace(shine, dataset=shine.dataset.without_samples()), tmp_path)
    loaded = engine.load(tmp_path)
    assert not any(b"TCGA" in path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert loaded.dataset.expression.size == 0
    assert loaded.dataset.hierarchy["LumA"].size == 367
    pd.testing.assert_frame_equal(loaded.edges(), shine.edges())
    with pytest.raises(InputError, match="shared without"):
        engine.learn(loaded.dataset)


def test_nothing_is_overwritten(shine, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for place in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="never overwritten"):
            engine.save(shine, place)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["years of work"]


def test_a_failed_save_leaves_nothing(shine, tmp_path):
    with pytest.raises(TypeError):
        engine.save(replace(shine, diagnostics={"unwritable": object()}), tmp_path / "run")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["run.json", "pairs.parquet", "dataset/values.parquet"])
def test_a_truncated_file_is_reported(saved, name):
    content = (saved / name).read_bytes()
    (saved / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match="damaged"):
        engine.load(saved)


def test_a_flipped_bit_is_reported(saved):
    path = saved / "dataset" / "values.parquet"
    content = bytearray(path.read_bytes())
    content[3 * len(content) // 4] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        engine.load(saved)


def test_a_missing_file_is_named(saved):
    (saved / "modules.parquet").unlink()
    with pytest.raises(InputError, match=r"modules\.parquet is missing"):
        engine.load(saved)


def test_a_later_format_asks_for_an_upgrade(saved):
    manifest = json.loads((saved / "run.json").read_bytes())
    (saved / "run.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade condnet"):
        engine.load(saved)


@pytest.mark.parametrize("method", ["shine", "cfgl"])
def test_runs_stored_in_format_1_still_open(method):
    """The files are frozen. Never write them again: a later format must learn to read them."""
    file = Path(__file__).parents[1] / "stored" / f"format-1-{method}.condnet"
    result = engine.load(file)
    with zipfile.ZipFile(file) as packed, packed.open("edges.tsv") as listed:
        written = pd.read_csv(listed, sep="\t")
    assert len(written) > 5
    pd.testing.assert_frame_equal(
        result.edges()[list(written)], written, check_dtype=False, atol=1e-6
    )
    assert (result.method, result.dataset.values.shape) == (method, (80, 60))
    assert len(result.modules.names) > 1
    assert [condition.name for condition in result.dataset.hierarchy] == ["all", "Basal", "LumA"]
