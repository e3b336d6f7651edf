"""What is not used never blocks a run, and names are bridged where only one match fits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import engine
from engine.data.names import bridge
from engine.data.parameters import Preparation
from engine.messages import InputError
from tests.engine.reading.tables import CLEAN, CSV, GENES, SAMPLES, SHEET, SHEET_CSV, assert_clean


def prepared(source, **settings):
    return source.prepare(Preparation(min_samples=5, **settings))


@pytest.mark.parametrize("turn", [False, True])
def test_odd_and_repeated_samples_that_the_sheet_omits_are_ignored(read, turn):
    extra = pd.DataFrame(np.full((6, 3), 1.5), CLEAN.index, ["pool", "pool", "blank"], object)
    extra.iloc[4, 2] = "2;1"
    table = pd.concat([CLEAN, extra], axis=1)
    source = read((table.T if turn else table).to_csv(), SHEET_CSV)
    assert_clean(source)
    assert ("pool", "blank") in [note.names for note in source.notes]
    with pytest.raises(InputError, match="'2;1'"):
        read(table.to_csv(), SHEET_CSV + "blank,A,1\n")


def test_a_sheets_repeats_matter_only_in_the_columns_in_use(read):
    rows = "".join(f"{name},P,{name}_R{end},Q,A\n" for name in SAMPLES for end in (1, 2))
    source = read(CSV, "sample,step,file,step,group\n" + rows)
    sheet = prepared(source, by=("group",)).sheet
    assert sheet.loc["S4"].tolist() == ["P", "", "Q", "A"]
    with pytest.raises(InputError, match=r"disagree for '1-a'.* column 'file'"):
        prepared(source, where=("file!=x",))
    with pytest.raises(InputError, match="step column 2, file, step column 4"):
        prepared(source, by=("step",))


@pytest.mark.parametrize(
    ("sample", "row"),
    [
        ("s{:02}", "S{}"),
        ("{:03}", "{}"),
        ("Sample_{}", "{}"),
        ("{}", "mouse{:02}"),
        ("LFQ intensity m{}", "m{}"),
        ("m{}.CEL.gz", "m{}"),
        ("GSM10{0}_wt{0}_L001", "wt{}"),
        ("GSM10{0}_wt{0}.CEL", "GSM10{}"),
        ("wt{}", "run7/wt{0}_S{0}.fastq"),
        ("TCGA-ZZ-{:04}-01", "TCGA-ZZ-{:04}"),
        ("TCGA.ZZ.{:04}.01A.11R.A00Z.07", "TCGA-ZZ-{:04}-01"),
        ("TCGA-ZZ-{:04}", "TCGA-ZZ-{:04}-01A"),
    ],
)
@given(st.sets(st.integers(1, 120), min_size=5, max_size=12))
def test_names_are_bridged(sample, row, numbers):
    expected = {sample.format(number): row.format(number) for number in numbers}
    assert bridge(expected, sorted(expected.values())) == expected


def test_names_that_could_be_others_are_not_bridged():
    names = ["a1", "a2", "a3", "b1"]
    assert not bridge([f"{kind} {name}" for kind in ("Count", "Area") for name in names], names)
    assert not bridge([f"tumour{n}" for n in range(9)], [f"normal{n}" for n in range(9)])
    assert list(bridge([*names[:3], "b1_rerun"], names)) == names[:3]
    patients = [f"TCGA-ZZ-{n:04}" for n in range(5)]
    both = [f"{patient}-{kind}" for patient in patients for kind in ("01", "11")]
    assert not bridge(patients, both)
    assert bridge(both, patients) == {sample: sample[:12] for sample in both}


def test_a_sheet_is_found_under_bridged_names_but_not_by_its_ages(read):
    matrix = CLEAN.set_axis([f"run_m{n}" for n in range(1, 6)], axis=1).to_csv()
    sheet = SHEET.set_axis([f"m{n:02}" for n in range(1, 6)]).to_csv()
    assert prepared(read(matrix, "Our mice\n" + sheet)).sheet["group"].tolist() == list("AABBB")
    with pytest.raises(InputError, match=r"are not in sheet\.txt"):
        read(matrix, SHEET.assign(age=range(1, 6)).reset_index().to_csv())


@pytest.mark.parametrize("mark", ["0", "?", "unknown"])
def test_a_placeholder_is_no_gene(read, demo_tables, mark):
    table = demo_tables[0].iloc[:30, :12]
    symbols = [*table.index[:26], *[mark] * 4]
    probes = table.set_axis([f"{number}_at" for number in range(30)])
    named = read(probes.assign(symbol=symbols).to_csv()).expression.index
    assert list(named) == [*symbols[:26], *probes.index[26:]]
    assert engine.prepare(table.set_axis(symbols)).genes == tuple(sorted(symbols[:26]))


@pytest.mark.parametrize(
    ("title", "numbers"),
    [
        ("Loss per 100 days", np.linspace(1.5, 9.5, 20)),
        ("Change", np.linspace(-4.5, 4.5, 20)),
        ("Responder", np.arange(20) % 2 + 0.5),
    ],
)
def test_numbers_about_samples_in_rows_join_the_sheet(read, title, numbers):
    values = np.random.default_rng(0).lognormal(3, 1, (20, 24)).round(3)
    table = pd.DataFrame(values, columns=[*GENES, *(f"acid {n}" for n in "abcdefghijklmnopqr")])
    table.insert(0, title, numbers)
    text = table.rename(index="p{}".format).rename_axis("Patient ID").to_csv()
    source = read(text)
    assert len(source.expression) == 24
    np.testing.assert_allclose(source.sheet[title].astype(float), numbers)
    assert read(text, **source.reading.model_dump()).expression.equals(source.expression)
    assert title in read(text, annotation_columns=("Patient ID",)).expression.index


def test_unknown_names_take_the_symbol_of_the_id_beside_them(read):
    names = ["Trp53", "Mdm2", "Car9", "1700000X01Rik", "0", "0"]
    ids = {
        "probe": list("abcdef"),
        "symbol": names,
        "LocusLink": [22059, 17246, 230099, 13982, 0, 0],
    }
    source = read(CLEAN.fillna(1).assign(**ids).to_csv(index=False), gene_column="symbol")
    assert {"Trp53", "Esr1"} < set(prepared(source).genes)
    assert "1700000X01Rik" in prepared(source, map_ids=False).genes
