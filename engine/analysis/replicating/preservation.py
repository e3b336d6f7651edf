"""How well a set of genes keeps its correlations, beside random sets (Langfelder et al. 2011)."""

from collections.abc import Sequence

import numpy as np

from engine.analysis.scales.shuffling import SHUFFLES, studentised
from engine.arrays import Floats, Ints
from engine.data.dataset import correlation
from engine.execution import Context, Tick
from engine.kernels import kernel, single, unsigned

MOST_GENES = 400
"""A larger set is judged by this many of its genes."""

POWER_STEPS = 8

POOL = 1500
"""Random sets are drawn from this many genes."""


def preservation(
    first: Floats, second: Floats, sets: Sequence[Ints], seed: int, context: Context
) -> tuple[Floats, Floats]:
    """Z_summary ((1 + shuffles) × sets), and each set's correlation between its two matrices.

    `first` and `second` are standardised samples × genes, and the sets' genes vary in both.
    Z_summary is the mean of a Z for density and one for connectivity, each a median of several.
    """
    random = np.random.default_rng(seed)
    pool = random.permutation(np.flatnonzero(first.any(axis=0) & second.any(axis=0)))[:POOL]
    draws = random.permuted(np.tile(np.arange(len(pool)), (SHUFFLES, 1)), axis=1)[:, :MOST_GENES]
    background = correlation(second[:, pool]).astype(np.float32)
    chosen = (np.sort(random.permutation(genes)[:MOST_GENES]) for genes in sets)
    tasks = [(first[:, genes], second[:, genes], background, draws) for genes in chosen]
    statistics = np.stack(context.map(_against_random, tasks), axis=1)
    scores = studentised(statistics)
    summary = (np.median(scores[..., :4], axis=2) + np.median(scores[..., 4:], axis=2)) / 2
    return summary, statistics[0, :, 4]


def _against_random(task: tuple[Floats, Floats, Floats, Ints], tick: Tick) -> Floats:
    """(1 + shuffles) × 7: four statistics of density, then three of connectivity."""
    tick(0)
    first, second, background, draws = task
    reference, own = (correlation(values).astype(np.float32) for values in (first, second))
    genes, itself = len(reference), np.arange(len(reference))[None]
    *_, connectivity, loadings = _sums(reference, reference, itself)[:, 0].astype(float)
    chance = _sums(reference, background, np.ascontiguousarray(draws[:, :genes]))
    sums = np.hstack([_sums(reference, own, itself), chance]).astype(float)
    total, squares, products, signed, adjacency, membership = sums

    between = reference[~np.eye(genes, dtype=bool)].astype(float)
    mean, square, product = (part.sum(axis=1) / len(between) for part in (total, squares, products))
    return np.column_stack(
        [
            signed.sum(axis=1),
            adjacency.sum(axis=1),
            np.square(membership).sum(axis=1),
            np.abs(membership @ np.sign(loadings)),
            (product - mean * between.mean()) / np.sqrt((square - mean**2) * between.var() + 1e-12),
            _agreement(adjacency, connectivity),
            np.abs(_agreement(membership, loadings)),
        ]
    )


def _agreement(rows: Floats, reference: Floats) -> Floats:
    rows, reference = rows - rows.mean(axis=1, keepdims=True), reference - reference.mean()
    return rows @ reference / (np.linalg.norm(rows, axis=1) * np.linalg.norm(reference) + 1e-12)


@kernel
def _sums(reference: Floats, test: Floats, draws: Ints) -> Floats:
    """6 × draws × genes: each gene's sums of c, c², r·c, sign(r)·c and c⁶, then its membership.

    r is in the `reference`, and c in the `test` matrix at the drawn genes. The membership is the
    correlation with their eigengene, by power iteration from the best connected of them.
    """
    sums = np.empty((6, len(draws), len(reference)), dtype=np.float32)
    drawn, signs = np.empty_like(reference), np.sign(reference)
    for draw in range(len(draws)):
        for i in range(len(drawn)):
            source, row = test[draws[draw, i]], drawn[i]
            for j in range(len(row)):
                row[j] = source[unsigned(draws[draw, j])]
            row[i] = 0
            total = squares = products = signed = adjacency = single(0)
            for j in range(len(row)):
                c = row[j]
                total += c
                squares += c * c
                products += reference[i, j] * c
                signed += signs[i, j] * c
                adjacency += (c * c) * (c * c) * (c * c)
            row[i] = 1
            for at, value in enumerate((total, squares, products, signed, adjacency)):
                sums[at, draw, i] = value
        axis = drawn[np.argmax(sums[1, draw])].copy()
        for _ in range(POWER_STEPS):
            axis = np.dot(drawn, axis / np.sqrt(np.dot(axis, axis)))
        sums[5, draw] = axis / np.dot(axis, axis) ** 0.25
    return sums
