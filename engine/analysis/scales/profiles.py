"""What lies behind a finding: one module's, pathway's or gene's values on both sides."""

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Side, contrast
from engine.analysis.enriching.gene_sets import Sets, gene_sets
from engine.analysis.findings import matched, names_of
from engine.analysis.scales.activity import loadings, module_members, scores_of
from engine.analysis.scales.comparisons import Differences
from engine.arrays import Floats
from engine.data.dataset import FEWEST_COMPARED, standardise
from engine.messages import InputError, some
from engine.records import record
from engine.results.result import Result

MOST_SHOWN = 36


@record
class SetProfile:
    """A set's `members`, and the k best connected `genes` among them, in an order that groups them.

    `correlations` is 2 × k × k, for the two sides. `expression` is samples × k, standardised, and
    `scores` has each sample's score in the set. Both list the first side, then the second.
    """

    first: Side
    second: Side
    members: tuple[str, ...]
    genes: tuple[str, ...]
    correlations: Floats
    expression: pd.DataFrame
    scores: pd.Series


def set_profile(
    result: Result, a: str, b: str | None, name: str, *, sets: Sets | None = None
) -> SetProfile:
    """One module's or pathway's correlations, expression and scores in two conditions.

    Args:
        name: The module or, if `sets` are given, the gene set.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    dataset, modules = result.dataset, module_members(result)
    dataset.require_samples()
    if sets is None and name not in modules:
        raise InputError(f"There is no module '{name}'. The modules are: {some(modules)}.")
    members = (
        modules[name] if sets is None else dataset.match(gene_sets(dataset, sets).genes(name))[0]
    )
    sides = contrast(dataset, a, b, FEWEST_COMPARED).sides
    rows = np.concatenate([side.samples for side in sides])
    unit = [standardise(dataset.values[np.ix_(s.samples, members)]) / s.size**0.5 for s in sides]
    anchors = slice(None, None, 1 + len(members) // 500)
    strength = np.max([((x.T @ x[:, anchors]) ** 4).sum(axis=1) for x in unit], axis=0)
    shown = np.argsort(-strength, kind="stable")[:MOST_SHOWN]
    both = np.array([x[:, shown].T @ x[:, shown] for x in unit])
    order = leaves_list(linkage(np.hstack(list(both)), "average", optimal_ordering=True))
    genes = members[shown[order]]
    loaded = [loadings(dataset.values[:, members])] if sets is None else []
    scores = scores_of(dataset, {name: members}, loaded)[name].iloc[rows]
    names = names_of(dataset, genes)
    expression = pd.DataFrame(
        standardise(dataset.expression[np.ix_(rows, genes)]), scores.index, names
    )
    correlations = both[:, order][:, :, order]
    return SetProfile(*sides, names_of(dataset, members), names, correlations, expression, scores)


def gene_partners(result: Result, a: str, b: str | None, gene: str) -> Differences:
    """One gene's correlation with every other in two conditions, the most changed first.

    Args:
        gene: Its name.
    """
    dataset = result.dataset
    dataset.require_samples()
    (column,), sides = matched(dataset, gene, "genes", []), contrast(dataset, a, b, FEWEST_COMPARED)
    standardised = (standardise(dataset.values[side.samples]) for side in sides.sides)
    first, second = (values[:, column] @ values / len(values) for values in standardised)
    columns = {f"r_in_{sides.first.name}": first, f"r_in_{sides.second.name}": second}
    order = np.argsort(-np.abs(first**3 - second**3), kind="stable")
    table = pd.DataFrame({"gene": dataset.genes} | columns).iloc[order[order != column]]
    return Differences(*sides.sides, table.reset_index(drop=True), sides.notes)
