"""The data as the samplers see it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, standardise
from engine.data.hierarchy import Condition

RIDGE = 1e-4
"""Added to each gene's unit variance, which keeps duplicate genes from making a family singular."""

TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Profiles:
    """One condition's standardised genes × samples in float32, and its effective size."""

    values: Floats
    samples: int

    @classmethod
    def of(cls, dataset: Dataset, values: Floats, condition: Condition) -> "Profiles":
        standardised = standardise(values[condition.samples])
        return cls(
            np.ascontiguousarray(standardised.T, dtype=np.float32),
            max(dataset.effective_size(condition), 2),
        )

    def subset(self, genes: Ints) -> "Profiles":
        return Profiles(self.values[genes], self.samples)

    def constant(self) -> Ints:
        return np.flatnonzero(~self.values.any(axis=1))


def sampler_values(dataset: Dataset, *, ranks: bool) -> Floats:
    """The dataset's values (n × p), with normal scores for those that are not bell-shaped.

    That is judged inside each centred group of n samples: values stay if they correlate with their
    normal scores above 1 − 1/n, which is about the Shapiro–Francia test at 5%. Constant ones stay.

    Ties are broken at random, since shared ranks would leave a gene that is off in all but one
    sample as extreme as before. Ranks are also jittered, since in a few samples two genes may have
    the very same order. Both draws are always the same.
    """
    if not ranks:
        return dataset.values
    groups = dataset.centred_groups
    random = np.random.default_rng(0)
    scores = np.empty(dataset.values.shape)
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        values = np.ascontiguousarray(standardise(dataset.values[rows]).T)
        order = np.argsort(values + TIE_BREAK * random.random(values.shape), axis=1)
        places = np.arange(len(rows)) + random.uniform(0.25, 0.75, values.shape)
        quantiles = standardise(ndtri(places / len(rows)).T).T
        normal = np.empty_like(values)
        np.put_along_axis(normal, order, quantiles, axis=1)
        misfit = len(rows) - np.einsum("ij,ij->i", normal, values)
        np.copyto(values, normal, where=((misfit > 1) & values.any(axis=1))[:, None])
        scores[rows] = values.T
    return scores
