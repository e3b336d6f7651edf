import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import engine
from engine.analysis.comparing import permutation
from engine.analysis.comparing.contrast import PermutationDesign, contrast, shuffled_dataset
from engine.analysis.comparing.differences import compare, null_check
from engine.analysis.comparing.neighbourhoods import RIDGE, regress, unit_rows
from engine.analysis.comparing.permutation import difference_test
from engine.analysis.comparing.rewiring import edge_counts, rewired_genes
from engine.analysis.fdr import benjamini_hochberg
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Cancelled, Context
from engine.messages import InputError
from engine.results.result import Network, Result, edge_table
from engine.settings import Settings
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import simulate

GENES = 20
SHARED = {(0, 1): 0.5, (1, 2): 0.4, (8, 9): -0.5}
FIRST = SHARED | {(2, 3): 0.45, (4, 5): 0.6}
SECOND = SHARED | {(2, 3): -0.45, (6, 7): 0.6}


def draw(partials, samples, seed=0):
    precision = np.eye(GENES)
    for (a, b), partial in partials.items():
        precision[a, b] = precision[b, a] = -partial
    rng = np.random.default_rng(seed)
    return rng.multivariate_normal(np.zeros(GENES), np.linalg.inv(precision), samples)


def sample_partials(values):
    precision = np.linalg.inv(np.corrcoef(values.T) + RIDGE * np.eye(values.shape[1]))
    return -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))


def dataset_of(values, *, patient=None, find=True, **levels):
    samples = [f"s{number:04}" for number in range(len(values))]
    genes = [f"g{number:03}" for number in range(values.shape[1])]
    sheet = pd.DataFrame(levels | ({} if patient is None else {"patient": patient}), index=samples)
    settings = Preparation(by=tuple(levels), pair_by=None if patient is None else "patient")
    settings = settings.replace({"find_subjects": find})
    return prepare(pd.DataFrame(values.T, index=genes, columns=samples), sheet, settings)


def result_of(dataset, **partials):
    networks = {
        name: Network(edge_table(*np.reshape(list(edges), (-1, 2)).T, list(edges.values())))
        for name, edges in partials.items()
    }
    return Result("given", Settings(), dataset, networks)


def calls(dataset, a="A", b="B"):
    test = difference_test(dataset, a, b)
    return test.pairs[test.q_values <= 0.1]


@pytest.fixture(scope="module")
def context():
    return Context()


@pytest.fixture(scope="module")
def result():
    """A against B1, B2 and B3, which are alike but for their means and scales."""
    values = np.vstack([draw(FIRST, 150), draw(SECOND, 150, seed=1)])
    values[150:210] = 3 * values[150:210] + 5
    leaves = np.repeat(["A1", "B1", "B2", "B3"], [150, 60, 50, 40])
    dataset = dataset_of(values, top=[leaf[0] for leaf in leaves], leaf=leaves)
    return result_of(
        dataset,
        A=SHARED | {(4, 5): 0.6, (10, 11): 0.1, (12, 13): 0.1},
        B1=SECOND | {(12, 13): -0.1, (14, 15): 0.1},
        B2=SECOND | {(12, 13): -0.1},
        B3=SHARED,
    )


def test_edges_are_different_shared_or_undecided(result, context):
    comparison = compare(result, "A", "B", context=context)
    edges = comparison.edges.set_index(["a", "b"])
    assert edges["status"].to_dict() == (
        dict.fromkeys([(2, 3), (4, 5), (6, 7)], "different")
        | dict.fromkeys(SHARED, "shared")
        | dict.fromkeys([(10, 11), (12, 13)], "undecided")
    )
    assert edges.loc[[(4, 5), (6, 7), (0, 1)], "stronger_in"].tolist() == ["A", "B", ""]
    assert edges.loc[(2, 3), ["called_first", "called_second"]].tolist() == [False, True]
    for column, side in [
        ("partial_first", comparison.first),
        ("partial_second", comparison.second),
    ]:
        exact = sample_partials(result.dataset.values[side.samples])
        np.testing.assert_allclose(edges[column], [exact[pair] for pair in edges.index], atol=0.1)
    assert comparison.counts == {"different": 3, "shared": 3, "undecided": 2}
    assert comparison.notes[0].names == ("B1", "B2", "B3")


