"""Keep a few values from deciding a correlation. Data that need no repair are left as they are."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from engine.arrays import Bools, Floats
from engine.data.dataset import standardise
from engine.data.genes import members
from engine.data.hierarchy import Hierarchy
from engine.data.scale import Rescaled, depth_weights
from engine.messages import Note, count

MOST_TIED = 0.75
FEWEST_SAMPLES = 5
UNEVEN = 0.15
"""Samples are weighted once their uneven noise widens chance correlations' variance this much."""

LEEWAY = 1.0
NOT_NORMAL = 3.5
"""The z-score of Shapiro and Francia's test past which a gene is not Gaussian."""


def repair(
    values: Floats,
    measured: pd.DataFrame,
    rescaled: Rescaled,
    hierarchy: Hierarchy,
    notes: list[Note],
) -> None:
    """In each condition: flatten silent genes, weigh noisy samples, and rein in extreme values.

    `values` are the `measured` ones after any adjustment, which unties them. They change in place.
    """
    noisy, reined = [], np.zeros(values.shape[1], dtype=bool)
    for group, rows in enumerate(members(hierarchy.groups)):
        own, raw = values[rows], measured.to_numpy()[rows]
        silent = rescaled.silent[group] | mostly_tied(raw)
        if rescaled.depths is not None and rescaled.share is not None:
            own = weighted(own, depth_weights(rescaled.depths[rows], rescaled.share[group]))
        if (weights := sample_weights(own[:, ~silent])) is not None:
            own = weighted(own, weights[:, None])
            noisy += list(measured.index[rows[weights < max(0.5, weights.min() * 1.01)]])
        own[:, silent] = raw[:, silent].mean(axis=0)
        extreme = extreme_genes(own)
        own[:, extreme] = reined_in(own[:, extreme])
        values[rows], reined = own, reined | extreme
    if noisy:
        notes.append(Note(f"Gave {count(len(noisy), 'noisy sample')} less weight", tuple(noisy)))
    if reined.any():
        text = f"Winsorised the extreme values of {count(reined.sum(), 'gene')}"
        notes.append(Note(text, tuple(measured.columns[reined])))


def mostly_tied(values: Floats) -> Bools:
    """The genes with one value, such as 0, in over three quarters of the samples."""
    return (values == np.median(values, axis=0)).mean(axis=0) > MOST_TIED


def sample_weights(values: Floats) -> Floats | None:
    """One over each sample's variance across the genes, or None if the samples are even enough.

    Variances v make a chance correlation's variance mean(v²) / mean(v)² times larger. Gaussian
    genes that span d dimensions give 1 + 2/d, where 1/d is the samples' mean squared cosine.
    Each gene's own heavy tails add a little to that.
    """
    scaled = standardise(values)
    scaled = scaled[:, scaled.any(axis=0)]
    samples, genes = scaled.shape
    if samples < FEWEST_SAMPLES or not genes:
        return None
    variances = np.square(scaled).mean(axis=1)
    few = scaled[:: 1 + samples // 500]
    products = (few @ few.T / genes)[np.triu_indices(len(few), 1)]
    gaussian = 2 * products.var() * (1 + 10 / np.sqrt(samples))
    tails = max(np.mean(scaled**4) - 3, 0) / genes
    if variances.var() <= UNEVEN + gaussian + 2 * tails:
        return None
    for _ in range(4):
        weights = 1 / variances.clip(np.quantile(variances, 0.25) + 1e-6)
        squares = np.square(scaled - weights @ scaled / weights.sum())
        variances = (squares / (weights @ squares / weights.sum())).mean(axis=1)
    return weights / weights.max()


def weighted(values: Floats, weights: Floats) -> Floats:
    """Shrink each deviation from the weighted mean by the root of its weight."""
    mean = (weights * values).sum(axis=0) / weights.sum(axis=0)
    return mean + (values - mean) * np.sqrt(weights)


def extreme_genes(values: Floats) -> Bools:
    """The genes whose few extreme values, such as dropouts, could meet another's by chance.

    The tails of a chance correlation grow with skewness² / √n and with kurtosis² / n. A gene must
    also fail Shapiro and Francia's test (Royston 1993), and it takes two to make a false edge.
    """
    samples, scaled = len(values), standardise(values)
    squares = scaled * scaled
    skewness, kurtosis = (squares * scaled).mean(axis=0), (squares * squares).mean(axis=0) - 3
    extreme = (skewness**2 > 0.25 * samples**0.5) | (kurtosis > (0.5 * samples) ** 0.5)
    if samples < FEWEST_SAMPLES:
        return np.zeros_like(extreme)
    scores = ndtri((np.arange(samples) + 0.625) / (samples + 0.25))
    fit = (scores @ np.sort(scaled[:, extreme], axis=0)) ** 2 / (scores @ scores * samples)
    log = np.log(samples)
    mean = -1.2725 + 1.0521 * (np.log(log) - log)
    spread = 1.0308 - 0.26758 * (np.log(log) + 2 / log)
    extreme[extreme] = np.log1p(-fit) > mean + NOT_NORMAL * spread
    return extreme & (extreme.sum() > 1)


def reined_in(values: Floats) -> Floats:
    """Bring each value to within `LEEWAY` of where its rank would put it in a Gaussian gene."""
    low, centre, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
    spread = np.where(high > low, (high - low) / 1.349, values.std(axis=0) / 10)
    reach = spread * (np.abs(normal_scores(values)) + LEEWAY)
    return values.clip(centre - reach, centre + reach)


def normal_scores(values: Floats) -> Floats:
    """Φ⁻¹((rank − ½) / n) of each gene, with ties at their mean rank."""
    return ndtri((pd.DataFrame(values).rank().to_numpy() - 0.5) / len(values))
