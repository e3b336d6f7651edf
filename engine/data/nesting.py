"""Rearrange a hierarchy: as the user says, or by clustering its conditions."""

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.dataset import standardise
from engine.data.hierarchy import ROOT, Hierarchy
from engine.data.limits import MAX_CONDITIONS, check_limit
from engine.data.samples import label_key
from engine.messages import InputError, Note, some
from engine.settings import Pairs

TIGHTER = 0.8
"""A cluster becomes a group if its height is under this share of its parent's."""


def nest(hierarchy: Hierarchy, parents: Pairs, notes: list[Note]) -> Hierarchy:
    """Move each condition of `parents` under its parent. A parent that is new becomes a group.

    Conditions keep their names, and a group that is left with no samples goes.
    """
    if not parents:
        return hierarchy
    above = {condition.name: condition.parent for condition in hierarchy}
    names = {label_key(name): name for name in above}
    for _, parent in parents:
        above.setdefault(names.setdefault(label_key(parent), parent.strip()), ROOT)
    moves: dict[str, str] = {}
    for given, parent in parents:
        child, parent = names.get(label_key(given), ROOT), names[label_key(parent)]
        if child == ROOT or not parent:
            known = some((name for name in above if name != ROOT), 30) or "none"
            raise InputError(f"'{given}' cannot go under '{parent}'. The conditions are: {known}.")
        if moves.setdefault(child, parent) != parent:
            raise InputError(f"'{child}' has two parents, {moves[child]} and {parent}. Keep one.")
    check_limit("The hierarchy", len(above), MAX_CONDITIONS, "conditions")
    above |= moves
    paths = {condition.path: _path(condition.name, above) for condition in hierarchy}
    moved = tuple(paths[path] for path in hierarchy.paths)
    listed = tuple(f"{child} under {parent}" for child, parent in moves.items())
    notes.append(Note("Rearranged the hierarchy", listed))
    return Hierarchy(tuple(f"level {n + 1}" for n in range(max(map(len, moved)))), moved)


def _path(name: str, above: dict[str, str | None]) -> tuple[str, ...]:
    path: list[str] = []
    while (parent := above[name]) is not None:
        if name in path:
            raise InputError(f"'{name}' would lie under itself. Give it another parent.")
        path.append(name)
        name = parent
    return tuple(reversed(path))


def with_levels(sheet: pd.DataFrame, hierarchy: Hierarchy) -> pd.DataFrame:
    """The sheet, with a column for each level that rearranging made."""
    new = {
        level: [path[depth] if depth < len(path) else "" for path in hierarchy.paths]
        for depth, level in enumerate(hierarchy.levels)
        if level not in sheet.columns
    }
    return sheet.assign(**new)


def cluster_parents(values: Floats, hierarchy: Hierarchy) -> Pairs:
    """Cluster the leaves by average linkage on the distances between their mean profiles.

    Genes are standardised. The squared distance that sampling alone gives, Σ s²/n for each of the
    two means, is taken off: otherwise small conditions would seem far from all others.
    """
    from scipy.cluster.hierarchy import linkage, to_tree
    from scipy.spatial.distance import pdist

    leaves = hierarchy.leaves
    if len(leaves) < 3:
        raise InputError("Suggesting a hierarchy takes at least 3 conditions. Group samples first.")
    scaled = standardise(values)
    means = np.array([scaled[leaf.samples].mean(axis=0) for leaf in leaves])
    errors = np.array([scaled[c.samples].var(axis=0).sum() / max(1, c.size - 1) for c in leaves])
    first, second = np.triu_indices(len(leaves), 1)
    chance = errors[first] + errors[second]
    # Below the chance level distances are noise, so they all count alike.
    squared = np.maximum(pdist(means, "sqeuclidean") - chance, np.median(chance))
    root = to_tree(linkage(np.sqrt(squared), "average"))

    pairs, pending = [], [(root, ROOT, root.dist)]
    while pending:
        node, parent, height = pending.pop()
        inside = sorted(leaves[at].name for at in node.pre_order())
        if node.is_leaf():
            pairs.append((inside[0], parent))
            continue
        if node.dist < TIGHTER * height:
            name = " + ".join(inside if len(inside) < 4 else [inside[0], f"{len(inside) - 1} more"])
            pairs.append((name, parent))
            parent, height = name, node.dist
        pending += [(child, parent, height) for child in (node.left, node.right)]
    return tuple(sorted(pairs))
