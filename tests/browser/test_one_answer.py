"""What is on screen is what the side panel, the analyses and the downloads hold."""

import io
import json
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.figures.graph import MOST_EDGES
from dashboard.pages import PAGES
from tests.engine.analysis.builders import network_of

GRAPH = "network-network"
CUT_SHORT = """() => [...document.querySelectorAll(
    'h1, h2, .stat strong, .ag-header-cell-text, .ag-right-aligned-cell, .ag-cell.wrapped')]
    .filter((e) => e.scrollWidth > e.clientWidth + 1 || (e.matches('.ag-header-cell-text')
        && e.scrollHeight > e.closest('.ag-header-cell').clientHeight))
    .map((e) => e.textContent)"""


def test_the_cut_and_the_condition_hold_everywhere(tab, run, shine):
    pairs = shine.named(shine.networks["Basal"].pairs.query("probability > 0.5"))
    assert len(pairs) > len(shine.networks["Basal"].edges)
    ends = pairs[["gene_a", "gene_b"]].stack()
    gene, degree = ends.mode()[0], ends.value_counts().max()
    tab.open("network", run=run, probability=0.5, condition="Basal", inspect=["gene", gene])
    assert tab.graph(GRAPH, "edges.length") == len(pairs)
    expect(tab.panel("inspector-neighbours").locator("h3", has_text="Basal")).to_contain_text(
        f"{degree} neighbours"
    )
    hubs = pd.read_csv(io.BytesIO(tab.go("Hubs").download("hubs-ranks-listing", "CSV")))
    assert hubs.set_index("gene").loc[gene, "degree_in_Basal"] == degree

    aspects = json.loads(tab.go("Export").download("export-networks", "CX2 for Cytoscape and NDEx"))
    assert [len(aspect["edges"]) for aspect in aspects if "edges" in aspect] == [len(pairs)]
    report = tab.download("export-whole-run", "Report (HTML)").decode()
    assert f"<td>{len(pairs)} (" in report
    assert "probability above 0.5" in report
    assert "probability above 0.5" in tab.panel("export-methods").inner_text()
    assert "probability" not in tab.press("Go back to the run's own, 0.9").query


def test_a_download_follows_the_tables_filter_and_order_and_says_what_it_is_of(tab, run):
    table = tab.open("network", run=run, condition="Basal").panel("network-edges")
    api = "dash_ag_grid.getApi('network-edges-body')"
    _, gene, _, partial, *_ = tab.page.evaluate(f"{api}.getColumns().map(c => c.colId)")
    table.get_by_text("Gene B").click()
    texts = [(kind, "KR") for kind in ("contains", "notContains", "startsWith", "notEqual")]
    texts += [("equals", "krt14"), ("endsWith", "1"), ("notBlank", "")]
    rules = [{gene: {"filterType": "text", "type": kind, "filter": text}} for kind, text in texts]
    low, within = (
        {"filterType": "number", "type": kind, "filter": 0.3, "filterTo": 0.5}
        for kind in ("lessThan", "inRange")
    )
    rules.append({partial: {"filterType": "number", "operator": "OR", "conditions": [low, within]}})
    for rule in rules:
        tab.page.evaluate(f"rule => {api}.setFilterModel(rule)", rule)
        with tab.page.expect_download() as download:
            table.get_by_role("button", name="CSV").click()
        shown = pd.read_csv(io.StringIO(tab.page.evaluate(f"{api}.getDataAsCsv()")))
        saved = pd.read_csv(download.value.path())
        assert len(saved) > 0
        assert saved.iloc[:, 1:3].to_numpy().tolist() == shown.iloc[:, 1:3].to_numpy().tolist()
    assert download.value.suggested_filename == "Small-SHINE-Basal-Edges.csv"


def with_edges(result, **pairs):
    networks = {n: network_of(pairs.get(n, []), probability=0.95) for n in result.networks}
    return replace(
        result, networks=networks, diagnostics=result.diagnostics | {"score": len(pairs)}
    )


def test_a_large_neighbourhood_keeps_the_genes_own_edges_and_counts_the_rest(tab, store, shine):
    pairs = list(combinations(range(120), 2))
    tab.open("network", run=store(with_edges(shine, LumA=pairs)), genes=shine.genes[119])
    tab.choose("Show", "Neighbourhood")
    assert tab.graph(GRAPH, "edges.filter(e => [e.source, e.target].includes(119)).length") == 119
    assert f"{MOST_EDGES:,} of {len(pairs):,} edges" in tab.panel(GRAPH).inner_text()


def test_what_a_walk_does_without_is_named_and_advice_is_a_button(tab, store, shine):
    run = store(with_edges(shine, LumA=[(0, 1), (1, 2)], Basal=[(0, 3), (4, 5)], LumB=[(6, 7)]))
    tab.open(
        "propagate", run=run, tab="across", walk="plain", genes=[shine.genes[0], shine.genes[4]]
    )
    said = tab.panel("propagate-seeds-summary").inner_text()
    assert all(name in said for name in ("LumB", "Her2", f"no edge ({shine.genes[4]})"))

    tab.open("network", run=run, probability=0.99).press("Lower the cut to 0.5")
    assert tab.graph(GRAPH, "edges.length") == 2


def test_a_set_of_edges_has_pathways_and_no_one_is_compared_with_nobody(tab, run, shine):
    tab.open("compare", run=run, tab="partition", part="LumA")
    tab.press("Pathways", tab.panel("compare-partition-buttons"))
    assert "The edges of exactly LumA" in tab.page.locator(".inspector").inner_text()
    tab.open("compare", run=run, level=0, tab="differences").control("Against").click()
    assert "(n = 0)" not in tab.page.locator("body").text_content()


def test_a_link_of_the_first_release_opens_its_view(tab, run, shine):
    seeds = {"from": "hubs", "hubs-of": "Luminal", "restart": 0.7, "normalisation": "column"}
    tab.open("propagate", run=run, level=1, tab="across", unknown="key", **seeds)
    assert "Top hubs of Luminal" in tab.panel("propagate-seeds-summary").inner_text()
    expect(tab.page.get_by_role("slider")).to_have_attribute("aria-valuenow", "0.7")
    address = f"{tab.url}/download/table/network-edges.csv?run={run}&condition=Her2"
    table = pd.read_csv(io.BytesIO(tab.context.request.get(address).body()))
    assert len(table) == len(shine.networks["Her2"].edges)


@pytest.mark.parametrize("page", PAGES)
def test_nothing_is_cut_on_a_laptop_or_wider_than_a_phone(tab, run, page):
    tab.page.set_viewport_size({"width": 1280, "height": 2400})
    assert not tab.open(page, run=run).page.evaluate(CUT_SHORT)
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.wait_for_function("document.documentElement.scrollWidth <= 375")
