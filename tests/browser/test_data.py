import io

import numpy as np
import pandas as pd
import pytest

import engine

TREE = "data-preparing-tree"


def tree(tab):
    return set(tab.figure(TREE, "plot.data[1].text"))


@pytest.fixture
def files(demo_tables, tmp_path):
    """Counts with genes in columns, as a European Excel writes them, and a sheet."""
    expression, sheet = demo_tables
    counts = (2 ** expression.iloc[:40, :200]).round().astype(int).T
    counts.to_csv(tmp_path / "my counts.csv", sep=";", encoding="utf-8-sig")
    sheet.to_excel(tmp_path / "my sheet.xlsx")
    return tmp_path / "my counts.csv", tmp_path / "my sheet.xlsx"


def test_own_files_go_from_upload_to_the_networks_that_python_finds(tab, run, files, workspace):
    matrix, sheet = files
    tab.open("data", run=run).upload("Expression matrix", matrix).upload("Sample sheet", sheet)
    assert "40 genes × 200 samples" in tab.panel("data-loading-preview").inner_text()
    assert (
        "my counts.csv with its genes in columns" in tab.panel("data-summary-report").inner_text()
    )
    tab.choose("Group samples by", "pam50").press("Apply")
    expected = engine.prepare(matrix, sheet, by="pam50")
    assert tree(tab) == {f"{c.name} · {c.size}" for c in expected.hierarchy}

    assert "Learn them first" in tab.go("Network").panel("shell-page").inner_text()
    tab.press("Go to Learn").press("Learn networks")
    learned = engine.load(workspace.runs.folder(tab.query["run"][0]))
    pd.testing.assert_frame_equal(learned.edges(), engine.learn(expected).edges())
    assert "learn 'my counts.csv' --samples 'my sheet.xlsx'" in tab.go("Export").page.inner_text(
        "pre"
    )


def test_apply_with_nothing_edited_leaves_an_imported_run_as_it_is(tab, run):
    assert tab.open("data", run=run).press("Apply").query == {"run": [run]}


def test_going_on_to_learn_applies_what_was_typed(tab, run):
    tab.open("data", run=run).control("Number of genes").locator("input").fill("50")
    assert tab.press("Go on to Learn").page.inner_text("h1") == "Learn"
    assert "50\ngenes" in tab.go("Data").panel("data-summary-summary").inner_text()


def test_a_failed_upload_names_the_cell_and_leaves_the_data_alone(tab, run, tmp_path):
    rows = [f"G{n}," + ",".join(map(str, np.arange(12) * n + 0.5)) for n in range(1, 30)]
    rows[20] = rows[20].replace(",0.5,", ",oops,")
    (tmp_path / "bad.csv").write_text("\n".join(["gene," + ",".join("abcdefghijkl"), *rows]))
    tab.open("data", run=run).upload("Expression matrix", tmp_path / "bad.csv")
    problem = tab.page.inner_text(".toast")
    assert all(part in problem for part in ("bad.csv", "22", "oops"))
    assert tab.query["run"] == [run]
    assert "LumA · 367" in tree(tab)


def test_the_hierarchy_is_edited_and_a_sample_left_out(tab, run):
    tab.open("data", run=run).choose("Take", "Her2")
    tab.control("Name").locator("input").fill("Luminal")
    tab.page.keyboard.press("Tab")
    assert {"Luminal · 527", "Non-luminal · 117"} <= tree(tab.press("Move under it"))
    tab.choose("Take", "Her2").control("Name").locator("input").fill("HER2-enriched")
    tab.page.keyboard.press("Tab")
    assert {"Luminal · 527", "HER2-enriched · 40"} <= tree(tab.press("Rename to it"))
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.press("Undo all").press("Leave out")
    assert {"all · 643", "Luminal · 486", "Her2 · 40"} <= tree(tab)
    assert (
        len(
            pd.read_excel(
                io.BytesIO(tab.download("data-summary-samples", "Excel")), engine="openpyxl"
            )
        )
        == 643
    )
    assert tab.figure("data-summary-pca", "plot.data.flatMap(trace => trace.x).length") == 643


