"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import engine
from dashboard import cli
from engine import bundled

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
NAMED_GENES = ["ESR1", "FOXA1", "GATA3", "CDK1", "PLK1", "AURKA", "BUB1"]
NEEDS_A_SERVER = re.compile(r"condnet( open| account| --|$)|--scheduler|--publish\b")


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
def test_commands_run(page, capsys):
    for words in commands(page):
        if NEEDS_A_SERVER.search(" ".join(words)):
            assert cli.parse(words[1:])  # The tests of the server run these.
        else:
            assert cli.main(words[1:]) == 0, capsys.readouterr().err


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
@pytest.mark.usefixtures("among_files")
def test_examples_run(page):
    result = engine.load("DIR")
    names = {"__name__": "example", "result": result, "dataset": result.dataset}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)
    assert len(names) > 4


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
