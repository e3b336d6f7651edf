"""A real server that is killed, runs out of disk, or finds a run damaged."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import engine
from dashboard.store.workspace import ADMINISTRATOR
from engine.files import PARTIAL
from engine.results.storage import save_archive
from tests.driver import CONDNET, Server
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
        job = Visitor(server.link).act("learn", run=run, fields={"Shine-seed": 1})["job"]
        until(lambda: list(workspace.runs.root.glob(f"{PARTIAL}*/entry.json")))
        processes = family(server)
        server.process.kill()
    until(lambda: all(map(gone, processes)))
    assert [entry.id for entry in workspace.runs.entries(ADMINISTRATOR)] == [run]

    with Server(workspace.root) as server:
        assert Visitor(server.link).follow(job)["changes"]["run"] == job
        processes = family(server)
    assert server.process.returncode == 0
    until(lambda: all(map(gone, processes)))
    expected = engine.learn(shine.dataset, "shine", seed=1)
    assert engine.load(workspace.runs.folder(job)).edges().equals(expected.edges())


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a running process's files")
def test_a_full_disk_and_a_damaged_run_are_explained_and_harm_nothing_else(workspace, shine):
    run = workspace.import_run(shine, "Finished", ADMINISTRATOR).id
    with Server(workspace.root) as server:
        visitor = Visitor(server.link)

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


def test_a_stranger_gets_the_demo_alone_and_the_owners_deleted_run_serves_its_jobs(
    workspace, shine
):
    run = workspace.import_run(shine, "My cohort", ADMINISTRATOR).id
    with Server(workspace.root) as server:
        owner, stranger = Visitor(server.link), Visitor(server.url)
        samples = f"download/run/run?run={run}&samples=yes"
        assert [v.request("GET", samples).status_code for v in (owner, stranger)] == [200, 400]
        assert stranger.request("POST", "upload/file", data="ESR1").status_code == 403
        seen = "".join(stranger.open("learn", run=run).received.values())
        assert "link that condnet printed" in seen
        assert "My cohort" not in seen

        slow = owner.act("learn", run=run, fields={"Shine-sweeps": 100_000, "Shine-chains": 32})
        queued = owner.act("learn", run=run, fields={"Shine-seed": 1})["job"]
        owner.act("delete_run", run)
        assert owner.request("GET", samples).status_code == 400
        assert not workspace.runs.entries(ADMINISTRATOR)
        owner.act("cancel", **slow)
        assert owner.follow(queued)["changes"]["run"] == queued
        assert "data=demo" in stranger.request("GET", "").url


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a process's files")
def test_a_full_disk_leaves_no_part_of_an_export_and_blames_no_run(shine, tmp_path):
    def export(run, most_bytes):
        def limit():
            psutil.Process().rlimit(psutil.RLIMIT_FSIZE, (most_bytes, most_bytes))

        words = [*CONDNET, "export", run, tmp_path / "out" / "edges.tsv"]
        return subprocess.run(words, preexec_fn=limit, capture_output=True, text=True).stderr

    engine.save(shine, tmp_path / "run")
    (tmp_path / "out").mkdir()
    with (tmp_path / "run.condnet").open("wb") as file:
        save_archive(shine, file)
    for run in ("run", "run.condnet"):
        said = export(tmp_path / run, 1000)
        assert "too large" in said and "damaged" not in said
        assert not list((tmp_path / "out").iterdir())
    assert not export(tmp_path / "run", psutil.RLIM_INFINITY)
