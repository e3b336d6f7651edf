"""A real scheduler with two worker processes, on loopback; and runs that resume."""

import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest

import engine
from dashboard.cli import main
from dashboard.jobs.job import Job
from dashboard.jobs.pool import Pool
from engine import bundled, cluster
from engine.cluster import Cluster
from engine.execution import Cancelled, Context
from engine.messages import InputError
from engine.packing import Packer
from engine.resuming import TaskFolder, resuming
from tests.driver import CHECKOUT
from tests.server import tasks
from tests.server.tasks import PATIENCE, mark, marks, until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WORKER = ["--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
LEARN = ["learn", str(bundled.DEMO_EXPRESSION), "--top-genes", "150"]


class Dask:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        self.scheduler = self.start("scheduler", "--port", "0")
        log = folder / "log"
        self.address = until(lambda: re.search(r"Scheduler at: +(\S+)", log.read_text()))[1]

    def start(self, role, *words):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words, *LOOPBACK]
        settings = {"PYTHONPATH": str(CHECKOUT), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, stderr=log, env=os.environ | settings | {"OPENBLAS_NUM_THREADS": "2"}
            )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def staff(self, size=2):
        """Replace the workers that were killed, once the scheduler has missed them."""
        with Cluster(self.address) as connected:
            until(lambda: connected.threads == len(self.workers))
            while len(self.workers) < size:
                self.workers.append(self.start("worker", self.address, *WORKER))
            until(lambda: connected.threads == size)
        return self

    def kill(self, pid):
        [worker] = [worker for worker in self.workers if worker.pid == pid]
        worker.kill()
        self.workers.remove(worker)


@pytest.fixture(scope="module", autouse=True)
def patient_connections():
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(cluster, "CONNECT_SECONDS", PATIENCE)
        yield


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def dask(shared):
    return shared.staff()


@pytest.fixture
def executor(dask):
    with Cluster(dask.address) as connected:
        yield connected


def test_learn_writes_the_same_edges_on_a_cluster(dask, tmp_path):
    assert main([*LEARN, "--out", str(tmp_path / "here")]) == 0
    assert main([*LEARN, "--out", str(tmp_path / "there"), "--scheduler", dask.address]) == 0
    here, there = (engine.load(tmp_path / name).edges() for name in ("here", "there"))
    assert len(here) > 100
    assert there.equals(here)
    assert {path.name for path in tmp_path.iterdir()} == {"here", "there"}


def test_workers_keep_blas_to_one_thread_and_get_a_shared_array_once(executor):
    context, array = Context(executor), np.arange(100_000.0)
    assert context.map(tasks.blas_threads, [0, 1]) == [{1}, {1}]
    sums = context.map(tasks.total, [(array, number) for number in range(4)])
    assert sums == [array.sum() + number for number in range(4)]
    [sent] = executor._arrays.values()
    context.map(tasks.total, [(array.copy(), 0)])
    assert list(executor._arrays.values()) == [sent]


def test_progress_arrives_and_a_cancel_stops_a_running_task(executor, tmp_path):
    def cancel_half_way(progress):
        if progress.fraction == 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        Context(executor, cancel_half_way).map(tasks.step, [(tmp_path, 1)])
    assert until(lambda: marks(tmp_path, "left-1")) == marks(tmp_path, "began-1")


def test_the_server_sends_long_jobs_to_the_cluster(dask, workspace, tmp_path):
    mark(tmp_path, "go")
    with closing(Pool(workspace.root, scheduler=dask.address)) as pool:
        job = pool.submit(Job("ana", "", tasks.steps, (tmp_path,)))
        assert job.ended.wait(PATIENCE)
    assert job.value == [10, 11]
    assert dask.address in psutil.Process(marks(tmp_path, "began-0")[0]).cmdline()


def test_grid_cells_and_subsamples_are_the_same_though_a_worker_is_killed(dask, executor):
    dataset, settings = engine.demo(top_genes=40), {"subsamples": 6}

    def kill_one_in_the_grid(progress):
        if progress.partial and progress.partial["cells"] and len(dask.workers) == 2:
            dask.kill(dask.workers[0].pid)

    there = engine.learn(
        dataset, "cfgl", context=Context(executor, kill_one_in_the_grid), **settings
    )
    here = engine.learn(dataset, "cfgl", **settings)
    until(lambda: executor.threads == 1)
    assert len(here.edges()) > 10
    assert there.edges().equals(here.edges())


def test_the_task_of_a_killed_worker_runs_again(dask, executor, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        values = thread.submit(Context(executor).map, tasks.step, [(tmp_path, 1)])
        dask.kill(until(lambda: marks(tmp_path, "began-1"))[0])
        until(lambda: len(set(marks(tmp_path, "began-1"))) == 2)
        mark(tmp_path, "go")
        assert values.result(PATIENCE) == [11]


def test_a_scheduler_that_dies_fails_the_run_clearly(tmp_path):
    with ExitStack() as stack:
        dask = Dask(tmp_path, stack).staff(1)
        executor = stack.enter_context(Cluster(dask.address))
        thread = stack.enter_context(ThreadPoolExecutor(1))
        values = thread.submit(Context(executor).map, tasks.step, [(tmp_path, 1)])
        until(lambda: marks(tmp_path, "began-1"))
        dask.scheduler.kill()
        with pytest.raises(InputError, match="dropped this run"):
            values.result(PATIENCE)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        assert main([*LEARN, "--out", str(tmp_path / "run"), "--scheduler", address]) == 1
    assert f"No Dask scheduler answers at '{address}'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_an_interrupted_command_goes_on_from_its_finished_tasks(tmp_path, monkeypatch, capsys):
    words = [*LEARN, "--out", str(tmp_path / "run")]

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("engine.results.storage.save", interrupt)
        assert main(words) == 130
    monkeypatch.setattr("engine.mcmc.shine.sample", lambda *_, **__: pytest.fail("It ran again."))
    assert main(words) == 0
    assert "Going on from the finished tasks" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize("method", ["shine", "cfgl"])
def test_a_resumed_run_equals_a_whole_one_and_other_data_reuse_nothing(method):
    dataset, finished = engine.demo(top_genes=40), {}

    def learn(data):
        with resuming(finished) as executor:
            return engine.learn(data, method, context=Context(executor)).edges()

    whole, tasks_ = learn(dataset), list(finished)
    for key in tasks_[len(tasks_) // 2 :]:
        del finished[key]
    assert learn(dataset).equals(whole)
    assert set(finished) == set(tasks_)
    other = engine.demo(top_genes=41)
    assert learn(other).equals(engine.learn(other, method).edges())


def test_a_damaged_task_file_counts_as_unfinished(tmp_path):
    finished = TaskFolder(tmp_path)
    finished["key"] = np.ones(3)
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes().replace(b"numpy", b"nompy"))
    assert finished.get("key") is None


def test_a_packed_task_is_the_same_in_every_process():
    task = "({'a', 'b', 'c', 'd'}, np.arange(10_000.0), Extension(mp=0.5, keep_unassigned=True))"
    script = (
        "import numpy as np; from engine.modules.parameters import Extension;"
        f"from engine.packing import Packer; print(Packer().pack({task}).body)"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=CHECKOUT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(printed) == 1
    names, array = Packer().pack((frozenset("ab"), np.ones(10_000))).unpack()
    assert (names, array.sum()) == (frozenset("ab"), 10_000)
