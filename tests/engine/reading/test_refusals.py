"""What cannot be read, or is too large, is refused with its cause."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, strategies as st

from engine.data import limits
from engine.data.parameters import Preparation
from engine.messages import InputError
from engine.reading.source import read_source
from tests.engine.reading.tables import BODY, CLEAN, CSV, GCT, HEADER, SHEET_CSV

REFUSED = {
    "is empty": "\n\n",
    "no rows under its header, line 1": HEADER,
    "only one column": "TP53\nESR1\n",
    "no columns of numbers": "sample,group\na,x\nb,y\n",
    "Line 1 of matrix.txt holds values": BODY.replace("TP53", "dose"),
    "Line 8 of matrix.txt has 3 cells": CSV + "KRAS,1,2\n",
    "Line 9 of matrix.txt has 1 cell": CSV + "\nKRAS",
    "Line 8 of matrix.txt has 7 cells": CSV + "KRAS,1,2,3,4,5,6\n",
    "Line 8 of matrix.txt has 'low' in the column 'S4'": CSV + "KRAS,1,2,3,low,5\n",
    "has 'Inf' in the column 'S5'": CSV + "KRAS,1,2,3,4,Inf\n",
    "Line 4 of matrix.txt opens a quote": CSV.replace("EGFR", '"EGFR'),
    "two samples called 'S4'": CSV.replace("S5", "S4"),
    "Column 6 of matrix.txt has no name": CSV.replace("S5", ""),
    "announces 7 genes, but there are 6": GCT.replace("6\t5", "7\t5", 1),
    "matrix.txt is damaged": gzip.compress(CSV.encode())[:-20],
    "not a table": bytes(range(256)) * 9,
    "damaged, incomplete": b"PK\x03\x04 and no more",
    "damaged, incomplete or": CLEAN.to_parquet()[:-30],
    "protected by a password": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "no file called absent.csv": Path("nowhere", "absent.csv"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_cause_and_no_folder(read, tmp_path, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(REFUSED[message])
    assert tmp_path.name not in str(refusal.value)


@given(
    st.lists(
        st.tuples(st.integers(0, len(CSV)), st.sampled_from([*',\n"#\t;x1. ', ""])), max_size=6
    )
)
def test_garbled_files_are_read_or_refused(tmp_path_factory, changes):
    paths = [tmp_path_factory.mktemp("garbled") / "table.csv" for _ in range(2)]
    for path, text in zip(paths, (CSV, SHEET_CSV), strict=True):
        for at, character in changes:
            text = text[:at] + character + text[at + 1 :]
        path.write_text(text, encoding="utf-8")
    try:
        assert np.isfinite(read_source(*paths).prepare(Preparation(min_samples=5)).values).all()
    except InputError as refusal:
        assert str(refusal).endswith(".")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILE_BYTES", 100, "100 bytes"),
        ("MAX_UNPACKED_BYTES", 200, "200 bytes unpacked"),
        ("MAX_LINE_LENGTH", 30, "30 characters a line"),
        ("MAX_LINES", 5, "5 lines"),
        ("MAX_MEASURED_GENES", 5, "5 genes"),
        ("MAX_SAMPLES", 4, "4 samples"),
        ("MAX_VALUES", 29, "29 values"),
    ],
)
def test_limits(read, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"matrix.txt is past the limit of {message}"):
        read(gzip.compress(CSV.encode()))


def test_small_files_that_would_grow_huge_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="250,000 genes"):
        read(GCT.replace("6\t5", "900000\t5", 1))
    with pytest.raises(InputError, match="10,000,000 bytes unpacked"):
        read(CSV, gzip.compress(b" " * 10**6 + b"\n") * 11)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "far"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read(tmp_path / "far.xlsx")
    with zipfile.ZipFile(path := tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(10**6))
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 10**5)
    with pytest.raises(InputError, match="100,000 bytes unpacked"):
        read(path)
