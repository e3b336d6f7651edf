"""Simulated data, with the networks that they were drawn from."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.execution import one_blas_thread
from engine.records import record
from engine.simulate.designs import DESIGNS
from engine.simulate.parameters import Scenario

LEVELS = ("branch", "condition")


@record
class Simulation:
    """`expression` (genes × samples) and its `sheet`, whose columns `by` name the conditions.

    `precisions` holds each leaf's true precision matrix, in the order of the genes, scaled so that
    its inverse is a correlation matrix. An inner node is a mixture, and has no true network.
    """

    expression: pd.DataFrame
    sheet: pd.DataFrame
    by: tuple[str, ...]
    precisions: dict[str, Floats]

    @cached_property
    def truth(self) -> pd.DataFrame:
        """The true edges: `network`, `gene_a`, `gene_b` and `partial_correlation`."""
        genes, tables = self.expression.index, []
        for name in self.precisions:
            partial = self.partial_correlations(name)
            a, b = np.nonzero(np.triu(partial))
            ends = {"network": name, "gene_a": genes[a], "gene_b": genes[b]}
            tables.append(pd.DataFrame(ends).assign(partial_correlation=partial[a, b]))
        return pd.concat(tables, ignore_index=True)

    def partial_correlations(self, name: str) -> Floats:
        """A leaf's true partial correlations (genes × genes), with a zero diagonal."""
        precision = self.precisions[name]
        scale = np.sqrt(np.diag(precision))
        partial = -precision / np.outer(scale, scale)
        np.fill_diagonal(partial, 0.0)
        return partial

    def dataset(self, **settings: Any) -> Dataset:
        """The prepared data. `settings` are those of `Preparation`."""
        settings.setdefault("by", self.by)
        return prepare(self.expression, self.sheet, Preparation.build(**settings))


def simulate(scenario: Scenario) -> Simulation:
    """Draw the scenario's networks, then Gaussian samples of unit variance from each.

    The networks do not depend on the sample sizes.
    """
    rng = np.random.default_rng(scenario.seed)
    with one_blas_thread():
        drawn = DESIGNS[scenario.design](scenario, rng)
        sizes = [scenario.samples] * (len(drawn) - 1) + [scenario.last_samples or scenario.samples]
        precisions, values, paths = {}, [], []
        for (path, precision), size in zip(drawn.items(), sizes, strict=True):
            covariance = np.linalg.inv(precision)
            spread = np.sqrt(np.diag(covariance))
            precisions[path[-1]] = precision * np.outer(spread, spread)
            noise = rng.standard_normal((len(precision), size))
            values.append(np.linalg.cholesky(covariance) @ noise / spread[:, None])
            paths += [path] * size
    by = LEVELS[-len(paths[0]) :]
    samples = pd.Index([f"S{number:05}" for number in range(1, len(paths) + 1)], name="sample")
    genes = pd.Index([f"G{number:03}" for number in range(1, len(values[0]) + 1)], name="gene")
    expression = pd.DataFrame(np.hstack(values), index=genes, columns=samples)
    return Simulation(expression, pd.DataFrame(paths, index=samples, columns=by), by, precisions)
