"""From the hierarchy of conditions to the tree that the joint model samples."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.data.dataset import Dataset
from engine.mcmc.profiles import Profiles

FEWEST_SAMPLES = 5


@dataclass(frozen=True, eq=False)
class Nodes:
    """The tree that is sampled. Its leaves have `profiles`.

    `numbers` gives each learnable condition's node, which an only child shares with its parent.
    `compared` marks the nodes that are named leaves. The samples `unused` are in no leaf.
    """

    parents: list[int]
    profiles: list[Profiles]
    numbers: dict[str, int]
    leaves: list[int]
    inner: list[int]
    compared: Bools
    unused: list[int]


def sampled_nodes(dataset: Dataset, values: Floats) -> Nodes:
    """Samples of a condition that are in none of its learnable children form a nameless leaf."""
    parents: list[int] = []
    nodes: dict[str, int] = {}
    profiles: dict[int, Profiles] = {}
    named: list[int] = []
    unused: list[int] = []
    for condition in dataset.learnable():
        if condition.parent and dataset.hierarchy[condition.parent].size == condition.size:
            node = nodes[condition.parent]
        else:
            node = len(parents)
            parents.append(nodes[condition.parent] if condition.parent else -1)
        nodes[condition.name] = node
        children = dataset.learnable(dataset.hierarchy.children(condition.name))
        if not children:
            profiles[node] = Profiles.of(dataset, values, condition)
            named.append(node)
            continue
        taken = np.concatenate([child.samples for child in children])
        rest = replace(condition, samples=np.setdiff1d(condition.samples, taken))
        if rest.size and dataset.effective_size(rest) >= FEWEST_SAMPLES:
            profiles[len(parents)] = Profiles.of(dataset, values, rest)
            parents.append(node)
        else:
            unused += rest.samples.tolist()

    leaves = sorted(profiles)
    own, compared = [profiles[leaf] for leaf in leaves], np.isin(range(len(parents)), named)
    return Nodes(parents, own, nodes, leaves, sorted(set(parents[1:])), compared, unused)
