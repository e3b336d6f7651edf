import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import engine
from engine.data.hierarchy import Hierarchy
from engine.data.nesting import cluster_parents
from engine.messages import InputError

PATHS = st.lists(st.lists(st.sampled_from(["a", "b", "all"]), max_size=6).map(tuple), min_size=1)


@given(PATHS)
def test_a_tree_of_any_depth(paths):
    paths = [path for path in paths if path[:2] != ("all", "all")] or [()]
    hierarchy = Hierarchy(tuple("uvwxyz"), tuple(paths))
    assert len(hierarchy) == len({path[:depth] for path in paths for depth in range(7)})
    seen = {None}
    for condition in hierarchy:
        assert condition.parent in seen and condition.name not in seen
        seen.add(condition.name)
        below = [at for at, path in enumerate(paths) if path[: condition.depth] == condition.path]
        assert list(condition.samples) == below
        assert all(
            child.path[:-1] == condition.path for child in hierarchy.children(condition.name)
        )
    assert hierarchy.leaves == [c for c in hierarchy if not hierarchy.children(c.name)]
    assert len(set(zip(hierarchy.groups, paths, strict=True))) == len(set(hierarchy.groups))


def test_repeated_labels_are_called_by_their_path():
    hierarchy = Hierarchy(("tissue", "type"), (("T", "x"), ("N", "x"), ("T", "y"), ("U",)))
    assert [c.name for c in hierarchy] == ["all", "N", "N/x", "T", "T/x", "y", "U"]
    assert [c.name for c in hierarchy.level(2)] == ["N/x", "T/x", "y", "U"]
    with pytest.raises(InputError, match="no condition 'x'"):
        hierarchy["x"]


def tables(shifts):
    """15 samples for each condition, whose means differ by its shifts along random directions."""
    random = np.random.default_rng(0)
    means = np.repeat(list(shifts.values()), 15, axis=0) @ random.normal(size=(3, 200))
    matrix = pd.DataFrame((means + random.normal(size=means.shape)).T).rename(
        columns="S{:03}".format
    )
    return matrix, pd.DataFrame({"group": np.repeat(list(shifts), 15)}, matrix.columns)


ALIKE = dict.fromkeys("ABCD", (0, 0, 0))


def prepared(shifts=ALIKE, **settings):
    return engine.prepare(*tables(shifts), by="group", **settings)


def parents(dataset):
    return {c.name: c.parent for c in dataset.hierarchy if c.parent}


def test_a_small_condition_and_a_missing_lower_label_feed_the_parent():
    matrix, sheet = tables(ALIKE)
    sheet["kind"] = ["x"] * 10 + ["y"] * 3 + [""] * 47
    dataset = engine.prepare(matrix, sheet, by=["group", "kind"])
    assert [(c.name, c.size) for c in dataset.learnable()][:3] == [
        ("all", 60),
        ("A", 15),
        ("x", 10),
    ]
    assert any(note.names == ("y: 3",) and note.caution for note in dataset.notes)


def test_conditions_move_merge_and_keep_their_values():
    dataset = prepared(parents=(("a", "Left"), ("B", "left"), ("Left", "Top"), ("C", "Top")))
    expected = {"A": "Left", "B": "Left", "Left": "Top", "C": "Top", "Top": "all", "D": "all"}
    assert parents(dataset) == expected
    assert dataset.hierarchy["Top"].size == 45
    assert list(dataset.sheet[list(dataset.hierarchy.levels)].iloc[0]) == ["Top", "Left", "A"]
    np.testing.assert_array_equal(dataset.values, prepared().values)
    merged = prepared(relabel=(("a", "B"), ("C", "E")))
    assert {c.name: c.size for c in merged.hierarchy.leaves} == {"B": 30, "D": 15, "E": 15}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parents": (("A", "B"), ("B", "A"))}, "under itself"),
        ({"parents": (("A", "x"), ("A", "y"))}, "two parents"),
        ({"parents": (("Z", "A"),)}, "'Z' cannot go under 'A'"),
        ({"parents": (("all", "A"),)}, "'all' cannot go"),
        ({"relabel": (("Z", "A"),)}, "labels are: A, B, C, D"),
        ({"cluster_conditions": True, "where": ("group=A|B",)}, "at least 3 conditions"),
    ],
)
def test_bad_edits(settings, message):
    with pytest.raises(InputError, match=message):
        prepared(**settings)


def test_clustering_finds_planted_groups_and_invents_none():
    shifts = {"A": (2, 0.5, 0), "B": (-2, 0, 0.5), "C": (2, -0.5, 0), "D": (-2, 0, -0.5)}
    dataset = prepared(shifts, cluster_conditions=True)
    assert [c.name for c in dataset.hierarchy] == ["all", "A + C", "A", "C", "B + D", "B", "D"]
    flat = prepared(shifts)
    edited = prepared(shifts, parents=cluster_parents(flat.expression, flat.hierarchy))
    assert edited.hierarchy.paths == dataset.hierarchy.paths
    assert set(parents(prepared(cluster_conditions=True)).values()) == {"all"}


def test_clustering_sets_basal_tumours_apart(demo):
    suggested = dict(cluster_parents(demo.expression, demo.hierarchy))
    assert suggested["Basal"] == "all" != suggested["LumA"] == suggested["LumB"]


def test_too_many_conditions():
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 600)))
    with pytest.raises(InputError, match="the limit is 500"):
        engine.prepare(matrix, pd.DataFrame({"id": range(600)}), by="id")


def test_a_path_renames_one_condition_and_a_label_all():
    names = [f"s{number:02}" for number in range(40)]
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 40)), columns=names)
    columns = {"type": np.repeat(["KIRC", "LIHC"], 20), "tissue": ["Tumor", "Normal"] * 20}
    relabel = (("KIRC/Tumor", "Clear cell"), ("Normal", "Adjacent"))
    sheet = pd.DataFrame(columns, names)
    leaves = engine.prepare(matrix, sheet, by=("type", "tissue"), relabel=relabel).hierarchy.leaves
    assert [c.name for c in leaves] == ["KIRC/Adjacent", "Clear cell", "LIHC/Adjacent", "Tumor"]
