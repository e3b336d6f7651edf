"""What was read is what pandas reads, and is stored whole."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from engine import bundled
from engine.data.parameters import Preparation
from engine.messages import InputError
from engine.reading.source import load_source, read_source, save_source
from tests.engine.reading.tables import CLEAN, SHEET_CSV, assert_clean


def test_the_demo_reads_as_pandas_reads_it(demo_tables, demo):
    source = read_source(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
    pd.testing.assert_frame_equal(source.expression, demo_tables[0])
    assert replace(source.prepare(demo.preparation), origin=demo.origin).key == demo.key


@pytest.mark.parametrize(
    ("table", "sheet"), [(CLEAN.assign(note="a, b"), SHEET_CSV), (CLEAN.T, None)]
)
def test_a_source_is_stored_whole(read, tmp_path, table, sheet):
    source = read(table.to_csv(), sheet)
    save_source(source, folder := tmp_path / "stored")
    loaded = load_source(folder)
    assert_clean(loaded)
    pd.testing.assert_frame_equal(loaded.annotation, source.annotation, check_column_type=False)
    assert (loaded.reading, loaded.notes) == (source.reading, source.notes)
    datasets = [each.prepare(Preparation(min_samples=5)) for each in (source, loaded)]
    assert datasets[0].key == datasets[1].key
    assert datasets[0].notes[0] == source.notes[0]

    (folder / "values.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="damaged"):
        load_source(folder)
    (folder / "source.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_source(folder)
