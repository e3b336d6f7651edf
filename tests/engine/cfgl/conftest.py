from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.data.parameters import Preparation
from engine.data.preparation import prepare


@pytest.fixture(scope="session")
def from_r():
    """The matrices that tests/oracles/cfgl.R wrote, by name."""
    path = Path(__file__).parents[2] / "oracles" / "cfgl.tsv"
    table = pd.read_csv(path, sep="\t", header=None, index_col=0)
    return {name: np.ascontiguousarray(rows) for name, rows in table.groupby(level=0)}


@pytest.fixture(scope="session")
def dataset_of():
    """Make a dataset from each condition's samples × genes, which keep their order."""

    def make(*blocks, **settings):
        values = np.vstack(blocks)
        samples = [f"s{number:04}" for number in range(len(values))]
        genes = [f"g{number:03}" for number in range(values.shape[1])]
        labels = np.repeat([f"c{k:02}" for k in range(len(blocks))], [len(b) for b in blocks])
        patients = np.concatenate([np.arange(len(block)) for block in blocks])
        sheet = pd.DataFrame({"group": labels, "patient": patients}, index=samples)
        expression = pd.DataFrame(values.T, index=genes, columns=samples)
        return prepare(expression, sheet, Preparation(by=("group",), **settings))

    return make


@pytest.fixture(scope="session")
def chains():
    """Draw samples × genes in which each gene has the given correlation with the one before."""

    def draw(random, samples, strengths):
        values = random.normal(size=(samples, len(strengths) + 1))
        for gene, strength in enumerate(strengths):
            values[:, gene + 1] *= np.sqrt(1 - strength**2)
            values[:, gene + 1] += strength * values[:, gene]
        return values

    return draw
