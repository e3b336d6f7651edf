"""Which conditions are learned side by side, and how much each one weighs."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.arrays import Floats
from engine.cfgl.parameters import Glasso, SideBySide
from engine.data.dataset import Dataset
from engine.data.hierarchy import Condition
from engine.messages import InputError, Note, count, some


def choose_conditions(dataset: Dataset, parameters: SideBySide) -> list[Condition]:
    """The named conditions, or else the learnable ones of the level, in the hierarchy's order.

    With no level given, that is the lowest level that has any.
    """
    dataset.require_samples()
    hierarchy, least = dataset.hierarchy, dataset.preparation.min_samples
    if parameters.conditions:
        named = {hierarchy[name].name for name in parameters.conditions}
        return _checked([c for c in hierarchy if c.name in named], least)
    if parameters.level is None:
        levels = map(hierarchy.level, range(len(hierarchy.levels), -1, -1))
        return next(filter(None, map(dataset.learnable, levels)))
    if parameters.level not in hierarchy.levels:
        known = some(hierarchy.levels) or "none, as the samples are not grouped"
        raise InputError(f"There is no level '{parameters.level}'. The levels are: {known}.")
    level = hierarchy.level(hierarchy.levels.index(parameters.level) + 1)
    if not (learnable := dataset.learnable(level)):
        raise InputError(
            f"No condition of '{parameters.level}' has the {least} samples that a network needs. "
            "Choose a higher level."
        )
    return learnable


def _checked(conditions: list[Condition], least: int) -> list[Condition]:
    for condition in conditions:
        if condition.size < least:
            raise InputError(
                f"A network needs at least {least} samples, and '{condition.name}' has "
                f"{condition.size}. Leave it out, or choose its parent '{condition.parent}'."
            )
    for upper, lower in combinations(conditions, 2):
        if lower.path[: upper.depth] == upper.path:
            raise InputError(
                f"'{lower.name}' is part of '{upper.name}', so their samples would count twice. "
                "Choose one of the two."
            )
    return conditions


def unused_samples(dataset: Dataset, conditions: Sequence[Condition]) -> list[Note]:
    """A note on the samples that are in none of the conditions, if there are any."""
    unused = dataset.sheet.index.delete(np.concatenate([c.samples for c in conditions]))
    text = f"Left out {count(len(unused), 'sample')} outside the conditions that were learned"
    return [Note(text, tuple(unused))] if len(unused) else []


def condition_weights(conditions: Sequence[Condition], parameters: Glasso) -> Floats:
    """sqrt(n_k / mean n), under which a condition's penalty falls as its noise does; or all 1."""
    sizes = np.array([condition.size for condition in conditions], dtype=float)
    return np.ones(len(sizes)) if parameters.weights == "equal" else np.sqrt(sizes / sizes.mean())