def test_one_test_serves_both_orders_and_every_rate(result):
    context = Context()
    forth = compare(result, "A", "B", context=context).edges
    assert len(context.cache) == 1
    difference_test(result.dataset, "B", None, context=context)
    back = compare(result, "B", "A", context=context).edges
    assert compare(result, "A", "B", fdr=1e-4, context=context).differences.empty
    assert len(context.cache) == 1
    same = ["a", "b", "status", "stronger_in", "q_value"]
    pd.testing.assert_frame_equal(forth[same], back[same])
    np.testing.assert_array_equal(forth["partial_first"], back["partial_second"])


def test_threads_do_not_change_the_answer(result):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        tests = [
            difference_test(result.dataset, "A", "B", context=Context(e)) for e in (one, three)
        ]
    np.testing.assert_array_equal(tests[0].q_values, tests[1].q_values)


def test_fewer_tasks_do_not_change_the_answer(result, context, monkeypatch):
    many = difference_test(result.dataset, "A", "B", context=context)
    monkeypatch.setattr(permutation, "MEMORY", 0)
    np.testing.assert_array_equal(difference_test(result.dataset, "A", "B").q_values, many.q_values)


def test_an_outer_condition_gives_way_to_its_remainder(result):
    nested = contrast(result.dataset, "B", "B1")
    assert [(s.name, s.size) for s in nested.sides] == [("the rest of B", 90), ("B1", 60)]
    assert "B contains B1" in nested.notes[0].text
    assert contrast(result.dataset, "A1", None).second.name == "B"
    assert contrast(result.dataset, "B2", None).second.name == "the rest"


@pytest.mark.parametrize(
    ("a", "b", "fdr", "message"),
    [
        ("A", "A", 0.1, "same samples"),
        ("A", "A1", 0.1, "same samples"),
        ("all", None, 0.1, "every sample"),
        ("A", "C", 0.1, "no condition 'C'"),
        ("A", "B", float("nan"), "between 0 and 1"),
    ],
)
def test_refusals(result, a, b, fdr, message):
    with pytest.raises(InputError, match=message):
        compare(result, a, b, fdr=fdr)


def test_refuses_a_small_side_and_withheld_samples(result):
    with pytest.raises(InputError, match="'B' has 4"):
        calls(dataset_of(draw({}, 24), side=np.repeat(["A", "B"], [20, 4])))
    with pytest.raises(InputError, match="shared without them"):
        calls(result.dataset.without_samples())


def test_a_cancelled_test_leaves_nothing_in_the_cache(result):
    def stop(progress):
        if progress.fraction >= 0.1:
            raise Cancelled

    context = Context(progress=stop)
    with pytest.raises(Cancelled):
        compare(result, "A", "B", context=context)
    assert not context.cache


@pytest.mark.parametrize("genes", [2, GENES])
def test_constant_duplicate_and_spiky_genes_give_no_difference(genes):
    values = draw(SHARED, 24)
    values[:12, 0], values[:, 3], values[:, 4] = 1.0, values[:, 2], values[:, 2]
    values[:, 5:7] = 0
    values[[0, 12], 5] = values[[0, 13], 6] = 9
    dataset = dataset_of(values[:, :genes], side=np.repeat(["A", "B"], 12))
    comparison = compare(result_of(dataset, A={}, B={(0, 1): 0.5}), "A", "B")
    assert comparison.counts == {"different": 0, "shared": 0, "undecided": 1}
    assert not comparison.edges.isna().any(axis=None)
    assert comparison.notes[0].names == ("g000", "g005", "g006")[: genes - 1]


