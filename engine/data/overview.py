"""A first look at the samples: their principal components, and those that stand out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.genes import members

GENES = 1000
COMPONENTS = 3
OUTLYING = 4.0
"""A sample is flagged when it is this many robust standard deviations too far out."""
FEWEST_PEERS = 5


@dataclass(frozen=True, eq=False)
class Overview:
    """`samples` has `condition`, `pc1` to `pc3`, `distance` and `outlying`, in the dataset's order.

    `explained` is each component's share of the variance of the `genes` most variable genes.
    """

    samples: pd.DataFrame
    explained: tuple[float, ...]
    genes: int

    @property
    def outliers(self) -> tuple[str, ...]:
        """The flagged samples, the furthest out first."""
        flagged = self.samples[self.samples["outlying"]]
        return tuple(flagged.sort_values("distance", ascending=False).index)


def overview(dataset: Dataset) -> Overview:
    """PCA of the centred expression, which keeps the differences between conditions."""
    dataset.require_samples()
    top = np.sort(np.argsort(-dataset.expression.var(axis=0), kind="stable")[:GENES])
    centred = dataset.expression[:, top]
    centred -= centred.mean(axis=0)
    scores = _leading_scores(centred)
    distance = _distances(centred, dataset)
    names = {condition.path: condition.name for condition in dataset.hierarchy}
    columns = {
        "condition": [names[path] for path in dataset.hierarchy.paths],
        **{f"pc{number}": score for number, score in enumerate(scores.T, 1)},
        "distance": distance,
        "outlying": distance > OUTLYING,
    }
    explained = np.square(scores).sum(axis=0) / np.square(centred).sum()
    return Overview(pd.DataFrame(columns, dataset.sheet.index), tuple(explained.tolist()), len(top))


def _leading_scores(centred: Floats) -> Floats:
    """Samples × components, by subspace iteration (Halko, Martinsson and Tropp 2011)."""
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], COMPONENTS + 13))
    for _ in range(6):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    left, sizes, _ = np.linalg.svd(centred @ basis, full_matrices=False)
    found = (left * sizes)[:, :COMPONENTS]
    scores = np.zeros((len(centred), COMPONENTS))
    scores[:, : found.shape[1]] = found * np.where(found.max(axis=0) < -found.min(axis=0), -1, 1)
    return scores


def _distances(centred: Floats, dataset: Dataset) -> Floats:
    """Each sample's log distance to its condition's median, as a robust z-score there.

    The spread is pooled over conditions, since a small one cannot estimate its own.
    """
    excess, judged = np.zeros(len(centred)), np.zeros(len(centred), dtype=bool)
    for rows in members(dataset.hierarchy.groups):
        own = centred[rows]
        distance = np.linalg.norm(own - np.median(own, axis=0), axis=1)
        if len(rows) >= FEWEST_PEERS and (usual := np.median(distance)) > 0:
            excess[rows], judged[rows] = np.log(np.maximum(distance / usual, 1e-3)), True
    spread = 1.4826 * np.median(np.abs(excess[judged])) if judged.any() else 0.0
    return excess / max(spread, 0.1)
