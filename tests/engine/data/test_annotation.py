"""Genes are found as people write them, in people, mice and rats, and carry their annotation."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import bundled
from engine.data.annotation import shared_arm, split_genes

WRITTEN = "ER (ESR1), HER2/ERBB2, GATA3*, Ki-67 (MKI67), FOXA1, and PGR."
SIX = ("ESR1", "ERBB2", "GATA3", "MKI67", "FOXA1", "PGR")


def dataset_of(genes, **settings):
    values = np.random.default_rng(0).normal(8, 1, (len(genes), 12))
    return engine.prepare(pd.DataFrame(values, genes), **settings)


def found(dataset, names):
    return {name: dataset.genes[at] for name, at in dataset.find(names).items()}


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        (WRITTEN, SIX),
        ("BRCA1/2 & CDK4/6", ("BRCA1", "BRCA2", "CDK4", "CDK6")),
        ("TP53 (p53); Cyclin D1 (CCND1) MYC (n=3)", ("TP53", "CCND1", "MYC")),
        ("PC(16:0/18:1) AC007192.1 1007_s_at", ("PC(16:0/18:1)", "AC007192.1", "1007_s_at")),
    ],
)
def test_genes_in_prose(text, genes):
    assert split_genes(text) == genes


def test_old_symbols_and_aliases_are_found_both_ways():
    dataset = dataset_of([*SIX, "H2AX", "CTGF", "IL6", "TNF"])
    expected = {"H2AFX": "H2AX", "CCN2": "CTGF", "her2": "ERBB2", "IL-6": "IL6", "TNF-α": "TNF"}
    assert found(dataset, [*expected, "ER"]) == expected
    assert tuple(found(dataset, WRITTEN.split(",")).values()) == SIX
    assert dataset_of([*SIX, "H2AX"], keep_genes=["H2AFX", "HER2"]).genes == ("ERBB2", "H2AX")


def test_the_report_tells_unknown_from_absent_and_ambiguous():
    notes = dataset_of([*SIX, "H2AX"]).gene_index.report(["H2AFX", "TP53", "ER", "NOPE9"], "seeds")
    assert list(map(str, notes)) == [
        "Found 1 of the seeds under another name (H2AFX → H2AX)",
        "This run lacks 1 of the seeds (TP53)",
        "1 of the seeds could each mean several genes (ER: EREG or ESR1)",
        "condnet knows no gene by the name of 1 of the seeds (NOPE9)",
    ]


def test_mouse_and_rat_genes_meet_human_ones():
    mouse = dataset_of(["ENSMUSG00000059552.3", "Mdm2", "Ins2", "Car9", "ENSRNOG00000019358"])
    assert found(mouse, ["TP53", "CA9", "ESR1", "INS", "Ins1"]) == {
        "TP53": "Trp53",
        "CA9": "Car9",
        "ESR1": "Esr1",
        "INS": "Ins2",
    }
    assert ("Mdm2", "Trp53") in mouse.interactions
    assert mouse.annotation.loc["Trp53"].tolist() == ["TP53", True, "", ""]
    assert dataset_of(["22059", "17246", "230099"]).genes == ("Car9", "Mdm2", "Trp53")


def test_other_features_are_not_taken_for_aliases():
    metabolites = dataset_of(["Alanine", "Glucose", "Citrate", "Lactate", "GABA", "NEU"])
    assert not metabolites.find(["ERBB2", "NEU1"])
    assert not metabolites.annotation["human"].any()


def test_transcripts_are_summed_by_gene():
    ids = [f"ENST{number:011}" for number in range(12)]
    counts = pd.DataFrame(np.random.default_rng(0).poisson(99, (12, 8)), ids)
    table = tuple(zip(ids, SIX * 2, strict=True))
    dataset = engine.prepare(counts, id_table=table, transform="none")
    np.testing.assert_array_equal(dataset.expression, counts.groupby([*SIX * 2]).sum().T)


def test_bands_factors_processes_and_interactions(demo):
    known = demo.annotation.loc[["ERBB2", "GRB7", "ESR1"]]
    assert known["band"].tolist() == ["17q12", "17q12", "6q25.1-q25.2"]
    assert known["transcription_factor"].tolist() == [False, False, True]
    pairs = np.array([[demo.position["ERBB2"], demo.position[gene]] for gene in ("GRB7", "ESR1")])
    assert demo.shared_arms(pairs).tolist() == ["17q", ""]
    assert ("ERBB2", "GRB7") in demo.interactions
    assert "BRCA1" in engine.gene_sets(demo, "go").genes("double-strand break repair")
    assert [shared_arm(["8q"] * n + ["1p", "", "2q"] * 2) for n in (6, 7)] == ["", "8q"]
    assert sum(file.stat().st_size for file in bundled.DATA.glob("*.gz")) < 15e6
