"""Choose the soft power by the scale-free criterion (Zhang and Horvath 2005)."""

import numpy as np
import pandas as pd

from engine.arrays import Floats

POWERS = range(1, 21)
GOOD_FIT = 0.8
FALLBACK_POWER = 6
BINS = 10


def scale_free_fits(connectivity: Floats) -> pd.DataFrame:
    """Fit a power law to the genes' connectivity at each of `POWERS` (powers × genes)."""
    fits = pd.DataFrame(map(_fit, connectivity), columns=["r_squared", "slope"])
    fits.insert(0, "power", POWERS)
    return fits.assign(mean_connectivity=connectivity.mean(axis=1))


def choose_power(fits: pd.DataFrame) -> int:
    """The lowest power that fits well, whatever the sign of its slope, or else the fallback."""
    return int(min(fits["power"][fits["r_squared"] > GOOD_FIT], default=FALLBACK_POWER))


def _fit(connectivity: Floats) -> tuple[float, float]:
    """R² and slope of log frequency on log connectivity, over bins of equal width.

    As in WGCNA, an empty bin counts with its midpoint and a frequency of 1e-9.
    """
    low, high = connectivity.min(), connectivity.max()
    if high - low <= 1e-9 * high:
        return 0.0, 0.0
    edges = np.linspace(low, high, BINS + 1)
    bins = np.searchsorted(edges[1:-1], connectivity)
    sizes = np.bincount(bins, minlength=BINS)
    means = np.bincount(bins, connectivity, BINS) / np.maximum(sizes, 1)
    x = np.log10(np.where(means > 0, means, (edges[:-1] + edges[1:]) / 2))
    y = np.log10(sizes / len(connectivity) + 1e-9)
    if np.ptp(sizes) == 0:
        return 0.0, 0.0
    (xx, xy), (_, yy) = np.cov(x, y)
    return xy**2 / (xx * yy), xy / xx
