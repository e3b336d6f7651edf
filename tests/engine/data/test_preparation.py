"""Samples, genes and covariates, from tables to a dataset."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.data import genes, selection
from engine.data.overview import overview
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.messages import InputError

SAMPLES = [f"{number:02}-s" for number in range(60)]


@pytest.fixture
def matrix():
    values = np.random.default_rng(0).normal(8, 1, (30, 60))
    return pd.DataFrame(values, [f"G{number:02}" for number in range(30)], SAMPLES)


@pytest.fixture
def sheet():
    columns = {
        "group": np.repeat(["A", "B", "C"], 20),
        "batch": np.tile([1, 2, 3, 4], 15),
        "age": np.arange(60) * 7 % 60 + 20,
    }
    return pd.DataFrame(columns, SAMPLES)


def run(matrix, sheet=None, **settings):
    by = () if sheet is None else ("group",)
    return prepare(matrix, sheet, Preparation(**{"by": by} | settings))


def noted(dataset, words):
    (note,) = (note for note in dataset.notes if words in note.text)
    return note.names


def test_genes_are_standardised_within_conditions(matrix, sheet):
    expected = [stats.zscore(matrix.T.to_numpy()[rows]) for rows in np.split(np.arange(60), 3)]
    np.testing.assert_allclose(run(matrix, sheet).values, np.vstack(expected))
    np.testing.assert_allclose(
        run(matrix, sheet, centre_within=False).values, stats.zscore(matrix.T)
    )


@given(st.integers(0, 1000), st.booleans(), st.sampled_from(["auto", "vst", "rank"]))
def test_the_order_of_rows_and_columns_changes_nothing(seed, whole, transform):
    random = np.random.default_rng(seed)
    values = np.exp(random.normal(random.normal(5, 2, (80, 1)), 0.7, (80, 30)))
    values = np.where(random.random(values.shape) < 0.01, np.nan, values.round(0 if whole else 3))
    matrix = pd.DataFrame(values, [f"G{number % 70}" for number in range(80)], SAMPLES[:30])
    sheet = pd.DataFrame({"group": ["A", "a", "B"] * 10, "age": random.random(30)}, SAMPLES[:30])
    settings = {"top_genes": 20, "covariates": ("age",), "transform": transform}
    shuffled = matrix.iloc[random.permutation(80), random.permutation(30)]
    one, other = run(matrix, sheet, **settings), run(shuffled, sheet[::-1], **settings)
    assert one.key == other.key
    np.testing.assert_array_equal(one.values, other.values)


def test_blocks_of_genes_change_nothing_and_the_input_is_untouched(matrix, sheet, monkeypatch):
    counts = (2**matrix).round()
    before, whole = counts.copy(), run(counts, sheet, top_genes=9)
    monkeypatch.setattr(genes, "BLOCK", 250)
    np.testing.assert_allclose(run(counts, sheet, top_genes=9).values, whole.values)
    pd.testing.assert_frame_equal(counts, before)


def test_samples_match_by_name_despite_r_and_case(matrix, sheet):
    rewritten = matrix.rename(columns=lambda name: "X" + name.replace("-", ".").upper())
    dataset = run(rewritten.assign(extra=1.0), sheet[::-1])
    np.testing.assert_array_equal(dataset.values, run(matrix, sheet).values)
    assert len(noted(dataset, "only name that fits")) == 60
    assert noted(dataset, "does not list") == ("extra",)


def test_ambiguous_names_are_not_matched(matrix, sheet):
    dataset = run(matrix.rename(columns={"00-s": "00.s", "01-s": "00_S"}), sheet)
    assert set(noted(dataset, "does not list")) == {"00.s", "00_S"}


def test_labels_merge_and_unlabelled_or_failed_samples_go(matrix, sheet):
    sheet.loc[SAMPLES[:3], "group"] = [" a", "NA", "A."]
    matrix["05-s"], matrix.loc["G05":, "06-s"] = 0.0, np.nan
    dataset = run(matrix, sheet)
    assert {c.name: c.size for c in dataset.hierarchy} == {"all": 57, "A": 17, "B": 20, "C": 20}
    assert noted(dataset, "with no 'group'") == ("01-s",)
    assert noted(dataset, "only zeros or mostly missing") == ("05-s", "06-s")


def test_each_kind_of_bad_gene_has_its_default(matrix, sheet):
    matrix.loc["G00"] = 3.0
    matrix.loc["G01", SAMPLES[:20]] = 3.0
    matrix.loc["G02", SAMPLES[:13]] = np.nan
    matrix.loc["G03", "25-s"] = np.nan
    matrix.loc["G05"] += 5
    renamed = {"G05": "G04", "G06": " ", "G07": "Total", "G08": "__no_feature"}
    dataset = run(matrix.rename(index=renamed), sheet)
    assert noted(dataset, "no variation") == ("G00",)
    assert noted(dataset, "A has 1 silent or constant gene") == ("G01",)
    assert noted(dataset, "values missing") == ("G02",)
    assert noted(dataset, "summary rows") == ("Total", "__no_feature")
    assert noted(dataset, "1 gene with no name") == ()
    assert dataset.genes[:4] == ("G01", "G03", "G04", "G09")
    assert not dataset.values[:20, 0].any()
    assert dataset.expression[25, 1] == pytest.approx(matrix.loc["G03", SAMPLES[20:40]].mean())
    np.testing.assert_array_equal(dataset.expression[:, 2], matrix.loc["G05"])


def test_covariates_leave_the_residuals_of_the_full_linear_model(matrix, sheet):
    matrix += np.outer(np.arange(30) / 30, sheet["age"] / 10 + (sheet["batch"] == 2))
    dataset = run(matrix, sheet, covariates=("Batch", "age"))
    design = pd.get_dummies(sheet, columns=["group", "batch"], dtype=float).to_numpy(float)
    residuals = matrix.T.to_numpy() - design @ np.linalg.pinv(design) @ matrix.T.to_numpy()
    expected = np.vstack([stats.zscore(part) for part in np.split(residuals, 3)])
    np.testing.assert_allclose(dataset.values, expected, atol=1e-9)
    assert dataset.effects == 4
    assert dataset.effective_size(dataset.hierarchy.root) == 60 - 2 - 4


def test_a_covariate_that_repeats_the_conditions_takes_nothing(matrix, sheet):
    dataset = run(matrix, sheet.assign(site=sheet["group"], dose=0.5), covariates=("site", "dose"))
    assert dataset.effects == 0
    np.testing.assert_allclose(dataset.values, run(matrix, sheet).values)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        (("Group = a|B",), "group != 'C'"),
        (("group=A", "group=C", "batch!=2"), "group != 'B' and batch != 2"),
        (("age>=30", "age<70,5"), "30 <= age <= 70"),
    ],
)
def test_filters(matrix, sheet, where, query):
    dataset = run(matrix, sheet, where=where, exclude_samples=("X03.S",))
    assert set(dataset.sheet.index) == set(sheet.query(query).index) - {"03-s"}


def test_a_dataset_without_samples_names_none(matrix, sheet):
    sheet["patient"] = [f"{name} patient" for name in SAMPLES]
    settings = {"where": ("patient!=01-s patient",), "exclude_samples": ("02-s",)}
    shared = run(matrix, sheet, pair_by="patient", **settings).without_samples()
    told = repr((shared.preparation, shared.notes, shared.hierarchy, shared.sheet.to_csv()))
    assert not any(name in told for name in SAMPLES)


def test_the_most_variable_genes_come_from_each_condition_in_turn(matrix, sheet):
    spreads = [
        stats.median_abs_deviation(matrix[c], axis=1) for c in np.split(np.array(SAMPLES), 3)
    ]
    turns = np.argsort(-np.array(spreads)).T.ravel()
    expected = matrix.index[list(dict.fromkeys(turns))[:8]]
    assert run(matrix, sheet, top_genes=8).genes == tuple(sorted(expected))


def test_differential_genes_are_those_of_anova(matrix, sheet):
    order = stats.f_oneway(*np.split(matrix.T.to_numpy(), 3)).pvalue.argsort()
    dataset = run(matrix, sheet, top_genes=7, select_by="difference")
    assert dataset.genes == tuple(sorted(matrix.index[order[:7]]))


def test_survival_finds_the_genes_that_set_the_hazard(matrix, sheet):
    risk = 2 * (matrix.loc["G07"] - matrix.loc["G21"])
    sheet["os_days"] = np.random.default_rng(1).exponential(np.exp(-risk))
    sheet["os_event"] = np.arange(60) % 6 > 0
    assert run(matrix, sheet, top_genes=2, select_by="survival").genes == ("G07", "G21")


def test_lists_and_sets_restrict_the_genes(matrix):
    matrix = matrix.rename(index={"G09": "Esr1"})
    sets = {"a": ("G03", "nowhere"), "b": ("G03", "G04")}
    dataset = run(matrix, keep_genes=("g01", "ENSG00000091831"), keep_gene_sets=sets)
    assert dataset.genes == ("Esr1", "G01", "G03", "G04")
    assert noted(dataset, "Found 4 of 5 listed genes") == ("nowhere",)


def test_only_a_whole_genome_is_cut_by_default():
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(6001, 10)))
    assert len(run(matrix[1:]).genes) == 6000
    assert len(run(matrix).genes) == 4000
    assert len(run(matrix, top_genes=10_000).genes) == 6001


@pytest.mark.parametrize(
    ("names", "symbols", "report"),
    [
        (
            ["ENSG00000141510.17", "ENSG00000091831", "ENSG99999999999"],
            "ENSG99999999999 ESR1 TP53",
            "2 of 3 Ensembl ids (66%)",
        ),
        ([7157, 2099, 1956], "EGFR ESR1 TP53", "3 of 3 Entrez ids"),
        ([1, 2, 3], "1 2 3", "0 of 3 genes"),
        (["TP53|7157", "ESR1 (2099)", "DDR1 /// MIR4640"], "DDR1 ESR1 TP53", "first symbol"),
        (["Esr1", "Egfr", "Gm42418"], "Egfr Esr1 Gm42418", "2 of 3 genes (66%)"),
        (["2-Sep", "Mar-05", "1-Mar", "2021-12-01"], "DEC1 MARCH5 SEPT2", "no one gene"),
        (["05-mars", "01-déc", "03. Mär", "02-sept"], "DEC1 MARCH3 MARCH5 SEPT2", "into dates"),
        (["NM_1 // TP53 // p53 // 17p13 /// NM_2 // X // x", "MYC"], "MYC TP53", "first symbol"),
        (["TP53", "MYC", "no_feature", "X__ambiguous"], "MYC TP53", "2 summary rows"),
    ],
)
def test_identifiers(matrix, names, symbols, report):
    dataset = run(matrix[: len(names)].set_axis(names))
    assert dataset.genes == tuple(symbols.split())
    assert any(report in note.text for note in dataset.notes)


def test_probes_collapse_through_a_table_and_ids_can_stay(matrix):
    matrix.loc["G01"] += 3
    dataset = run(matrix[:4], id_table=(("g00", "TP53"), ("G01", "TP53"), ("G02", "MYC")))
    assert dataset.genes == ("G03", "MYC", "TP53")
    np.testing.assert_array_equal(dataset.expression[:, 2], matrix.loc["G01"])
    assert noted(dataset, "3 of 4 ids (75%)") == ("G03",)
    assert run(matrix[:2].set_axis([7157, 2099]), map_ids=False).genes == ("2099", "7157")


def test_lists_find_genes_by_the_names_that_a_matrix_may_have(matrix):
    dataset = run(matrix[:4].set_axis(["TP53", "ESR1", "SEPT2", "p7"]), id_table=(("MYC", "p7"),))
    names = ["ENSG00000141510.17", "2099", " tp53 (7157)", "2-Sep", "P7", "1956", ""]
    symbols = ["TP53", "ESR1", "TP53", "SEPT2", "MYC"]
    found = dataset.find(names)
    assert [dataset.genes[found[name]] for name in names[:5]] == symbols
    assert dataset.match(names)[1] == ["1956", ""]
    assert dataset.match_pairs([("7157", "esr1"), ("7157", "TP53")]).tolist() == [[0, 3]]


def test_a_table_of_ids_allows_versions_and_probes_without_a_gene(matrix):
    table = (("ENSMUSG00000059552", "Trp53"), ("a_at", "---"), ("b_at", "---"))
    dataset = run(matrix[:3].set_axis(["ENSMUSG00000059552.13", "a_at", "b_at"]), id_table=table)
    assert dataset.genes == ("Trp53", "a_at", "b_at")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"by": ("tissue",)}, "no column 'tissue'. Its columns are: group, batch, age"),
        ({"by": ("group", "Group")}, "one level only"),
        ({"by": ("age",)}, "Most conditions of 'age' lack the 3 samples"),
        ({"where": ("age<24",)}, r"at least 6 samples, and there are 4 \(00-s"),
        ({"where": ("group",)}, "not a filter"),
        ({"where": ("group=D",)}, "It holds: A, B, C"),
        ({"where": ("group>1",)}, "sample 00-s has 'A'"),
        ({"where": ("age>old",)}, "needs a number"),
        ({"where": ("age>200",)}, "leave no sample"),
        ({"exclude_samples": ("x",)}, "no sample 'x'"),
        ({"keep_genes": ("x",)}, "None of the listed genes"),
        ({"keep_genes": ("G01",)}, "at least 2 genes"),
        ({"id_table": (("x", "y"),)}, "none of the matrix's names"),
        ({"select_by": "difference"}, "how many genes"),
        ({"select_by": "difference", "top_genes": 5, "by": ()}, "takes two conditions"),
        ({"select_by": "survival", "top_genes": 5}, "columns of times and of events"),
    ],
)
def test_bad_settings(matrix, sheet, settings, message):
    with pytest.raises(InputError, match=message):
        run(matrix, sheet, **settings)


@pytest.mark.parametrize("cell", ["high", np.inf, 1e200])
def test_a_bad_cell_is_named(matrix, cell):
    matrix = matrix.astype(object)
    matrix.loc["G04", "07-s"] = cell
    with pytest.raises(InputError, match="gene 'G04' in sample '07-s'"):
        run(matrix)


def test_bad_tables(matrix, sheet, monkeypatch):
    for table, given_sheet, message in [
        (matrix[:0], None, "at least 2 genes"),
        (matrix[[]], None, "no samples"),
        (matrix * 0, None, "only zeros"),
        (matrix * 0 + 1, None, "no variation"),
        (matrix.T, sheet, "No sample of the matrix"),
        (matrix.rename(columns={"01-s": "00-s"}), None, "two columns called '00-s'"),
    ]:
        with pytest.raises(InputError, match=message):
            run(table, given_sheet)
    with pytest.raises(InputError, match="too many"):
        run(matrix, sheet.assign(name=SAMPLES), covariates=("name",))
    monkeypatch.setattr(selection, "MAX_GENES", 20)
    with pytest.raises(InputError, match="limit is 20 genes"):
        run(matrix)


def test_the_overview_is_the_exact_pca(demo):
    view = overview(demo)
    left, sizes, _ = np.linalg.svd(demo.expression - demo.expression.mean(axis=0), False)
    scores = view.samples[["pc1", "pc2", "pc3"]].abs()
    np.testing.assert_allclose(scores, np.abs(left * sizes)[:, :3], atol=1e-2)
    np.testing.assert_allclose(view.explained, (sizes**2 / np.sum(sizes**2))[:3], rtol=1e-5)
    assert list(view.samples["condition"]) == list(demo.sheet["pam50"])
    assert len(view.outliers) < 0.02 * len(scores)


def test_the_overview_flags_a_swapped_sample_and_no_other(matrix, sheet):
    matrix.iloc[:15, 20:40] += 4
    assert overview(run(matrix, sheet)).outliers == ()
    sheet.loc["25-s", "group"] = "A"
    assert overview(run(matrix, sheet)).outliers == ("25-s",)
    assert overview(run(matrix[:2])).explained[2] == 0


def test_a_gene_that_was_left_out_says_why_and_can_be_added(tmp_path):
    random = np.random.default_rng(0)
    counts = random.poisson(random.gamma(2, 100, (40, 20)))
    counts = pd.DataFrame(counts).rename(index="G{}".format, columns="s{}".format)
    counts.loc["RARE"], counts.loc["CALM"] = random.poisson(1, 20), random.poisson(300, 20)
    settings = {"top_genes": 10, "normalise": False}
    engine.save(engine.learn(engine.prepare(counts, **settings), "overlap"), tmp_path / "run")
    dataset = engine.load(tmp_path / "run").dataset
    rare, calm = dataset.why_absent(["rare", "CALM", dataset.genes[0], "unknown"])
    assert rare.text == "Left out RARE: too little expressed"
    assert calm.text == "Left out CALM: not among the 10 genes chosen by variability"
    added = engine.prepare(counts, add_genes=rare.advice.value + calm.advice.value, **settings)
    assert added.genes == tuple(sorted([*dataset.genes, "CALM", "RARE"]))
    assert np.isfinite(added.values).all() and not added.why_absent(["RARE", "CALM"])
