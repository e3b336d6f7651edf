"""Search λ1 × λ2: each λ2 walks down a ladder of λ1, until its scores show that it cannot win."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from engine.arrays import Ints
from engine.cfgl.batches import map_fits
from engine.cfgl.criteria import Cell, Criterion
from engine.cfgl.parameters import GRID_GENES, LEAST_LAMBDA1
from engine.cfgl.problem import Fit, Problem
from engine.cfgl.solver import ROUGH_TOLERANCE, solve
from engine.execution import Context, Tick

LADDER = (
    *(1.25**power for power in range(20, 0, -1)),
    *(0.92**power for power in range(9)),
    *(0.44 * 0.8**power for power in range(28)),
)
"""The values of λ1. They are closest where small conditions go from no edges to noise."""

STRETCHES = 10

NOISE_SHARE = 0.25
"""The ladder ends at this share of sqrt(log p / n), deep in the noise of a correlation."""

PULLS = (0, 0.03, 0.1, 0.3, 1)
"""The values of (K − 1)·λ2, which is how hard all other conditions pull at one."""


@dataclass(frozen=True)
class Axes:
    """The penalties on offer: λ1 falling, and λ2 rising."""

    lambda1: tuple[float, ...]
    lambda2: tuple[float, ...]

    @classmethod
    def of(
        cls, problem: Problem, samples: float, lambda1: float | None, lambda2: float | None
    ) -> "Axes":
        """A given penalty is its axis' only value. The ladder starts where there is no edge."""
        rungs = [*map(_rounded, LADDER)]
        top = min(rung for rung in rungs if rung >= problem.weights.max())
        bottom = min(
            top, max(NOISE_SHARE * np.sqrt(np.log(problem.genes) / samples), LEAST_LAMBDA1)
        )
        others = max(len(problem.weights) - 1, 1)
        return cls(
            tuple(rung for rung in rungs if bottom <= rung <= top)
            if lambda1 is None
            else (lambda1,),
            tuple(_rounded(pull / others) for pull in PULLS) if lambda2 is None else (lambda2,),
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells that were fitted, and the rough fit of the one that the criterion chose."""

    axes: Axes
    cells: list[Cell]
    chosen: Fit


def grid_genes(modules: Ints) -> Ints:
    """The genes that choose the penalties: all of a few, or else stretches along the modules.

    Genes drawn at random would leave most of their neighbours behind.
    """
    stretches = np.array_split(np.argsort(modules, kind="stable"), STRETCHES)
    return np.sort(np.concatenate([own[: GRID_GENES // STRETCHES] for own in stretches]))


def search(criterion: Criterion, axes: Axes, context: Context, keep: Callable[[Fit], None]) -> Grid:
    """Fit a row of λ2 at a time, in parallel, each from the cell above. `keep` gets every fit.

    No cell starts from anything else, so neither threads nor a cache can change the outcome.
    """
    cells: list[Cell] = []
    fits: dict[Cell, Fit] = {}
    above: dict[float, Fit | None] = dict.fromkeys(axes.lambda2)
    for lambda1, step in context.each(axes.lambda1):
        step.report(0, _partial(criterion, axes, cells))
        if not above:
            break
        tasks = [(criterion, lambda1, lambda2, start) for lambda2, start in above.items()]
        for fit, cell in map_fits(_fit_cell, tasks, criterion.problem, step):
            keep(fit)
            cells.append(cell)
            above[fit.lambda2] = fits[cell] = fit
        above = {at: fit for at, fit in above.items() if _may_win(at, cells, criterion)}
    context.report(1, _partial(criterion, axes, cells))
    return Grid(axes, cells, fits[criterion.choose(cells)])


def _may_win(lambda2: float, cells: Sequence[Cell], criterion: Criterion) -> bool:
    """Whether a lower λ1 may still give the best score at this λ2.

    The score may rise before it falls: the BIC charges an edge in full while its value is still
    shrunk to nearly 0, and the extended BIC charges the first pairs most. A column therefore goes
    on while it is sparse, which is also cheap.
    """
    column = [cell for cell in cells if cell.lambda2 == lambda2]
    if not column[-1].converged or (column[-1].noisy and column[-1].chance_edges > 1):
        return False
    if len(column) < 2 or column[-1].edges < 2 * criterion.problem.genes * len(criterion.sizes):
        return True
    return criterion.score(column[-1]) < criterion.score(column[-2])


def _fit_cell(task: tuple[Criterion, float, float, Fit | None], tick: Tick) -> tuple[Fit, Cell]:
    criterion, lambda1, lambda2, start = task
    fit = solve(
        criterion.problem, lambda1, lambda2, start=start, tolerance=ROUGH_TOLERANCE, tick=tick
    )
    return fit, criterion.cell(fit, tick)


def _partial(criterion: Criterion, axes: Axes, cells: Sequence[Cell]) -> dict[str, object]:
    return {**criterion.parameters.grid_of([*map(asdict, cells)], axes.lambda1, axes.lambda2)}


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
