"""A matrix in a text file reads the same however it was saved."""

import bz2
import csv
import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given, strategies as st

from engine.messages import InputError
from engine.reading import files, matrix
from engine.reading.source import read_source
from tests.engine.reading.tables import (
    BODY,
    CLEAN,
    CSV,
    GCT,
    GENES,
    HEADER,
    SAMPLES,
    SHEET,
    SHEET_CSV,
    TSV,
    assert_clean,
)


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
    "quick bzip2": bz2.compress(CSV.encode(), 1),
    "xz": lzma.compress(CSV.encode()),
    "French Excel": CLEAN.to_csv(sep=";", decimal=",", na_rep="#VALEUR!").encode("cp1252"),
    "German Unicode text": CLEAN.to_csv(sep="\t", decimal=",", na_rep="#WERT!").encode("utf-16"),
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
    "gct 1.2": GCT,
}


@pytest.mark.parametrize("sheet", [None, SHEET_CSV], ids=["alone", "with a sheet"])
@pytest.mark.parametrize("way", SAVED)
def test_a_matrix_reads_the_same_however_it_was_saved(read, way, sheet):
    source = read(SAVED[way], sheet)
    assert_clean(source)
    again = read(SAVED[way], sheet, **source.reading.model_dump())
    assert_clean(again)
    assert again.reading == source.reading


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
    monkeypatch.setattr(files, "_BLOCK", 100)
    rows = [f"G{row},{row}.5,1.25\n" for row in range(500)]
    assert read("gene,a,b\n" + "".join(rows)).expression["a"].tolist() == list(np.arange(500) + 0.5)
    with pytest.raises(InputError, match=r"Line 503 of matrix.txt has '1,5' in the column 'b'"):
        read("gene,a,b\n\n" + "".join(rows) + 'X,1,"1,5"\n')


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
    aged = read(f"{HEADER}\nage,50,60,70,80,55\nsubtype,A,A,B,B,B\n{BODY}")
    for source in (beside, under, above, aged):
        assert_clean(source)
        assert source.sheet["subtype"].to_dict() == SHEET["group"].to_dict()


def test_probes_are_named_by_a_column_of_symbols(read):
    probes = [f"{number}_at" for number in range(6)]
    text = CLEAN.set_axis(probes).assign(mapped=[*GENES[:5], "---"]).rename_axis("probe").to_csv()
    source = read(text)
    assert list(source.expression.index) == [*GENES[:5], "5_at"]
    assert "5 of 6 rows (83%)" in source.notes[0].text
    assert list(read(text, gene_column="PROBE").expression.index) == probes


def test_the_user_can_name_annotation(read):
    assert list(read(CSV, annotation_columns=("s4",)).annotation) == ["S4"]