def test_tuning_on_a_simulation_shows_precision_and_recall(tab, run):
    tab.open("data", run=run).page.get_by_text("Simulate data").click()
    tab.press("Simulate").go("Learn").press("Learn networks")
    precision, recall, f1 = (
        tab.panel("learn-truth-against-truth").locator("strong").all_inner_texts()
    )
    assert int(precision.rstrip("%")) > 80
    assert 20 < int(recall.rstrip("%")) < 100
    first = pd.read_csv(io.BytesIO(tab.download("learn-history-history", "CSV"))).iloc[0]
    assert (f"{first['F1']:.2f}", first["data"][:10]) == (f1, "Simulation")


def test_a_run_leaves_as_one_file_and_opens_without_its_samples(tab, run, shine, tmp_path):
    tab.open("export", run=run).choose("Network", "Basal")
    edges = pd.read_csv(io.BytesIO(tab.download("export-networks", "Edges (TSV)")), sep="\t")
    assert len(edges) == len(shine.networks["Basal"].edges)
    (tmp_path / "gift.condnet").write_bytes(tab.download("export-whole-run", "The run as one file"))

    tab.go("Data").upload("Expression matrix", tmp_path / "gift.condnet")
    assert tab.query["run"] != [run]
    assert tab.graph("network-network", "edges.length") == len(shine.networks["LumA"].edges)
    assert "shared without" in tab.go("Compare").panel("compare-findings").inner_text()
    assert "shared without" in tab.go("Data").panel("data-summary-samples").inner_text()


@pytest.fixture
def study(demo_tables, tmp_path):
    """Two tissues that each have a tumour and a normal group, and awkward labels."""
    expression = demo_tables[0].iloc[:30, :120]
    labels = {
        "tissue": np.repeat(["KIRC", "LIHC"], 60),
        "kind": np.tile(np.repeat(["Tumor", "Normal"], 30), 2),
        "arm": np.tile(["Drug B, high", "null", "wild type", "A|B"], 30),
    }
    sheet = pd.DataFrame(labels, index=expression.columns)
    for name, table in {"matrix": expression, "sheet": sheet}.items():
        table.to_csv(tmp_path / f"{name}.csv")
    expression.iloc[:25].to_csv(tmp_path / "corrected matrix.csv")
    sheet.replace({"Normal": "Healthy"}).to_csv(tmp_path / "corrected sheet.csv")
    expression.set_axis([f"mouse {n}" for n in range(120)], axis=1).to_csv(tmp_path / "other.csv")
    (tmp_path / "empty.csv").write_text("gene\n")
    return lambda *names: [tmp_path / f"{name}.csv" for name in names]


def test_files_find_their_boxes_and_a_correction_keeps_the_rest(tab, study):
    def boxes():
        return tab.page.locator(".drop.filled span").all_inner_texts()

    tab.open("data", run="stoppedsharing").upload("Expression matrix", study("empty"))
    assert tab.page.locator(".toast.problem").count() == 1
    tab.upload("Sample sheet", study("sheet", "matrix"))
    assert (boxes(), tab.page.locator(".toast.problem").count()) == (["matrix.csv", "sheet.csv"], 0)

    tab.choose("Group samples by", "kind").press("Apply")
    tab.upload("Expression matrix", study("corrected matrix"))
    assert "25\ngenes" in tab.panel("data-summary-summary").inner_text()
    assert "Normal · 60" in tree(tab)
    tab.upload("Expression matrix", study("corrected sheet"))
    assert boxes() == ["corrected matrix.csv", "corrected sheet.csv"]
    assert "Healthy · 60" in tree(tab)
    tab.upload("Expression matrix", study("other"))
    assert (boxes(), tab.panel(TREE).count()) == (["other.csv"], 0)
    assert "120\nsamples" in tab.panel("data-summary-summary").inner_text()


