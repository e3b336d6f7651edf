"""Exported files, read back by other libraries."""

import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from ndex2.cx2 import RawCX2NetworkFactory

from engine.messages import InputError
from engine.results import exports, tables
from engine.results.result import Network, edge_table

AWKWARD = ("=SUM(A1)", "SEPT2", 'a<b> & "ç"', "007")


@pytest.fixture(params=["learned", "awkward"])
def result(request, shine):
    """A real run; and one with odd names, no probabilities, no modules and an empty network."""
    if request.param == "learned":
        return shine
    networks = {
        "LumA": Network(edge_table([0, 1, 2], [1, 2, 3], [0.5, -0.25, 0.1], called=[1, 1, 0])),
        "Basal": Network(edge_table([], [], [])),
    }
    dataset = replace(shine.dataset, genes=AWKWARD)
    return replace(shine, dataset=dataset, networks=networks, modules=None)


@pytest.fixture
def positions(result):
    return np.random.default_rng(0).normal(0, 100, (len(result.genes), 2))


def expected_edges(result, network):
    edges = result.edges()
    edges = edges[edges["network"] == network] if network else edges
    assert len(edges)
    return sorted(
        (e.network, {e.gene_a, e.gene_b}, e.partial_correlation, np.nan_to_num(e.probability))
        for e in edges.itertuples()
    )


def assert_same(result, network, positions, nodes, edges):
    """`nodes` are attributes with x and y, and `edges` are (gene, gene, attributes)."""
    assert tuple(node["name"] for node in nodes) == result.genes
    np.testing.assert_array_equal([[node["x"], node["y"]] for node in nodes], positions)
    degrees = [node["degree" if network else "degree_LumA"] for node in nodes]
    assert degrees == result.networks["LumA"].degrees(len(nodes)).tolist()
    if result.modules:
        names = [result.modules.names[at] if at >= 0 else None for at in result.modules.labels]
        assert [node.get("module") for node in nodes] == names
    found = [
        (v["network"], {a, b}, v["partial_correlation"], v.get("probability", 0))
        for a, b, v in edges
    ]
    expected = expected_edges(result, network)
    assert len(found) == len(expected) and all(edge in found for edge in expected)


@pytest.mark.parametrize("network", ["LumA", None])
def test_graphml(result, positions, network):
    graph = nx.read_graphml(io.BytesIO(exports.graphml(result, positions, network)))
    assert not graph.is_directed() and graph.graph["method"] == "shine"
    assert_same(result, network, positions, list(graph.nodes.values()), graph.edges(data=True))


@pytest.mark.parametrize("network", ["LumA", None])
def test_cx2(result, positions, network):
    read = RawCX2NetworkFactory().get_cx2network(
        json.loads(exports.cx2(result, positions, network))
    )
    nodes = [node["v"] | {"x": node["x"], "y": node["y"]} for node in read.get_nodes().values()]
    edges = [
        (nodes[e["s"]]["name"], nodes[e["t"]]["name"], e["v"]) for e in read.get_edges().values()
    ]
    assert read.get_name() == (network or "All networks")
    assert_same(result, network, positions, nodes, edges)


@pytest.mark.parametrize("network", ["Basal", None])
def test_cx2_keeps_the_rules_of_its_specification(result, positions, network):
    descriptor, meta, *blocks, status = json.loads(exports.cx2(result, positions, network))
    assert descriptor == {"CXVersion": "2.0", "hasFragments": False}
    assert status == {"status": [{"error": "", "success": True}]}
    aspects = {name: elements for block in blocks for name, elements in block.items()}
    assert len(aspects) == len(blocks) and "attributeDeclarations" in blocks[0]
    counts = {entry["name"]: entry["elementCount"] for entry in meta["metaData"]}
    assert counts == {name: len(elements) for name, elements in aspects.items()}

    (declared,), (style,) = aspects["attributeDeclarations"], aspects["visualProperties"]
    (editor,) = aspects["visualEditorProperties"]
    assert "NETWORK_SCALE_FACTOR" not in editor["properties"]
    types = {"string": str, "integer": int, "double": float, "boolean": bool}
    for aspect, attributes in declared.items():
        assert "id" not in attributes
        for element in aspects[aspect]:
            for name, value in element.get("v", element).items():
                assert type(value) is types[attributes[name]["d"]]
    ids = {node["id"] for node in aspects["nodes"]}
    assert (
        len(ids) == counts["nodes"] and len({e["id"] for e in aspects["edges"]}) == counts["edges"]
    )
    assert all(set(node) == {"id", "x", "y", "v"} for node in aspects["nodes"])
    assert all({edge["s"], edge["t"]} <= ids for edge in aspects["edges"])
    for kind in ("node", "edge"):
        for mapping in style[f"{kind}Mapping"].values():
            assert mapping["definition"]["attribute"] in declared[f"{kind}s"]


def test_tsv(shine):
    edges = pd.read_csv(io.BytesIO(exports.edges_tsv(shine)), sep="\t")
    pd.testing.assert_frame_equal(edges, shine.edges())
    positions = np.arange(300.0).reshape(150, 2)
    genes = pd.read_csv(io.BytesIO(exports.genes_tsv(shine, positions, "Basal")), sep="\t")
    assert list(genes) == ["gene", "module", "degree", "x", "y"]
    assert genes["degree"].sum() == 2 * (edges["network"] == "Basal").sum()
    np.testing.assert_array_equal(genes[["x", "y"]], positions)
    with pytest.raises(InputError, match="no network 'x'"):
        exports.edges_tsv(shine, "x")


TABLE = pd.DataFrame(
    {
        "=name": AWKWARD,
        "value": [-1.5, np.nan, np.inf, 1e-300],
        "count": pd.array([1, None, 3, 4], dtype="Int64"),
        "called": [True, False, True, True],
        "mixed": [("A", "B"), -2, " @cmd", None],
    }
)


def test_excel_keeps_text_as_text():
    sheet = openpyxl.load_workbook(io.BytesIO(tables.to_excel(TABLE))).active
    assert [[cell.value for cell in column] for column in sheet.columns] == [
        ["=name", *AWKWARD],
        ["value", -1.5, None, "inf", 1e-300],
        ["count", 1, None, 3, 4],
        ["called", True, False, True, True],
        ["mixed", "A, B", -2, " @cmd", None],
    ]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert sheet["A3"].number_format == "@"


def test_csv_disarms_formulas_and_changes_nothing_else():
    read = pd.read_csv(io.BytesIO(tables.to_csv(TABLE)))
    assert list(read["'=name"]) == ["'=SUM(A1)", *AWKWARD[1:]]
    assert list(read["mixed"][:3]) == ["A, B", "-2", "' @cmd"]
    np.testing.assert_allclose(read["value"], TABLE["value"])
    assert tables.to_csv(TABLE[:0]) == b"'=name,value,count,called,mixed\n"


def test_what_excel_cannot_hold_is_refused():
    for table in (pd.DataFrame({"a": np.zeros(2**20)}), pd.DataFrame({"a": ["x" * 40_000]})):
        with pytest.raises(InputError, match="as CSV"):
            tables.to_excel(table)
