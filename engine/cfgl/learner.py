"""The learners of CFGL, FGL and the graphical lasso: screen, choose penalties, fit, subsample."""

from dataclasses import replace
from typing import NotRequired

import numpy as np
import pandas as pd

from engine.cfgl import report
from engine.cfgl.conditions import choose_conditions, condition_weights, unused_samples
from engine.cfgl.cost import estimate
from engine.cfgl.criteria import Cell, Criterion
from engine.cfgl.grid import Axes, Grid, grid_genes, search
from engine.cfgl.marginal import Chance
from engine.cfgl.parameters import CRITERIA, Cfgl, Fgl, Glasso
from engine.cfgl.problem import Fit, Problem
from engine.cfgl.screening import screen
from engine.cfgl.solver import TOLERANCE, solve
from engine.cfgl.stability import check_units, subsample
from engine.cfgl.warm_starts import EarlierFits
from engine.data.dataset import Dataset
from engine.execution import Context, Tick, fingerprint, one_blas_thread
from engine.modules.detection import find_modules
from engine.results.result import Diagnostics, Result

METHOD_NAMES = {Cfgl: "cfgl", Fgl: "fgl", Glasso: "glasso"}


class LassoDiagnostics(Diagnostics):
    """The penalties in use, the fit's scores, and how exactly it was solved."""

    lambda1: float
    lambda2: float
    bic: float
    ebic: float
    objective: float
    duality_gap: float
    tolerance: float
    sweeps: int
    free_pairs: int
    false_edges_bound: NotRequired[float]


def learn(dataset: Dataset, parameters: Glasso, context: Context) -> Result:
    """Learn one network for each condition. The type of `parameters` picks the method."""
    conditions = choose_conditions(dataset, parameters)
    if parameters.subsamples:
        check_units(dataset, conditions)
    names, notes = [c.name for c in conditions], unused_samples(dataset, conditions)
    cost = estimate(dataset, parameters)
    screening, fitting, subsampling = cost.parts(context)

    fusion = screen(dataset, conditions, parameters, screening, notes)
    fitting.report(0)
    weights = condition_weights(conditions, parameters)
    with one_blas_thread():
        problem = Problem.of([dataset.standardised(c) for c in conditions], weights, fusion)
    sizes = np.array([dataset.effective_size(c) for c in conditions], dtype=float)
    criterion = Criterion(problem, sizes, parameters, Chance.of(problem, sizes, parameters.seed))
    earlier = EarlierFits(context.cache, fingerprint(dataset.key, names, weights, fusion.key))
    fit, grid = _fit(criterion, dataset, earlier, fitting.part(0, 0.95))

    [cell] = fitting.part(0.95, 1).map(_cell, [(criterion, fit)])
    diagnostics: LassoDiagnostics = {
        "lambda1": fit.lambda1,
        "lambda2": fit.lambda2,
        "bic": cell.bic,
        "ebic": cell.ebic,
        "score": criterion.score(cell),
        "score_name": f"{CRITERIA[parameters.criterion]} (lower is better)",
        "objective": fit.objective,
        "duality_gap": fit.gap,
        "tolerance": fit.tolerance,
        "sweeps": fit.sweeps,
        "converged": fit.converged,
        "free_pairs": fusion.free_pairs,
    }
    notes += report.fit_notes(fit, grid)
    tables = {"grid": _table(grid, fit, cell)} if grid else {}

    if parameters.subsamples:
        stability = subsample(dataset, conditions, problem, fit, parameters, subsampling)
        networks = report.stable_networks(fit, stability, names)
        diagnostics["false_edges_bound"] = float(stability.false_edges().sum())
        diagnostics["converged"] = fit.converged and not stability.unconverged
        notes += report.stability_notes(stability, names)
    else:
        networks = report.networks(fit, names, criterion.chance.edges(fit.lambda1, fit.lambda2))
    return Result(
        METHOD_NAMES[type(parameters)],
        parameters,
        dataset,
        networks,
        diagnostics=diagnostics,
        tables=tables,
        notes=tuple(notes),
    )


def _fit(
    criterion: Criterion, dataset: Dataset, earlier: EarlierFits, context: Context
) -> tuple[Fit, Grid | None]:
    """Fit exactly, at the given penalties or at those that a grid chooses."""
    problem, parameters = criterion.problem, criterion.parameters

    def exactly(lambda1: float, lambda2: float, start: Fit | None, context: Context) -> Fit:
        [fit] = context.map(_solve, [(problem, lambda1, lambda2, start)])
        earlier.keep(fit)
        return fit

    lambda1, lambda2 = parameters.penalties(len(problem.weights))
    if lambda1 is not None and lambda2 is not None:
        near = earlier.nearest(lambda1, lambda2)
        if near and (near.lambda1, near.lambda2) == (lambda1, lambda2) and near.gap <= TOLERANCE:
            return near, None
        return exactly(lambda1, lambda2, near, context), None

    axes = Axes.of(problem, float(criterion.sizes.mean()), lambda1, lambda2)
    genes = grid_genes(find_modules(dataset, parameters, context.part(0, 0)).labels)
    part = replace(criterion, problem=problem.among(genes))
    keep, share = (earlier.keep, 0.9) if part.whole else (lambda _: None, 0.4)
    choice = (parameters.criterion, parameters.gamma, parameters.near_minimum, parameters.seed)
    grid = context.cached(
        ("grid", earlier.problem, genes, axes, choice),
        lambda: search(part, axes, context.part(0, share), keep),
    )
    chosen, rest = grid.chosen, context.part(share, 1)
    if part.whole:
        return exactly(chosen.lambda1, chosen.lambda2, chosen, rest), grid
    # All genes hold more chance edges than some. If they are too many, go back up the ladder.
    for rung in axes.lambda1[axes.lambda1.index(chosen.lambda1) :: -1]:
        fit = exactly(rung, chosen.lambda2, None, rest)
        if not criterion.noise(rung, chosen.lambda2, fit.edges)[1]:
            break
    return fit, grid


def _solve(task: tuple[Problem, float, float, Fit | None], tick: Tick) -> Fit:
    problem, lambda1, lambda2, start = task
    return solve(problem, lambda1, lambda2, start=start, tick=tick)


def _cell(task: tuple[Criterion, Fit], tick: Tick) -> Cell:
    criterion, fit = task
    return criterion.cell(fit, tick)


def _table(grid: Grid, fit: Fit, exact: Cell) -> pd.DataFrame:
    """The grid's cells. The exact fit replaces the rough one, if both are of the same genes."""
    [rough] = (c for c in grid.cells if (c.lambda1, c.lambda2) == (fit.lambda1, fit.lambda2))
    chosen = replace(exact if grid.chosen.genes == fit.genes else rough, chosen=True)
    return pd.DataFrame([chosen if cell is rough else cell for cell in grid.cells])
