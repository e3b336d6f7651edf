import io

import pandas as pd

import engine
from engine.modules.extension import extend


def test_mp_moves_the_sizes_and_the_boundary_and_gives_new_networks(tab, run, shine):
    tab.open("modules", run=run, tab="found").slide("Membership probability (Mp)", -20)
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
    assert tab.graph("network-network", "edges.length") > 0


def test_a_tile_of_the_traits_shows_its_samples_and_scores_download(tab, run, shine, workspace):
    found = engine.traits(shine)
    tab.open("modules", run=run)
    assert (
        f"{found.table['module'][0]} and {found.table['trait'][0]}"
        in tab.panel("modules-traits-samples").inner_text()
    )
    columns = tab.figure("modules-traits-map", "plot.layout.xaxis.ticktext")
    assert {"pam50: Basal", "age", "risk (survival_days)"} < set(columns)

    box = tab.panel("modules-traits-map").locator(".nsewdrag").bounding_box()
    across = (columns.index("age") + 0.5) / len(columns)
    tab.page.mouse.move(box["x"] + across * box["width"], box["y"] + 10)
    tab.page.mouse.click(box["x"] + across * box["width"], box["y"] + 8, delay=100)
    assert (tab.until("trait").query["trait"], tab.query["module"]) == (["age"], ["M1"])
    scores = pd.read_csv(io.BytesIO(tab.download("modules-scores", "CSV")), index_col=0)
    pd.testing.assert_frame_equal(scores, engine.module_scores(shine), atol=1e-4)
    drawn = tab.figure("modules-traits-samples", "plot.data[0].y")
    assert abs(scores["M1"] - drawn).max() < 1e-4

    tab.choose("Test the traits", "Within conditions")
    assert "pam50: Basal" not in tab.figure("modules-traits-map", "plot.layout.xaxis.ticktext")
    tab.open("modules", run=run, trait="survival_days")
    curves = tab.figure("modules-traits-samples", "plot.data.map(curve => curve.y)")
    assert [(y[0], y == sorted(y, reverse=True), y[-1] < 0.9) for y in curves] == [
        (1, True, True)
    ] * 2

    tab.open("modules", data=workspace.demo().id)
    assert len(tab.figure("modules-traits-map", "plot.data[0].z")) > 10
