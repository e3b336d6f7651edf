"""Samples made exchangeable between conditions, and p-values from shuffling them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import PermutationDesign, Side
from engine.analysis.scales.linear import basis, indicators
from engine.arrays import Bools, Floats, Ints
from engine.data.covariates import covariate_design
from engine.data.dataset import Dataset, once_a_dataset
from engine.data.silence import dropouts, switched_off

SHUFFLES = 199
FEWEST_RESIDUALS = 4

MORE_ZEROS = 0.05
"""A shallow sample has at least this share of the genes more at 0 than its condition's usual."""

MORE_LOST = 0.02
"""Dropouts are evened out if their shares of the sides differ by this. Less is chance."""

CLIP = 3.0
"""Values are cut off at this many standard deviations."""

PRIOR_GENES = 10
"""A sample's spread is shrunk towards the average, as if by this many genes."""


@dataclass(frozen=True, eq=False)
class Split:
    """Residuals (n × p, each gene of mean square 1 on each side) and their division in two.

    `first` ((1 + shuffles) × n) marks the first side's rows: as they are, then in each shuffle.
    `rows` lists those of the smaller side, and `marks` has ones at them.
    """

    values: Floats
    first: Bools
    rows: Ints
    marks: Floats

    @classmethod
    def of(cls, values: Floats, first: Bools) -> "Split":
        smaller = first != (2 * first[0].sum() > len(values))
        rows = np.flatnonzero(smaller).reshape(len(first), -1) % len(values)
        return cls(values, first, rows, smaller.astype(np.float32))

    @property
    def sizes(self) -> tuple[int, int]:
        first = int(self.first[0].sum())
        return first, len(self.values) - first

    def of_genes(self, columns: Ints) -> "Split":
        return replace(self, values=self.values.take(columns, axis=1))

    def evened(self, ratio: float, seed: int) -> "Split":
        """Add noise to the side with the stronger correlations, until they match the other's.

        `ratio` is the strength of the first side's correlations over that of the second's.
        """
        if ratio == 1:
            return self
        rows, kept = (self.first[0], 1 / ratio) if ratio > 1 else (~self.first[0], ratio)
        values = self.values.copy()
        values[rows] = _diluted(values[rows], np.float32(kept), np.random.default_rng(seed))
        return replace(self, values=values)


def splits(
    dataset: Dataset,
    sides: Sequence[Side],
    seed: int,
    without: Sequence[Floats] = (),
    *,
    weigh: bool = True,
) -> Iterator[Split]:
    """Each side against all the others, under the same shuffles, `without` these designs' effects.

    A gene that is off on some side is 0 on all, since it has no correlations to compare. One
    with dropouts or filled gaps on a side gets as much noise on the others. A test of one direction
    must not `weigh` the samples: each side's own weights widen its null.
    """
    fitted, sides = _fitted(dataset, without), [well_measured(dataset, side) for side in sides]
    parts = [_residuals(dataset, side.samples, fitted, weigh) for side in sides]
    samples = np.concatenate([rows for rows, _ in parts])
    order = np.argsort(samples)
    side = np.repeat(np.arange(len(sides)), [len(rows) for rows, _ in parts])[order]
    rng, lost = np.random.default_rng(seed), dropouts(dataset)
    lost &= np.ptp([lost[side.samples].mean() for side in sides]) > MORE_LOST
    signal = np.array([_signal(dataset.values[s.samples], lost[s.samples]) for s in sides])
    for (_, own), kept in zip(parts, signal.min(axis=0) / signal, strict=True):
        own[:, kept < 1] = _diluted(own[:, kept < 1], kept[kept < 1], rng)
    values = np.vstack([values for _, values in parts])[order]
    values *= np.all([own.any(axis=0) for _, own in parts], axis=0)
    values *= ~switched_off(dataset, [side.samples for side in sides])
    design = PermutationDesign(samples[order], side, side, dataset.subjects[samples[order]])
    labels = np.tile(side, (1 + SHUFFLES, 1))
    for row in labels[1:]:
        row[design.shuffle(rng)] = side
    return (Split.of(values, labels == number) for number in range(len(sides)))


def suffices(dataset: Dataset, side: Side, without: Sequence[Floats] = ()) -> bool:
    """Whether a side has the subjects, and the residuals, to test its correlations."""
    side = well_measured(dataset, side)
    subjects = dataset.count_subjects(side.samples)
    residuals = side.size - basis(_fitted(dataset, without)[side.samples]).shape[1]
    return subjects >= dataset.preparation.min_samples and residuals >= FEWEST_RESIDUALS


