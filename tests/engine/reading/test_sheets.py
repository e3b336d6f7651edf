"""A sample sheet reads the same however it was saved, or the cause is named."""

import pandas as pd
import pytest

from engine.data.samples import as_text
from engine.messages import InputError
from engine.reading.sheets import is_sheet
from tests.engine.reading.tables import CLEAN, CSV, SAMPLES, SHEET, SHEET_CSV, assert_clean

SHEETS = {
    "decimal commas": SHEET.replace(r"\.", ",", regex=True).to_csv(sep=";"),
    "thousands": SHEET.replace("1200.25", "1,200.25").replace("2", "2.0").to_csv(),
    "title": "Our samples, 2024\n\n" + SHEET_CSV,
    "padded title": "Samples,,\n" + SHEET_CSV.replace("\n", "\n,,\n"),
    "comments": "# made by R\n" + SHEET_CSV + "# end\n",
    "commented header": "#" + SHEET_CSV,
    "write.table": SHEET.to_csv(sep="\t", index_label=False),
    "names last": SHEET.assign(sample=SAMPLES).to_csv(index=False),
    "samples in columns": SHEET.T.to_csv(),
    "trailing separators": SHEET_CSV.replace("\n", ",\n"),
    "short row": SHEET_CSV.replace("B,\n", "B\n"),
    "NA": SHEET_CSV.replace("B,\n", "B,NA\n"),
    "windows": SHEET_CSV.encode("cp1252"),
}


@pytest.mark.parametrize("way", SHEETS)
def test_a_sheet_reads_the_same_however_it_was_saved(read, way):
    pd.testing.assert_frame_equal(read(CSV, SHEETS[way]).sheet, SHEET)


def test_a_sheet_without_a_header_loses_no_sample(read):
    source = read(CSV, SHEET.to_csv(header=False))
    assert source.sheet["column 2"].to_dict() == SHEET["group"].to_dict()
    assert source.notes[0].caution


def test_swapped_files_are_refused(read, demo_tables):
    with pytest.raises(InputError, match="seem swapped"):
        read(demo_tables[1][:12].to_csv(), demo_tables[0].iloc[:, :12].to_csv())


def test_row_numbers_never_match_samples(read):
    numbered = CLEAN.T.rename_axis("who").assign(days=range(100, 105)).reset_index().to_csv()
    source = read(numbered, SHEET[::-1].reset_index().to_csv())
    assert_clean(source)
    assert source.sheet.loc["1-a", ["group", "days"]].tolist() == ["A", "100"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,group\nx,A\ny,B\n", "are not in sheet.txt"),
        (SHEET_CSV + "S6,A,1,2\n", "Line 7 of sheet.txt has 4 cells"),
        ("4 2 1\n# A B\n0 0 1 1\n", "labels 4 samples, but the matrix has 5"),
    ],
)
def test_bad_sheets(read, sheet, message):
    with pytest.raises(InputError, match=message):
        read(CSV, sheet)


@pytest.mark.parametrize("gap", ["[Not Available]", "'--", "#NV", "#REF!"])
def test_what_portals_and_excel_write_for_no_label(read, gap):
    assert read(CSV, SHEET_CSV.replace("S4,B", f"S4,{gap}")).sheet.loc["S4", "group"] == ""


def test_a_samples_row_is_no_comment(read):
    source = read(CSV.replace("S4", "#4"), SHEET_CSV.replace("S4", "#4").replace("S5", "#S5"))
    assert list(source.sheet.index) == [*SAMPLES[:3], "#4"]


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        ("wt het null", True),
        ("WT HET NULL", True),
        ("male female NULL", False),
        ("1 2 null", False),
    ],
)
def test_null_is_a_genotype_or_a_gap_by_the_cells_beside_it(cells, kept):
    assert bool(as_text(pd.DataFrame({"column": cells.split()})).iloc[-1, 0]) == kept


def test_a_sheet_is_told_from_a_matrix(demo_tables, tmp_path):
    expression, sheet = demo_tables
    tables = {
        "genes in rows": expression.iloc[:50, :6].assign(kind=["coding", "other"] * 25),
        "genes in columns": expression.iloc[:20].T.assign(group=sheet["pam50"]),
        "sheet": sheet,
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / name)
    assert [name for name in tables if is_sheet(tmp_path / name)] == ["sheet"]
