import os

import pandas as pd
import pytest
from hypothesis import settings

import engine
from engine import bundled
from engine.data.parameters import Preparation
from engine.data.preparation import prepare

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_tables():
    """The demo's expression (genes × samples) and sheet."""
    return tuple(
        pd.read_csv(path, sep="\t", index_col=0)
        for path in (bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
    )


@pytest.fixture(scope="session")
def demo(demo_tables):
    return prepare(*demo_tables, Preparation(by=bundled.DEMO_LEVELS))


@pytest.fixture(scope="session")
def small_demo(demo_tables):
    return prepare(*demo_tables, Preparation(by=bundled.DEMO_LEVELS, top_genes=150))


@pytest.fixture(scope="session")
def shine(small_demo):
    """SHINE at its defaults, on 150 of the demo's genes."""
    return engine.learn(small_demo, "shine")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything installed, so nothing may be skipped there."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None
