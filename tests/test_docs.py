"""The manual's commands and examples run, and its links lead somewhere."""

import ast
import inspect
import io
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard import cli
from engine import bundled

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
NAMED_GENES = ["ESR1", "FOXA1", "GATA3", "CDK1", "PLK1", "AURKA", "BUB1"]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith("condnet")]


def examples(page):
    return [code for code in blocks(page, "python") if "SLURM" not in code]


@pytest.fixture(scope="module")
def files(demo_tables, small_demo, tmp_path_factory):
    """The files that the examples name, cut from the demo."""
    folder = tmp_path_factory.mktemp("examples")
    expression, sheet = demo_tables
    expression = expression.loc[sorted({*small_demo.genes, *NAMED_GENES})]
    sheet = sheet.assign(tissue=sheet["lineage"], subtype=sheet["pam50"], sex="female")
    sheet["batch"] = np.arange(len(sheet)) % 2
    (folder / "data").mkdir()
    for name in ("expression.tsv", "data/brca_expression.tsv.gz"):
        expression.to_csv(folder / name, sep="\t")
    noise = np.random.default_rng(0).normal(size=expression.shape)
    (expression + noise).to_csv(folder / "second.tsv", sep="\t")
    (2**expression).round().to_csv(folder / "counts.tsv.gz", sep="\t")
    for name in ("samples.tsv", "data/brca_samples.tsv"):
        sheet.to_csv(folder / name, sep="\t")
    sheet.to_excel(folder / "samples.xlsx")
    for name in ("disease.txt", "targets.txt"):
        (folder / name).write_text("\n".join(NAMED_GENES))
    engine.save(
        engine.learn(engine.prepare(expression, sheet, by=bundled.DEMO_LEVELS)), folder / "DIR"
    )
    return folder


@pytest.fixture
def among_files(files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bundled, "DEMO_EXPRESSION", tmp_path / "expression.tsv")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.name
)
@pytest.mark.usefixtures("among_files")
def test_commands_run(page, capsys, monkeypatch, tmp_path):
    """The server and the cluster are stood in for. Their own tests run the real ones."""
    served = []
    monkeypatch.setattr("dashboard.serving.server.serve", lambda *_, **how: served.append(how))
    monkeypatch.setattr("dashboard.cli.start_small", lambda: None)
    monkeypatch.setattr("dashboard.cli.serve.user_data_path", lambda *_, **__: tmp_path / "own")
    monkeypatch.setattr("engine.resuming.Cluster", LocalCluster)
    monkeypatch.setattr("sys.stdin", io.StringIO("a password of my own"))
    (tmp_path / "etc/condnet").mkdir(parents=True)
    (tmp_path / "etc/condnet/password").write_text("the password of the lab")
    for _, *words in commands(page):
        here = [f"{tmp_path}{word}" if word.startswith("/") else word for word in words]
        assert cli.main(here) == 0, capsys.readouterr().err
        assert len(served) == (not words or words[0] == "open" or words[0].startswith("--"))
        served.clear()


class LocalCluster(ThreadPoolExecutor):
    threads = 1

    def __init__(self, _):
        super().__init__(self.threads)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page.name != "python.md"],
    ids=lambda page: page.name,
)
@pytest.mark.usefixtures("among_files")
def test_examples_run_and_find_something(page):
    result = engine.load("DIR")
    values = run_examples(page, result=result, dataset=result.dataset)
    tables = [value.edges() if isinstance(value, engine.Result) else value for value in values]
    assert values
    assert not any(table.empty for table in tables if isinstance(table, pd.DataFrame))


def run_examples(page, **names):
    """The value of each assignment and expression of the page's examples, or what it defines."""
    names["__name__"], values = "example", []
    for code in examples(page):
        for statement in ast.parse(code).body:
            before = dict(names)
            if isinstance(statement, ast.Expr):
                values.append(eval(ast.unparse(statement), names))
            else:
                exec(ast.unparse(statement), names)
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                values += [value for name, value in names.items() if value is not before.get(name)]
    return values


def test_the_worked_analysis_finds_what_it_says(tmp_path, monkeypatch, capsys):
    shutil.copytree(bundled.DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    exec(examples(ROOT / "docs/python.md")[0], names := {})
    assert capsys.readouterr().out.splitlines()[-1].startswith("Estrogen response")
    assert (names["candidates"]["rewiring_q_value"] <= engine.FDR).sum() > 20
    assert set(names["figures"]["Top hubs"].data[0].x) <= set(names["hubs"]["gene"])
    names["dataset"] = engine.demo(top_genes=60)
    exec(examples(ROOT / "docs/python.md")[1], names)
    assert len(names["fit"].edges())
    assert engine.load("from-python").edges().equals(names["result"].edges())


def test_the_reference_lists_every_public_function():
    functions = {name for name in engine.__all__ if inspect.isfunction(getattr(engine, name))}
    table = (ROOT / "docs/python.md").read_text("utf-8").split("| Task |")[1].split("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == functions


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_ci_calls_the_readmes_test_command():
    (command,) = [line for line in "".join(blocks(PAGES[0], "sh")).splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
