"""What the server's processes load, keep and may open."""

import gc
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

import engine
from dashboard.jobs.job import Job
from dashboard.jobs.pool import Pool
from dashboard.serving.server import OPEN_FILES
from dashboard.startup import ARROW_ALLOCATOR
from tests.driver import CONDNET, Server
from tests.server import tasks
from tests.server.tasks import PATIENCE, marks, until


@pytest.mark.parametrize("method", ["shine", "joint"])
def test_a_run_leaves_no_chain_behind(method):
    def generators():
        gc.collect()
        return sum(type(thing) is np.random.Generator for thing in gc.get_objects())

    dataset = engine.demo(top_genes=30)
    engine.learn(dataset, method)
    before = generators()
    engine.learn(dataset, method)
    assert generators() <= before


@pytest.fixture
def fatal_matplotlib(tmp_path, monkeypatch):
    """A new process that imports matplotlib dies."""
    (tmp_path / "matplotlib.py").write_text("import os; os._exit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("fatal_matplotlib")
def test_a_worker_starts_small_and_frees_what_its_job_left(workspace, tmp_path):
    with closing(Pool(workspace.root)) as pool:
        job = pool.submit(Job("ana", "", tasks.litter, (tmp_path,)))
        assert job.ended.wait(PATIENCE)
        assert job.state == "done"
        until(lambda: marks(tmp_path, "freed"))


@pytest.mark.skipif(sys.platform != "linux", reason="It reads a running process's limits")
@pytest.mark.usefixtures("fatal_matplotlib")
def test_a_server_starts_small_and_may_open_enough_files(workspace, monkeypatch):
    monkeypatch.delenv(ARROW_ALLOCATOR, raising=False)
    as_on_a_mac = ["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *CONDNET]
    with Server(workspace.root, command=as_on_a_mac) as server:
        process = psutil.Process(server.process.pid)
        assert process.rlimit(psutil.RLIMIT_NOFILE)[0] == OPEN_FILES
        until(lambda: [p for p in process.children() if p.environ().get(ARROW_ALLOCATOR)])
