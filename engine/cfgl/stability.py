"""Stability selection (Meinshausen and Bühlmann 2010): how often half-samples find an edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.arrays import Bools, Floats, Ints
from engine.cfgl.batches import map_fits
from engine.cfgl.parameters import Glasso
from engine.cfgl.problem import Fit, Fusion, Problem
from engine.cfgl.solver import ROUGH_TOLERANCE, solve
from engine.data.dataset import Dataset, standardise
from engine.data.halves import draw_half
from engine.data.hierarchy import Condition
from engine.execution import Context, Tick
from engine.messages import InputError

LEAST_HALF = 2
"""A half with fewer samples of a condition has no correlations there, and is drawn again."""


@dataclass(frozen=True, eq=False)
class Stability:
    """Sums over the subsamples, as K × p² matrices in which pair (a, b) is column a·p + b.

    `found` counts the subsamples that hold an edge, and `strength` adds its partial correlations.
    """

    subsamples: int
    threshold: float
    genes: int
    found: sparse.csr_array
    strength: sparse.csr_array
    unconverged: int

    def false_edges(self) -> Floats:
        """For each condition, a bound on the expected false edges: q² / ((2π − 1) · pairs).

        q is a subsample's mean number of edges, and π the threshold on the frequency.
        """
        mean_edges = self.found.sum(axis=1) / self.subsamples
        return mean_edges**2 / ((2 * self.threshold - 1) * self.genes * (self.genes - 1) / 2)


def check_units(dataset: Dataset, conditions: Sequence[Condition]) -> None:
    for condition in conditions:
        if (subjects := len(np.unique(dataset.subjects[condition.samples]))) < 2 * LEAST_HALF:
            raise InputError(
                f"Stability selection halves the patients, and '{condition.name}' has only "
                f"{subjects}. Leave that condition out, or turn the subsamples off."
            )


def _large_half(subjects: Sequence[Ints], random: np.random.Generator) -> list[Bools]:
    while min(map(np.count_nonzero, half := draw_half(subjects, random))) < LEAST_HALF:
        pass
    return half


def subsample(
    dataset: Dataset,
    conditions: Sequence[Condition],
    problem: Problem,
    fit: Fit,
    parameters: Glasso,
    context: Context,
) -> Stability:
    """Refit on random halves, with the penalties, weights and screening of the whole."""
    values = [dataset.values[condition.samples] for condition in conditions]
    subjects = [dataset.subjects[condition.samples] for condition in conditions]
    tasks = [
        _Half(
            values,
            _large_half(subjects, random),
            problem.weights,
            problem.fusion,
            fit.lambda1,
            fit.lambda2,
        )
        for random in np.random.default_rng(parameters.seed).spawn(parameters.subsamples)
    ]
    found = strength = sparse.csr_array((len(conditions), problem.genes**2))
    unconverged = 0
    for own, converged in map_fits(_refit, tasks, problem, context):
        found, strength = found + (own != 0), strength + own
        unconverged += not converged
    return Stability(
        len(tasks), parameters.stability_threshold, problem.genes, found, strength, unconverged
    )


def by_pair(fit: Fit) -> sparse.csr_array:
    """A fit's partial correlations, laid out as in `Stability`."""
    precisions, genes = fit.precisions, len(fit.precisions.diagonals)
    values = precisions.partial_correlations()
    pair, condition = np.nonzero(values)
    columns = precisions.a[pair].astype(np.int64) * genes + precisions.b[pair]
    shape = (values.shape[1], genes**2)
    return sparse.csr_array((values[pair, condition], (condition, columns)), shape=shape)


@dataclass(frozen=True, eq=False)
class _Half:
    values: list[Floats]
    taken: list[Bools]
    weights: Floats
    fusion: Fusion
    lambda1: float
    lambda2: float


def _refit(half: _Half, tick: Tick) -> tuple[sparse.csr_array, bool]:
    tick(0)
    halves = [standardise(own[taken]) for own, taken in zip(half.values, half.taken, strict=True)]
    problem = Problem.of(halves, half.weights, half.fusion)
    fit = solve(problem, half.lambda1, half.lambda2, tolerance=ROUGH_TOLERANCE, tick=tick)
    return by_pair(fit), fit.converged