def test_no_networks_and_no_candidates_give_an_empty_comparison():
    dataset = dataset_of(draw({}, 20)[:, :3], side=np.repeat(["A", "B"], 10))
    result = result_of(dataset, all={})
    comparison = compare(result, "A", "B")
    assert comparison.edges.empty
    assert len(comparison.notes) == 2
    assert edge_counts(comparison)["different"].tolist() == [0, 0, 0]


@given(seed=st.integers(0, 10_000))
def test_a_complete_graph_gives_the_inverse_matrix_partial_correlations(seed):
    values = draw(FIRST, 60, seed)[:, :6].T
    pairs = np.random.default_rng(seed).permutation(np.column_stack(np.triu_indices(6, 1)))
    rows = unit_rows(values - values.mean(axis=1, keepdims=True)).astype(np.float32)
    found = regress(rows, pairs, 60).partial_correlations(pairs[::-1])
    np.testing.assert_allclose(found, sample_partials(values.T)[tuple(pairs[::-1].T)], atol=1e-5)


def test_estimates_vary_as_their_formula_says():
    """On a star, a leaf's own regression is far more precise than the inverse matrix."""
    star = {(0, leaf): 0.3 for leaf in range(1, 11)} | {(11, 12): 0.6, (12, 13): -0.4}
    values = draw(star, 100 * 400).reshape(400, 100, GENES).mT
    rows = (unit_rows(v - v.mean(axis=1, keepdims=True)).astype(np.float32) for v in values)
    fits = [regress(each, np.array(list(star)), 100) for each in rows]
    estimates, true = np.array([fit.estimates for fit in fits]), np.array(list(star.values()))
    np.testing.assert_allclose(estimates.mean(axis=0), true, atol=0.015)
    stated = np.mean([fit.variances(true) for fit in fits], axis=0)
    np.testing.assert_allclose(estimates.var(axis=0), stated, rtol=0.25)
    assert estimates[:, 0].var() < 0.3 * (1 - 0.3**2) ** 2 / 100


@given(st.lists(st.sampled_from([0.0, 1e-4, 0.01, 0.02, 0.3, 1.0]), min_size=1))
def test_q_values_match_scipy(p_values):
    expected = stats.false_discovery_control(p_values)
    np.testing.assert_allclose(benjamini_hochberg(np.array(p_values)), expected)


@given(
    patients=st.lists(st.sampled_from(["A", "B", "AB", "AA", "BB", "AAB"]), min_size=2),
    seed=st.integers(0, 100),
)
def test_shuffles_move_whole_patients(patients, seed):
    patients = [*patients, "AB"]
    side = np.array([label == "B" for label in "".join(patients)]).astype(int)
    patient = np.repeat(np.arange(len(patients)), [len(labels) for labels in patients])
    layout = PermutationDesign(np.arange(len(side)), side, side, patient)
    rng = np.random.default_rng(seed)
    orders = np.array([layout.shuffle(rng) for _ in range(400)])
    assert sorted(orders[0]) == list(range(len(side)))
    for number, labels in enumerate(patients):
        (arrived,) = set(patient[orders[0]][patient == number])
        assert arrived == number or len(set(labels)) == len(set(patients[arrived])) == 1
    drawn = side[orders].mean(axis=0)
    kept = drawn[side == 1].mean() - drawn[side == 0].mean()
    assert layout.kept_contrast == pytest.approx(kept, abs=0.2)


def test_patients_with_repeated_samples_are_not_taken_for_evidence():
    values = np.repeat(draw(SHARED | {(i, i + 1): 0.5 for i in range(10, 20, 2)}, 40), 8, axis=0)
    values += 0.1 * draw({}, 320, seed=1)
    side, patient = np.repeat(["A", "B"], 160), np.repeat(np.arange(40), 8)
    assert len(calls(dataset_of(values, side=side, find=False))) > 5
    assert len(calls(dataset_of(values, side=side))) == 0
    assert len(calls(dataset_of(values, side=side, patient=patient, find=False))) == 0


