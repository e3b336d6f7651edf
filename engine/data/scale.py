"""Recognise counts and unlogged intensities, and bring them to a log scale."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.genes import blocks, members, per_gene
from engine.data.parameters import Preparation
from engine.messages import InputError, Note, count

Scale = Literal["counts", "unlogged values", "logs"]

LARGEST_LOG = 50
LARGEST_COUNT = 10**5
"""Whole numbers whose median is larger are intensities."""
REFERENCE_GENES = 5000
FEWEST_REFERENCE_GENES = 20
FEWEST_GENES = 5
MOST_NEGATIVE = 0.45


@dataclass(frozen=True, eq=False)
class Rescaled:
    """Which genes are expressed and, in each group, `silent` (groups × genes).

    Counts also have each sample's size factor in `depths`, and the `share` (groups × genes) of
    variance that is due to counting.
    """

    expressed: Bools
    silent: Bools
    depths: Floats | None = None
    share: Floats | None = None

    def of_genes(self, genes: Ints) -> "Rescaled":
        share = None if self.share is None else self.share[:, genes]
        return Rescaled(self.expressed[genes], self.silent[:, genes], self.depths, share)


def depth_weights(depths: Floats, share: Floats) -> Floats:
    """Samples × genes, for one group: one over the variance that a count's depth s leads to.

    That is proportional to (1 − share) + share · (1/s) / mean(1/s). Noise that is large in the same
    samples for every gene would otherwise pass for dependence.
    """
    return 1 / (1 - share + share * (1 / depths / np.mean(1 / depths))[:, None])


def recognise(values: Floats) -> Scale:
    """Tell counts and unlogged intensities from data that can be used as they are.

    Unlogged values are skewed to the right: strongly, or with a spread that grows with the mean.
    Gaussian data of any mean and scale are not skewed, and z-scores of unlogged values are mostly
    negative. Weak genes are no guide where a background was subtracted, or where the values could
    be logs, since a floor skews those too.
    """
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if not high > 0 or (low < 0 and not _has_background(values)):
        return "logs"
    whole = low >= 0 and not any((b > np.floor(b)).any() for b in blocks(values))
    if whole and np.nanmedian(_few(values)) > LARGEST_COUNT:
        return "unlogged values"
    if low >= 0 and high > LARGEST_LOG and (whole or _gathers_at_whole_numbers(_few(values))):
        return "counts"
    mean, spread, skew = per_gene(_moments, values)
    judged = spread > 0
    if low < 0 or (high <= LARGEST_LOG and not whole):
        judged &= (mean >= np.median(mean)) & (np.fmin.reduce(values, axis=0) > 0)
    if not judged.any():
        return "logs"
    typical = np.median(skew[judged])
    chance = 3 * 1.25 * np.sqrt(6 / len(values) / judged.sum())
    ranks = pd.DataFrame({"mean": mean, "spread": spread})[judged].corr("spearman").iat[0, 1]
    if typical > chance and (typical > 1 or (typical > 0.1 and ranks > 0.7)):
        return "counts" if whole else "unlogged values"
    return "logs"


def _has_background(values: Floats) -> bool:
    """Whether the negative values are few and small, as subtracting a background leaves them."""
    low, high = np.nanquantile(_few(values), [0.01, 0.99])
    return bool(np.mean(values < 0) <= MOST_NEGATIVE and high > -5 * low)


def _zeros_are_gaps(values: Floats) -> bool:
    """Whether nothing lies between 0 and the other values, as in mass spectrometry.

    Reads dwindle to zero through ones and twos: a gene with a few zeros has values of half its
    median or less. Values that are all large, or logs of such, cannot have dwindled either.
    """
    few = _few(values)
    zeros = (few == 0).mean(axis=0)
    if not 0 < zeros.mean() < 0.8 or (few < 0).any() or not (few > 0).any():
        return False
    lowest, highest = np.quantile(few[few > 0], [0.005, 1])
    if lowest > (8 if highest <= LARGEST_LOG else 2**8):
        return True
    some = np.where(few > 0, few, np.nan)[:, (zeros > 0) & ((few > 0).mean(axis=0) >= 0.7)]
    if min(some.shape) < 10 or np.median(np.nanmin(some, 0) / np.nanmedian(some, 0)) < 0.6:
        return False
    return recognise(np.where(values > 0, values, np.nan)) == "unlogged values"


def _floor(values: Floats) -> float:
    """The unlogged value that is barely measurable: a millionth of a sample's total, as 1 TPM is.

    Negative values show the background's noise, and then it is at least twice that.
    """
    few = _few(values)
    floor = float(np.median(np.nansum(np.sort(few.clip(0)), axis=1))) / 1e6
    if (few < 0).any():
        return max(floor, -2 * 1.4826 * float(np.median(few[few < 0])))
    # Without zeros, nothing suggests that the smallest values are at the limit of detection.
    return floor if (few == 0).any() else min(floor, float(np.nanmin(values)) or floor)


def _few(values: Floats) -> Floats:
    return values[:: 1 + len(values) // 20]


def _gathers_at_whole_numbers(values: Floats) -> bool:
    """Whether a third of the values near each of 1 to 100 are that number, where chance gives 4%.

    Estimated counts (salmon, RSEM) do: they are fractions only where genes share reads.
    """
    small = values[(values > 0.5) & (values < 100)]
    nearest = small.round()
    shares = pd.Series(np.abs(small - nearest) < 0.02).groupby(nearest).mean()
    return len(shares) >= 10 and shares.median() > 1 / 3


def _undo_log(values: Floats, notes: list[Note]) -> None:
    """Turn log2(count + 1), as Xena serves it, back into counts: their depths still differ."""
    if np.fmin.reduce(values, axis=None) < 0 or np.fmax.reduce(values, axis=None) > LARGEST_LOG:
        return
    if _gathers_at_whole_numbers(np.exp2(_few(values)) - 1):
        for block in blocks(values):
            block[:] = np.round(np.exp2(block) - 1, 2)
        notes.append(Note("Turned the values, which were log2(count + 1), back into counts"))


def _moments(block: Floats, rows: Ints | slice = slice(None)) -> Floats:
    """Each gene's mean, standard deviation and skewness, gaps aside."""
    block = block[rows]
    known = ~np.isnan(block)
    size = np.maximum(known.sum(axis=0), 1)
    mean = block.sum(axis=0, where=known) / size
    centred = np.where(known, block - mean, 0.0)
    squares = centred * centred
    spread = np.sqrt(squares.sum(axis=0) / size)
    third = np.einsum("ij,ij->j", squares, centred) / size
    return np.array([mean, spread, third / np.maximum(spread**3, 1e-300)])


