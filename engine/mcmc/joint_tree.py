"""The joint model's prior on one pair of genes: a two-state Markov chain down a tree.

The root has the edge with probability `density`. Each other node keeps its parent's state with
probability `retention`, and otherwise draws its own in the root's way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernels import signed, step

RETENTIONS: list[float] = (1 - np.geomspace(0.03, 0.99, 25)).tolist()
"""Any higher, and no evidence could overrule the other leaves. Any lower could underflow."""


class Tree(NamedTuple):
    """Nodes, parents first, with node 0 the root. `leaves` are the K nodes that have a graph."""

    parents: Ints
    leaves: Ints
    chances: Floats  # nodes × 2: of the edge, given that the parent lacks or has it
    below: Floats  # nodes × 2: the likelihood of the leaves below, given the node's state
    posterior: Floats  # nodes
    states: Ints  # nodes


def make_tree(parents: Sequence[int], density: float, retention: float) -> Tree:
    nodes = len(parents)
    chances = np.tile((1 - retention) * density + np.array([0, retention]), (nodes, 1))
    chances[0] = density
    leaves = np.array([node for node in range(nodes) if node not in parents[1:]])
    scratch = np.ones((nodes, 2)), np.zeros(nodes), np.zeros(nodes, dtype=np.int64)
    return Tree(np.array(parents), leaves, chances, *scratch)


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
    for node in range(len(tree.parents) - 1, 0, -1):
        for state in range(2):
            tree.below[tree.parents[node], state] *= _message(tree, node, state)
    return _message(tree, signed(0), signed(0))


@step
def _chance(tree: Tree, node: int, parent_state: int) -> float:
    present = tree.chances[node, parent_state] * tree.below[node, 1]
    return present / _message(tree, node, parent_state)


@step
def marginalise(tree: Tree) -> None:
    """After `likelihood`, set each node's `posterior`."""
    for node in range(len(tree.parents)):
        above = tree.posterior[tree.parents[node]] if node else 0.0
        tree.posterior[node] = above * _chance(tree, node, signed(1))
        tree.posterior[node] += (1 - above) * _chance(tree, node, signed(0))


@step
def draw(tree: Tree, random: np.random.Generator) -> None:
    """After `likelihood`, draw all `states` from their posterior."""
    for node in range(len(tree.parents)):
        above = tree.states[tree.parents[node]] if node else 0
        tree.states[node] = random.random() < _chance(tree, node, above)


@step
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
    distinct, counts = np.unique(np.vstack([patterns, added]), axis=0, return_counts=True)
    distinct = np.vstack([np.zeros(leaves, dtype=bool), distinct])

    def fit(retention: float) -> float:
        chances = pattern_probabilities(make_tree(parents, density, retention), distinct)
        return float(counts @ np.log(chances[1:] / (1 - chances[0]) + np.finfo(float).tiny))

    return max(RETENTIONS, key=fit)
