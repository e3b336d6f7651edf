from engine.modules.extension import extend


def test_mp_moves_the_sizes_and_the_boundary_and_gives_new_networks(tab, run, shine):
    tab.open("modules", run=run).slide("Membership probability (Mp)", -20)
    extended = extend(shine.modules, 0.7, True)
    core, added = tab.figure("modules-sizes", "plot.data.map(bars => bars.y)")
    assert [a + b for a, b in zip(core, added, strict=True)] == extended.members.sum(
        axis=1
    ).tolist()
    assert f"{extended.excluded_share:.1%}" in tab.panel("modules-totals").inner_text()
    assert tab.figure("modules-membership", "plot.data.at(-1).name") == "Mp = 0.7"
    assert (
        tab.figure("modules-scale-free", "plot.data[0].text.join('')")
        == f"β = {shine.modules.detection.power}"
    )
    assert sum(tab.figure("modules-dendrogram", "plot.data[1].width")) == len(shine.genes)

    tab.panel("modules-sizes").locator(".barlayer .point").nth(1).click(force=True)
    assert "M2" in tab.until("module").figure("modules-membership", "plot.layout.xaxis.title.text")

    tab.press("Learn networks with this Mp")
    assert tab.query["run"] != [run]
    assert "Mp = 0.7" in tab.control("Run").locator("input").first.input_value()
    assert tab.graph("network-network", "cy.edges('[!off]').length") > 0
