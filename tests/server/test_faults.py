"""A real server that is killed, runs out of disk, or finds a run damaged."""

import sys
from contextlib import suppress

import psutil
import pytest

import engine
from dashboard.store.workspace import ADMINISTRATOR
from engine.files import PARTIAL
from tests.driver import Server
from tests.server.tasks import until
from tests.visitor import Visitor

# Workers import their parent's script, so this reaches them: a write stops before its last step.
STALLING = """
import sys, time, dashboard.cli, engine.files
flush = engine.files._flush
engine.files._flush = lambda path: time.sleep(600) if path.suffix == ".parquet" else flush(path)
if __name__ == "__main__":
    sys.exit(dashboard.cli.main())
"""


def family(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_server_killed_mid_write_shows_no_half_run_and_the_next_one_ends_it(
    workspace, shine, tmp_path
):
    run = workspace.import_run(shine, "Finished", ADMINISTRATOR).id
    (script := tmp_path / "stalling.py").write_text(STALLING)
    with Server(workspace.root, command=[sys.executable, script]) as server:
        job = Visitor(server.url).act("learn", run=run, fields={"Shine-seed": 1})["job"]
        until(lambda: list(workspace.runs.root.glob(f"{PARTIAL}*/entry.json")))
        processes = family(server)
        server.process.kill()
    until(lambda: all(map(gone, processes)))
    assert [entry.id for entry in workspace.runs.entries(ADMINISTRATOR)] == [run]

    with Server(workspace.root) as server:
        assert Visitor(server.url).follow(job)["changes"]["run"] == job
        processes = family(server)
    assert server.process.returncode == 0
    until(lambda: all(map(gone, processes)))
    expected = engine.learn(shine.dataset, seed=1)
    assert engine.load(workspace.runs.folder(job)).edges().equals(expected.edges())


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a running process's files")
def test_a_full_disk_and_a_damaged_run_are_explained_and_harm_nothing_else(workspace, shine):
    run = workspace.import_run(shine, "Finished", ADMINISTRATOR).id
    with Server(workspace.root) as server:
        visitor = Visitor(server.url)

        def learn(seed):
            return visitor.follow(visitor.act("learn", run=run, fields={"Shine-seed": seed})["job"])

        def allow_files_of(size):
            """Workers come and go meanwhile, and each starts with the server's limit."""
            limit = size, psutil.RLIM_INFINITY

            def all_have_it():
                with suppress(psutil.NoSuchProcess):
                    others = [p for p in family(server) if p.rlimit(psutil.RLIMIT_FSIZE) != limit]
                    for process in others:
                        process.rlimit(psutil.RLIMIT_FSIZE, limit)
                    return not others

            until(all_have_it)

        damaged = learn(1)["changes"]["run"]
        allow_files_of(0)
        assert "disk is full" in learn(2)["message"]
        for worker in family(server)[1:]:
            with suppress(psutil.NoSuchProcess):
                if "--multiprocessing-fork" in worker.cmdline():
                    worker.kill()
        assert "disk is full" in learn(2)["message"]
        assert "disk is full" in visitor.act("rename_run", run, value="New")["_problem"]
        assert visitor.request("POST", "upload/list/genes", data="ESR1").status_code == 507
        assert visitor.open("network", run=run).answers["network-network"]["state"] == "ready"
        allow_files_of(psutil.RLIM_INFINITY)
        again = learn(2)["changes"]["run"]

        (workspace.runs.folder(damaged) / "pairs.parquet").write_bytes(b"damaged")
        assert "is damaged" in visitor.open("network", run=damaged).answers["shell-page"]["message"]
        assert "delete_run" in "".join(visitor.open("learn", run=damaged).received.values())
        visitor.act("delete_run", damaged)
        assert set(workspace.runs.ids()) == {run, again}
        assert not list(workspace.root.rglob(f"{PARTIAL}*"))
