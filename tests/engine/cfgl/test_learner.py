import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import diskcache
import numpy as np
import pandas as pd
import pytest

from engine import bundled
from engine.cfgl import ascent, cost, screening, solver
from engine.cfgl.conditions import choose_conditions
from engine.cfgl.learner import learn
from engine.cfgl.parameters import Cfgl, Fgl, Glasso, Overlap
from engine.data.halves import draw_half
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import Cancelled, Context
from engine.messages import InputError
from engine.methods import METHODS
from engine.modules.correlation import unit_profiles
from engine.modules.overlap import topological_overlap

NAMES = ["cfgl", "fgl", "glasso", "overlap"]
CHAIN = {(gene, gene + 1) for gene in range(29)}


def run(name, dataset, context=None, **settings):
    method = METHODS[name]
    return method.learner(dataset, method.parameters.build(**settings), context or Context())


def edges(result, name):
    return set(result.network(name).edges[["a", "b"]].itertuples(index=False, name=None))


def cautions(result):
    return " ".join(note.text for note in result.notes if note.caution)


@pytest.fixture(scope="module")
def two_chains(dataset_of, chains):
    """A chain of 30 genes, whose first link has the opposite sign in the second condition."""
    random = np.random.default_rng(0)
    return dataset_of(chains(random, 200, [0.6] * 29), chains(random, 120, [-0.6] + [0.6] * 28))


@pytest.mark.parametrize("name", ["cfgl", "fgl", "glasso"])
def test_defaults_recover_a_known_network(two_chains, name):
    result = run(name, two_chains)
    assert result.method == name and result.diagnostics["converged"] and not cautions(result)
    for condition in ("c00", "c01"):
        assert CHAIN - {(0, 1)} <= edges(result, condition) and len(edges(result, condition)) < 75
    json.dumps(result.diagnostics, allow_nan=False)


def test_screening_keeps_the_difference_that_fusion_erases(two_chains):
    def first_link(name):
        table = run(name, two_chains, lambda1=0.1, lambda2=1).edges()
        return table.query("gene_a == 'g000' and gene_b == 'g001'")[
            "partial_correlation"
        ].to_numpy()

    assert list(np.sign(first_link("cfgl"))) == [1, -1]
    assert len(set(np.sign(first_link("fgl")))) <= 1


