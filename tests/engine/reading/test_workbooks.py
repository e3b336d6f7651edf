"""Excel and ODS: tabs, dates and merged cells."""

import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from engine.data.parameters import Preparation
from engine.messages import InputError
from tests.engine.reading.tables import CLEAN, CSV, SHEET, assert_clean


def test_a_workbook_with_a_title_a_date_and_its_sheet(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    values, samples = book.create_sheet("Values"), book.create_sheet("Sample sheet")
    values.append(["Table S1"])
    values.append([])
    for tab, table in [(values, CLEAN), (samples, SHEET)]:
        tab.append([table.index.name, *table])
        for row in table.astype(object).where(table.notna(), None).itertuples():
            tab.append(list(row))
    book.save(path := tmp_path / "upload")
    source = read(path)
    assert_clean(source)
    pd.testing.assert_frame_equal(source.sheet, SHEET)
    assert (source.reading.worksheet, source.reading.header_line) == ("Values", 3)
    with pytest.raises(InputError, match=r"no worksheet 'x'\. It has: Sheet, Values"):
        read(path, worksheet="x")
    values["A4"] = datetime.datetime(2024, 9, 2)
    book.save(path)
    assert "SEPT2" in read(path).prepare(Preparation(min_samples=5)).genes


def workbook(path, **tabs):
    with pd.ExcelWriter(path) as book:
        for name, table in tabs.items():
            table.to_excel(book, sheet_name=name)
    return path


@pytest.mark.parametrize("ending", ["xls", "xlsb", "ods"])
def test_other_kinds_of_workbook(read, ending):
    path = Path(__file__).parents[2] / "oracles" / f"workbook.{ending}"
    source = read(path.read_bytes())
    assert_clean(source)
    pd.testing.assert_frame_equal(source.sheet, SHEET)
    with pytest.raises(InputError, match="damaged"):
        read(path.read_bytes()[:1500])


def test_tabs_that_are_not_read_are_named(read, tmp_path):
    path = workbook(tmp_path / "book.xlsx", Primary=CLEAN, Metastasis=CLEAN.iloc[:, :4])
    source = read(path)
    assert_clean(source)
    assert source.sheet is None
    assert (source.notes[0].names, source.notes[0].caution) == (("Metastasis",), True)
    assert not read(path, worksheet="primary").notes


def test_the_tab_of_samples_is_not_the_matrix_however_large(read, tmp_path):
    wide = SHEET.assign(**dict.fromkeys("uvwxyz", 1.5))
    source = read(workbook(tmp_path / "book.xlsx", qPCR=CLEAN, Samples=wide))
    assert_clean(source)
    assert not source.notes


def test_one_workbook_given_as_both_files(read, tmp_path):
    path = workbook(tmp_path / "book.xlsx", Werte=CLEAN, Proben=SHEET)
    with pytest.raises(InputError, match=r"--samples-worksheet.*Werte, Proben"):
        read(path, path.read_bytes())
    pd.testing.assert_frame_equal(read(path, path, samples_worksheet="proben").sheet, SHEET)


def test_a_label_merged_down_a_column_is_each_samples(read, tmp_path):
    by_group = SHEET.reset_index().set_index(["group", "sample"])
    by_group.to_excel(path := tmp_path / "sheet.xlsx", startrow=2, startcol=1)
    pd.testing.assert_frame_equal(read(CSV, path).sheet, SHEET)
