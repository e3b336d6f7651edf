from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import squareform

from engine.execution import Cancelled, Context
from engine.messages import InputError
from engine.modules.correlation import unit_profiles
from engine.modules.detection import find_modules
from engine.modules.extension import Extended, extend, membership_posterior
from engine.modules.overlap import STRIP, topological_overlap
from engine.modules.parameters import Extension, ModuleSettings
from tests.oracles.modules import CASES, EVERY, MEMBERSHIPS, STORED, dataset_of, simulated

seeds = st.integers(0, 10_000)


def modules_of(dataset, **settings):
    return find_modules(dataset, ModuleSettings(**settings), Context())


def assert_sound(modules):
    for values in (modules.mm1, modules.mm2, modules.posterior):
        assert values.shape == modules.core.shape
        assert ((values >= 0) & (values <= 1)).all()
    extended = extend(modules, 0.9, True)
    assert extended.blocks.any(axis=0).all()
    assert 0 <= extended.excluded_share < 1


@pytest.fixture(scope="module")
def modules(demo):
    return modules_of(demo)


@pytest.mark.parametrize("case", CASES)
def test_modules_equal_those_of_wgcna_and_mass(case):
    make, settings = CASES[case]
    ours = find_modules(make(), settings, Context())
    with np.load(STORED) as stored:
        theirs = {key.split(".")[1]: stored[key] for key in stored if key.startswith(f"{case}.")}
    assert ours.detection.power == theirs["power"][0]
    assert np.allclose(ours.detection.scale_free["r_squared"], theirs["r_squared"], atol=1e-4)
    labels = theirs["labels"].astype(int)
    rows = labels[ours.core.argmax(axis=1)] - 1
    assert len(rows) == labels.max()
    assert len(rows) > 1 or case == "noise"
    assert (ours.core == (labels - 1 == rows[:, None])).all()
    for part in MEMBERSHIPS:
        assert np.allclose(getattr(ours, part)[:, ::EVERY], theirs[part][rows], atol=1e-6)


def test_the_merging_case_does_merge():
    make, settings = CASES["merged"]
    assert len(find_modules(make(), settings, Context()).names) < len(modules_of(make()).names)


def test_names_follow_size(modules):
    assert modules.names[:3] == ("M1", "M2", "M3")
    assert (np.diff(modules.core.sum(axis=1)) <= 0).all()


def test_overlap_follows_its_formula_across_strips():
    values = np.random.default_rng(0).normal(size=(12, STRIP + 30))
    adjacency = np.abs(np.corrcoef(values.T)) ** 3
    np.fill_diagonal(adjacency, 0)
    sums = adjacency.sum(axis=1)
    expected = (adjacency @ adjacency + adjacency) / (np.minimum.outer(sums, sums) + 1 - adjacency)
    overlap = topological_overlap(unit_profiles(values, "pearson"), 3, Context())
    assert np.allclose(overlap.pairs, squareform(expected, checks=False), rtol=1e-12)


def test_single_precision_gives_the_same_modules(demo, modules, monkeypatch):
    monkeypatch.setattr("engine.modules.overlap.SINGLE_PRECISION_GENES", 0)
    single = modules_of(demo)
    assert np.array_equal(single.core, modules.core)
    heights = single.detection.linkage[:, 2] - modules.detection.linkage[:, 2]
    assert 0 < np.abs(heights).max() < 1e-6


def test_thread_count_changes_nothing(demo, modules):
    with ThreadPoolExecutor(1) as executor:
        alone = find_modules(demo, ModuleSettings(), Context(executor))
    assert np.array_equal(alone.posterior, modules.posterior)


def test_only_detection_settings_redo_the_stage(small_demo):
    context = Context()
    first = find_modules(small_demo, ModuleSettings(), context)
    assert find_modules(small_demo, Extension(mp=0.3, keep_unassigned=False), context) is first
    assert find_modules(small_demo, Extension(deep_split=1), context) is not first


