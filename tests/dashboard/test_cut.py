import pandas as pd
import pytest

import engine
from dashboard.cli import main


@pytest.mark.parametrize(
    ("method", "settings", "cut"),
    [
        ("shine", {}, 0.5),
        ("glasso", {"lambda1": 0.2}, 0.1),
        ("glasso", {"lambda1": 0.2, "subsamples": 10}, 0.3),
    ],
)
def test_a_run_at_another_cut_has_the_pairs_above_it_and_can_go_back(
    method, settings, cut, tmp_path
):
    result = engine.learn(engine.demo(top_genes=40), method, **settings)
    (name, own), pairs = result.edge_rule, result.networks["Basal"].pairs
    above = pairs[(pairs["partial_correlation"].abs() if name == "strength" else pairs[name]) > cut]
    assert len(above) != len(result.networks["Basal"].edges)

    engine.save(result, run := tmp_path / "run")
    for words in (["edges.tsv", "--network", "Basal"], ["cut.condnet"]):
        assert main(["export", str(run), str(tmp_path / words[0]), *words[1:], f"--cut={cut}"]) == 0
    assert len(pd.read_csv(tmp_path / "edges.tsv", sep="\t")) == len(above)
    loaded = engine.load(tmp_path / "cut.condnet")
    assert (loaded.edge_rule, len(loaded.networks["Basal"].edges)) == ((name, cut), len(above))
    assert loaded.at_cut(own).edges().equals(result.edges())


def test_a_cut_below_what_the_run_holds_is_refused(shine):
    with pytest.raises(engine.InputError, match=r"from 0\.05 to 1"):
        shine.at_cut(0.01)
