"""Score fits by their marginal likelihood, extended BIC and BIC, and choose among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.cfgl.marginal import Chance
from engine.cfgl.parameters import CHANCE_SHARE, Glasso
from engine.cfgl.problem import Fit, Problem
from engine.cfgl.refit import refit_gains
from engine.execution import Tick

ENOUGH_EVIDENCE = 0.75
"""The extended BIC's choice has far fewer indirect edges. It stands if it holds this share of the
best fit's evidence, which in small real studies it does not."""

UNSHARED_PRICE = 2.0
"""Edges that are picked in each condition alone fit its noise better. In the evidence, a pair pays
this much times the share of the conditions that lack it."""

FEW_CONDITIONS = 4
"""Each condition is another chance for noise to pick a pair. An edge's price covers this many."""


@dataclass(frozen=True)
class Cell:
    """A fit's row in the grid. `edges` and `chance_edges` are summed over the conditions."""

    lambda1: float
    lambda2: float
    bic: float
    ebic: float
    evidence: float
    edges: int
    chance_edges: float
    noisy: bool
    converged: bool
    chosen: bool = False


@dataclass(frozen=True, eq=False)
class Criterion:
    """How fits are scored, given the conditions' effective sizes.

    The `problem` may be that of some genes only. `chance` always speaks of them all.
    """

    problem: Problem
    sizes: Floats
    parameters: Glasso
    chance: Chance

    @property
    def whole(self) -> bool:
        return self.problem.genes == self.chance.genes

    def cell(self, fit: Fit, tick: Tick) -> Cell:
        gain, evidence = refit_gains(
            self.problem.profiles, self.sizes, fit.precisions, lambda: tick(1)
        )
        unshared = np.count_nonzero(fit.precisions.values.any(axis=1)) - fit.edges / len(self.sizes)
        evidence -= UNSHARED_PRICE * unshared
        scores = self._bic(fit), self._ebic(fit, gain), self.empty - float(evidence)
        chance, noisy = self.noise(fit.lambda1, fit.lambda2, fit.edges)
        return Cell(fit.lambda1, fit.lambda2, *scores, fit.edges, chance, noisy, fit.converged)

    def noise(self, lambda1: float, lambda2: float, edges: float) -> tuple[float, bool]:
        """The edges that chance gives, and whether they rule out a fit with this many edges.

        Screening frees pairs for being extreme, and so adds edges on noise too. No more edges are
        therefore counted than there are candidates without it.
        """
        chance = float(self.chance.edges(lambda1, lambda2).sum())
        if not edges:
            return chance, not self.whole and chance > 1
        if self.whole and self.parameters.criterion != "evidence":
            return chance, False
        counted = edges * self.chance.genes / self.problem.genes
        counted = min(counted, self.chance.candidates(lambda1, lambda2).sum())
        return chance, bool(not counted or chance > CHANCE_SHARE * counted)

    def _bic(self, fit: Fit) -> float:
        """Σ_k n_k [tr(SΘ) − log det Θ] + Σ_values log n, of the penalised fit (Lyu et al. 2018).

        A value that conditions share counts once, with n the samples of them all.
        """
        values, bic = fit.precisions.values, float(self.sizes @ fit.losses)
        for own in values.T:
            sharing = values[own != 0] == own[own != 0, None]
            bic += float(np.log(sharing @ self.sizes) @ (1 / sharing.sum(axis=1)))
        return bic

    def _ebic(self, fit: Fit, gain: float) -> float:
        """The refit's deviance + 2·edges + 4γ·log C(candidates, pairs), after Chen and Chen 2008.

        Each edge pays Akaike's price for its value. A pair pays for having been picked from so
        many, but only once, however many conditions have it.
        """
        tried = math.comb(self.problem.genes, 2) * max(len(self.sizes) / FEW_CONDITIONS, 1)
        found = np.count_nonzero(fit.precisions.values.any(axis=1))
        search = math.lgamma(tried + 1) - math.lgamma(found + 1) - math.lgamma(tried - found + 1)
        return self.empty - gain + 2 * fit.edges + 4 * self.parameters.gamma * search

    def score(self, cell: Cell) -> float:
        return getattr(cell, self.parameters.criterion)

    @property
    def empty(self) -> float:
        """The score of networks with no edges."""
        return float(self.problem.genes * self.sizes.sum())

    def choose(self, cells: Sequence[Cell]) -> Cell:
        """The sparsest cell near the best score: converged and not noisy, if any is.

        The extended BIC has its own guard against noise, so if it saw all genes it needs no other.
        """
        converged = [cell for cell in cells if cell.converged] or cells
        usable = [cell for cell in converged if not cell.noisy] or converged
        best = min(map(self.score, usable))
        strict = min(
            converged if self.whole else usable, key=lambda cell: (cell.ebic, cell.lambda1)
        )
        enough = self.empty - strict.evidence >= ENOUGH_EVIDENCE * (self.empty - best)
        if self.parameters.criterion == "evidence" and enough and not self.parameters.near_minimum:
            return strict
        limit = best + self.parameters.near_minimum * max(self.empty - best, 0)
        near = [cell for cell in usable if self.score(cell) <= limit]
        return min(near, key=lambda cell: (cell.edges, self.score(cell), cell.lambda1))
