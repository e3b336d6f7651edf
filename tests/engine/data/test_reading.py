"""A matrix and its sheet read the same however they were saved, or the cause is named."""

import bz2
import csv
import datetime
import gzip
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import bundled
from engine.data import limits, matrix
from engine.data.parameters import Preparation, Reading
from engine.data.source import load_source, read_source, save_source
from engine.messages import InputError

GENES = ["TP53", "ESR1", "EGFR", "BRCA1", "MYC", "GATA3"]
SAMPLES = ["1-a", "2-b", "Zoë", "S4", "S5"]
CLEAN = pd.DataFrame(
    np.random.default_rng(0).normal(300, 900, (6, 5)).round(2),
    pd.Index(GENES, name="gene"),
    SAMPLES,
)
CLEAN.iloc[1, 2] = np.nan
SHEET = pd.DataFrame(
    {"group": list("AABBB"), "dose": ["1.5", "2", "", "1200.25", "7"]},
    pd.Index(SAMPLES, name="sample"),
)
CSV, TSV, SHEET_CSV = CLEAN.to_csv(), CLEAN.to_csv(sep="\t"), SHEET.to_csv()
HEADER, BODY = CSV.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(expression, sheet=None, **reading):
        paths = []
        for name, content in [("matrix.txt", expression), ("sheet.txt", sheet)]:
            if isinstance(content, str | bytes):
                (tmp_path / name).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
                content = tmp_path / name
            paths.append(content)
        return read_source(*paths, Reading(**reading))

    return read


def assert_clean(source):
    pd.testing.assert_frame_equal(source.expression, CLEAN)


