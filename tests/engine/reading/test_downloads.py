"""What portals, counters and instruments write is read as it comes."""

import datetime
import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import engine
from engine.messages import InputError
from engine.reading.source import read_source
from tests.engine.reading.tables import BODY, CLEAN, CSV, GCT, GENES, SAMPLES, SHEET, assert_clean

ORACLES = Path(__file__).parents[2] / "oracles"
COUNTS = pd.DataFrame(np.arange(24.0).reshape(6, 4) * 7, CLEAN.index, ["a1", "a2", "b1", "b2"])
STAR = "N_unmapped\t5\t5\t5\nN_noFeature\t9\t9\t9\n"
PROGRAMS = {
    "HTSeq": ("{}.htseq.counts", "", "{gene}\t{count}"),
    "STAR": ("{}_ReadsPerGene.out.tab", STAR, "{gene}\t{count}\t1\t2"),
    "salmon": (
        "{}/quant.sf",
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\n",
        "{gene}\t900\t750.5\t1.5\t{count}",
    ),
    "RSEM": (
        "{}.genes.results",
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
        "{gene}\tt{count}\t900\t750.5\t{count}\t1.5\t2.5",
    ),
    "GDC": (
        "{0}-folder/{0}.rna_seq.star_gene_counts.tsv",
        "# gene-model: v36\ngene_id\tgene_name\tgene_type\tunstranded\ttpm_unstranded\n"
        "N_unmapped\t\t\t5\t\n",
        "id-{gene}\t{gene}\tprotein_coding\t{count}\t1.5",
    ),
    "featureCounts": (
        "{}.txt",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t{sample}.bam\n",
        "{gene}\t1\t10\t20\t+\t11\t{count}",
    ),
}


def write_samples(folder, program):
    name, header, line = PROGRAMS[program]
    for at, (sample, counts) in enumerate(COUNTS.items()):
        (path := folder / name.format(sample)).parent.mkdir(parents=True, exist_ok=True)
        order = counts[:: -1 if at == 2 else 1]
        lines = (line.format(gene=gene, count=f"{count:g}") + "\n" for gene, count in order.items())
        path.write_text(header.format(sample=sample) + "".join(lines))
        path.with_name(f"{sample}.log").write_text("Started on\t1\nReads mapped\t2\nDone in\t3\n")
    return [folder / name.format(sample) for sample in COUNTS]