def test_progress_rises_and_can_cancel(small_demo):
    seen = []
    find_modules(small_demo, ModuleSettings(), Context(progress=lambda p: seen.append(p.fraction)))
    assert len(seen) > 3
    assert (np.diff(seen) > -1e-12).all()

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        find_modules(small_demo, ModuleSettings(), Context(progress=cancel))


def test_two_genes_give_no_module_and_say_so():
    modules = modules_of(simulated(0, samples=10, genes=2))
    assert modules.names == ()
    assert modules.detection.power == 6
    assert "power is 6" in modules.notes[0].text
    assert "no modules" in modules.notes[1].text
    assert extend(modules, 0.9, False).blocks.tolist() == [[True, True]]


@given(seeds, st.integers(1, 40), st.integers(1, 12), st.booleans())
def test_copies_and_ties_give_sound_modules(seed, distinct, copies, two_valued):
    values = np.random.default_rng(seed).normal(size=(10, distinct))
    if two_valued:
        values = (values >= np.sort(values, axis=0)[-2]) - 0.5
    assert_sound(modules_of(dataset_of(np.tile(values, copies + 1)), min_module_size=3))


def test_supplied_modules_are_matched_and_reported(demo):
    genes = demo.genes
    sets = {
        "pair": (genes[0].lower(), genes[1], "nowhere"),
        "large": genes[:30],
        "single": (genes[5],),
        "all but one": genes[1:],
        "all": genes,
    }
    modules = modules_of(demo, modules=sets)
    assert modules.names == ("all", "all but one", "large", "pair")
    assert modules.detection is None
    assert [note.names for note in modules.notes] == [("nowhere",), ("single",)]
    assert_sound(modules)
    with pytest.raises(InputError, match="None of your modules"):
        modules_of(demo, modules={"foreign": ("x", "y")})


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_lower_mp_only_adds_members(modules, first, second):
    loose, strict = (extend(modules, mp, False) for mp in sorted((first, second)))
    assert (loose.members >= strict.members).all()
    assert (strict.members >= modules.core).all()
    assert loose.excluded_share <= strict.excluded_share


def test_the_ends_of_mp(modules):
    assert (extend(modules, 1, False).members == modules.core).all()
    everything = extend(modules, 0, False)
    assert everything.blocks.shape[0] == 1
    assert everything.excluded_share == 0


def test_unassigned_genes_go_to_their_best_module_or_nowhere(demo):
    modules = modules_of(demo, modules={"a": demo.genes[:30], "b": demo.genes[30:50]})
    kept, dropped = (extend(modules, 0.9, keep, demo.genes) for keep in (True, False))
    outside = kept.unassigned
    assert len(outside)
    assert not dropped.blocks[:, outside].any()
    best = modules.mm1[:, outside] == modules.mm1[:, outside].max(axis=0)
    assert (kept.blocks[:, outside] == best).all()
    assert kept.notes[0].names == dropped.notes[0].names == tuple(demo.genes[g] for g in outside)


@given(seeds, st.sampled_from([2, 63, 64, 65, 300, 2100]), st.integers(1, 6))
def test_excluded_share_counts_pairs(seed, genes, sets):
    blocks = np.random.default_rng(seed).random((sets, genes)) < 0.3
    apart = blocks.T.astype(np.float32) @ blocks.astype(np.float32) == 0
    expected = (apart.sum() - apart.trace()) / (genes * (genes - 1))
    assert Extended(blocks, blocks, np.array([])).excluded_share == pytest.approx(expected)


def test_the_posterior_can_be_drawn_on_a_grid(modules):
    at_genes = membership_posterior(modules, 2, modules.mm1[2], modules.mm2[2])
    assert np.allclose(at_genes, modules.posterior[2])
    grid = membership_posterior(modules, 2, np.linspace(0, 1, 5), np.linspace(0, 1, 4)[:, None])
    assert grid.shape == (4, 5)
