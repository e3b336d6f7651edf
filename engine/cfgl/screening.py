"""Decide which pairs are free to differ between conditions: by the test, and by what users know."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from engine.cfgl.differential import differential_tests
from engine.cfgl.parameters import Cfgl, Glasso
from engine.cfgl.problem import Fusion
from engine.data.dataset import Dataset
from engine.data.hierarchy import Condition
from engine.execution import Context
from engine.messages import InputError, Note, count

EVERY = slice(None)


def screen(
    dataset: Dataset,
    conditions: Sequence[Condition],
    parameters: Glasso,
    context: Context,
    notes: list[Note],
) -> Fusion:
    """The screening matrices of any of the three methods.

    A gene that is constant in a condition is never fused there, or it would borrow edges.
    """
    genes = np.arange(len(dataset.genes))
    fusion = Fusion.complete(len(conditions), len(genes))
    if len(conditions) == 1:
        return fusion
    if isinstance(parameters, Cfgl):
        for a, b in _known_to_differ(dataset, parameters, notes):
            fusion.release(a, b, EVERY, EVERY)
        if parameters.screening_test:
            tested = _tested(dataset, conditions, parameters.screening_alpha, context)
            for (first, second), pairs in sorted(tested.items()):
                fusion.release(pairs[:, 0], pairs[:, 1], first, second)
    for k, condition in enumerate(conditions):
        constant = np.flatnonzero(~dataset.standardised(condition).any(axis=0))
        fusion.release(constant[:, None], genes, k, EVERY)
    return fusion


def _tested(
    dataset: Dataset, conditions: Sequence[Condition], alpha: float, context: Context
) -> dict[tuple[int, int], Ints]:
    return context.cached(
        ("screening", dataset.key, [condition.name for condition in conditions], alpha),
        lambda: {
            (test.first, test.second): test.pairs(alpha)
            for test in differential_tests(dataset, conditions, context)
        },
    )


def _known_to_differ(
    dataset: Dataset, parameters: Cfgl, notes: list[Note]
) -> list[tuple[Ints, Ints]]:
    """The two ends of the user's pairs, and of each set's, as arrays that broadcast."""
    pairs, sets = parameters.screening_pairs, parameters.screening_sets.values()
    found = dataset.match_pairs(pairs)
    members = [columns for genes in sets if len(columns := dataset.match(genes)[0]) > 1]
    for given, usable, name in [(pairs, len(found), "pairs"), (sets, len(members), "gene sets")]:
        if given and not usable:
            raise InputError(
                f"None of the {name} known to differ holds two genes of this dataset. "
                f"Name the genes as the matrix does, such as '{dataset.genes[0]}'."
            )
    if absent := dataset.match(sorted({gene for group in (*pairs, *sets) for gene in group}))[1]:
        text = f"The data lacks {count(len(absent), 'gene')} of those known to differ"
        notes.append(Note(text, tuple(absent)))
    return [(found[:, 0], found[:, 1]), *((columns[:, None], columns) for columns in members)]
