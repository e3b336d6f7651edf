import io

import pandas as pd

import engine
from engine.analysis.comparing.partition import partition


def test_differences_are_listed_inspected_and_checked_against_chance(tab, run, shine):
    expected = engine.compare(shine, "LumA", "Basal")
    tab.open("compare", run=run)
    table = pd.read_csv(io.BytesIO(tab.download("compare-differences-edges", "CSV")))
    assert len(table) == len(expected.differences) > 0
    drawn = tab.graph("compare-differences-network", "cy.edges('[width > 1]').length")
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
    assert tab.graph("compare-partition-network", "cy.edges('[!faded]').length") == only
    tab.open("compare", run=run, tab="partition")
    tab.panel("compare-partition-overlap").locator(".barlayer .point").nth(1).click(force=True)
    assert tab.until("part").query["part"] == list(names)
    assert tab.graph("compare-partition-network", "cy.edges().length") == size
    hubs = pd.read_csv(io.BytesIO(tab.download("compare-partition-hubs", "CSV")))
    assert hubs["degree"].sum() == 2 * size
    tab.press("Pathways", tab.panel("compare-partition-components").locator("[row-index='0']"))
    assert "Component 1" in tab.page.inner_text(".inspector")

    tab.choose("View", "Similarity")
    assert tab.figure("compare-similarity-degrees", "plot.data[0].z.length") == 7
