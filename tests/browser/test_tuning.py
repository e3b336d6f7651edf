"""The sliders, the form and the history agree with the run that is drawn, however slow a step."""

import pytest
from playwright.sync_api import expect

import engine

L1, L2 = "Sparsity (λ1)", "Similarity (λ2)"


@pytest.fixture(scope="module")
def fused(store, demo_tables):
    dataset = engine.prepare(*demo_tables, by="lineage", top_genes=40)
    return store(engine.learn(dataset, "fgl", lambda1=0.3, lambda2=0.02), "Fused")


def thumb(tab, label):
    return tab.control(label).get_by_role("slider")


def shown(tab, *labels):
    return [float(thumb(tab, label).get_attribute("aria-valuenow")) for label in labels]


def drag(tab, label, value, *, release=True):
    low, high = (float(thumb(tab, label).get_attribute(f"aria-value{s}")) for s in ("min", "max"))
    track = tab.control(label).locator(".mantine-Slider-trackContainer").bounding_box()
    thumb(tab, label).hover()
    tab.page.mouse.down()
    x = track["x"] + track["width"] * (value - low) / (high - low)
    tab.page.mouse.move(x, track["y"] + track["height"] / 2, steps=3)
    expect(thumb(tab, label)).to_have_attribute("aria-valuenow", str(value))
    if release:
        tab.page.mouse.up()


def drawn(tab, workspace):
    used = engine.load(workspace.runs.folder(tab.settle().query["run"][0])).parameters
    return [used.lambda1, used.lambda2]


def test_the_last_gesture_wins(tab, fused, workspace, delayed):
    tab.open("learn", run=fused)
    with delayed():
        drag(tab, L1, 0.8)
        drag(tab, L1, 0.46)
        drag(tab, L2, 0.1, release=False)
    tab.page.wait_for_function("run => condnet.query.run[0] !== run", arg=fused)
    tab.page.mouse.up()  # A step has ended under the hand.
    assert drawn(tab, workspace) == shown(tab, L1, L2) == [0.46, 0.1]

    tab.page.go_back()
    assert drawn(tab, workspace) == shown(tab, L1, L2) == [0.46, 0.02]


def test_keep_and_cancel_act_on_the_step_under_way(tab, fused, workspace, delayed):
    tab.open("learn", run=fused).page.on("dialog", lambda dialog: dialog.accept("Kept"))
    with delayed():
        drag(tab, L1, 0.7)
        tab.press("Cancel")
        assert drawn(tab, workspace) == shown(tab, L1, L2) == [0.3, 0.02]

        drag(tab, L1, 0.5)
        tab.page.locator(".job", has_text="Saving").wait_for()
        with tab.acting():
            tab.page.get_by_role("button", name="Keep this step").click()
        drag(tab, L1, 0.6)
        tab.page.get_by_text("Also running").wait_for()
    assert drawn(tab, workspace) == [0.6, 0.02]
    expect(tab.panel("learn-history-history")).to_contain_text("Kept")
    (kept,) = (run for run in workspace.runs.labels() if run.name == "Kept")
    assert not kept.draft
    assert engine.load(workspace.runs.folder(kept.id)).parameters.lambda1 == 0.5


def test_a_run_that_ends_unfollowed_joins_the_history(tab, fused, delayed):
    history = tab.open("learn", run=fused).panel("learn-history-history")
    tab.panel("learn-start-settings").get_by_label(L1, exact=True).fill("0.377")
    with delayed():
        with tab.acting():
            tab.page.get_by_role("button", name="Learn networks").click()
        drag(tab, L1, 0.9)
        tab.page.get_by_text("Also running").wait_for()
        tab.press("Cancel")
    expect(history).to_contain_text("λ1 = 0.377")


def test_the_form_and_the_modules_slider_follow_the_run(tab, fused, run):
    field = tab.open("learn", run=fused).panel("learn-start-settings").get_by_label(L1, exact=True)
    expect(field).to_have_value("0.3")
    tab.panel("learn-start-settings").get_by_text("More settings").click()
    level = tab.control("Level").locator("input").first
    for _ in range(2):
        tab.choose("Level", "lineage").press("Defaults")
        expect(level).to_have_value("")
        expect(field).to_have_value("")
        field.fill("0.7")

    mp = "Membership probability (Mp)"
    tab.choose("Run", "Small SHINE")
    (before,) = shown(tab, mp)
    tab.go("Modules").choose("View", "How modules were found").slide(mp, -5)
    tab.go("Learn").slide(mp, 1).go("Modules")
    assert shown(tab, mp) == [pytest.approx(before + 0.01)]
