"""From fits to what the user reads: networks and notes."""

import math
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.cfgl.grid import Grid
from engine.cfgl.problem import Fit
from engine.cfgl.stability import Stability, by_pair
from engine.messages import Advice, Note, count
from engine.results.result import Network, edge_table


def networks(fit: Fit, names: Sequence[str], chance: Floats) -> dict[str, Network]:
    a, b = fit.precisions.a, fit.precisions.b
    return {
        name: Network(
            edge_table(a[own != 0], b[own != 0], own[own != 0]), {"chance_edges": float(edges)}
        )
        for name, own, edges in zip(
            names, fit.precisions.partial_correlations().T, chance, strict=True
        )
    }


def stable_networks(fit: Fit, stability: Stability, names: Sequence[str]) -> dict[str, Network]:
    """The stable edges, and as uncalled pairs the fit's other edges.

    A stable edge that the fit lacks takes its mean partial correlation in the subsamples.
    """
    whole, stable = by_pair(fit), {}
    for k, name in enumerate(names):
        own, found, strength = (
            table[[k]] for table in (whole, stability.found, stability.strength)
        )
        recurring = found.indices[found.data / stability.subsamples > stability.threshold]
        pairs = np.union1d(own.indices, recurring)
        fitted, times, total = (row[:, pairs].toarray()[0] for row in (own, found, strength))
        table = edge_table(
            *np.divmod(pairs, stability.genes),
            np.where(fitted != 0, fitted, total / np.maximum(times, 1)),
            called=np.isin(pairs, recurring),
            frequency=times / stability.subsamples,
        )
        stable[name] = Network(table, {"false_edges_bound": float(stability.false_edges()[k])})
    return stable


def fit_notes(fit: Fit, grid: Grid | None) -> list[Note]:
    notes = _grid_notes(fit, grid) if grid else []
    if not fit.converged:
        text = (
            f"The fit did not converge: after {count(fit.sweeps, 'sweep')} its duality gap is "
            f"{fit.gap:.1g}, above {fit.tolerance:g}. Its edges are unreliable; raise λ1"
        )
        notes.append(Note(text, (), True, _penalty(1, min(1.5 * fit.lambda1, 1))))
    return notes


def _penalty(which: int, value: float) -> Advice:
    return Advice(f"Learn with λ{which} = {value:.2g}", f"lambda{which}", float(f"{value:.2g}"))


def _grid_notes(fit: Fit, grid: Grid) -> list[Note]:
    notes, axes = [], grid.axes
    if (used := grid.chosen.genes) < fit.genes:
        text = f"The penalties were chosen on {used:,} genes, whose edges and scores the grid shows"
        notes.append(Note(text))
    if failed := [cell for cell in grid.cells if not cell.converged]:
        text = f"{count(len(failed), 'fit')} of the grid did not converge, and could not be chosen"
        places = tuple(f"λ1 = {cell.lambda1:g} with λ2 = {cell.lambda2:g}" for cell in failed)
        notes.append(Note(text, places, caution=True))
    if not fit.edges:
        text = "No edge improves the score enough, so the networks are empty"
        text += ". Set a lower λ1 by hand to see the strongest candidates"
        return [*notes, Note(text, advice=_penalty(1, 0.7 * fit.lambda1))]
    if len(axes.lambda1) > 1 and fit.lambda1 == axes.lambda1[-1]:
        text = (
            f"The best λ1, {fit.lambda1:g}, is at the grid's border: a lower one may score better"
        )
        notes.append(Note(text, (), True, _penalty(1, 0.7 * fit.lambda1)))
    if len(axes.lambda2) > 1 and fit.lambda2 == axes.lambda2[-1]:
        text = (
            f"The best λ2, {fit.lambda2:g}, is at the grid's border, where the conditions share "
            "nearly every edge that is not free to differ. Lower it to let them differ more"
        )
        notes.append(Note(text, advice=_penalty(2, fit.lambda2 / 2)))
    return notes


def stability_notes(stability: Stability, names: Sequence[str]) -> list[Note]:
    bounds = zip(names, stability.false_edges(), strict=True)
    text = (
        f"Kept the edges found in over {100 * stability.threshold:g}% of "
        f"{count(stability.subsamples, 'half-sample')}. False edges expected, at most"
    )
    notes = [Note(text, tuple(f"{name}: {math.ceil(bound):,}" for name, bound in bounds))]
    if stability.unconverged:
        text = (
            f"The fit did not converge on {count(stability.unconverged, 'half-sample')}; raise λ1"
        )
        notes.append(Note(text, caution=True))
    return notes
