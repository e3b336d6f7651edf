import io
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

import engine
from dashboard.figures.theme import DIVERGING, condition_colours

GRAPH = "network-network"
SHOWN = "edges.map(e => e.ends.map(n => n.data('label')).sort().join(' '))"


def pairs_above(result, name, cut=0.9):
    pairs = result.named(result.networks[name].pairs.query("probability > @cut"))
    return set(pairs["gene_a"] + " " + pairs["gene_b"])


def click_between(tab, nodes):
    tab.panel(GRAPH).scroll_into_view_if_needed()
    points = tab.graph(GRAPH, f"{nodes}.map(n => n.renderedPosition())")
    at = {axis: sum(point[axis] for point in points) / len(points) for axis in "xy"}
    tab.panel(GRAPH).locator(".canvas").click(position=at)
    tab.settle()


def test_condition_and_cut_are_applied_in_the_browser_on_one_layout(tab, run, shine):
    tab.open("network", run=run)
    places = tab.graph(GRAPH, "cy.nodes().map(n => n.position())")
    assert set(tab.graph(GRAPH, SHOWN)) == pairs_above(shine, "LumA")

    tab.requests.clear()
    tab.choose("Condition", "Basal").slide("Probability cut", -10)
    assert set(tab.graph(GRAPH, SHOWN)) == pairs_above(shine, "Basal", 0.8)
    assert not [r for r in tab.requests if f"{GRAPH}-ask" in (r.post_data or "")]
    table = pd.read_csv(io.BytesIO(tab.download("network-edges", "CSV")))
    assert set(table["gene_a"] + " " + table["gene_b"]) == pairs_above(shine, "Basal", 0.8)

    tab.choose("Level", "lineage")
    assert tab.graph(GRAPH, "cy.nodes().map(n => n.position())") == places
    tab.page.reload()
    assert set(tab.settle().graph(GRAPH, SHOWN)) == pairs_above(shine, "Non-luminal", 0.8)


def test_a_gene_is_found_clicked_and_followed_to_an_edge(tab, run, shine):
    own = {pair for pair in pairs_above(shine, "LumA") if "ESR1" in pair.split()}
    tab.open("network", run=run).choose("Show", "Neighbourhood")
    assert "Type a gene" in tab.panel(GRAPH).inner_text()
    tab.choose("Find genes", "ESR1")
    near = set(tab.graph(GRAPH, SHOWN))
    assert own and own <= near
    assert set(tab.choose("Steps away", "2").graph(GRAPH, SHOWN)) > near

    click_between(tab.choose("Steps away", "1"), "cy.$('[label=\"ESR1\"]')")
    assert tab.figure("inspector-expression", "plot.data.map(box => box.x.length)") == [
        367,
        120,
        117,
        40,
    ]
    assert (
        f"{len(own)} neighbour"
        in tab.panel("inspector-neighbours").locator("h3").first.inner_text()
    )

    tab.panel("inspector-neighbours").locator(".neighbour button").nth(1).click()
    ends = sorted(tab.settle().query["inspect"][1:])
    expected = shine.edges().set_index(["network", "gene_a", "gene_b"]).loc["LumA", *ends]
    row = tab.panel("inspector-support").locator("tr", has_text="LumA").inner_text()
    assert f"{expected['probability']:.2f}" in row
    assert f"{expected['partial_correlation']:+.2f}" in row
    assert tab.figure("inspector-scatter", "plot.data.length") == 4

    assert tab.go("Modules").query["genes"] == ["ESR1"]
    tab.page.go_back()
    assert tab.until("show").query["show"] == ["neighbourhood"]


def test_a_module_opens_from_the_overview_and_its_edges_can_be_clicked(tab, run, shine):
    tab.open("network", run=run, show="overview")
    assert tab.graph(GRAPH, "cy.nodes('[effect]').length") == len(shine.modules.names)
    click_between(tab, "cy.$id('1')")
    members = [
        gene for gene, module in zip(shine.genes, shine.module_labels, strict=True) if module == 1
    ]
    assert tab.graph(GRAPH, "cy.nodes().map(n => n.data('label'))") == members

    tab.choose("Colour", "Degree")
    assert "Neighbours" in tab.panel(GRAPH).locator(".legend").inner_text()
    size = "e.ends.reduce((sum, n) => sum + n.data('size'), 0)"
    click_between(tab, f"edges.map(e => [{size}, e.ends]).sort((a, b) => a[0] - b[0])[0][1]")
    assert tab.query["inspect"][0] == "edge"


def test_an_unsearched_pair_is_not_shown_as_absent(tab, run, shine):
    other = next(b for b in range(1, len(shine.genes)) if not shine.searched(0, b))
    tab.open("network", run=run, inspect=["edge", shine.genes[0], shine.genes[other]])
    assert "not searched" in tab.panel("inspector-support").inner_text()


def test_pictures_download_with_their_legend(tab, run, shine):
    tab.open("network", run=run, inspect=["gene", "ESR1"])
    picture = ElementTree.fromstring(tab.download(GRAPH, "SVG"))
    assert len(picture.findall("./{*}svg/{*}line")) == len(pairs_above(shine, "LumA"))
    assert {"Gene network", "negative"} <= set(picture.itertext())
    assert tab.download(GRAPH, "PNG").startswith(b"\x89PNG")
    figure = ElementTree.fromstring(tab.download("inspector-expression", "SVG"))
    assert "Expression of ESR1" in figure.itertext()