def well_measured(dataset: Dataset, side: Side) -> Side:
    """A side less its shallow samples: their many zeros pull all the low genes down together."""
    return Side(side.name, side.samples[~_shallow(dataset)[side.samples]])


@once_a_dataset
def _shallow(dataset: Dataset) -> Bools:
    zeros = pd.Series((dataset.expression == dataset.expression.min()).sum(axis=1))
    groups = dataset.hierarchy.groups
    excess = zeros - zeros.groupby(groups).transform("median")
    usual = excess.abs().groupby(groups).transform("median")
    least = max(10, MORE_ZEROS * len(dataset.genes))
    return ((excess > least) & (excess > 7 * usual)).to_numpy()


def _fitted(dataset: Dataset, without: Sequence[Floats]) -> Floats:
    return np.hstack([indicators(dataset.centred_groups), covariate_design(dataset), *without])


def _residuals(dataset: Dataset, samples: Ints, fitted: Floats, weigh: bool) -> tuple[Ints, Floats]:
    """A side's uncorrelated residuals (Theil 1965), and the samples that they stand for.

    Centred values sum to 0, which shuffled ones do not, and a sum over many pairs of genes sees
    that. So one sample is given up for each mean or effect, and the rest are decorrelated. The fit
    weighs the samples to one spread over the genes, or a noisy one would leak into all the others.
    """
    from scipy.linalg import qr

    samples = samples[np.argsort(dataset.subjects[samples], kind="stable")]
    values, fitted = dataset.values[samples].clip(-CLIP, CLIP), fitted[samples]
    # The slope settles ties, so that paired sides give up the same subjects.
    span = basis(fitted)
    _, pivots = qr(span.T * np.linspace(1, 1.001, len(samples)), mode="r", pivoting=True)
    kept = np.sort(pivots[span.shape[1] :])
    values -= span @ (span.T @ values)
    for _ in range(4 * weigh):
        values = _scaled(values)
        weights = (np.einsum("ij,ij->i", values, values)[:, None] + PRIOR_GENES) ** -0.5
        weights /= weights.mean()
        span = basis(span * weights)
        values *= weights
        values -= span @ (span.T @ values)
    axes, leverage, _ = np.linalg.svd(span[kept], full_matrices=False)
    values = values[kept]
    values += axes * ((1 - leverage**2) ** -0.5 - 1) @ (axes.T @ values)
    return samples[kept], _scaled(values).astype(np.float32)


def _signal(values: Floats, lost: Bools) -> Floats:
    """The share of each gene's variance that follows its true values, though some are `lost`."""
    share, some = np.ones(values.shape[1]), lost.any(axis=0) & ~lost.all(axis=0)
    values, seen = values[:, some], ~lost[:, some]
    spread = values.var(axis=0, where=seen) / values.var(axis=0).clip(1e-12)
    share[some] = (seen.mean(axis=0) ** 2 * spread).clip(0.05, 1)
    return share


def _diluted(values: Floats, kept: Floats | np.floating, rng: np.random.Generator) -> Floats:
    """Mix in noise, until the values make up the share `kept` of each gene's variance."""
    noise = rng.standard_normal(values.shape, dtype=np.float32) * values.any(axis=0)
    return _scaled(kept**0.5 * values + (1 - kept) ** 0.5 * noise)


def _scaled(values: Floats) -> Floats:
    squares = np.einsum("ij,ij->j", values, values) / max(len(values), 1)
    return values / np.sqrt(np.where(squares > 1e-20, squares, np.inf))


def studentised(statistics: Floats) -> Floats:
    """Statistics ((1 + shuffles) × ...) in standard deviations from the mean of their shuffles.

    A shuffle is left out of its own mean and deviation, as the true statistic is.
    """
    shuffles = len(statistics) - 1
    centred = statistics - statistics[1:].mean(axis=0)
    squares = np.square(centred[1:]).sum(axis=0)
    others = (squares - np.square(centred[1:]) * shuffles / (shuffles - 1)).clip(0)
    centred[0] /= np.sqrt(squares / (shuffles - 1)) + 1e-6
    centred[1:] *= shuffles / (shuffles - 1) / (np.sqrt(others / (shuffles - 2)) + 1e-6)
    return centred


def p_values(scores: Floats) -> Floats:
    """For each column of `scores`, the share of all columns' shuffles that reach its true score."""
    null = np.sort(scores[1:], axis=None)
    return (1 + len(null) - np.searchsorted(null, scores[0] - 1e-4)) / (1 + len(null))
