import time
from contextlib import contextmanager

import psutil
from playwright.sync_api import expect

import engine
from tests.driver import PATIENCE, Server, Tab

HISTORY = "learn-history-history"
KEEP_TOASTS = """toasts => void new MutationObserver(() => (window.toasted ??= toasts.textContent))
    .observe(toasts, { childList: true })"""


def history_row(tab, text):
    return tab.panel(HISTORY).locator(".ag-row", has_text=text).first


def fill(tab, label, value):
    tab.control(label).locator("input").fill(str(value))


@contextmanager
def workers_paused(server):
    """Keep a short job from ending before the page has shown it."""
    workers = psutil.Process(server.process.pid).children()
    for worker in workers:
        worker.suspend()
    try:
        yield
    finally:
        for worker in workers:
            worker.resume()


def test_the_first_start_learns_the_demo_and_a_page_outlives_the_server(browser, tmp_path):
    with Server(tmp_path / "workspace") as server:
        tab = Tab(browser, server.link)
        with workers_paused(server):
            tab.page.goto(server.link)
            tab.page.locator(".job", has_text="Joint model on Breast cancer demo").wait_for()
        assert tab.settle().graph("network-network", "cy.nodes().length") == 873
        first = tab.query["run"]
        deadline, listed = time.monotonic() + PATIENCE, ""
        while not all(f"({title})" in listed for title in ("Joint model", "SHINE", "CFGL")):
            assert time.monotonic() < deadline, listed
            tab.page.wait_for_timeout(1000)
            tab.open("learn", run=first).panel(HISTORY).scroll_into_view_if_needed()
            listed = tab.settle().panel(HISTORY).inner_text()
        tab.open("network", run=first)
        tab.page.locator("#spare .js-plotly-plot").wait_for(state="attached")
        assert not tab.problems

    tab.control("Condition").get_by_text("Basal").click()
    tab.page.get_by_text("The condnet server is not answering").wait_for()
    assert tab.page.locator(".frame[inert]").count() == 1

    with Server(tmp_path / "workspace", port=server.port), tab:
        expect(tab.panel("network-edges")).to_contain_text("Basal")
        assert not tab.settle().page.locator(".offline").inner_text()
        tab.problems[:] = [text for text in tab.problems if "net::ERR_" not in text]
        assert tab.open().query == {"run": first}


def test_a_run_survives_a_reload_shows_time_left_and_can_be_cancelled(tab, run, workspace):
    tab.open("learn", run=run)
    tab.panel("learn-start-settings").get_by_text("More settings").click()
    fill(tab, "Sweeps", 100_000)
    fill(tab, "Chains", 32)
    questions = []
    tab.page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    tab.page.get_by_role("button", name="Learn networks").click()
    tab.page.locator(".job", has_text="SHINE on").wait_for()
    assert questions[0].startswith("This will take about")
    (job,) = tab.query["job"]
    tab.page.reload()
    tab.page.locator(".job", has_text="left").wait_for()
    tab.page.locator(".toasts").evaluate(KEEP_TOASTS)
    assert tab.press("Cancel").page.evaluate("window.toasted") == "Cancelled."
    assert tab.query["run"] == [run]
    assert job not in workspace.runs


def test_a_bad_value_is_refused_and_the_preset_is_one_click(tab, run):
    fill(tab.open("learn", run=run), "Probability cut", 7)
    tab.press("Learn networks")
    assert "Probability cut should be less than 1" in tab.page.locator(".toast").inner_text()
    tab.press("Paper's settings")
    assert tab.control("Prior probability of an edge").locator("input").input_value() == "0.5"


def test_cfgl_is_chosen_on_a_grid_and_tuned_by_hand(tab, run, workspace):
    tab.open("learn", run=run).press("CFGL").press("Learn networks")
    (searched,) = tab.query["run"]
    chosen = engine.load(workspace.runs.folder(searched))
    cells = tab.figure("learn-tuning-grid", "plot.data[0].hovertext.flat().filter(Boolean).length")
    assert cells == len(chosen.tables["grid"]) > 4
    places = tab.graph("learn-tuning-preview", "cy.nodes().map(n => n.position())")

    tab.slide("Sparsity (λ1)", 3)
    tuned = engine.load(workspace.runs.folder(tab.query["run"][0]))
    assert abs(tuned.parameters.lambda1 - chosen.diagnostics["lambda1"] - 0.03) < 0.006
    edges = len(tuned.edges().drop_duplicates(["gene_a", "gene_b"]))
    assert tab.graph("learn-tuning-preview", "edges.length") == min(edges, 2500)
    assert tab.graph("learn-tuning-preview", "cy.nodes().map(n => n.position())") == places
    assert f"{tuned.diagnostics['score']:,.0f}" in tab.panel("learn-tuning-counts").inner_text()

    plot = tab.panel("learn-tuning-grid").locator(".nsewdrag")
    box = plot.bounding_box()
    with tab.acting():
        plot.click(position={"x": box["width"] - 5, "y": box["height"] - 5}, force=True)
    opened = engine.load(workspace.runs.folder(tab.settle().query["run"][0]))
    assert opened.parameters.lambda1 == chosen.tables["grid"]["lambda1"].max()

    tab.choose(
        "Compare the run in view with",
        f"CFGL, {workspace.runs.label(searched).metadata['settings']} (",
    )
    kept = chosen.edges().merge(opened.edges(), on=["network", "gene_a", "gene_b"])
    lost = len(chosen.edges()) - len(kept)
    assert f"{lost:,} lost" in tab.panel("learn-history-changed-edges").inner_text()

    tab.open("network", run=searched).slide("Weakest edge", 5)
    strong = chosen.networks["LumA"].edges["partial_correlation"].abs() > 0.05
    assert tab.graph("network-network", "edges.length") == strong.sum()


def test_a_draft_is_named_pinned_and_deleted(tab, run, workspace):
    tab.open("learn", run=run).slide("Membership probability (Mp)", -1)
    (draft,) = tab.query["run"]
    expect(history_row(tab, "in view")).to_contain_text("draft")
    tab.page.on("dialog", lambda dialog: dialog.accept("Keeper"))
    tab.press("Keep this step").press("Pin", history_row(tab, "Keeper"))
    history_row(tab, "Keeper").get_by_text("in view, pinned", exact=True).wait_for()
    tab.press("Delete", history_row(tab, "Keeper"))
    assert draft not in workspace.runs
    assert tab.query["run"] != [draft]


def test_known_interactions_are_uploaded_from_the_form(tab, run, workspace, tmp_path):
    (tmp_path / "mine.csv").write_text("ESR1,GATA3\nERBB2,GRB7\n")
    tab.open("learn", run=run).panel("learn-start-settings").get_by_text("More settings").click()
    with tab.page.expect_file_chooser() as chooser:
        tab.control("Known interactions").get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    tab.control("Known interactions").locator("input[value='mine.csv']").wait_for()
    tab.press("Learn networks")
    known = engine.load(workspace.runs.folder(tab.query["run"][0])).parameters.known
    assert set(map(frozenset, known)) == {
        frozenset({"ESR1", "GATA3"}),
        frozenset({"ERBB2", "GRB7"}),
    }

    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.open("validate", run=run, tab="known").choose("Interactions", "mine.csv").press("Remove")
    expect(tab.control("Interactions").locator("input").first).to_have_value("BioGRID")
    assert "mine.csv" not in [entry.name for entry in workspace.lists.labels()]
