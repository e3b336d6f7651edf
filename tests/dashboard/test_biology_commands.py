import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from dashboard.cli import main
from engine import bundled
from tests.engine.analysis.builders import dense

DISEASE = f"@{bundled.DATA / 'breast_cancer_genes.txt'}"


@pytest.fixture(scope="module")
def folder(shine, tmp_path_factory):
    engine.save(shine, path := tmp_path_factory.mktemp("run"))
    return str(path)


@pytest.fixture
def printed(folder, capsys):
    """Run a command on the run, and give its table. Its notes are in the table's `attrs`."""

    def run(command, *options):
        assert main([command, folder, *map(str, options)]) == 0
        streams = capsys.readouterr()
        table = pd.read_csv(io.StringIO(streams.out), sep="\t", keep_default_na=False)
        table.attrs["notes"] = streams.err
        return table

    return run


def test_propagate_solves_the_walk_and_lists_unmatched_seeds(printed, shine):
    walk = "--restart", 0.3, "--walk", "plain"
    table = printed("propagate", "--network", "LumA", "--seeds", "esr1,PGR,NOPE", *walk)
    adjacency = dense(shine, "LumA")
    degrees = np.maximum(adjacency.sum(axis=0), 1)
    step = 0.7 * adjacency / np.sqrt(np.outer(degrees, degrees))
    expected = np.linalg.solve(np.eye(len(step)) - step, np.isin(shine.genes, ["ESR1", "PGR"]))
    assert list(table) == ["gene", "score"]
    assert table["score"].is_monotonic_decreasing
    assert np.allclose(
        table.set_index("gene")["score"][list(shine.genes)], expected / sum(expected)
    )
    assert "Unmatched: NOPE" in table.attrs["notes"]


def test_propagate_adds_p_values_when_asked(printed):
    table = printed("propagate", "--network", "LumA", "--seeds", "ESR1,PGR", "--p-values")
    assert list(table) == ["gene", "score", "seed", "fold", "p_value"]
    assert table["p_value"].min() < 0.05 and "by chance" in table.attrs["notes"]


def test_propagate_compares_networks_and_finds_pathways(printed):
    both = "--network", "LumA", "--network", "Basal"
    across = printed("propagate", *both, "--seed-hubs", 10)
    assert across["change"].is_monotonic_decreasing
    assert {"rank_in_LumA", "p_in_Basal"} < set(across)
    sets = printed("propagate", *both, "--seed-set", "estrogen response early", "--pathways")
    assert set(sets["network"]) == {"LumA", "Basal"}
    assert "Estrogen response early" not in set(sets["title"])


def test_propagate_tests_two_networks(printed, shine):
    asked = "--network", "LumA", "--network", "Basal", "--seeds", "ESR1,PGR", "--test"
    expected = engine.compare_proximity(shine, ["ESR1", "PGR"], "LumA", "Basal").table
    assert printed("propagate", *asked)["gene"].tolist() == expected["gene"].tolist()
    assert {"title", "closer_in", "q_value"} < set(printed("propagate", *asked, "--pathways"))


def test_hubs_and_their_neighbours(printed, shine):
    adjacency = pd.DataFrame(dense(shine, "LumA"), shine.genes, shine.genes)
    best = engine.centralities(shine).ranks["LumA"].idxmin()
    assert printed("hubs", "--network", "LumA")["gene"][0] == best
    hubs = printed("hubs", "--measure", "degree").set_index("gene").loc[adjacency.index]
    assert hubs["degree_in_LumA"].tolist() == adjacency.sum().tolist()
    assert hubs["rank_in_LumA"].tolist() == stats.rankdata(-adjacency.sum()).tolist()
    hub = adjacency.sum().idxmax()
    neighbours = printed("hubs", "--gene", hub).query("partial_r_LumA != 0")
    assert sorted(neighbours["gene"]) == list(adjacency.index[adjacency[hub] > 0])
    pair = printed("hubs", "--pairs", "--network", "LumA").iloc[0]
    assert pair["shared"] == adjacency[pair["gene_a"]] @ adjacency[pair["gene_b"]]
    assert printed("hubs", "--firmness", "--network", "LumA")["stability"][0] > 0.5
    assert "'survival_days' and 'died'" in printed("hubs", "--survival").attrs["notes"]