def grouped(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return CLEAN.map(lambda value: f"{value:,.2f}".translate(marks), na_action="ignore")


SAVED = {
    "csv": CSV,
    "tsv": TSV,
    "bars": CLEAN.to_csv(sep="|"),
    "aligned by spaces": CLEAN.reset_index().to_string(index=False),
    "decimal commas": CLEAN.to_csv(sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(decimal=","),
    "thousands with commas": grouped(",", ".").to_csv(),
    "thousands with points": grouped(".", ",").to_csv(sep=";"),
    "thousands with spaces": grouped("\u202f", ",").to_csv(sep="\t"),
    "typographic minus": HEADER + "\n" + BODY.replace("-", "−"),
    "all quoted": CLEAN.to_csv(quoting=csv.QUOTE_ALL),
    "write.csv": CLEAN.rename_axis("").to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": CLEAN.to_csv(sep=" ", index_label=False, na_rep="NA"),
    "write.table through Excel": HEADER.removeprefix("gene,") + ",\n" + BODY,
    "row numbers": CLEAN.reset_index().to_csv(),
    "names last": CLEAN.assign(gene=GENES).to_csv(index=False),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": TSV.encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r"),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "titles": "sep=,\nStudy 12, second batch\n\n# by RSEM, v1.3\n" + CSV + "Source: our lab\n",
    "padded title": "Expression,,,,,\n,,,,,\n" + CSV + ",,,,,\n",
    "commented header": '# a 5" comment\n#' + TSV,
    "blank rows": CSV.replace("\n", "\n\n"),
    "trailing separators": CSV.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "spaces": CSV.replace(",", " , "),
    "units": f"{HEADER}\n,-,-,-,-,-\n{BODY}",
    "repeated header": CSV.replace("BRCA1", f"{HEADER}\nBRCA1"),
    "annotation": CLEAN.assign(Entrez=range(7157, 7163), note='a, "b"\nc').to_csv(),
    "odd annotation": CLEAN.assign(bp=range(900, 906))[["bp", *SAMPLES]].to_csv(),
    "transposed": CLEAN.T.to_csv(),
    "gct 1.2": "#1.2\n6\t5\n"
    + CLEAN.assign(Description="na")[["Description", *SAMPLES]].to_csv(sep="\t"),
}


@pytest.mark.parametrize("sheet", [None, SHEET_CSV], ids=["alone", "with a sheet"])
@pytest.mark.parametrize("way", SAVED)
def test_a_matrix_reads_the_same_however_it_was_saved(read, way, sheet):
    source = read(SAVED[way], sheet)
    assert_clean(source)
    again = read(SAVED[way], sheet, **source.reading.model_dump())
    assert_clean(again)
    assert again.reading == source.reading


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


@given(
    st.lists(st.floats(-1e12, 1e12) | st.just(np.nan), min_size=15, max_size=15),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from(".,"),
)
def test_every_double_is_read_exactly(tmp_path_factory, numbers, separator, decimal):
    table = CLEAN.copy()
    table.iloc[3:] = np.reshape(numbers, (3, 5))
    path = tmp_path_factory.mktemp("doubles") / "matrix.csv"
    table.to_csv(path, sep=separator, decimal=decimal)
    np.testing.assert_array_equal(read_source(path).expression, table)


def test_blocks_join_up_and_errors_keep_their_line(read, monkeypatch):
    monkeypatch.setattr(matrix, "BLOCK", 1000)
    rows = [f"G{row},{row}.5,1.25\n" for row in range(500)]
    assert read("gene,a,b\n" + "".join(rows)).expression["a"].tolist() == list(np.arange(500) + 0.5)
    with pytest.raises(InputError, match=r"Line 503 of matrix.txt has '1,5' in the column 'b'"):
        read("gene,a,b\n\n" + "".join(rows) + 'X,1,"1,5"\n')


def test_the_demo_reads_as_pandas_reads_it(demo_tables, demo):
    source = read_source(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
    pd.testing.assert_frame_equal(source.expression, demo_tables[0])
    assert replace(source.prepare(demo.preparation), origin=demo.origin).key == demo.key


def test_swapped_files_are_refused(read, demo_tables):
    with pytest.raises(InputError, match="seem swapped"):
        read(demo_tables[1][:12].to_csv(), demo_tables[0].iloc[:, :12].to_csv())


def test_thousands_that_could_be_decimals_are_asked_about(read):
    text = "gene\ta\tb\nTP53\t1,234\t987\nESR1\t12\t2,500\n"
    with pytest.raises(InputError, match="decimals or thousands"):
        read(text)
    assert read(text, decimal_mark="point").expression.iat[0, 0] == 1234
    assert read(text, decimal_mark="comma").expression.iat[0, 0] == 1.234


def test_whole_numbers_as_names_of_samples_and_genes(read):
    source = read(
        "id,1,2,3\n7157,10,20,30\n2099,5,6,7\n1956,8,9,1\n", ",s,g\n1,3,B\n2,2,A\n3,1,A\n"
    )
    assert list(source.expression.index) == ["7157", "2099", "1956"]
    assert list(source.expression.columns) == ["1", "2", "3"]
    assert source.sheet["g"].to_dict() == {"1": "A", "2": "A", "3": "B"}


def test_the_sheet_tells_the_orientation_of_unknown_names(read):
    table = CLEAN.set_axis([f"g{number}" for number in range(6)]).T
    assert read(table.to_csv()).reading.genes_in == "rows"
    assert list(read(table.to_csv(), SHEET_CSV).expression.columns) == SAMPLES
    assert list(read(table.to_csv(), genes_in="columns").expression.columns) == SAMPLES


def test_text_beside_samples_is_their_sheet(read):
    beside = read(CLEAN.T.assign(subtype=list("AABBB"), age=[50, 60, 70, 80, 55]).to_csv())
    under = read(f"{HEADER}\nsubtype,A,A,B,B,B\n{BODY}")
    above = read(f"subtype,A,A,B,B,B\n{CSV}")
    for source in (beside, under, above):
        assert_clean(source)
        assert source.sheet["subtype"].to_dict() == SHEET["group"].to_dict()


def test_row_numbers_never_match_samples(read):
    numbered = CLEAN.T.rename_axis("who").assign(days=range(100, 105)).reset_index().to_csv()
    source = read(numbered, SHEET[::-1].reset_index().to_csv())
    assert_clean(source)
    assert source.sheet.loc["1-a", ["group", "days"]].tolist() == ["A", "100"]


def test_probes_are_named_by_a_column_of_symbols(read):
    probes = [f"{number}_at" for number in range(6)]
    text = CLEAN.set_axis(probes).assign(mapped=[*GENES[:5], "---"]).rename_axis("probe").to_csv()
    source = read(text)
    assert list(source.expression.index) == [*GENES[:5], "5_at"]
    assert "5 of 6 rows (83%)" in source.notes[0].text
    assert list(read(text, gene_column="PROBE").expression.index) == probes


def test_the_user_can_name_annotation(read):
    assert list(read(CSV, annotation_columns=("s4",)).annotation) == ["S4"]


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


@pytest.mark.parametrize("table", [CLEAN, CLEAN.reset_index(), CLEAN.T, CLEAN.assign(length=7)])
def test_parquet(read, table):
    source = read(table.to_parquet(), SHEET.to_parquet())
    assert_clean(source)
    pd.testing.assert_frame_equal(source.sheet, SHEET)


def test_a_zip_of_one_file(read, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "matrix.zip", "w") as archive:
        archive.writestr("data/matrix.csv", CSV)
        archive.writestr("__MACOSX/._matrix.csv", "")
    assert_clean(read(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", CSV)
    with pytest.raises(InputError, match="give one file"):
        read(path)


@pytest.mark.parametrize("labels", ["1 1 0 0 0", "B B A A A", "x x y y y"])
def test_gct_with_cls(read, labels):
    names = "B A" if "x" in labels else "A B"
    source = read(SAVED["gct 1.2"], f"5 2 1\n# {names}\n{labels}\n")
    assert source.sheet["class"].to_dict() == dict(zip(SAMPLES, "BBAAA", strict=True))


def test_gct_1_3_declares_its_annotation(read):
    source = read(
        "#1.3\n2\t3\t1\t2\nid\tscore\ta\tb\tc\ntissue\tna\tx\tx\ty\ndose\tna\t1\t2\t3\n"
        "TP53\t0.5\t1.5\t2\t3\nESR1\t0.25\t4\t5\t6\n"
    )
    assert source.expression.to_numpy().tolist() == [[1.5, 2, 3], [4, 5, 6]]
    assert source.sheet.loc["c"].to_dict() == {"tissue": "y", "dose": "3"}


def test_a_series_matrix_gives_its_sheet(read):
    source = read(
        '!Series_title\t"A study"\n'
        + '!Series_summary\t"More, on it"\n' * 300
        + '\n!Sample_title\t"one"\t"two"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"tissue: liver"\t"age: 50"\n'
        '!Sample_characteristics_ch1\t"age: 40"\t""\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM2"\t"GSM1"\n"1007_s_at"\t7.5\tnull\n"1053_at"\t6.25\t5\n'
        "!series_matrix_table_end\n"
    )
    assert source.expression["GSM2"].to_dict() == {"1007_s_at": 7.5, "1053_at": 6.25}
    assert source.sheet.to_dict("index") == {
        "GSM2": {"title": "two", "tissue": "", "age": "50"},
        "GSM1": {"title": "one", "tissue": "liver", "age": "40"},
    }


@pytest.mark.parametrize(
    ("names", "sheet"),
    [
        (["a", "b"], False),
        (["a.sorted", "b.sorted"], True),
        (["x/a.sorted.bam", "x/b.sorted.bam"], True),
    ],
)
def test_feature_counts(read, names, sheet):
    source = read(
        '# Program:featureCounts v2.0.3; Command:"featureCounts" "-a" "genes.gtf"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tx/a.sorted.bam\tx/b.sorted.bam\n"
        "ENSG00000141510\t17;17\t10;30\t20;40\t-;-\t22\t5\t7\n"
        "ENSG00000091831\t6\t100\t200\t+\t101\t0\t12\n",
        "sample,group\n" + "".join(f"{name},A\n" for name in names) if sheet else None,
    )
    assert source.expression.to_dict("list") == {names[0]: [5, 0], names[1]: [7, 12]}
    assert list(source.annotation) == ["Chr", "Start", "End", "Strand", "Length"]


def test_h5ad_as_anndata_wrote_it(read):
    path = Path(__file__).parents[2] / "oracles" / "annotated.h5ad"
    counts = np.arange(12).reshape(4, 3).T
    for layer, expected in [(None, counts), ("dense", counts + 1), ("by_column", 2 * counts)]:
        source = read(path, layer=layer)
        np.testing.assert_array_equal(source.expression, expected)
    assert list(source.expression.index) == GENES[:3]
    assert source.sheet.to_dict("list") == {
        "tissue": ["liver", "heart", "", "liver"],
        "age": ["30", "", "50", "60"],
        "weight": ["1.5", "2", "", "4"],
    }
    with pytest.raises(InputError, match="layers are: by_column, dense"):
        read(path, layer="raw")
    with pytest.raises(InputError, match="damaged"):
        read(path.read_bytes()[:3000])


REFUSED = {
    "is empty": "\n\n",
    "no rows under its header, line 1": HEADER,
    "only one column": "TP53\nESR1\n",
    "no columns of numbers": "sample,group\na,x\nb,y\n",
    "Line 1 of matrix.txt holds values": BODY,
    "Line 8 of matrix.txt has 3 cells": CSV + "KRAS,1,2\n",
    "Line 9 of matrix.txt has 1 cell": CSV + "\nKRAS",
    "Line 8 of matrix.txt has 7 cells": CSV + "KRAS,1,2,3,4,5,6\n",
    "Line 8 of matrix.txt has 'low' in the column 'S4'": CSV + "KRAS,1,2,3,low,5\n",
    "has '-Inf' in the column 'S5'": CSV + "KRAS,1,2,3,4,-Inf\n",
    "Line 4 of matrix.txt opens a quote": CSV.replace("EGFR", '"EGFR'),
    "two samples called 'S4'": CSV.replace("S5", "S4"),
    "Column 6 of matrix.txt has no name": CSV.replace("S5", ""),
    "announces 7 genes, but there are 6": SAVED["gct 1.2"].replace("6\t5", "7\t5", 1),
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


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,group\nx,A\ny,B\n", "are not in sheet.txt"),
        (SHEET_CSV + "S6,A,1,2\n", "Line 7 of sheet.txt has 4 cells"),
        (SHEET_CSV.replace("dose", "group"), "two columns called 'group'"),
        ("4 2 1\n# A B\n0 0 1 1\n", "labels 4 samples, but the matrix has 5"),
    ],
)
def test_bad_sheets(read, sheet, message):
    with pytest.raises(InputError, match=message):
        read(CSV, sheet)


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
        read(SAVED["gzip"])


def test_small_files_that_would_grow_huge_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="250,000 genes"):
        read(SAVED["gct 1.2"].replace("6\t5", "900000\t5", 1))
    with pytest.raises(InputError, match="100,000,000 bytes unpacked"):
        read(CSV, gzip.compress(b" " * 10**6 + b"\n") * 110)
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


@pytest.mark.parametrize(("way", "sheet"), [("annotation", SHEET_CSV), ("transposed", None)])
def test_a_source_is_stored_whole(read, tmp_path, way, sheet):
    source = read(SAVED[way], sheet)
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
