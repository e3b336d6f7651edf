import io
import shlex
import shutil
import zipfile

import networkx as nx
import pandas as pd
import pytest

import engine
from dashboard.cli import main
from dashboard.exports.command import reproducing_command
from dashboard.exports.methods_text import methods_text
from dashboard.exports.report import report
from engine import bundled
from engine.results import archive


@pytest.fixture(scope="module")
def folder(shine, tmp_path_factory):
    engine.save(shine, path := tmp_path_factory.mktemp("run"))
    return str(path)


def test_compare_prints_the_supported_differences(folder, shine, capsys):
    assert main(["compare", folder, "LumA", "Basal", "--null-check"]) == 0
    printed = capsys.readouterr()
    table = pd.read_csv(io.StringIO(printed.out), sep="\t")
    assert list(table)[:4] == ["gene_a", "gene_b", "stronger_in", "q_value"]
    assert len(table) == len(engine.compare(shine, "LumA", "Basal").differences) > 0
    assert table["q_value"].max() <= 0.1
    assert "With the labels shuffled" in printed.err
    assert main(["compare", folder, "LumA", "Nope"]) == 1
    assert "The conditions are: all, Luminal" in capsys.readouterr().err


def test_compare_prints_each_scale_and_sums_them_up(folder, shine, capsys):
    def printed(*words):
        assert main([words[0], folder, *words[1:]]) == 0
        said = capsys.readouterr()
        return pd.read_csv(io.StringIO(said.out), sep="\t"), said.err

    network, said = printed("compare", "Her2", "Basal", "--of", "network")
    assert network["p_value"].tolist() == [0.005]
    assert str(engine.summarise(shine, "Her2", "Basal")) in said
    for scale, rows in [("modules", len(shine.modules.names)), ("genes", 150), ("pathways", 20)]:
        table, _ = printed("compare", "Her2", "Basal", "--of", scale)
        assert {"name", "rewiring_q_value", "activity_q_value"} < set(table)
        assert len(table) >= rows
    assert printed("compare")[0]["level"].tolist() == ["lineage", "pam50"]
    assert main(["compare", folder, "--of", "genes"]) == 1

    table, _ = printed("traits")
    assert list(table)[:3] == ["module", "trait", "q_value"]
    assert len(table) == 5 * len(shine.modules.names)
    assert printed("traits", "--scores")[0].shape == (644, 1 + len(shine.modules.names))


def test_a_small_study_gets_findings_and_a_report_that_leads_with_them(
    demo_tables, tmp_path, capsys
):
    sheet = demo_tables[1].groupby("pam50").head(5)
    result = engine.learn(engine.prepare(demo_tables[0], sheet, by="pam50", top_genes=100))
    engine.save(result, run := tmp_path / "run")
    assert main(["compare", str(run), "Basal", "LumA"]) == 0
    said = capsys.readouterr()
    assert said.out == "gene_a\tgene_b\tstronger_in\tq_value\n"
    assert "Edges: Not tested" in said.err and "Higher in Basal" in said.err
    assert main(["export", str(run), str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    genes = engine.summarise(result, "Basal", "LumA").sentences[-1].text
    assert page.index(genes) < page.index("<h2>Networks")
    assert not any(sample in page for sample in sheet.index)


def test_export_picks_the_format_by_its_ending_and_never_overwrites(folder, shine, tmp_path):
    words = ["export", folder, str(tmp_path / "basal.graphml"), "--network", "Basal"]
    assert [main(words), main(words), main(["export", folder, str(tmp_path / "x.doc")])] == [
        0,
        1,
        1,
    ]
    assert nx.read_graphml(words[2]).number_of_edges() == len(shine.networks["Basal"].edges)


@pytest.mark.parametrize("with_samples", [False, True])
def test_one_file_holds_samples_only_on_request(folder, shine, tmp_path, with_samples):
    file = tmp_path / "run.condnet"
    assert main(["export", folder, str(file), *["--with-samples"] * with_samples]) == 0
    opened = engine.load(file)
    pd.testing.assert_frame_equal(opened.edges(), shine.edges())
    assert len(opened.dataset.values) == 644 * with_samples
    with zipfile.ZipFile(file) as packed:
        assert any(b"TCGA" in packed.read(name) for name in packed.namelist()) == with_samples


def test_bad_archives_are_refused(folder, tmp_path, monkeypatch):
    file = tmp_path / "run.condnet"
    main(["export", folder, str(file)])
    content = bytearray(file.read_bytes())
    content[100] ^= 255
    for name, bad, cause in [("text", b"hello", "not a condnet run"), ("bits", content, "damaged")]:
        (tmp_path / name).write_bytes(bad)
        with pytest.raises(engine.InputError, match=cause):
            engine.load(tmp_path / name)
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(engine.InputError, match="past the limit"):
        engine.load(file)


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("shine", {"preset": "published", "known": (("ESR1", "GATA3"), ("ERBB2", "GRB7"))}),
        ("cfgl", {"lambda1": 0.3, "screening_sets": {"ER": ("ESR1", "GATA3", "FOXA1")}}),
    ],
)
def test_the_printed_command_reproduces_the_run(method, parameters, demo, tmp_path, monkeypatch):
    genes = (*demo.genes[:40], "ESR1", "GATA3", "FOXA1", "ERBB2", "GRB7")
    edits = {"parents": (("Her2", "Luminal"),), "where": ("age>=40",), "centre_within": False}
    result = engine.learn(engine.demo(keep_genes=genes, **edits), method, **parameters)
    command = reproducing_command(result)
    monkeypatch.chdir(tmp_path)
    for path in (bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET):
        shutil.copy(path, tmp_path)
    for name, text in command.files.items():
        (tmp_path / name).write_text(text)
    assert main(shlex.split(command.line)[1:]) == 0
    assert len(result.edges())
    pd.testing.assert_frame_equal(engine.load("run").edges(), result.edges())


@pytest.mark.parametrize("method", engine.METHODS)
def test_the_report_is_self_contained_and_keeps_text_as_text(method, demo_tables):
    expression, sheet = demo_tables
    dataset = engine.prepare(expression[:40], sheet.replace({"LumA": "<script>"}), by="pam50")
    result = engine.learn(dataset, method)
    page, text = report(result, engine.summarise_run(result)), methods_text(result)
    assert page.count("<svg") == 4
    assert "&lt;script&gt;, n = 367" in page
    assert not any(part in page for part in ("<script", "http", " src="))
    assert text.references and "None" not in text.paragraph


def test_simulated_files_can_be_learned_from(tmp_path):
    assert (
        main(["simulate", "--out", str(tmp_path), "--design", "rewired", "--samples", "150"]) == 0
    )
    result = engine.learn(
        engine.prepare(tmp_path / "expression.tsv", tmp_path / "samples.tsv", by="condition")
    )
    truth = pd.read_csv(tmp_path / "truth.tsv", sep="\t")
    called = result.edges().query("network != 'all'")
    assert len(called.merge(truth, on=["network", "gene_a", "gene_b"])) > 0.7 * len(called) > 50
