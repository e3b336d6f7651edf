import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from dashboard.store.workspace import ADMINISTRATOR, Workspace
from tests.driver import Server, Tab, chromium, find_chromium


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        pytest.skip("Browser tests need Chromium: put it on the PATH, or name it in CHROMIUM.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("server") / "workspace") as opened:
        yield opened


@pytest.fixture(scope="session")
def store(workspace):
    """Put a result where the shared server finds it, and give its id."""
    return lambda result, name="Stored": workspace.import_run(result, name, ADMINISTRATOR).id


@pytest.fixture(scope="session")
def run(store, shine):
    """The id of a SHINE run on 150 of the demo's genes."""
    return store(shine, "Small SHINE")


@pytest.fixture(scope="session")
def server(browser, workspace, run):
    command = [sys.executable, Path(__file__).with_name("delayed.py")]
    environment = os.environ | {"HOLD": str(workspace.root.with_name("hold"))}
    with Server(workspace.root, command=command, env=environment) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def delayed(workspace):
    """No run or step of the shared server ends inside this block."""

    @contextmanager
    def holding():
        (hold := workspace.root.with_name("hold")).touch()
        try:
            yield
        finally:
            hold.unlink()

    return holding


@pytest.fixture
def tab(browser, server):
    with Tab(browser, server.link) as opened:
        yield opened