def test_the_three_methods_are_one_solver(two_chains):
    def table(name, **settings):
        return run(name, two_chains, lambda1=0.1, **settings).edges()

    pd.testing.assert_frame_equal(table("glasso"), table("fgl", lambda2=0))
    pd.testing.assert_frame_equal(
        table("fgl", lambda2=0.1), table("cfgl", lambda2=0.1, screening_test=False)
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("sizes", [(10, 12), (19, 19, 19), (15, 300), (40,)])
def test_defaults_find_almost_nothing_in_shuffled_data(small_demo, dataset_of, name, sizes):
    shuffled = np.random.default_rng(len(sizes)).permuted(small_demo.expression, axis=0)
    dataset = dataset_of(*np.split(shuffled[: sum(sizes)], np.cumsum(sizes)[:-1]))
    assert len(run(name, dataset).edges()) <= 3


@pytest.mark.parametrize("name", NAMES)
def test_one_condition_and_the_smallest_input(demo_tables, dataset_of, name):
    result = run(name, prepare(demo_tables[0], None, Preparation(top_genes=30)))
    assert list(result.networks) == ["all"] and len(result.edges()) > 10
    assert result.edges()["partial_correlation"].abs().between(0, 1, "neither").all()
    tiny = dataset_of(*np.random.default_rng(0).normal(size=(2, 5, 2)), min_samples=5)
    assert run(name, tiny).diagnostics["converged"]


@pytest.mark.parametrize("name", NAMES)
def test_a_constant_gene_has_no_edges_in_that_condition(dataset_of, chains, name):
    random = np.random.default_rng(0)
    blocks = [chains(random, 80, [0.7] * 9) for _ in range(3)]
    blocks[1][:, 4] = 2.0
    settings = {"edges": 45} if name == "overlap" else {"lambda1": 0.1}
    result = run(name, dataset_of(*blocks), **settings)
    assert [net.degrees(10)[4] > 0 for net in result.networks.values()] == [True, False, True]


def test_conditions_come_from_a_level_or_by_name(small_demo):
    def chosen(**settings):
        return [condition.name for condition in choose_conditions(small_demo, Cfgl(**settings))]

    lineage = small_demo.hierarchy["LumA"].parent
    assert set(chosen()) == set(chosen(level="pam50")) == {"LumA", "LumB", "Basal", "Her2"}
    assert chosen(level="lineage") == [c.name for c in small_demo.hierarchy.level(1)]
    result = learn(
        small_demo, Fgl(conditions=("Her2", lineage), lambda1=0.5, lambda2=0.1), Context()
    )
    assert list(result.networks) == [lineage, "Her2"]
    assert len(result.notes[0].names) == small_demo.hierarchy["Basal"].size
    for settings, message in [
        ({"conditions": ("LumA", lineage)}, "count twice"),
        ({"conditions": ("LumC",)}, "no condition 'LumC'"),
        ({"level": "stage"}, "levels are: lineage, pam50"),
    ]:
        with pytest.raises(InputError, match=message):
            chosen(**settings)


def test_small_leaves_give_way_to_their_parents(demo_tables):
    dataset = prepare(
        *demo_tables, Preparation(by=bundled.DEMO_LEVELS, top_genes=10, min_samples=400)
    )
    assert [condition.depth for condition in choose_conditions(dataset, Cfgl())] == [1]
    for settings in ({"level": "pam50"}, {"conditions": ("LumA",)}):
        with pytest.raises(InputError, match="400 samples"):
            choose_conditions(dataset, Cfgl(**settings))


def test_the_grid_fills_in_and_marks_its_best_cell(small_demo):
    reports = []
    result = learn(small_demo, Cfgl(), Context(progress=reports.append))
    grid, diagnostics = result.tables["grid"], result.diagnostics
    [best] = grid[grid["chosen"]].itertuples()
    assert (best.lambda1, best.lambda2) == (diagnostics["lambda1"], diagnostics["lambda2"])
    assert best.evidence == diagnostics["score"] and not best.noisy
    assert best.edges == len(result.edges())

    partials = [report.partial for report in reports if report.partial]
    sizes = [len(json.loads(json.dumps(partial))["cells"]) for partial in partials]
    assert sizes == sorted(sizes) and len(set(sizes)) > 5 and sizes[-1] == len(grid)
    assert len(grid) < np.prod([len(values) for values in partials[0]["axes"].values()])
    assert np.all(np.diff([report.fraction for report in reports]) > -1e-12)


def test_either_penalty_alone_may_be_given(two_chains):
    for given, other in [("lambda1", "lambda2"), ("lambda2", "lambda1")]:
        grid = run("fgl", two_chains, **{given: 0.15}).tables["grid"]
        assert set(grid[given]) == {0.15} and grid[other].nunique() > 3


def test_the_published_preset_is_laxer(small_demo):
    published = run("glasso", small_demo, preset="published")
    assert (published.parameters.weights, published.parameters.criterion) == ("equal", "bic")
    assert published.diagnostics["score"] == published.diagnostics["bic"]
    assert len(published.edges()) > len(run("glasso", small_demo).edges())


def test_results_depend_on_neither_threads_nor_shared_memory(two_chains):
    class Copying(ThreadPoolExecutor):
        def submit(self, *call):
            return super().submit(*pickle.loads(pickle.dumps(call)))

    with ThreadPoolExecutor(1) as one, Copying(4) as four:
        first, second = (
            run("cfgl", two_chains, Context(pool), subsamples=6) for pool in (one, four)
        )
    pd.testing.assert_frame_equal(first.edges(), second.edges(), check_exact=True)
    pd.testing.assert_frame_equal(first.tables["grid"], second.tables["grid"], check_exact=True)


def test_a_slider_step_reuses_the_screening_and_the_nearest_fit(small_demo, tmp_path, monkeypatch):
    step, starts, start_from = Cfgl(lambda1=0.27, lambda2=0.09), [], ascent.Ascent.start_from
    cold = learn(small_demo, step, Context())

    def spy(self, start):
        starts.append((start.lambda1, start.lambda2))
        start_from(self, start)

    with diskcache.Cache(tmp_path) as cache:
        learn(small_demo, Cfgl(), Context(cache=cache))
        monkeypatch.delattr(screening, "differential_tests")
        monkeypatch.setattr(ascent.Ascent, "start_from", spy)
        warm = learn(small_demo, step, Context(cache=cache))
        learn(small_demo, step, Context(cache=cache))
        learn(small_demo, step.model_copy(update={"weights": "equal"}), Context(cache=cache))
    assert starts == [(0.28, 0.1)]
    differing = sum(len(edges(warm, name) ^ edges(cold, name)) for name in cold.networks)
    assert differing <= 0.001 * len(cold.edges())


def test_an_unconverged_fit_is_flagged_and_not_reused(small_demo, monkeypatch):
    context, parameters = Context(), Fgl(lambda1=0.1, lambda2=0.01)
    with monkeypatch.context() as patch:
        patch.setattr(solver, "MOST_SWEEPS", 2)
        result = learn(small_demo, parameters, context)
        assert "could not be chosen" in cautions(learn(small_demo, Glasso(), Context()))
    assert result.diagnostics["converged"] is False and "did not converge" in cautions(result)
    assert learn(small_demo, parameters, context).diagnostics["converged"] is True


def test_a_long_fit_is_announced_and_can_be_cancelled(demo):
    stages = []

    def progress(report):
        stages.append(report.stage)
        if len(stages) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        learn(demo, Fgl(lambda1=0.001, lambda2=0.001), Context(progress=progress))
    assert stages[0].startswith("Fitting the networks (about") and stages[0].endswith("min)")


def test_the_estimate_grows_with_the_work_and_needs_no_numba(demo):
    seconds = [cost.estimate(demo, Fgl(lambda1=at, lambda2=0)).seconds for at in (2, 0.2, 0.002)]
    assert 0 < seconds[0] < seconds[1] < seconds[2] / 50
    assert cost.estimate(demo, Cfgl(subsamples=9)).seconds > cost.estimate(demo, Cfgl()).seconds
    assert cost.estimate(demo, Overlap()).memory > 0
    check = "import sys, engine.cfgl.cost; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=bundled.ROOT)


def test_many_conditions_are_costly_and_too_many_are_refused(dataset_of):
    blocks = np.random.default_rng(0).normal(size=(101, 12, 30))
    few, many = (cost.estimate(dataset_of(*blocks[:k]), Cfgl()).seconds for k in (10, 100))
    assert many > 20 * few
    with pytest.raises(InputError, match="at most 100"):
        cost.estimate(dataset_of(*blocks), Cfgl())


def test_refuses_more_genes_than_fit_in_memory(small_demo):
    with pytest.raises(InputError, match="limit for this method is 18,027 genes"):
        learn(replace(small_demo, genes=tuple(map(str, range(18_028)))), Cfgl(), Context())


def test_stability_keeps_the_true_edges_and_bounds_the_false(two_chains):
    settings = {"lambda1": 0.12, "lambda2": 0.01}
    whole, result = (run("cfgl", two_chains, subsamples=n, **settings) for n in (0, 30))
    for name, network in result.networks.items():
        pairs = network.pairs
        assert set(zip(pairs["a"], pairs["b"], strict=True)) >= edges(whole, name)
        assert (pairs["called"] == (pairs["frequency"] > 0.9)).all() and not pairs["called"].all()
        assert edges(result, name) >= CHAIN and (pairs["partial_correlation"] != 0).all()
        least = pairs["frequency"].sum() ** 2 / (0.8 * 435)
        assert len(edges(result, name) - CHAIN) < least < network.diagnostics["false_edges_bound"]
    assert "False edges expected" in result.notes[-1].text
    assert (
        not run("cfgl", two_chains, subsamples=30, seed=1, **settings)
        .edges()
        .equals(result.edges())
    )


def test_stability_of_empty_networks(two_chains):
    result = run("fgl", two_chains, lambda1=9, lambda2=0, subsamples=2)
    assert result.edges().empty and result.diagnostics["false_edges_bound"] == 0


@pytest.mark.parametrize("seed", range(5))
def test_half_samples_keep_patients_whole(dataset_of, seed):
    random = np.random.default_rng(seed)
    dataset = dataset_of(*(random.normal(size=(n, 3)) for n in (12, 20)), pair_by="patient")
    first, second = draw_half(
        [dataset.subjects[c.samples] for c in dataset.hierarchy.leaves], random
    )
    assert (first == second[:12]).all() and (first.sum(), second.sum()) == (6, 10)


def test_the_baseline_keeps_the_highest_overlaps(two_chains):
    result = run("overlap", two_chains, edges=29, power=4)
    values = two_chains.standardised(two_chains.hierarchy["c01"])
    overlap = topological_overlap(unit_profiles(values, "bicor"), 4, Context()).pairs
    a, b = (ends[np.sort(np.argsort(overlap)[-29:])] for ends in np.triu_indices(30, 1))
    table = result.network("c01").edges
    assert list(table["a"]) == list(a) and list(table["b"]) == list(b)
    precision = np.linalg.inv(np.corrcoef(values.T) + np.eye(30))
    expected = -precision[a, b] / np.sqrt(precision[a, a] * precision[b, b])
    np.testing.assert_allclose(table["partial_correlation"], expected)
    assert len(edges(run("overlap", two_chains), "c00") & CHAIN) >= 27


def test_penalties_chosen_on_some_genes_are_nearly_as_good_and_quiet_on_noise(
    dataset_of, demo, monkeypatch
):
    sides = [demo.values[demo.hierarchy[name].samples[:30], :400] for name in ("LumA", "Basal")]
    noise = np.random.default_rng(0).permuted(sides, axis=1)
    on_all = learn(dataset_of(*sides), Cfgl(), Context())
    monkeypatch.setattr("engine.cfgl.grid.GRID_GENES", 150)
    on_some, empty = (learn(dataset_of(*own), Cfgl(), Context()) for own in (sides, noise))
    best, reached = (400 * 60 - result.diagnostics["score"] for result in (on_all, on_some))
    assert reached > 0.9 * best > 0
    assert any("chosen on 150 genes" in note.text for note in on_some.notes)
    assert len(empty.edges()) <= 5