def test_a_design_that_cannot_be_shuffled_says_so():
    patient = [*np.repeat(np.arange(10), 2), *range(10, 30)]
    dataset = dataset_of(draw({}, 40), side=np.repeat(["A", "B"], 20), patient=patient)
    assert "keeps 100%" in null_check(dataset, "A", "B").notes[-1].text


@pytest.mark.parametrize("design", ["unequal", "heavy tails", "many leaves"])
def test_equal_networks_seldom_differ(design):
    """At a false discovery rate of 0.1, one comparison in ten may call anything."""
    side = np.repeat(["A", "B"], [200, 40])
    leaf = np.arange(240) // 5 * (side == "A") * (design == "many leaves")
    called = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        values = draw(FIRST, 240, seed) * (1 + leaf[:, None]) + rng.normal(0, 9, (40, GENES))[leaf]
        if design == "heavy tails":
            values[200:] = draw(FIRST, 40, seed + 99) / np.sqrt(rng.chisquare(4, (40, 1)))
        called += len(calls(dataset_of(values, side=side, leaf=leaf))) > 0
    assert called <= 2


def test_differences_beside_unchanged_edges_are_mostly_true():
    true = false = 0
    for seed in range(500, 504):
        simulation = simulate(Scenario(design="rewired", samples=150, last_samples=80, seed=seed))
        change = simulation.partial_correlations("A") - simulation.partial_correlations("B")
        real = np.abs(change[tuple(calls(simulation.dataset()).T)]) > 1e-9
        true, false = true + real.sum(), false + (~real).sum()
    assert true >= 40
    assert false <= 0.15 * (true + false)


def test_the_demo_subtypes_differ_until_they_are_shuffled(demo_tables):
    dataset = prepare(*demo_tables, Preparation(by=("pam50",), top_genes=250))
    check = null_check(dataset, "LumA", "Basal")
    assert check.found >= 15
    assert check.by_chance <= 2


def test_shuffled_dataset_relabels_only_the_two_conditions(result):
    dataset = result.dataset
    shuffled = shuffled_dataset(dataset, "A", "B1", seed=3)
    assert shuffled.key not in (dataset.key, shuffled_dataset(dataset, "A", "B1").key)
    assert [c.size for c in shuffled.hierarchy] == [c.size for c in dataset.hierarchy]
    assert list(shuffled.hierarchy.paths) == list(map(tuple, shuffled.sheet.to_numpy()))
    np.testing.assert_array_equal(shuffled.values[210:], dataset.values[210:])
    moved = shuffled.hierarchy["B1"].samples
    assert 30 < (moved < 150).sum() < 55
    np.testing.assert_allclose(shuffled.values[moved].mean(axis=0), 0, atol=1e-12)


def test_rewired_genes_count_each_edge_at_both_ends(result, context):
    table = rewired_genes(result, "A", "B", context=context).set_index("gene")
    assert list(table.index[:2]) == ["g002", "g003"]
    assert table.loc["g002", ["different", "shared", "only_second"]].tolist() == [1, 1, 1]
    assert table.loc["g004", ["stronger_first", "stronger_second"]].tolist() == [1, 0]
    assert (table["different"].sum(), len(table)) == (6, GENES)


def test_comparing_needs_no_numba():
    modules = ", ".join(f"engine.analysis.comparing.{name}" for name in ("rewiring", "similarity"))
    code = f"import sys, {modules}; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_regulation_gives_each_genes_difference_in_means():
    values = draw({}, 60)
    values[:30, :2] += [2, -2]
    table = engine.regulation(dataset_of(values, side=np.repeat(["A", "B"], 30)), "A", "B")
    np.testing.assert_allclose(table["difference"], values[:30].mean(0) - values[30:].mean(0))
    assert table["direction"].tolist()[:3] == ["up", "down", "unchanged"]
