"""Parquet, zip, h5ad, and what portals and read counters write."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.messages import InputError
from tests.engine.reading.tables import CLEAN, CSV, GCT, GENES, SAMPLES, SHEET, assert_clean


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


@pytest.mark.parametrize("labels", ["0 0 1 1 1", "B B A A A", "x x y y y"])
def test_gct_with_cls(read, labels):
    names = "A B" if "A" in labels else "B A"
    source = read(GCT, f"5 2 1\n# {names}\n{labels}\n")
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
    with pytest.raises(InputError, match="It has: X, by_column, dense"):
        read(path, layer="raw")
    with pytest.raises(InputError, match="damaged"):
        read(path.read_bytes()[:3000])


def test_alignment_files_in_capitals(read):
    assert list(read("gene,X/A.BAM,X/B.BAM\nTP53,1,2\n").expression) == ["A", "B"]


def test_coordinates_never_name_genes(read):
    ids = [f"ENSG{number:011}.1" for number in range(6)]
    bed = pd.DataFrame(
        {"#chr": "chr1", "start": range(50, 56), "end": range(70, 76), "gene_id": ids}
    )
    source = read(
        pd.concat([bed, CLEAN.reset_index(drop=True)], axis=1).to_csv(sep="\t", index=False)
    )
    assert list(source.expression.index) == ids
