"""Score fits by their BIC and by an extended BIC of their edges, and choose among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.cfgl.parameters import Glasso
from engine.cfgl.problem import Fit, Problem
from engine.cfgl.refit import refit_gain
from engine.execution import Tick

FEW_CONDITIONS = 4
"""Each condition is another chance for noise to pick a pair. An edge's price covers this many."""


@dataclass(frozen=True)
class Cell:
    """A fit's row in the grid. `edges` is summed over the conditions."""

    lambda1: float
    lambda2: float
    bic: float
    ebic: float
    edges: int
    converged: bool
    chosen: bool = False


@dataclass(frozen=True, eq=False)
class Criterion:
    """How fits are scored, given the conditions' effective sizes."""

    problem: Problem
    sizes: Floats
    parameters: Glasso

    def cell(self, fit: Fit, tick: Tick) -> Cell:
        scores = self._bic(fit), self._ebic(fit, tick)
        return Cell(fit.lambda1, fit.lambda2, *scores, fit.edges, fit.converged)

    def _bic(self, fit: Fit) -> float:
        """Σ_k n_k [tr(SΘ) − log det Θ] + Σ_values log n, of the penalised fit (Lyu et al. 2018).

        A value that conditions share counts once, with n the samples of them all.
        """
        values, bic = fit.precisions.values, float(self.sizes @ fit.losses)
        for own in values.T:
            sharing = values[own != 0] == own[own != 0, None]
            bic += float(np.log(sharing @ self.sizes) @ (1 / sharing.sum(axis=1)))
        return bic

    def _ebic(self, fit: Fit, tick: Tick) -> float:
        """The refit's deviance + 2·edges + 4γ·log C(candidates, pairs), after Chen and Chen 2008.

        Each edge pays Akaike's price for its value. A pair pays for having been picked from so
        many, but only once, however many conditions have it.
        """
        correlations = self.problem.correlations
        gain = refit_gain(correlations, self.sizes, fit.precisions, lambda: tick(1))
        tried = math.comb(self.problem.genes, 2) * max(len(self.sizes) / FEW_CONDITIONS, 1)
        found = np.count_nonzero(fit.precisions.values.any(axis=1))
        search = math.lgamma(tried + 1) - math.lgamma(found + 1) - math.lgamma(tried - found + 1)
        return self.empty - gain + 2 * fit.edges + 4 * self.parameters.gamma * search

    def score(self, cell: Cell) -> float:
        return cell.ebic if self.parameters.criterion == "ebic" else cell.bic

    @property
    def empty(self) -> float:
        """The score of networks with no edges."""
        return float(self.problem.genes * self.sizes.sum())

    def choose(self, cells: Sequence[Cell]) -> Cell:
        """The sparsest of the converged cells near the best score; of all, if none converged."""
        usable = [cell for cell in cells if cell.converged] or cells
        best = min(map(self.score, usable))
        limit = best + self.parameters.near_minimum * max(self.empty - best, 0)
        near = [cell for cell in usable if self.score(cell) <= limit]
        return min(near, key=lambda cell: (cell.edges, self.score(cell), cell.lambda1))
