"""What splits the samples inside a condition: a column of the sheet, or a batch that none records.

Such a factor moves many genes at once, which looks like co-expression, and like rewiring if it
acts in one condition only.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from engine.arrays import Bools, Floats
from engine.data.columns import coded, measurement
from engine.data.covariates import without_effects
from engine.data.dataset import FEWEST_POOLED, Dataset, once_a_dataset, standardise
from engine.data.hierarchy import ROOT
from engine.messages import Advice, Note

MUCH = 0.05
"""The share of a condition's variance from which a factor is named."""

CHANCE = 0.001
"""Strict, as the F distribution understates the tail where one component leads."""

GENES = 500
MOST_LABELS = 100
FEWEST_TO_SPLIT = 16
RIDGE = 0.1
"""What is added to the other conditions' covariance, as a share of its mean eigenvalue."""


@dataclass(frozen=True, eq=False)
class Confounder:
    """A factor that explains the `share` of the variance in `condition`, where it explains most.

    `column` is the sheet's, or None for two groups of samples, of which `samples` is the smaller.
    `design` codes the factor for a linear model, with a row for each sample of the dataset.
    If each of its labels lies in one condition, `regrouped` has the levels, and then the column.
    """

    column: str | None
    condition: str
    share: float
    design: Floats
    samples: tuple[str, ...] = ()
    regrouped: tuple[str, ...] = ()

    @property
    def finding(self) -> str:
        what = f"'{self.column}'" if self.column else "A split of the samples that no column names"
        where = "among all samples" if self.condition == ROOT else f"within {self.condition}"
        return f"{what} explains {self.share:.0%} of the variation {where}"

    def note(self, covariates: tuple[str, ...]) -> Note:
        """The finding, and what to do about it beside the `covariates` so far."""
        if not self.column:
            text = f"{self.finding}. If it is a batch, add a column for it and regress that out"
            return Note(text, self.samples, caution=True)
        if self.regrouped:  # Regressing it out would take the conditions' differences with it.
            advice = Advice(f"Group by {self.column} too", "by", list(self.regrouped))
            return Note(f"{self.finding}. Group by it too, to allow for it", (), True, advice)
        advice = Advice(f"Regress out {self.column}", "covariates", [*covariates, self.column])
        start = "Group by it or, if" if self.condition == ROOT else "If"
        text = f"{self.finding}. {start} it is not of interest, regress it out"
        return Note(text, caution=True, advice=advice)