def test_groups_are_left_out_by_a_click_and_renamed_one_at_a_time(tab, run, study):
    def click(label):
        with tab.acting():
            tab.page.locator(".groups button", has_text=label).click()
        return tree(tab.settle())

    tab.open("data", run=run).upload("Expression matrix", study("matrix", "sheet"))
    tab.choose("Group samples by", "arm").press("Apply")
    assert "null · 30" in click("Drug B, high")
    click("A|B")
    assert click("null") == {"all · 30", "wild type · 30"}
    assert "Drug B, high · 30" in click("Drug B, high")

    tab.upload("Expression matrix", study("matrix", "sheet"))
    tab.choose("Group samples by", "tissue").choose("Group samples by", "kind").press("Apply")
    for old, new in [("KIRC", "Kidney"), ("Kidney/Tumor", "Carcinoma")]:
        tab.choose("Take", old).control("Name").locator("input").fill(new)
        tab.page.keyboard.press("Tab")
        tab.press("Rename to it")
    assert {"Kidney · 60", "Carcinoma · 30", "Tumor · 30"} <= tree(tab)


def test_files_of_one_sample_each_are_joined_with_their_sheet(tab, run, demo_tables, tmp_path):
    counts = (2 ** demo_tables[0].iloc[:40, :24]).round().astype(int)
    (folder := tmp_path / "download").mkdir()
    for sample, column in counts.items():
        column.to_csv(folder / f"{sample}.{'lông' * 30}.counts", sep="\t", header=False)
    demo_tables[1].to_csv(folder / "samples.csv")
    tab.open("data", run=run).upload("Expression matrix", sorted(folder.iterdir()))
    preview = tab.panel("data-loading-preview").inner_text()
    assert "40 genes × 24 samples" in preview
    assert f"{counts.at['ABCE1', min(counts.columns)]:,}" in preview
    assert "samples.csv" in tab.panel("data-loading-loader").inner_text()


def test_one_click_leads_from_the_files_to_the_findings(tab, demo_tables, tmp_path):
    expression, sheet = demo_tables
    sheet = sheet[::8].assign(batch=["x", "y", "z"] * 27)[["batch", "age", "lineage"]]
    expression.iloc[::8][sheet.index].to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    tab.open("data").upload("Expression matrix", [tmp_path / "matrix.csv", tmp_path / "sheet.csv"])
    offers = tab.panel("data-shortcut").get_by_role("button").all_inner_texts()
    assert offers[:2] == ["Compare by lineage (Luminal, Non-luminal)", "Compare by batch (x, y, z)"]
    assert "differ in expression" in tab.press(offers[0]).panel("compare-findings").inner_text()


def test_probes_give_findings_alone_and_pathways_with_their_table(tab, demo_tables, tmp_path):
    expression, sheet = demo_tables[0].iloc[:60, :80], demo_tables[1][:80]
    probes = [f"{number}_at" for number in range(60)]
    files = [tmp_path / name for name in ("array.csv", "sheet.csv", "probes.csv")]
    expression.set_axis(probes).to_csv(files[0])
    sheet[["lineage"]].assign(age="8 weeks").to_csv(files[1])
    pd.DataFrame({"probe": probes, "symbol": expression.index}).to_csv(files[2], index=False)

    def findings():
        tab.press("Compare by lineage (Luminal, Non-luminal)")
        return tab.panel("compare-findings").inner_text()

    tab.open("data").upload("Expression matrix", files[:2])
    assert "_at" in findings()
    assert b"clustered by subject" in tab.download("compare-findings", "Download the report")
    tab.go("Data").upload("Expression matrix", files)
    assert "probes.csv" in tab.page.locator(".drop", has_text="Probe table").inner_text()
    text = findings()
    assert "_at" not in text and "pathways differ in activity" in text
