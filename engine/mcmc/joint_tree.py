"""The joint model's prior on one pair of genes: a two-state Markov chain down a tree.

The root has the edge with probability `density`. Each other node keeps its parent's state with
probability `retention`, and otherwise draws its own in the root's way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernels import kernel, step, unsigned

RETENTIONS: list[float] = (1 - np.geomspace(0.1, 0.99, 20)).tolist()
"""Any higher, and a leaf's evidence could hardly overrule the others. Any lower could underflow."""


class Tree(NamedTuple):
    """Nodes, parents first. The root, 0, is its own parent. The K `leaves` have a graph each."""

    parents: Ints
    leaves: Ints
    chances: Floats  # nodes × 2: of the edge, given that the parent lacks or has it
    below: Floats  # nodes × 2: the likelihood of the leaves below, given the node's state
    given: Floats  # nodes × 2: `chances`, given the leaves below too
    posterior: Floats  # nodes
    states: Bools  # nodes


def make_tree(parents: Sequence[int], density: float, retention: float) -> Tree:
    nodes = len(parents)
    chances = np.tile((1 - retention) * density + np.array([0, retention]), (nodes, 1))
    chances[0] = density
    leaves = np.array([node for node in range(nodes) if node not in parents[1:]])
    scratch = np.ones((nodes, 2)), np.ones((nodes, 2)), np.zeros(nodes), np.zeros(nodes, dtype=bool)
    return Tree(np.array([0, *parents[1:]], np.uint32), leaves.astype(np.uint32), chances, *scratch)


@step
def observe(tree: Tree, leaf: int, absent: float, present: float) -> None:
    """Set a leaf's likelihood."""
    node = tree.leaves[leaf]
    tree.below[node, 0], tree.below[node, 1] = absent, present


@step
def _message(tree: Tree, node: int, parent_state: int) -> float:
    chance = tree.chances[node, parent_state]
    return (1 - chance) * tree.below[node, 0] + chance * tree.below[node, 1]


@step
def likelihood(tree: Tree) -> float:
    """Pass messages up from the leaves, and return the likelihood of all of them."""
    for node in range(1, len(tree.parents)):
        tree.below[tree.parents[node], 0] = tree.below[tree.parents[node], 1] = 1
    for back in range(1, len(tree.parents)):
        node = unsigned(len(tree.parents) - back)
        for state in range(2):
            tree.below[tree.parents[node], state] *= _message(tree, node, state)
    return _message(tree, 0, 0)


@step
def marginalise(tree: Tree) -> None:
    """After `likelihood`, set each node's `given` and `posterior`."""
    for node in range(len(tree.parents)):
        for state in range(2):
            present = tree.chances[node, state] * tree.below[node, 1]
            tree.given[node, state] = present / _message(tree, node, state)
        above = tree.posterior[tree.parents[node]] if node else 0.0
        tree.posterior[node] = above * tree.given[node, 1] + (1 - above) * tree.given[node, 0]


@step
def draw(tree: Tree, random: np.random.Generator) -> None:
    """After `marginalise`, draw all `states` from their posterior."""
    for node in range(len(tree.parents)):
        tree.states[node] = (
            random.random() < tree.given[node, unsigned(tree.states[tree.parents[node]])]
        )


@kernel
def _likelihoods(tree: Tree, patterns: Bools, out: Floats) -> None:
    for i in range(len(patterns)):
        for leaf in range(len(tree.leaves)):
            observe(tree, leaf, 1.0 - patterns[i, leaf], 1.0 * patterns[i, leaf])
        out[i] = likelihood(tree)


def pattern_probabilities(tree: Tree, patterns: Bools) -> Floats:
    """The prior probability of each row of leaves' states."""
    out = np.empty(len(patterns))
    _likelihoods(tree, patterns, out)
    return out


def fit_retention(parents: Sequence[int], density: float, patterns: Bools) -> float:
    """The likeliest retention for `patterns` (edges × leaves), given that each has an edge.

    An edge of all leaves and one of the first alone are added, so few edges give no extreme value.
    """
    leaves = patterns.shape[1]
    added = np.array([np.ones(leaves), np.arange(leaves) == 0], dtype=bool)
    patterns = np.vstack([patterns, added])
    codes = patterns @ np.random.default_rng(0).random(leaves)  # Far quicker to sort than rows.
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    distinct = np.vstack([np.zeros(leaves, dtype=bool), patterns[first]])

    def fit(retention: float) -> float:
        chances = pattern_probabilities(make_tree(parents, density, retention), distinct)
        return float(counts @ np.log(chances[1:] / (1 - chances[0]) + np.finfo(float).tiny))

    return max(RETENTIONS, key=fit)
