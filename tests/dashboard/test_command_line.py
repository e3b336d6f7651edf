import pandas as pd
import pytest

import engine
from dashboard.cli import COMMANDS, main
from engine import bundled

DEMO = [str(bundled.DEMO_EXPRESSION), "--samples", str(bundled.DEMO_SHEET), "--top-genes", "60"]


def learn(out, *options):
    return main(["learn", *DEMO, "--out", str(out), *map(str, options)])


def test_learn_writes_the_edges_that_python_finds(tmp_path, capsys):
    assert learn(tmp_path / "run", "--by", "lineage,PAM50", "--seed", 3, "--mp", 0.8) == 0
    written = pd.read_csv(tmp_path / "run" / "edges.tsv", sep="\t")
    expected = engine.learn(engine.demo(top_genes=60), seed=3, mp=0.8).edges()
    assert list(written) == ["network", "gene_a", "gene_b", "partial_correlation", "probability"]
    assert set(written["network"]) == {
        "all",
        "Luminal",
        "Non-luminal",
        "LumA",
        "LumB",
        "Basal",
        "Her2",
    }
    pd.testing.assert_frame_equal(written, expected[list(written)], check_dtype=False, atol=1e-5)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "from 367 samples, chains agree" in printed.err


def test_without_a_sheet_there_is_one_network(tmp_path):
    words = [str(bundled.DEMO_EXPRESSION), "--top-genes", "30", "--method", "glasso"]
    assert main(["learn", *words, "--lambda1", "0.3", "--out", str(tmp_path)]) == 0
    edges = pd.read_csv(tmp_path / "edges.tsv", sep="\t")
    assert set(edges["network"]) == {"all"}
    assert edges["probability"].isna().all()


def test_options_override_the_preset_and_read_files(tmp_path):
    options = ["--preset", "published", "--tempering", 0.7, "--known", "biogrid"]
    assert learn(tmp_path, "--by", "pam50", *options) == 0
    parameters = engine.load(tmp_path).parameters
    assert (parameters.root_prior, parameters.tempering) == (0.5, 0.7)
    assert not parameters.keep_unassigned
    assert parameters.known == engine.demo(by="pam50", top_genes=60).interactions != ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "subtype"], "no column 'subtype'"),
        (["--by", "pam50", "--mp", "1.5"], "mp should be less than or equal to 1"),
        (["--by", "pam50", "--mp", "nan"], "finite"),
        (
            ["--by", "pam50", "--lambda1", "0.2", "--sweeps", 50],
            "--lambda1 does not apply to joint",
        ),
        (["--by", "pam50", "--seed", 2**64], "seed should be below"),
        (["--by", "survival_days"], "survival_days"),
        (["--known", "nowhere.tsv"], "nowhere.tsv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, cause, tmp_path, capsys):
    assert learn(tmp_path / "run", *options) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_used_folder_is_refused_before_any_work(tmp_path, capsys):
    (tmp_path / "edges.tsv").write_text("mine")
    assert learn(tmp_path) == 1
    assert capsys.readouterr().err.count("\n") == 1
    assert (tmp_path / "edges.tsv").read_text() == "mine"


def test_open_refuses_what_is_not_a_run(tmp_path, capsys):
    assert main(["open", str(tmp_path), "--workspace", str(tmp_path / "workspace")]) == 1
    assert "is not a condnet run" in capsys.readouterr().err


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_command_has_help(words, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--help"])
    assert capsys.readouterr().out.startswith(" ".join(["usage: condnet", *words]))