def rescale(
    values: Floats,
    samples: pd.Index,
    conditions: list[Ints],
    groups: Ints,
    settings: Preparation,
    notes: list[Note],
) -> Rescaled:
    """Normalise and transform `values` (samples × genes) in place, if they call for it."""
    if settings.transform != "none":
        _undo_log(values, notes)
        if _zeros_are_gaps(values):
            values[zeros := values == 0] = np.nan
            text = f"Took {count(zeros.sum(), 'zero')} for values that were not measured"
            notes.append(Note(text, caution=True))
    scale = recognise(values)
    forced = settings.transform in ("log", "vst")
    if settings.transform == "none" or (scale == "logs" and not forced):
        if scale != "logs":
            text = f"The values look like {scale}, and were used as they are, as asked"
            notes.append(Note(text, caution=True))
        elif np.fmax.reduce(values, axis=None) > LARGEST_LOG:
            notes.append(
                Note("The values are large, but centred or not skewed, so no log was taken")
            )
        every = np.ones(values.shape[1], dtype=bool)
        return Rescaled(every, np.zeros((groups.max() + 1, len(every)), dtype=bool))
    if scale == "logs":
        if (values < 0).any():
            raise InputError(
                f"The transform '{settings.transform}' is for counts or intensities, but some "
                "values are negative. They may be logs already: choose 'auto' or 'none'."
            )
        notes.append(Note("The values looked like logs already, but were transformed", (), True))
    else:
        notes.append(Note(f"Recognised {scale}; the transform 'none' keeps them as they are"))
    floor = _floor(values) if scale == "unlogged values" else 1.0
    if negative := int((values < 0).sum()):
        np.maximum(values, 0, out=values)
        notes.append(Note(f"Raised {count(negative, 'negative value')} to 0", caution=True))

    depths = _normalise(values, samples, notes) if settings.normalise else np.ones(len(values))
    least = settings.min_count
    if least is None:
        least = 10 if scale == "counts" else floor
        if scale != "counts" and np.nanmin(values) > 0:
            least = 0
    expressed = per_gene(partial(_reaches, conditions, least), values)
    if low := int((~expressed).sum()):
        text = f"Left out {count(low, 'gene')} under {least:.3g} in most samples of every condition"
        notes.append(Note(text, caution=True))
    parts = members(groups)
    heard = [per_gene(partial(_reaches, [rows], least / 2), values) for rows in parts]
    rescaled = Rescaled(expressed, ~np.array(heard))
    if scale == "counts" and np.ptp(depths) > 0:
        shares = [per_gene(partial(_counting_share, rows, depths), values) for rows in parts]
        rescaled = replace(rescaled, depths=depths, share=np.array(shares))
        notes.append(Note("Gave shallow samples less weight in genes with few reads"))
    if settings.transform == "vst":
        _stabilise(values, conditions, expressed, depths, notes)
    else:
        np.log2(np.add(values, floor, out=values), out=values)
        notes.append(Note(f"Took log2(value + {floor:.3g})"))
    return rescaled


