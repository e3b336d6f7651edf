"""Tentative edges, the edges expected to be false, and genes that were left out."""

import pytest
from playwright.sync_api import expect

import engine

GRAPH = "network-network"
LIGHT = "edges.filter(e => e.light).length"


@pytest.fixture(scope="module")
def small(demo_tables):
    expression, sheet = demo_tables
    sheet = sheet[sheet["pam50"].isin(["LumA", "Basal"])].groupby("pam50").head(12)
    return engine.learn(engine.prepare(expression[sheet.index], sheet, by="pam50", top_genes=300))


def test_tentative_edges_are_light_counted_and_can_be_hidden(tab, store, small):
    tab.open("network", run=store(small, "Twelve a side"), condition="LumA")
    tentative = small.edges("LumA", tentative=True)["tentative"].sum()
    assert tab.graph(GRAPH, LIGHT) == tentative > 20
    expect(tab.panel(GRAPH)).to_contain_text(f"({small.false_edges('LumA')}), and {tentative} tent")
    assert tab.choose("Tentative edges", "Hide").graph(GRAPH, LIGHT) == 0
    assert tab.choose("Tentative edges", "Show").graph(GRAPH, LIGHT) == tentative
    assert tab.slide("Probability cut", 3).graph(GRAPH, LIGHT) == 0


def test_a_search_for_a_gene_that_was_left_out_offers_to_add_it(tab, workspace):
    tab.open("data", data=workspace.demo().id)
    tab.control("Number of genes").locator("input").fill("40")
    tab.press("Go on to Learn").until("data").press("Learn networks").until("run")
    first = tab.query["run"]
    tab.go("Network").choose("Find genes", "ACP1")
    expect(tab.panel("shell-left-out")).to_contain_text("ACP1: not among the 40 genes")
    tab.press("Add ACP1 and learn again")
    expect(tab.panel("network-in-view")).to_contain_text("1 gene", timeout=60_000)
    assert tab.settle().query["run"] != first
    assert tab.graph(GRAPH, "cy.nodes().length") == 41
