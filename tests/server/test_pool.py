"""Real worker processes, and what can go wrong with them."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import psutil
import pytest

from dashboard.jobs import pool as pool_module, process
from dashboard.jobs.analyses import SMALL_BYTES, Call, Stored, value_of
from dashboard.jobs.job import Job
from dashboard.jobs.pool import Pool
from dashboard.jobs.process import WorkerProcess
from dashboard.limits import GIGABYTE, Limits
from dashboard.store.workspace import Workspace
from tests.server import tasks
from tests.server.tasks import PATIENCE, mark, marks, until


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("pool")) as opened:
        yield opened


@pytest.fixture(scope="module")
def pool(shared):
    with closing(Pool(shared.root, limits=Limits(memory=GIGABYTE, each=50))) as running:
        yield running


def start(pool, task, *arguments, owner="ana", **options):
    return pool.submit(Job(owner, task.__name__, task, arguments, **options))


def ended(job):
    assert job.ended.wait(PATIENCE)
    return job


def half_done(job, folder):
    """Wait until step 0 is kept and step 1 is under way."""
    until(lambda: marks(folder, "began-1") and job.progress.fraction >= 0.75)


def test_a_step_passes_runs_and_anothers_slow_analyses(pool, tmp_path):
    (other := tmp_path / "other").mkdir()
    long, waiting = start(pool, tasks.steps, tmp_path), start(pool, tasks.echo, 1)
    slow, more = (start(pool, tasks.steps, other, owner="ben", kind="analysis") for _ in range(2))
    half_done(slow, other)
    assert ended(start(pool, tasks.echo, 2, owner="cy", kind="step")).value == 2
    assert (long.state, pool.place(waiting), slow.ended.is_set()) == ("running", 1, False)
    mark(tmp_path, "go"), mark(other, "go")
    assert [ended(job).value for job in (long, waiting, more)] == [[10, 11], 1, [10, 11]]


def test_a_job_goes_on_from_its_finished_tasks_when_its_worker_is_killed(pool, tmp_path):
    job = start(pool, tasks.steps, tmp_path)
    half_done(job, tmp_path)
    psutil.Process(marks(tmp_path, "began-1")[0]).kill()
    until(lambda: len(marks(tmp_path, "began-1")) == 2)
    mark(tmp_path, "go")
    assert ended(job).value == [10, 11]
    assert len(marks(tmp_path, "began-0")) == 1


def test_identical_requests_do_the_work_once(pool, tmp_path):
    first, again, others = (
        start(pool, tasks.shared_stage, tmp_path, owner=owner, kind="step", work="same")
        for owner in ("ana", "ana", "ben")
    )
    assert again is first
    half_done(first, tmp_path)
    assert others.state == "queued"
    mark(tmp_path, "go")
    assert ended(first).value == ended(others).value == [10, 11]
    assert len(marks(tmp_path, "computed")) == 1


@pytest.mark.parametrize(
    ("step", "in_worker"), [("none", False), ("map", True), ("cached", True), ("report", True)]
)
def test_the_web_process_leaves_long_work_to_a_worker(pool, shared, monkeypatch, step, in_worker):
    monkeypatch.setattr("dashboard.jobs.analyses.PATIENCE_SECONDS", PATIENCE)
    call = Call(tasks.whose, {"step": step})
    assert (value_of(call, pool, shared.stages, "ana") != os.getpid()) == in_worker
    assert value_of(call, None, shared.stages, "ben") == value_of(call, pool, shared.stages, "ana")


def test_a_large_input_goes_straight_to_a_worker(pool, shared, monkeypatch, tmp_path):
    monkeypatch.setattr("dashboard.jobs.analyses.PATIENCE_SECONDS", PATIENCE)
    (large := tmp_path / "list.txt").write_text("none".ljust(SMALL_BYTES + 1))
    call = Call(tasks.whose, {"step": Stored(Path.read_text, large)})
    assert value_of(call, pool, shared.stages, "ana") != os.getpid()


def test_a_cancel_at_any_moment_ends_that_job_and_no_other(pool, shared, tmp_path):
    chance = random.Random(0)
    for number in range(30):
        kind = chance.choice(["run", "analysis"])
        doomed = start(pool, tasks.steps, tmp_path, kind=kind)
        racing, spared = (start(pool, tasks.echo, number, kind=kind) for _ in range(2))
        for job in (doomed, racing):
            time.sleep(chance.choice([0, 0.001, 0.02]))
            pool.cancel(job)
        assert (doomed.state, ended(spared).value) == ("cancelled", number)
        assert (racing.state, racing.value) in [("cancelled", None), ("done", number)]
    until(lambda: pool.health() == {"workers": 3, "running": 0, "waiting": 0})
    assert not list((shared.root / "jobs").iterdir())


def test_a_step_replaces_its_owners_earlier_one(pool, tmp_path):
    old = start(pool, tasks.steps, tmp_path, kind="step")
    others = start(pool, tasks.echo, 1, owner="ben", kind="step")
    new = start(pool, tasks.echo, 2, kind="step")
    assert (old.state, ended(others).value, ended(new).value) == ("cancelled", 1, 2)


def test_a_panels_job_is_dropped_once_no_page_asks_for_it(pool):
    asked = time.monotonic() - pool_module.FORGOTTEN_SECONDS - 1
    job = start(pool, tasks.echo, 1, kind="analysis", asked=asked)
    assert ended(job).state == "cancelled"


@pytest.mark.parametrize(
    ("task", "arguments"), [(tasks.fail, ()), (tasks.unsendable, ()), (tasks.echo, (lambda: 0,))]
)
def test_a_bug_fails_its_job_and_keeps_the_details_for_the_log(pool, task, arguments):
    job = ended(start(pool, task, *arguments))
    assert (job.state, job.message) == ("failed", process.UNEXPECTED)
    assert ended(start(pool, tasks.echo, 1)).value == 1


def test_a_job_that_ignores_its_cancel_loses_its_worker(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "CANCEL_SECONDS", 0.1)
    job = start(pool, tasks.deaf, tmp_path)
    [worker] = until(lambda: marks(tmp_path, "deaf"))
    pool.cancel(job)
    until(lambda: not psutil.pid_exists(worker))
    assert job.state == "cancelled"


@pytest.mark.skipif(os.name != "posix", reason="Windows reaps no processes")
def test_a_dead_worker_can_be_cleared_away_while_another_starts(workspace, tmp_path, monkeypatch):
    dead, new = (WorkerProcess(workspace.root, Limits(), None) for _ in range(2))
    pid = dead.run(Job("ana", "", tasks.pid)).value
    psutil.Process(pid).kill()
    waitpid, reaped = os.waitpid, Event()

    def reap_slowly(child, options):
        found = waitpid(child, 0 if child == pid else options)
        if child == pid:
            reaped.set()
            time.sleep(0.2)
        return found

    monkeypatch.setattr(os, "waitpid", reap_slowly)
    with ThreadPoolExecutor(1) as thread:
        started = thread.submit(new.run, Job("ana", "", tasks.echo, (1,)))
        assert reaped.wait(PATIENCE)
        dead.stop()
    new.stop()
    assert started.result().value == 1


def test_a_job_past_the_memory_limit_is_stopped(pool):
    assert "than the 1 GB of memory" in ended(start(pool, tasks.hoard, GIGABYTE)).message


def test_a_job_that_always_kills_its_worker_fails(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pool_module, "MOST_CRASHES", 2)
    assert "kept stopping" in ended(start(pool, tasks.die, tmp_path)).message
    assert len(marks(tmp_path, "died")) == 2


def test_a_job_past_the_time_limit_is_stopped(workspace, tmp_path):
    with closing(Pool(workspace.root, limits=Limits(seconds=0.2))) as pool:
        assert "than the 0.2 seconds" in ended(start(pool, tasks.deaf, tmp_path)).message


def test_the_next_server_takes_up_a_job_and_a_second_one_leaves_it_alone(workspace, tmp_path):
    with closing(Pool(workspace.root)) as first:
        job = start(first, tasks.steps, tmp_path, inputs=("run",))
        half_done(job, tmp_path)
        with closing(Pool(workspace.root)) as second:
            second.resume()
            assert (second.get(job.id), second.inputs()) == (None, {"run"})
    assert not psutil.pid_exists(marks(tmp_path, "began-1")[0])
    mark(tmp_path, "go")
    (workspace.root / "jobs" / "damaged.job").write_bytes(b"not a record")
    with closing(Pool(workspace.root)) as third:
        third.resume()
        assert ended(third.get(job.id)).value == [10, 11]
    assert len(marks(tmp_path, "began-0")) == 1
    assert not list((workspace.root / "jobs").iterdir())