@pytest.mark.parametrize("packing", ["folder", "files", "zip", "gztar"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_files_of_one_sample_each_are_joined(tmp_path, program, packing):
    files = write_samples(given := tmp_path / "study", program)
    if packing in ("zip", "gztar"):
        given = Path(shutil.make_archive(str(tmp_path / "download"), packing, tmp_path, "study"))
    source = read_source(files if packing == "files" else given)
    pd.testing.assert_frame_equal(source.expression.loc[GENES], COUNTS)
    with pytest.raises(InputError, match="one sample's file"):
        read_source(files[0])


def test_another_measure_and_a_cut_off_file(read, tmp_path):
    files = write_samples(folder := tmp_path / "study", "RSEM")
    assert (read(folder, value_column="fpkm").expression == 2.5).all(axis=None)
    files[1].write_text(files[1].read_text()[:-20])
    with pytest.raises(InputError, match=r"Line 7 of a2\.genes\.results has no number"):
        read(folder)


def test_names_in_an_archive_choose_no_place(read, tmp_path):
    with tarfile.open(path := tmp_path / "odd.tar", "w") as archive:
        for name in ("../a.txt", f"{tmp_path}/b.txt"):
            member = tarfile.TarInfo(name)
            member.size = len(content := b"TP53\t1\nESR1\t2\n")
            archive.addfile(member, io.BytesIO(content))
    assert list(read(path).expression) == ["a", "b"]
    assert [file.name for file in tmp_path.iterdir()] == ["odd.tar"]


@pytest.mark.parametrize("order", [["sample", "gene"], ["gene", "sample"]])
@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_a_long_table_is_reshaped(read, order, save):
    long = CLEAN.rename_axis(columns="sample").stack().dropna().rename("NPX").reset_index()
    long = long.assign(arm=long["sample"].map(SHEET["group"]), LOD=0.5 + long["gene"].map(len))
    source = read(getattr(long[[*order, "arm", "LOD", "NPX"]], save)(index=False))
    assert_clean(source)
    assert source.sheet.to_dict() == {"arm": SHEET["group"].to_dict()}


@pytest.mark.parametrize("titles", ["LFQ intensity {}|Peptides {}", "{}_count|{}_FPKM"])
def test_one_measure_of_several_is_read(read, titles):
    wanted, other = (title.format for title in titles.split("|"))
    table = pd.concat([(COUNTS + 1).rename(columns=other), COUNTS.rename(columns=wanted)], axis=1)
    pd.testing.assert_frame_equal(read(table.to_csv()).expression, COUNTS)


def test_decoys_and_contaminants_are_left_out(read):
    ids = ["P1", "CON__P2", "REV__P3", "P4", "P5", "P6"]
    table = CLEAN.reset_index().assign(ids=ids, Reverse=[*[""] * 5, "+"])
    assert list(read(table.to_csv(index=False)).expression.index) == ["TP53", "BRCA1", "MYC"]


def test_a_matrix_without_a_header_loses_no_gene(read):
    for text in (BODY, BODY.replace("TP53", "g1").replace("ESR1", "g2").replace("EGFR", "g3")):
        source = read(text.replace("BRCA1", "g4").replace("MYC", "g5"))
        np.testing.assert_array_equal(source.expression, CLEAN)
        assert source.reading.header_line == 0
    with pytest.raises(InputError, match="a gene's values"):
        read(BODY, header_line=1)


@pytest.mark.parametrize(
    "footer",
    [
        "\nLOD,1,1,1,1,1,1\nMissing freq.,3%,0%,0,0,0,0",
        "\nCut-off,1,1,1,1,1,1",
        "Mean,1,1,1,1,1,1\nMin,1,1,1,1,1,1\nMax,1,1,1,1,1,1",
    ],
)
def test_footer_rows_are_no_samples(read, footer):
    table = pd.concat([CLEAN.T] * 4).set_axis([f"s{number}" for number in range(20)])
    assert list(read(table.to_csv() + footer).expression) == list(table.index)
    assert "KO1" in read(table.to_csv() + "\nKO1,1,1,1,1,1,1").expression


def test_the_log_of_zero_is_the_lowest_value(read, demo_tables):
    table = demo_tables[0].iloc[:8, :12].copy()
    table.iloc[0, :2] = -np.inf
    source = read(table.to_csv().replace("-inf", "-Inf"))
    dataset = engine.prepare(source.expression, transform="none")
    assert dataset.expression[:2, 0].tolist() == [table[table > -99].min(axis=None)] * 2
    assert "2 cells of -Inf" in dataset.notes[0].text


def workbook(cell):
    book = openpyxl.Workbook()
    for row in [["gene", *"abc"], *([gene, 1, 2, 3] for gene in GENES), ["KRAS", 4, cell, 6]]:
        book.active.append(row)
    book.active["C8"].number_format = "yyyy-mm-dd"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("number", [0, 7, 61, 2000])
def test_a_number_styled_as_a_date_in_a_zipped_workbook(read, tmp_path, number):
    with zipfile.ZipFile(path := tmp_path / "book.zip", "w") as archive:
        archive.writestr("counts.xlsx", workbook(number))
    for packed in (path, gzip.compress(workbook(number))):
        assert read(packed).expression.at["KRAS", "b"] == number


def test_a_date_that_excel_made_of_a_decimal_is_refused(read):
    with pytest.raises(InputError, match="2024-05-01"):
        read(workbook(datetime.date(2024, 5, 1)))


@pytest.mark.parametrize(
    "name", ["matrix.rds", "frame.rds", "sparse.rds", "list.rds", "workspace.RData"]
)
def test_what_r_saved(read, name):
    source = read(ORACLES / f"r_{name}")
    assert source.expression.loc["ESR1"].to_dict() == {"a": 2, "b": 5, "c": 8, "d": 11}
    sheet = {"group": ["x", "x", "", "y"], "age": ["30", "", "50", "60"]}
    if name in ("list.rds", "workspace.RData"):
        assert source.sheet.to_dict("list") == sheet
        assert read(ORACLES / "r_matrix.rds", ORACLES / f"r_{name}").sheet.to_dict("list") == sheet


SERIES = (
    '!Series_title\t"A study"\n!Sample_title\t"a1"\t"a2"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
    '!Sample_characteristics_ch1\t"drug: x"\t"drug: y"\n'
    '!Sample_characteristics_ch1\t"drug: z"\t""\n'
    '!Sample_characteristics_ch1\t"male"\t"female"\n!Sample_characteristics_ch1\t"old"\t"young"\n'
    '!Sample_source_name_ch2\t"pool"\t"liver"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n'
    "{}!series_matrix_table_end\n"
)


def test_a_series_keeps_every_characteristic(read):
    whole = SERIES.format('"1_at"\t7.5\t2.5\n"2_at"\t6.5\t5\n"3_at"\t1\t2\n')
    assert read(whole).sheet.loc["GSM1"].to_dict() == {
        "title": "a1",
        "drug": "x",
        "drug 2": "z",
        "characteristics": "male",
        "characteristics 2": "old",
        "source_name (channel 2)": "pool",
    }
    for cut in ('"3_at"', "\t2\n!"):
        with pytest.raises(InputError, match="stops before its table ends"):
            read(whole[: whole.index(cut)])


def test_a_series_without_values_is_the_sheet_of_its_counts(read):
    assert read(COUNTS.to_csv(), SERIES.format("")).sheet["drug"].to_dict() == {
        "a1": "x",
        "a2": "y",
    }
    with pytest.raises(InputError, match="give this file as the sample sheet"):
        read(SERIES.format(""))


def test_a_data_sets_subsets_are_its_sheet(read):
    subset = "^SUBSET = 1\n!subset_description = {}\n!subset_sample_id = {}\n!subset_type = state\n"
    source = read(
        "^DATASET = GDS0\n"
        + subset.format("ill", "a1,a2")
        + subset.format("well", "b1,b2")
        + "#ID_REF = probe\n!dataset_table_begin\n"
        + COUNTS.to_csv(sep="\t")
        + "!dataset_table_end\n"
    )
    assert source.sheet["state"].tolist() == ["ill", "ill", "well", "well"]


def test_classes_that_two_programs_read_differently_are_asked_about(read):
    cls = "5 2 1\n# tumour normal\n1 1 0 0 0\n"
    with pytest.raises(InputError, match="'tumour' to GSEA"):
        read(GCT, cls)
    for order, first in [("appearance", "tumour"), ("number", "normal")]:
        assert read(GCT, cls, class_order=order).sheet["class"].iloc[0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"@r1\n" + b"ACGT" * 9 + b"\n+\n"), "Count them first"),
        (b"[CEL]\nVersion=3\n", "raw scan"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"\x80\x04\x95", "pickle"),
        ("^DATABASE = GEO\n^SAMPLE = GSM1\n", "download the series matrix"),
        (ORACLES / "r_function.rds", "no plain matrix"),
    ],
)
def test_an_unsupported_format_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_parquet_sheet_with_lists(read):
    sheet = SHEET.assign(runs=[["r1", "r2"], [], None, ["r3"], ["r4"]]).to_parquet()
    assert list(read(CSV, sheet).sheet.index) == SAMPLES


def test_a_long_table_as_people_type_it(read):
    rows = "".join(f"{s},{g},{COUNTS.at[g, s]:g}\n" for s in COUNTS for g in GENES)
    text = "sample,gene,count\n" + rows.replace("b2,ESR1", "B2,esr1")
    pd.testing.assert_frame_equal(read(text).expression, COUNTS)
    numbered = "cage,gene,count\n" + rows.replace("a", "1").replace("b", "2")
    assert list(read(numbered).expression) == ["11", "12", "21", "22"]
    with pytest.raises(InputError, match=r"Line 2 of matrix\.txt has 'about 0'"):
        read(text.replace("TP53,0", "TP53,about 0"))


def test_a_samples_file_may_differ_in_title_case_and_order(read, tmp_path):
    path = write_samples(folder := tmp_path / "study", "RSEM")[1]
    table = pd.read_csv(path, sep="\t").iloc[:, ::-1].rename(columns=str.upper)
    path.write_text("Second run\n" + table.to_csv(sep="\t", index=False))
    pd.testing.assert_frame_equal(read(folder).expression, COUNTS)
