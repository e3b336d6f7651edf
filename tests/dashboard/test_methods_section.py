"""The methods paragraph and the command say what was really done."""

import shlex
from dataclasses import replace

import engine
from dashboard.cli import main
from dashboard.exports.command import reproducing_command
from dashboard.exports.formats import export
from dashboard.exports.methods_text import methods_text


def test_the_command_survives_awkward_names_or_says_what_it_lacks(
    demo_tables, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    expression, sheet = demo_tables[0][:30], demo_tables[1].rename(columns={"age": "Age, years"})
    (2**expression).round().to_csv("counts.csv")
    sheet.to_csv("sheet.csv")
    settings = {"by": "pam50", "covariates": "Age, years", "relabel": (("Her2", "Basal"),)}
    result = engine.learn(
        engine.prepare("counts.csv", "sheet.csv", **settings, where="Age, years>40")
    )
    command = reproducing_command(result)
    for name, text in command.files.items():
        (tmp_path / name).write_text(text)
    assert (command.lacks, main(shlex.split(command.line)[1:])) == ([], 0)
    assert engine.load("run").dataset.key == result.dataset.key
    paragraph = methods_text(result).paragraph
    assert all(words in paragraph for words in ("Age, years>40", "log", "regressed out", "divided"))

    assert "a probability above 0.5." in methods_text(result.at_cut(0.5)).paragraph
    assert "cut on probability to 0.5" in reproducing_command(result.at_cut(0.5)).claim

    def lacks(dataset):
        return reproducing_command(replace(result, dataset=dataset)).lacks

    assert "filter" in lacks(result.dataset.without_samples().without_samples())[0]
    assert not lacks(engine.prepare("counts.csv", "sheet.csv", **settings).without_samples())
    assert "did not come from files" in lacks(engine.prepare("counts.csv", sheet, **settings))[0]


def test_the_report_describes_the_tests_that_its_findings_rest_on(demo_tables):
    expression, sheet = demo_tables

    def described(size, columns, by):
        rows = sheet.groupby("lineage").head(size)[columns]
        result = engine.learn(engine.prepare(expression, rows, by=by, top_genes=80))
        report = export(result, "report", None, with_samples=False).decode()
        cited = ["Bell RM", "Krieger AM", "sample traits"]
        return [words in report.partition("<h2>Methods")[2] for words in cited]

    assert described(20, ["lineage", "age"], "lineage") == [True, True, True]
    assert described(6, ["lineage"], "lineage") == [True, False, False]
    assert described(20, ["age"], ()) == [False, False, True]
