"""Score fits by BIC and the extended BIC (Foygel and Drton 2010), and choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.cfgl.parameters import Glasso
from engine.cfgl.problem import Fit

NAMES = {"ebic": "Extended BIC", "bic": "BIC"}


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

    sizes: Floats
    genes: int
    parameters: Glasso

    def cell(self, fit: Fit) -> Cell:
        """BIC = Σ_k n_k [tr(SΘ) − log det Θ] + Σ_values log n, and EBIC adds 4γ·log p a value.

        A value that conditions share counts once, with n the samples of them all.
        """
        values = fit.precisions.values
        free, bic = 0.0, float(self.sizes @ fit.losses)
        for own in values.T:
            sharing = values[own != 0] == own[own != 0, None]
            share = 1 / sharing.sum(axis=1)
            free += float(share.sum())
            bic += float(share @ np.log(sharing @ self.sizes))
        ebic = bic + 4 * self.parameters.gamma * free * float(np.log(self.genes))
        return Cell(fit.lambda1, fit.lambda2, bic, ebic, fit.edges, fit.converged)

    def score(self, cell: Cell) -> float:
        return cell.ebic if self.parameters.criterion == "ebic" else cell.bic

    @property
    def empty(self) -> float:
        """The score of networks with no edges."""
        return float(self.genes * self.sizes.sum())

    def choose(self, cells: Sequence[Cell]) -> Cell:
        """The sparsest of the converged cells near the best score; of all, if none converged."""
        usable = [cell for cell in cells if cell.converged] or cells
        best = min(map(self.score, usable))
        limit = best + self.parameters.near_minimum * max(self.empty - best, 0)
        near = [cell for cell in usable if self.score(cell) <= limit]
        return min(near, key=lambda cell: (cell.edges, self.score(cell), cell.lambda1))
