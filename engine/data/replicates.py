"""Find the samples that are near-identical: duplicates, and technical replicates."""

import numpy as np

from engine.arrays import Bools, Floats, Ints

FEWEST_GENES = 10
MOST_REPLICATES = 12
IDENTICAL = 1e-3
"""Below this share of the usual squared distance, two profiles differ by rounding alone."""

RARE_GAP, COMMON_GAP = 0.25, 0.6
"""Replicates' squared distance, as a share of that to the next sample. Independent tumours come
down to 0.33, so the wider gap counts only where a quarter of the samples show it."""

FEWEST_SUBJECTS = 4
"""A condition's replicates make up at most this fraction of it. A larger cluster is a group."""


def near_identical(profiles: Floats, groups: Ints) -> tuple[Ints, Ints]:
    """The pairs (m × 2) of identical samples, and those of samples that are nearly so.

    Near-identical samples are each other's nearest, with a gap to the next sample that chance
    cannot explain: in d dimensions, squared distances have a ratio below t with chance t^(d/2).
    """
    samples, genes = profiles.shape
    if genes < FEWEST_GENES:
        return (np.empty((0, 2), dtype=np.int64),) * 2
    profiles = profiles - profiles.mean(axis=1, keepdims=True)
    nearest, distances = _nearest(profiles, min(MOST_REPLICATES, samples - 1))
    rounding = IDENTICAL * np.median(distances[:, -1]) + 1e-9
    distances = distances.clip(rounding)
    gaps = distances[:, :-1] / distances[:, 1:]
    sizes = np.arange(2, gaps.shape[1] + 2)
    gaps[sizes * FEWEST_SUBJECTS > np.bincount(groups)[groups, None]] = 1
    power = 2 / _dimension(profiles - profiles[nearest[:, -1]])

    def linked(widest: float, chance: float) -> Ints:
        found = gaps < min(widest, chance**power)
        return _mutual(nearest, np.logical_or.accumulate(found[:, ::-1], axis=1)[:, ::-1])

    near = linked(COMMON_GAP, 0.02)
    if len(np.unique(near)) < samples / 4:
        near = linked(RARE_GAP, 0.001 / samples)
    else:
        # Replicates are the rule, so their number and distance identify those that left no gap.
        found = np.bincount(near[:, 0], minlength=samples)
        ranks = np.arange(distances.shape[1])
        usual = ranks < np.maximum(found, np.median(found[found > 0]))[:, None]
        near = _mutual(
            nearest, usual & (distances <= 1.1 * distances[ranks < found[:, None]].max())
        )
    same, at = np.nonzero(distances <= rounding)
    return np.column_stack([same, nearest[same, at]]), near


def _nearest(profiles: Floats, count: int) -> tuple[Ints, Floats]:
    """Each sample's `count` nearest others, and its squared distances to them, rising."""
    lengths = np.einsum("ij,ij->i", profiles, profiles)
    nearest, distances = [], []
    for rows in np.array_split(np.arange(len(profiles)), 1 + len(profiles) // 500):
        squares = lengths[rows, None] + lengths - 2 * profiles[rows] @ profiles.T
        squares[np.arange(len(rows)), rows] = np.inf
        close = np.argpartition(squares, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(squares, close, axis=1).argsort(axis=1)
        nearest.append(np.take_along_axis(close, order, axis=1))
        distances.append(np.take_along_axis(squares, nearest[-1], axis=1))
    return np.vstack(nearest), np.vstack(distances)


def _dimension(steps: Floats) -> float:
    """How many dimensions the steps between neighbours span: their median cos² is 0.455 / d."""
    steps = steps[:: 1 + len(steps) // 200]
    steps = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-9)
    return min(0.455 / max(float(np.median(np.square(steps @ steps.T))), 1e-9), steps.shape[1])


def _mutual(nearest: Ints, named: Bools) -> Ints:
    """The pairs in which each sample has `named` the other among its `nearest`."""
    first, at = np.nonzero(named)
    second, samples = nearest[first, at], len(nearest)
    mutual = np.isin(first * samples + second, second * samples + first)
    return np.column_stack([first, second])[mutual]