@once_a_dataset
def confounders(dataset: Dataset) -> list[Confounder]:
    """The factors that explain much of the variation within a condition, the strongest first."""
    dataset.require_samples()
    sheet, settings = dataset.sheet, dataset.preparation
    used = {*dataset.hierarchy.levels, *settings.by, *settings.covariates, settings.pair_by}
    designs = {n: _design(sheet[n]) for n in sheet if n not in used and _may_explain(sheet[n])}
    leaves = [leaf for leaf in dataset.hierarchy.leaves if leaf.size >= FEWEST_POOLED]
    found, thinned = [], dataset.values[:, :: 1 + len(dataset.genes) // GENES]
    for leaf in leaves:
        values = standardise(thinned[leaf.samples])
        if not values.any():
            continue
        named: list[Floats] = [np.ones((leaf.size, 1))]
        for name, design in designs.items():
            share, p_value = _explained(values, design[leaf.samples])
            if share >= MUCH and p_value * len(designs) * len(leaves) < CHANCE:
                regrouped = (*settings.by, name) if _nested(sheet[name], dataset) else ()
                found.append(Confounder(name, leaf.name, share, design, regrouped=regrouped))
                named.append(design[leaf.samples])
        for smaller in _splits(values, np.delete(thinned, leaf.samples, axis=0)):
            known, split = np.hstack(named), smaller[:, None].astype(float)
            share = _explained(values, split)[0]
            if share >= MUCH and _explained(standardise(split), known)[0] < 0.5:
                rows = leaf.samples[smaller]
                design = np.isin(np.arange(len(sheet)), rows)[:, None].astype(float)
                found.append(Confounder(None, leaf.name, share, design, (*sheet.index[rows],)))
                break
    strongest: dict[object, Confounder] = {}
    for factor in sorted(found, key=lambda factor: -factor.share):
        strongest.setdefault(factor.column or factor.samples, factor)
    return list(strongest.values())


def _may_explain(column: pd.Series) -> bool:
    labels = column.nunique()
    return labels > 1 and (
        labels <= min(MOST_LABELS, len(column) / 2) or measurement(column) is not None
    )


def _nested(column: pd.Series, dataset: Dataset) -> bool:
    """Whether a column's labels tell the conditions apart."""
    groups = pd.Series(dataset.hierarchy.groups, column.index)
    inside = groups.nunique() > 1 and groups.groupby(column).nunique().max() == 1
    return inside and measurement(column) is None


def _design(column: pd.Series) -> Floats:
    """An empty cell tells nothing here, or else survival would stand in for 'is a tumour'."""
    design = coded(column, [])
    if "" in design and design.shape[1] > 2:
        design = design.drop(columns="").mask(column == "", axis=0)
    return design.fillna(design.mean()).to_numpy()


def _explained(values: Floats, design: Floats) -> tuple[float, float]:
    """The share of variance that a design explains beyond chance, and the p-value of its F ratio.

    Correlated genes count as the d dimensions that their residuals span (Box 1954).
    """
    residuals, effects = without_effects(values, design, np.zeros(len(values), dtype=np.int64))
    if not effects or (freedom := len(values) - 1 - effects) < 3:
        return 0.0, 1.0
    left = max(np.square(residuals).sum() / np.square(values).sum(), 1e-12)
    share = 1 - left * (len(values) - 1) / freedom
    if share < MUCH:
        return share, 1.0
    spectrum = np.linalg.svd(residuals, compute_uv=False) ** 2 + 1e-12
    dimensions = 1 / max(np.square(spectrum / spectrum.sum()).sum() - 1 / freedom, 1 / GENES)
    ratio = (1 - left) / effects / (left / freedom)
    return share, float(fdtrc(effects * dimensions, freedom * dimensions, ratio))


def _splits(values: Floats, others: Floats) -> Iterator[Bools]:
    """Any `_split` of a condition, and then any in the directions where `others` hardly vary.

    Biology fills the leading components, and hides a batch of few samples. Much of it varies in
    the other conditions too, so whitening by their covariance leaves what is this one's alone.
    """
    if len(values) < FEWEST_TO_SPLIT:
        return
    if (smaller := _split(values)) is not None:
        yield smaller
    if len(others) >= FEWEST_POOLED:
        others = standardise(others[:: 1 + len(others) // 200])
        _, sizes, axes = np.linalg.svd(others, full_matrices=False)
        kept = (1 + sizes**2 / (RIDGE * np.mean(sizes**2) + 1e-9)) ** -0.5
        if (smaller := _split(values - values @ axes.T * (1 - kept) @ axes)) is not None:
            yield smaller


def _split(values: Floats) -> Bools | None:
    """The smaller of two groups that lie clearly apart in the leading principal components.

    Two-means runs on the whitened components, from many starts. Cutting Gaussian data in two
    leaves 36% of the variance along the cut, or less by luck where samples are few.
    """
    samples = len(values)
    count = min(10, samples // 5, values.shape[1])
    directions = np.linalg.svd(values[:: 1 + samples // 1000], full_matrices=False)[2][:count]
    components = np.linalg.qr(values @ directions.T)[0]
    scores = np.hstack([components, components @ np.random.default_rng(0).normal(size=(count, 20))])
    for _ in range(20):
        halves = standardise(_upper(scores).astype(float))
        scores = components @ (components.T @ halves)
    left = 1 - (scores * halves).mean(axis=0)
    above = (halves > 0).sum(axis=0)
    left[np.minimum(above, samples - above) < max(4, 0.15 * samples)] = 1  # Outliers are no batch.
    upper = halves[:, left.argmin()] > 0
    smaller = upper ^ (upper.mean() > 0.5)
    clear = left.min() < min(0.12, 0.36 * np.exp(-3.7 * np.sqrt(count / samples)))
    return smaller if clear else None


def _upper(scores: Floats) -> Bools:
    """For each column, the samples above the cut that explains most of its variance."""
    order = np.sort(scores, axis=0)
    below = np.arange(1, len(scores))[:, None]
    explained = order.cumsum(axis=0)[:-1] ** 2 / (below * (len(scores) - below))
    return scores > order[explained.argmax(axis=0), np.arange(scores.shape[1])]
