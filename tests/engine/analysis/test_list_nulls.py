"""The calibration suite's checks of lists of genes, each on many random lists."""

import numpy as np
import pytest

import engine
from benchmarks.calibration import CHECKS


@pytest.fixture(scope="module")
def run():
    return engine.learn(engine.demo(top_genes=400))


@pytest.mark.parametrize("name", ["module pathways", "community pathways", "disease", "near genes"])
def test_lists_are_found_only_where_they_belong(run, name):
    check, random = CHECKS[name], np.random.default_rng(0)
    assert check.findings(run, None) > check.most
    assert sum(check.findings(run, random) > check.most for _ in range(20)) <= 3
