import numpy as np
import pandas as pd
import pytest

from engine.data.parameters import Preparation
from engine.data.preparation import prepare


@pytest.fixture(scope="session")
def grouped():
    """Make a dataset of samples × genes, whose rows fall in groups of the given sizes."""

    def make(values, **sizes):
        samples = [f"s{number:04}" for number in range(len(values))]
        genes = [f"g{number:03}" for number in range(values.shape[1])]
        sheet = pd.DataFrame({"group": np.repeat(list(sizes), list(sizes.values()))}, samples)
        as_given = Preparation(by=("group",), transform="none")
        return prepare(pd.DataFrame(values.T, genes, samples), sheet, as_given)

    return make


@pytest.fixture(scope="session")
def chain_data():
    """Make samples × genes in which each gene depends on the one before it alone."""

    def make(samples, genes, strength=0.7, seed=0):
        values = np.random.default_rng(seed).standard_normal((samples, genes))
        slopes = np.broadcast_to(strength, genes - 1)
        for gene, slope in enumerate(slopes, start=1):
            values[:, gene] = slope * values[:, gene - 1] + np.sqrt(1 - slope**2) * values[:, gene]
        return values

    return make
