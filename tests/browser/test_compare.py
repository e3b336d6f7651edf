import io

import pandas as pd

import engine
from engine.analysis.comparing.partition import partition


def test_differences_are_listed_inspected_and_checked_against_chance(tab, run, shine):
    expected = engine.compare(shine, "LumA", "Basal")
    tab.open("compare", run=run, tab="differences")
    table = pd.read_csv(io.BytesIO(tab.download("compare-differences-edges", "CSV")))
    assert len(table) == len(expected.differences) > 0
    drawn = tab.graph("compare-differences-network", "edges.filter(e => e.width > 1).length")
    assert drawn == min(len(table), 50)
    tab.press("Pathways of the rewired genes")
    assert "Rewired between LumA and Basal" in tab.page.inner_text(".inspector")

    tab.click_row("compare-differences-edges", 3)
    assert f"Stronger in {table['stronger_in'][0]}" in tab.page.inner_text(".inspector")
    assert tab.figure("compare-pair-scatter", "plot.data.map(side => side.x.length)") == [367, 117]

    tab.press("Close").press("Null check: shuffle the labels")
    tested, plain = (
        [
            int(text)
            for text in tab.panel(f"compare-differences-{name}").locator("strong").all_inner_texts()
        ]
        for name in ("tested-by-chance", "plain-by-chance")
    )
    assert tested[0] == len(table) and tested[1] <= 2
    assert plain[0] == expected.one_sided and plain[1] > 10

    tab.choose("Against", "Luminal")
    assert "Luminal contains LumA" in tab.panel("compare-pair-totals").inner_text()
    assert (
        "367 : 277"
        in tab.choose("Against", "All the rest").panel("compare-pair-totals").inner_text()
    )


def test_side_by_side_networks_zoom_and_select_together(tab, run):
    tab.open("compare", run=run, tab="sides", genes="ESR1")
    left, right = "compare-sides-first", "compare-sides-second"
    before = tab.graph(right, "cy.zoom()")
    tab.panel(left).locator(".canvas").hover()
    tab.page.keyboard.down("Control")
    tab.page.mouse.wheel(0, -300)
    tab.page.keyboard.up("Control")
    tab.page.wait_for_function(
        f"condnet.graphOf(document.querySelector('[data-panel={right}]')).cy.zoom() > {before}"
    )
    state = (
        "[cy.zoom(), cy.pan(), cy.nodes().map(n => n.position()), cy.$('[?chosen]').data('label')]"
    )
    assert tab.graph(left, state) == tab.graph(right, state)


def test_a_bar_of_the_upset_plot_opens_its_edges(tab, run, shine):
    whole = partition(shine, ["LumA", "LumB", "Basal", "Her2"])
    names, size = whole.sizes().iloc[1]
    tab.open("compare", run=run, tab="partition").choose("Called in exactly", "Basal")
    only = len(whole.part(["Basal"]).pairs)
    assert tab.graph("compare-partition-network", "edges.filter(e => !e.faded).length") == only
    tab.open("compare", run=run, tab="partition")
    tab.panel("compare-partition-overlap").locator(".barlayer .point").nth(1).click(force=True)
    assert tab.until("part").query["part"] == list(names)
    assert tab.graph("compare-partition-network", "edges.length") == size
    hubs = pd.read_csv(io.BytesIO(tab.download("compare-partition-hubs", "CSV")))
    assert hubs["degree"].sum() == 2 * size
    tab.press("Pathways", tab.panel("compare-partition-components").locator("[row-index='0']"))
    assert "Component 1" in tab.page.inner_text(".inspector")

    tab.choose("View", "Similarity")
    assert tab.figure("compare-similarity-degrees", "plot.data[0].z.length") == 7


def test_findings_open_into_a_module_a_pathway_and_a_gene(tab, run, shine):
    context = engine.Context()
    summary = engine.summarise(shine, "LumA", "Basal", context=context)
    modules = engine.compare_modules(shine, "LumA", "Basal", context=context).table
    findings = tab.open("compare", run=run).panel("compare-findings")
    text = " ".join(findings.inner_text().split())
    assert all(sentence.text in text for sentence in summary.sentences)
    assert "the networks of the 4 conditions differ" in text
    assert not tab.page.locator("[data-state=empty]").count()
    assert tab.figure("compare-sets-ranking", "plot.data[1].x") == modules["rewiring"].tolist()

    tab.panel("compare-sets-ranking").locator(".barlayer .point").nth(1).click(force=True)
    name = modules["name"][1]
    assert tab.until("module").panel("compare-sets-heading").inner_text().startswith(name)
    genes, first = tab.figure("compare-sets-correlations", "[plot.data[0].y, plot.data[0].z]")
    columns = [shine.dataset.position[gene] for gene in genes]
    values = shine.dataset.values[shine.dataset.hierarchy["LumA"].samples][:, columns]
    assert abs(pd.DataFrame(values).corr() - pd.DataFrame(first)).max(axis=None) < 0.006
    assert tab.figure("compare-sets-scores", "plot.data.map(box => box.x.length)") == [367, 117]
    assert tab.graph("compare-sets-subnetwork", "cy.nodes().map(n => n.data('label'))") == genes
    members = pd.read_csv(io.BytesIO(tab.download("compare-sets-members", "CSV")))
    assert len(members) == modules["genes"][1]

    label, pathway = next(iter(summary.by_scale["Pathways"][0].names.items()))
    assert tab.press(label, findings).query["set"] == [pathway]
    assert tab.panel("compare-sets-heading").inner_text().startswith(label)

    gene = next(iter(summary.by_scale["Genes"][0].names))
    tab.choose("View", "Findings").press(gene, findings)
    assert f"{gene} changed its partners" in tab.panel("compare-genes-partners").inner_text()
    table = pd.read_csv(io.BytesIO(tab.download("compare-genes-candidates", "CSV")))
    assert (len(table), table["gene"][0]) == (150, gene)
    assert {"module", "membership", "fold_change", "rewiring", "hub_rank"} < set(table)


def test_a_small_study_compares_activity_and_has_no_empty_panel(tab, store, demo_tables):
    sheet = demo_tables[1].groupby("pam50").head(6)
    dataset = engine.prepare(demo_tables[0], sheet, by="pam50", top_genes=200)
    tab.open("compare", run=store(engine.learn(dataset), "Six a group"), against="LumA")
    text = tab.panel("compare-findings").inner_text()
    assert "too few samples to test rewiring between Basal and LumA" in text
    assert "Higher in LumA: " in text
    assert len(tab.figure("compare-sets-expression", "plot.data[0].x")) == 12
    for view in ("Findings", "Pathways", "Genes"):
        assert not tab.choose("View", view).page.locator("[data-state=empty]").count()
    assert tab.figure("compare-genes-expression", "plot.data.length") == 2
    assert "Her2" in tab.choose("Condition", "Her2").figure(
        "compare-genes-expression", "plot.data[0].name"
    )
    assert "Single edges need 10 samples" in tab.choose("View", "Edges").page.inner_text("main")
