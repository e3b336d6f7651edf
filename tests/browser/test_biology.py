import numpy as np
from playwright.sync_api import expect

import engine


def test_from_a_module_to_its_pathway_on_the_network_and_onward(tab, run, shine):
    tab.open("modules", run=run).press("Pathways", tab.panel("modules-listing"))
    title = tab.panel("pathways-best-sets").locator(".pathway > .link").first.inner_text()
    genes = engine.gene_sets(shine.dataset).genes(title)
    tab.press(title, tab.panel("pathways-best-sets"))
    assert tab.graph("network-network", "cy.nodes().map(n => n.data('label'))") == list(genes)

    tab.press("Close").press("Propagate from here").choose("Condition", "Basal")
    assert f"{title}: {len(genes)} seeds" in tab.panel("propagate-seeds-summary").inner_text()
    closest = engine.propagate(shine, genes).table("Basal").query("not seed")["gene"].iloc[0]
    expect(tab.panel("propagate-closest-listing").locator("[row-index='0'] .link")).to_have_text(
        closest
    )


def test_pasted_seeds_reach_pathways_and_a_dot_opens_its_genes(tab, run):
    tab.open("propagate", run=run, tab="pathways").choose("Seeds", "Pasted genes")
    tab.control("Genes").locator("textarea").first.fill("esr1, PGR\nNOPE")
    tab.panel("propagate-seeds-summary").get_by_text("2 seeds (ESR1, PGR)").wait_for()
    assert "lacks 1 of the seed genes (NOPE)" in tab.panel("propagate-seeds-summary").inner_text()
    tab.settle().choose("Gene sets to test", "Reactome")
    tab.panel("propagate-pathways-dots").locator(".point").first.click(force=True)
    assert tab.until("group").query["group"][:2] == ["set", "reactome"]
    assert tab.graph("network-network", "cy.nodes().length") >= 3


def test_a_slow_centrality_and_a_hub_in_every_condition(tab, run, shine):
    tab.open("hubs", run=run).choose("Centrality", "Betweenness")
    genes, rows = tab.figure("hubs-ranks-heat-map", "[plot.data[0].x, plot.data[0].hovertext]")
    ranks = engine.centralities(shine, "betweenness", ["LumA"]).ranks["LumA"]
    assert rows[0] == ranks[genes].astype(int).tolist()

    hub = shine.genes.index(tab.click_row("hubs-ranks-listing", 1).query["gene"][0])
    degrees = [shine.networks[n].degrees(150)[hub] for n in ("LumA", "LumB", "Basal", "Her2")]
    assert tab.graph("hubs-gene-stars", "edges.length") == np.sum(degrees)


def test_an_uploaded_score_is_tested(tab, run, shine, tmp_path):
    degrees = engine.centralities(shine, "degree").values["LumA"]
    degrees.to_csv(tmp_path / "dependency.csv")
    tab.open("validate", run=run, tab="score")
    with tab.page.expect_file_chooser() as chooser:
        tab.control("Gene score").get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "dependency.csv")
    tab.panel("validate-score-boxes").locator(".ytitle", has_text="dependency").wait_for()
    most, least = tab.figure("validate-score-boxes", "plot.data.slice(0, 2).map(box => box.y)")
    assert min(most) > max(least)


def test_the_gene_picker_knows_aliases(tab, run):
    tab.open("network", run=run).control("Find genes").get_by_placeholder("Type a name").fill(
        "nr3a1"
    )
    tab.page.get_by_role("option", name="ESR1 (NR3A1)").click()
    assert tab.until("genes").query["genes"] == ["ESR1"]
