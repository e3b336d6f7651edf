from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import pdist

from engine.analysis.comparing.changes import edge_changes
from engine.analysis.drawing.atlas import SPACING, atlas
from engine.analysis.drawing.union import union
from engine.messages import InputError
from engine.results.result import Network


def test_the_union_holds_each_networks_pairs(shine):
    pairs = union(shine, list(shine.networks))
    for k, network in enumerate(shine.networks.values()):
        expected = {(a, b): r for a, b, r in network.edges.iloc[:, :3].itertuples(index=False)}
        own = pairs[pairs.called[:, k]]
        found = zip(map(tuple, own.ends.tolist()), own.partial_correlation[:, k], strict=True)
        assert expected
        assert dict(found) == expected
    np.testing.assert_array_equal(pairs.evidence > shine.parameters.cut, pairs.called)


def test_a_prefix_of_the_union_serves_the_sparsest_network_too(shine):
    pairs = union(shine, ["LumA", "Her2"])[:40]
    assert (pairs.called.sum(axis=0) >= 20).all()


def test_changes_between_runs(shine):
    pairs = shine.networks["LumA"].edges
    before = replace(shine, networks={"LumA": Network(pairs[3:]), "LumB": Network(pairs)})
    after = replace(shine, networks={"LumA": Network(pairs[:-2])})
    counts = edge_changes(after, before)["change"].value_counts().to_dict()
    assert counts == {"gained": 3, "lost": 2, "kept": len(pairs) - 5}
    with pytest.raises(InputError, match="no condition in common"):
        edge_changes(after, replace(shine, networks={"Her2": Network(pairs)}))


@given(st.lists(st.integers(1, 60), min_size=2, max_size=25), st.integers(0, 300))
def test_the_atlas_keeps_genes_in_their_discs_and_apart(sizes, edges):
    random = np.random.default_rng(edges)
    labels = random.permutation(np.repeat(np.arange(len(sizes)) - 1, sizes))
    drawn = atlas(labels, random.integers(len(labels), size=(edges, 2)))
    from_centre = np.linalg.norm(drawn.places - drawn.centres[labels + 1], axis=1)
    assert (from_centre <= drawn.radii[labels + 1]).all()
    assert pdist(drawn.places).min() > 0.8 * SPACING
    assert (pdist(drawn.centres) > pdist(drawn.radii[:, None], lambda a, b: (a + b).item())).all()
