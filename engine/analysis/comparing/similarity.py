"""How alike a run's networks are (Federico et al. 2023)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from engine.analysis.comparing.partition import partition
from engine.arrays import Floats, Ints
from engine.messages import Note
from engine.records import record
from engine.results.result import Result


@record
class Similarity:
    """Square tables by network: Kendall's τ-b of the genes' degrees, and |A ∩ B| / min(|A|, |B|).

    `linkage` clusters the tables' rows by average 1 − τ, in SciPy's form, and `order` lists its
    leaves from left to right.
    """

    kendall: pd.DataFrame
    overlap: pd.DataFrame
    linkage: Floats
    order: tuple[str, ...]
    notes: tuple[Note, ...]


def similarity(result: Result, conditions: Sequence[str] | None = None) -> Similarity:
    """How alike every two networks are.

    Args:
        conditions: The networks' names. By default, all of them.
    """
    from scipy.cluster import hierarchy

    edges = partition(result, list(result.networks) if conditions is None else conditions)
    names = edges.conditions
    held = sparse.csr_array(edges.held).astype(np.int64)
    common = (held.T @ held).toarray()
    overlap = common / np.minimum.outer(common.diagonal(), common.diagonal()).clip(1)
    np.fill_diagonal(overlap, 1.0)

    degrees = (result.networks[name].degrees(len(result.genes)) for name in names)
    levels = [np.unique(degree, return_inverse=True)[1] for degree in degrees]
    kendall = np.eye(len(names))
    for i, j in combinations(range(len(names)), 2):
        kendall[i, j] = kendall[j, i] = _kendall(levels[i], levels[j])
    linkage, order = np.empty((0, 4)), [0]
    if len(names) > 1:
        distances = 1 - kendall[np.triu_indices(len(names), 1)]
        linkage = hierarchy.linkage(distances, "average", optimal_ordering=True)
        order = hierarchy.leaves_list(linkage)

    flat = tuple(name for name, level in zip(names, levels, strict=True) if not level.any())
    text = "Where all genes have one degree, as in an empty network, the correlation is set to 0"
    return Similarity(
        pd.DataFrame(kendall, index=names, columns=names),
        pd.DataFrame(overlap, index=names, columns=names),
        linkage,
        tuple(names[leaf] for leaf in order),
        (Note(text, flat),) if flat else (),
    )


def _kendall(first: Ints, second: Ints) -> float:
    """τ-b of two rankings with levels 0, 1, .., from their table of counts, as degrees are few."""
    width = second.max() + 1
    table = np.bincount(first * width + second, minlength=(first.max() + 1) * width)
    table = table.reshape(-1, width).astype(float)
    lower = table.cumsum(axis=0) - table
    agreeing = 2 * lower.cumsum(axis=1) - lower - lower.sum(axis=1, keepdims=True)
    untied = [(len(first) ** 2 - np.square(table.sum(axis)).sum()) / 2 for axis in (0, 1)]
    return float((table * agreeing).sum() / max(np.sqrt(untied[0] * untied[1]), 1.0))
