"""Small and oddly named data, through the command line."""

import io
import shlex
import sys

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.cli import main
from dashboard.exports.command import reproducing_command
from engine.results.tables import to_tsv

GENES = ["TGFβ", "IκB", "NFκB"]
SIZES = {"-/-": 40, "+/+": 40, "few": 4}


@pytest.fixture(scope="module")
def tables():
    """Three genes that all depend on each other, with the opposite sign for one in +/+."""
    labels = np.repeat(list(SIZES), list(SIZES.values()))
    random = np.random.default_rng(0)
    values = 2 * random.normal(size=len(labels)) + random.normal(size=(3, len(labels)))
    values[0, labels == "+/+"] *= -1
    samples = [f"s{number}" for number in range(len(labels))]
    return pd.DataFrame(values, GENES, samples), pd.DataFrame({"genotype": labels}, samples)


@pytest.fixture(scope="module")
def result(tables):
    dataset = engine.prepare(*tables, by="genotype")
    return engine.learn(dataset, "glasso", lambda1=0.1, conditions=("-/-", "+/+"))


@pytest.fixture(scope="module")
def run(result, tmp_path_factory):
    engine.save(result, folder := tmp_path_factory.mktemp("run"))
    return folder


def test_edges_keep_their_header_and_labels(run):
    rows = [line.split("\t") for line in (run / "edges.tsv").read_text("utf-8").splitlines()]
    assert {row[0] for row in rows} == {"network", "-/-", "+/+"}
    assert {gene for row in rows[1:] for gene in row[1:3]} == set(GENES)


def test_tsv_still_disarms_what_can_run():
    formulas = ["=SUM(A1)", "+SUM(A1)", "-2+cmd|x!A0", "@x"]
    written = to_tsv(pd.DataFrame({"+Dox": formulas}))
    assert written.splitlines() == ["+Dox", *(f"'{formula}" for formula in formulas)]


def test_tables_are_utf_8_whatever_the_pipe(run, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    assert main(["compare", str(run), "--", "-/-", "+/+"]) == 0
    table = pd.read_csv(io.BytesIO(pipe.getvalue()), sep="\t")
    assert "TGFβ" in set(table["gene_b"])
    assert set(table["stronger_in"]) <= {"-/-", "+/+"}


def test_the_reproducing_command_can_start_a_value_with_a_dash(result):
    assert "--conditions=-/-,+/+" in shlex.split(reproducing_command(result).line)


def test_specific_hubs_pass_over_conditions_too_small_for_a_network(run, capsys):
    assert main(["hubs", str(run), "--specific"]) == 0
    assert "in +/+ against -/-" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        (["--seeds", ",".join(GENES)], "Every gene is a seed"),
        (["--seed-hubs", "1", "--measure", "degree"], "genes tie"),
    ],
)
def test_seeds_that_leave_no_answer_are_explained(run, seeds, cause, capsys):
    assert main(["propagate", str(run), *seeds]) == 1
    assert cause in capsys.readouterr().err


def test_a_data_frame_is_not_taken_with_settings_that_only_files_heed(tables):
    with pytest.raises(engine.InputError, match="genes_in"):
        engine.prepare(tables[0].T, genes_in="columns")