def test_specific_hubs_are_those_of_the_engine(printed, shine):
    hubs = printed("hubs", "--specific", "--network", "Basal", "--network", "LumA", "--top", 10)
    expected = engine.specific_hubs(shine, ["Basal", "LumA"], top=10)
    assert hubs["gene"].tolist() == expected.table["gene"].tolist() != []
    assert "in Basal against LumA" in hubs.attrs["notes"]


def test_enrich_tests_lists_modules_and_communities(printed, shine):
    genes = engine.gene_sets(shine.dataset).genes("Estrogen response early")
    best = printed("enrich", "--genes", ",".join(genes[:12])).iloc[0]
    assert best["title"] == "Estrogen response early"
    assert best["p_value"] == pytest.approx(stats.hypergeom.sf(11, 150, len(genes), 12))
    modules = printed("enrich")
    assert set(modules["group"]) <= set(shine.modules.names)
    assert modules["q_value"].max() <= 0.05
    every = printed("enrich", "--of", "communities", "--network", "LumA", "--all")
    assert "Community 1" in set(every["group"])


def test_disease_ranks_candidates_and_marks_the_druggable(printed):
    options = "--network", "LumA", "--genes", DISEASE
    first = printed("disease", *options)["gene"][0]
    marked = printed("disease", *options, "--druggable", first)
    assert marked.query("druggable == 'yes'")["gene"].tolist() == [first]
    assert printed("disease", *options, "--communities")["community"][0] == marked["community"][0]


def test_validate(printed, shine, tmp_path):
    degrees = dict(zip(shine.genes, dense(shine, "LumA").sum(axis=0), strict=True))
    pd.Series(degrees, name="score").to_csv(tmp_path / "scores.csv", index_label="gene")
    one = "--network", "LumA"
    assert printed("validate", *one)["edges"].tolist() == [sum(degrees.values()) / 2] * 3
    assert printed("validate", *one, "--degrees")["genes"].sum() == 150
    assert printed("validate", *one, "--known", "biogrid")["fold"][0] > 1
    scored = printed("validate", *one, "--scores", tmp_path / "scores.csv")
    assert scored["auc"][0] == 1
    hubs = ",".join(sorted(degrees, key=degrees.get)[-10:])
    assert printed("validate", *one, "--drivers", hubs)["p_value"][0] < 1e-4


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("propagate --seeds NOPE", "None of the seed genes (NOPE)"),
        ("propagate --seeds ESR1 --network Nope", "no network 'Nope'"),
        ("propagate --seeds ESR1 --restart 1", "restart must be"),
        ("hubs --pairs", "Name one network"),
        ("hubs --measure fame", "no centrality 'fame'"),
        ("hubs --gene NOPE", "None of the genes (NOPE)"),
        ("enrich --sets missing.gmt", "missing.gmt"),
        ("validate --drivers NOPE", "None of the listed genes"),
    ],
)
def test_refusals_name_the_cause(folder, capsys, words, reason):
    command, *options = words.split()
    assert main([command, folder, *options]) == 1
    streams = capsys.readouterr()
    assert (streams.out, reason in streams.err) == ("", True)


def test_replicate_prints_a_row_for_each_module_or_edge(printed, shine, demo_tables, tmp_path):
    expression, sheet = demo_tables
    noise = np.random.default_rng(0).normal(0, 0.5, expression.shape)
    (expression + noise).iloc[:, ::3].to_csv(matrix := tmp_path / "second.csv")
    sheet.query("pam50 != 'Her2'").to_csv(labels := tmp_path / "sheet.csv")
    second = (matrix, "--samples", labels, "--by", "pam50")
    modules = printed("replicate", *second, "--report", tmp_path / "report.html")
    assert set(modules["network"]) == set(shine.networks) - {"Her2"}
    assert modules.query("network == 'all'")["q_value"].max() < 0.1
    assert "Module rewiring" in (tmp_path / "report.html").read_text()
    edges = printed("replicate", matrix, "--of", "edges")
    assert len(edges) == len(shine.networks["all"].edges)
    assert "only 'all' is checked" in edges.attrs["notes"]
    differences = printed("replicate", *second, "--of", "differences", "--between", "Basal", "LumB")
    assert "between Basal and LumB" in differences.attrs["notes"]
    assert "learned again" in printed("replicate", "--of", "hubs").attrs["notes"]