def _counting_share(rows: Ints, depths: Floats, block: Floats) -> Floats:
    """Poisson's variance of normalised counts, μ · mean(1/s), as a share of the observed one."""
    mean, spread, _ = _moments(block, rows)
    poisson = mean * np.mean(1 / depths[rows])
    return poisson / np.maximum(np.maximum(spread**2, poisson), 1e-300)


def size_factors(values: Floats) -> Floats | None:
    """Each sample's median ratio to the genes' geometric means (Anders and Huber 2010).

    The most expressed genes without zeros or gaps are the reference. If they are too few, the
    samples' totals are used; with too few genes altogether, depth cannot be told from biology.
    """
    if values.shape[1] < FEWEST_GENES:
        return None
    complete = np.flatnonzero(values.min(axis=0) > 0)
    if len(complete) < min(FEWEST_REFERENCE_GENES, values.shape[1] / 2):
        factors = np.array([np.sort(row[row > 0]).sum() for row in values])
    else:
        level = per_gene(lambda block: np.log(block).mean(axis=0), values, complete)
        top = level >= np.sort(level)[-REFERENCE_GENES:][0]
        factors = np.exp(np.median(np.log(values[:, complete[top]]) - level[top], axis=1))
    factors[factors == 0] = 1.0
    return factors / np.exp(np.log(factors).mean())


def _normalise(values: Floats, samples: pd.Index, notes: list[Note]) -> Floats:
    if (factors := size_factors(values)) is None:
        text = f"Library sizes were not evened out, which takes {FEWEST_GENES} genes"
        notes.append(Note(text, caution=True))
        return np.ones(len(values))
    values /= factors[:, None]
    span = f"{factors.min():.2g} to {factors.max():.2g}"
    notes.append(Note(f"Divided each sample by its size factor ({span})"))
    if (shallow := factors < np.median(factors) / 10).any():
        text = "Some samples have under a tenth of the usual depth; consider leaving them out"
        notes.append(Note(text, tuple(samples[shallow]), caution=True))
    return factors


def _reaches(conditions: list[Ints], least: float, block: Floats) -> Bools:
    low = block < least
    return np.any([low[rows].mean(axis=0) <= 0.5 for rows in conditions], axis=0)


def _stabilise(
    values: Floats, conditions: list[Ints], expressed: Bools, depths: Floats, notes: list[Note]
) -> None:
    """Even out a variance of μ + αμ² (Anders and Huber 2010).

    y = (2 asinh √(αx) − log 4α) / log 2, which tends to log2 x. α is the median of the genes'
    moment estimates inside conditions.
    """
    estimates = []
    for rows in conditions:
        mean, spread, _ = per_gene(partial(_moments, rows=rows), values)
        used = expressed & (mean > 0)
        variance = spread[used] ** 2 * len(rows) / (len(rows) - 1)
        estimates += list((variance - mean[used] * np.mean(1 / depths[rows])) / mean[used] ** 2)
    dispersion = max(float(np.median(estimates or [0])), 1e-3)
    for block in blocks(values):
        block[:] = 2 * np.arcsinh(np.sqrt(dispersion * block)) - np.log(4 * dispersion)
    values /= np.log(2)
    notes.append(Note(f"Stabilised the variance, for a dispersion of {dispersion:.2g}"))
