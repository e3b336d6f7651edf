import io

import pandas as pd
from playwright.sync_api import expect

import engine
from benchmarks.nulls import draw


def test_a_second_cohort_is_uploaded_checked_and_offered_again(tab, store, demo_tables, tmp_path):
    expression, sheet = demo_tables
    first = engine.learn(engine.prepare(expression, sheet[::2], by="pam50", top_genes=150))
    expression[sheet.index[1::2]].to_csv(tmp_path / "later.csv")
    sheet[1::2].rename(columns={"pam50": "subtype"}).to_csv(tmp_path / "later_sheet.csv")
    tab.open("validate", run=store(first), against="Basal")
    tab.upload("Expression matrix", tmp_path / "later.csv")
    tab.upload("Sample sheet", tmp_path / "later_sheet.csv")
    expect(tab.panel("validate-cohort-summary")).to_contain_text("150 of 150")
    expect(tab.panel("validate-cohort-summary")).to_contain_text("Grouped the second cohort by")
    cohort = engine.prepare(expression, sheet[1::2], keep_genes=first.genes)
    edges = engine.replicate_edges(first, cohort).table.query("network == 'LumA'")
    held = f"{(edges['q_value'] <= 0.1).sum()} of {len(edges)} hold"
    expect(tab.panel("validate-cohort-edges")).to_contain_text(held)
    assert "Module rewiring" in tab.figure("validate-cohort-held", "plot.data[0].y")

    tab.go("Compare").choose("View", "Genes")
    candidates = pd.read_csv(io.BytesIO(tab.download("compare-genes-candidates", "CSV")))
    assert (candidates["replicates"] == "rewiring, fold change").sum() > 10
    report = tab.go("Export").download("export-whole-run", "Report (HTML)").decode()
    assert f"<td>Edges of LumA</td><td>{len(edges)}</td>" in report
    tab.go("Validate").press("Add a cohort").press("later.csv")
    expect(tab.panel("validate-cohort-edges")).to_contain_text(held)


def test_a_cohort_without_the_conditions_checks_all_samples(tab, store, demo_tables, tmp_path):
    expression, sheet = demo_tables
    first = engine.learn(engine.prepare(expression, sheet[:200], by="lineage", top_genes=60))
    expression[sheet.index[200:300]].to_csv(tmp_path / "unlabelled.csv")
    tab.open("validate", run=store(first)).upload("Expression matrix", tmp_path / "unlabelled.csv")
    tab.press("Go on without a sheet")
    expect(tab.panel("validate-cohort-summary")).to_contain_text("samples of 'all'")
    expect(tab.panel("validate-cohort-edges")).to_contain_text("keep their sign")


def test_half_of_the_subjects_stand_in_for_a_cohort(tab, run):
    tab.open("validate", run=run).press("Half of this study's subjects")
    expect(tab.panel("validate-cohort-summary")).to_contain_text("learned again on 322 samples")
    assert max(tab.figure("validate-cohort-modules", "plot.data[0].x")) > 2


def test_a_batch_is_named_above_the_results_and_one_click_removes_it(tab, store, demo_tables):
    expression, sheet = demo_tables
    tumours = expression.loc[:, sheet["pam50"] == "LumA"][:100]
    run = store(engine.learn(draw("recorded batch", tumours, 60, 0)))
    tab.open("hubs", run=run)
    expect(tab.panel("shell-confounding")).to_contain_text("'batch' explains")
    tab.press("Regress out batch")
    assert tab.query["run"] != [run]
    expect(tab.panel("shell-confounding")).not_to_contain_text("batch")
    tab.go("Data")
    expect(tab.panel("data-summary-report")).to_contain_text("Regressed out batch")