def test_names_stay_text(tab, store, demo_tables):
    markup = "<b>x</b><img src=x>"
    expression, sheet = demo_tables
    expression = expression.loc[["ERBB2", "GRB7", "ESR1"]].rename({"ERBB2": markup})
    dataset = engine.prepare(expression, sheet.replace({"LumA": markup}), by="pam50")
    tab.open("network", run=store(engine.learn(dataset), markup), inspect=["gene", markup])
    assert tab.page.locator(".inspector h2").first.inner_text() == markup
    assert f"Expression of {markup}" in tab.panel("inspector-expression").text_content()
    expect(tab.panel("network-edges")).to_contain_text(markup)
    assert tab.page.locator(".frame img, .frame b").count() == 0


def test_the_keyboard_opens_an_edge_beside_a_network_that_fits_a_low_window(tab, run):
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    tab.open("network", run=run, show="neighbourhood", genes="ESR1")
    edges, press = tab.panel("network-edges"), tab.page.keyboard.press
    edges.get_by_role("button", name="Excel").press("Tab")
    for _ in range(3):
        press("ArrowRight")
    expect(tab.page.locator(".ag-tooltip")).to_contain_text("How the two genes vary together")
    cell = edges.locator("[row-index='0'] .ag-cell:has(.links button)")
    cell.press("Enter")
    expect(tab.page.locator(".inspector")).to_be_focused()
    assert (
        tab.settle().panel(GRAPH).evaluate("p => p.getBoundingClientRect().bottom + scrollY") <= 720
    )

    press("Escape")
    expect(cell).to_be_focused()
    assert "inspect" not in tab.query
    press("Tab")
    expect(edges.locator(":focus")).to_have_count(0)


def test_a_missing_run_is_explained(tab):
    assert (
        "This run is not here"
        in tab.open("network", run="../runs").panel("shell-page").inner_text()
    )


def test_a_network_leaves_nothing_behind_on_the_next_page(tab, run):
    drawn = tab.page.locator("div.legend, canvas.labels")
    tab.open("network", run=run)
    assert drawn.count() == 2
    tab.go("Data")
    assert drawn.count() == 0


def test_the_wheel_scrolls_the_page_past_a_network(tab, run):
    zoom = tab.open("network", run=run).graph(GRAPH, "cy.zoom()")
    tab.panel(GRAPH).locator(".canvas").hover()
    tab.page.mouse.wheel(0, 200)
    tab.page.wait_for_function("scrollY > 100")
    assert tab.graph(GRAPH, "cy.zoom()") == zoom


def test_back_undoes_each_change_and_a_slide_is_one(tab, run):
    views = [tab.open("network", run=run).query]
    for label, option in [("Condition", "Basal"), ("Level", "lineage"), ("Find genes", "ESR1")]:
        views.append(tab.choose(label, option).query)
    assert tab.panel(GRAPH).locator(".caption").inner_text().startswith("Non-luminal")
    expect(tab.control("Condition").locator("[data-active]").last).to_contain_text("Non-luminal")
    tab.page.get_by_role("slider").hover()
    tab.page.mouse.down()
    track = tab.page.locator(".slider").bounding_box()
    tab.page.mouse.move(track["x"] + track["width"] / 2, track["y"], steps=4)
    tab.page.mouse.up()
    views.append(tab.until("probability").query)
    views.append(tab.go("Hubs").query)
    tab.choose("View", "One gene")
    for view in reversed(views):
        tab.page.go_back()
        assert tab.settle().query == view
    expect(tab.control("Condition").locator("[data-active]").last).to_contain_text("LumA")
    expect(tab.page.get_by_role("slider")).to_have_attribute("aria-valuenow", "0.9")


def test_an_overlay_colours_genes_by_fold_change_or_a_trait_and_modules_by_rewiring(
    tab, run, shine
):
    def colour(gene):
        return tab.graph(GRAPH, f"cy.nodes('[label = \"{gene}\"]').data('colour')")

    tab.open("network", run=run).choose("Overlay", "Fold change")
    luminal = condition_colours(shine.dataset.hierarchy)["LumA"]
    assert colour("ESR1") == luminal
    assert "higher in Basal" in tab.panel(GRAPH).inner_text()
    assert tab.choose("Condition", "Basal") and colour("ESR1") == luminal
    assert tab.choose("Overlay", "age") and colour("ESR1") == DIVERGING[-1]
    tab.choose("Overlay", "Rewiring of modules").choose("Show", "Modules")
    assert "Rewiring, Basal against LumA" in tab.panel(GRAPH).inner_text()
    assert len(set(tab.graph(GRAPH, "cy.nodes('[effect]').map(n => n.data('colour'))"))) > 1


def test_edges_within_a_chromosome_arm_are_marked_and_can_be_hidden(tab, run):
    dashed = "edges.filter(e => e.dashed).length"
    assert tab.open("network", run=run).graph("network-network", dashed) > 0
    assert tab.graph("network-network", "cy.nodes('[shape=\"diamond\"]').length") > 0
    assert "same arm" in tab.panel("network-edges").inner_text().lower()
    tab.open("network", run=run, arms="hide")
    assert tab.graph("network-network", dashed) == 0
    assert "same arm" not in tab.panel("network-edges").inner_text().lower()
