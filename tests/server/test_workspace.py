"""Stores, caches and housekeeping."""

import errno
import os
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import engine
from dashboard.store import housekeeping
from dashboard.store.caches import ForgivingCache
from dashboard.store.entries import ENTRY, Entry
from dashboard.store.housekeeping import DRAFTS_KEPT, Housekeeper
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from engine import files
from engine.messages import InputError

YEAR_AGO = time.time() - 365 * 24 * 3600


def put(store, size=0, **label):
    entry = Entry(**{"owner": "ana"} | label)
    with store.add(entry) as folder:
        (folder / "content.bin").write_bytes(bytes(size))
    return entry.id


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_the_workspace_is_closed_to_other_users(tmp_path):
    for name in ("empty", "mixed"):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o755)
    (tmp_path / "mixed" / "thesis.txt").touch()
    for name, mode in [("new", 0o700), ("empty", 0o700), ("mixed", 0o755)]:
        with Workspace(tmp_path / name) as workspace:
            assert workspace.root.stat().st_mode & 0o777 == mode
            assert {p.stat().st_mode & 0o777 for p in workspace.root.glob("*/")} == {0o700}


@pytest.mark.parametrize("id_", ["", ".", "..", "../runs", "/", "a/b", "a\\b", "a\0", "a\n", "A"])
def test_what_is_not_an_id_is_never_a_path(workspace, id_):
    with pytest.raises(InputError, match="not here"):
        workspace.runs.entry(id_, "ana")


def test_a_thing_is_its_owners_until_it_is_shared(workspace):
    store = workspace.runs
    id_ = put(store, source="upload")
    with pytest.raises(InputError, match="not here"):
        store.entry(id_, ADMINISTRATOR)
    store.relabel(id_, "ana", shared=True)
    assert (store.entry(id_, "ana").source, store.entry(id_, "ben").source) == ("upload", None)
    assert store.entries("ben") == []
    for change in (store.remove, store.relabel):
        with pytest.raises(InputError, match="Only its owner"):
            change(id_, "ben")


def test_two_servers_see_each_others_changes_and_lose_none(workspace):
    id_ = put(workspace.runs)
    with Workspace(workspace.root) as second, ThreadPoolExecutor(2) as threads:
        assert second.runs.entries("ben") == []
        for number in range(20):
            name, pinned = str(number), bool(number % 2)
            naming = threads.submit(second.runs.relabel, id_, "ana", name=name)
            workspace.runs.relabel(id_, "ana", pinned=pinned)
            naming.result()
            assert [(e.name, e.pinned) for e in second.runs.entries("ana")] == [(name, pinned)]
        assert len({entry.id for entry in threads.map(Workspace.demo, [workspace, second])}) == 1
        workspace.runs.remove(id_, "ana")
        assert second.runs.entries("ana") == []


def test_a_disk_that_fills_during_a_write_leaves_no_half_run(workspace, shine, monkeypatch):
    kept = workspace.import_run(shine, "Kept", "ana")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "_flush", full)
    with pytest.raises(OSError, match="No space"):
        workspace.add_run(shine, Entry(owner="ana"))
    with pytest.raises(OSError, match="No space"):
        workspace.runs.relabel(kept.id, "ana", name="New")
    assert [run.name for run in workspace.runs.entries("ana")] == ["Kept"]
    assert not list(workspace.root.rglob(f"{files.PARTIAL}*"))


def test_a_run_is_saved_though_its_dataset_was_deleted_meanwhile(workspace, shine):
    entry = Entry(owner="ana")
    for _ in range(2):
        workspace.add_run(shine, entry, workspace.datasets.folder("gone") / "dataset")
    assert engine.load(workspace.runs.folder(entry.id)).edges().equals(shine.edges())


def test_drafts_and_orphans_go_and_saved_work_stays(workspace):
    runs, sources = workspace.runs, workspace.sources
    file, orphan, of_a_draft = (put(sources, created=YEAR_AGO) for _ in range(3))
    used = put(sources, created=YEAR_AGO, metadata={"files": {"matrix": file}})
    fresh = put(sources)
    put(workspace.datasets, draft=True, created=YEAR_AGO, source=of_a_draft)
    saved = [put(runs, created=YEAR_AGO, source=used), put(runs, owner="ben", draft=True)]
    being_read = put(runs, draft=True, created=YEAR_AGO)
    steps = [put(runs, draft=True, created=time.time() + n) for n in range(DRAFTS_KEPT + 2)]
    put(runs, deleted=True)
    Housekeeper(workspace, needed=lambda: {being_read}).sweep()
    assert set(runs.ids()) == {*saved, being_read, *steps[2:]}
    assert (set(sources.ids()), workspace.datasets.ids()) == ({file, used, fresh}, [])
    assert orphan not in sources


def test_guests_share_their_drafts_room_where_nothing_else_bounds_the_disk(workspace):
    for number in range(DRAFTS_KEPT + 2):
        put(workspace.runs, owner=f"guest:{number}", draft=True)
    for most_bytes, kept in [(1e9, DRAFTS_KEPT + 2), (None, DRAFTS_KEPT)]:
        Housekeeper(workspace, most_bytes).sweep()
        assert len(workspace.runs.ids()) == kept


def test_guests_runs_make_way_when_room_is_short_and_members_runs_stay(workspace):
    members = put(workspace.runs, 10**6, created=1)
    old, new = (put(workspace.runs, 3 * 10**6, owner=f"guest:{n}", pinned=True) for n in (1, 2))
    keeper = Housekeeper(workspace, 10**7)
    keeper.sweep()
    assert set(workspace.runs.ids()) == {members, old, new}
    keeper.require_room(4 * 10**6)
    assert set(workspace.runs.ids()) == {members, new}


def test_only_old_leftovers_are_cleared(workspace):
    old, new = (workspace.runs.root / f"{files.PARTIAL}{name}" for name in ("old", "new"))
    for folder in (old, new):
        folder.mkdir()
        (folder / "pairs.parquet").touch()
    for path in (old / "pairs.parquet", old, new):
        os.utime(path, (YEAR_AGO, YEAR_AGO))
    Housekeeper(workspace).sweep()
    assert (old.exists(), new.exists(), workspace.runs.ids()) == (False, True, [])


def test_a_sweep_goes_on_though_a_run_is_deleted_under_it(workspace, monkeypatch):
    folder, scandir = workspace.runs.folder(put(workspace.runs)), os.scandir

    def delete_first(path):
        if str(path) == str(folder):
            folder.rename(workspace.root.parent / "deleted")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", delete_first)
    (old := workspace.lists.root / f"{files.PARTIAL}old").touch()
    os.utime(old, (YEAR_AGO, YEAR_AGO))
    Housekeeper(workspace).sweep()
    assert not old.exists()


def test_caches_make_way_before_new_work_is_refused(workspace):
    keeper = Housekeeper(workspace, most_bytes=40e6)
    run = put(workspace.runs, size=25_000_000)
    for number in range(80):
        workspace.stages[number] = bytes(250_000)
    assert 5e6 < workspace.stages.volume() <= 10e6
    keeper.sweep()
    keeper.require_room(10_000_000)
    assert not len(workspace.stages)
    with pytest.raises(InputError, match=r"limit of 0\.04 GB"):
        keeper.require_room(20_000_000)
    workspace.runs.remove(run, "ana")
    keeper.require_room(20_000_000)


def test_a_nearly_full_disk_refuses_new_work(workspace, monkeypatch):
    monkeypatch.setattr(housekeeping, "RESERVE_BYTES", 2 * shutil.disk_usage(workspace.root).total)
    with pytest.raises(InputError, match="disk is full"):
        Housekeeper(workspace).require_room()


def test_a_run_that_lost_its_label_goes_to_the_administrator(workspace, shine):
    whole, broken = workspace.import_run(shine, "Mine", "ana").id, put(workspace.runs)
    (workspace.runs.folder(whole) / ENTRY).write_text("{")
    (workspace.runs.folder(broken) / ENTRY).unlink()
    with Workspace(workspace.root) as restarted:
        with pytest.raises(InputError, match="damaged"):
            restarted.runs.entry(whole, "ana")
        Housekeeper(restarted).sweep()
    names = {run.id: run.name for run in workspace.runs.entries(ADMINISTRATOR)}
    assert names == {whole: "Recovered run", broken: "Damaged run"}


def test_a_label_that_cannot_be_read_harms_nothing_else(workspace):
    readable, unreadable = put(workspace.runs), put(workspace.runs)
    (label := workspace.runs.folder(unreadable) / ENTRY).unlink()
    label.mkdir()  # Unlike a lack of rights, this stops root too.
    Housekeeper(workspace).sweep()
    assert [run.id for run in workspace.runs.entries("ana")] == [readable]
    with pytest.raises(InputError, match="cannot be read"):
        workspace.runs.entry(unreadable, "ana")


def test_a_dataset_that_lost_its_label_goes_and_keeps_no_upload_alive(workspace):
    put(workspace.sources, created=YEAR_AGO)
    (workspace.datasets.folder(put(workspace.datasets, draft=True)) / ENTRY).write_text("{")
    Housekeeper(workspace).sweep()
    assert workspace.datasets.ids() == workspace.sources.ids() == []


def test_a_list_is_shared_no_longer_than_its_run(workspace):
    lists = [put(workspace.lists, shared=True) for _ in range(2)]
    runs = [put(workspace.runs, shared=True, metadata={"lists": [id_]}) for id_ in lists]
    workspace.runs.remove(runs[0], "ana")
    Housekeeper(workspace).sweep()
    assert [workspace.lists.label(id_).shared for id_ in lists] == [False, True]


def test_a_cache_that_cannot_be_written_still_makes_way(workspace, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    keeper = Housekeeper(workspace, most_bytes=40e6)
    workspace.stages["large"] = bytes(8_000_000)
    monkeypatch.setattr(ForgivingCache, "_transact", full)
    workspace.stages["half written"] = bytes(1_000_000)
    keeper.sweep()
    keeper.require_room(35_000_000)
    assert not list(workspace.root.rglob("*.val"))
    assert workspace.stages.get("large") is None


def test_a_damaged_cache_is_an_empty_one(tmp_path):
    with ForgivingCache(tmp_path) as cache:
        cache["large"] = list(range(50_000))
        [value] = tmp_path.rglob("*.val")
        value.write_bytes(b"damaged")
        assert cache.get("large") is None
    (tmp_path / "cache.db").write_bytes(b"damaged" * 1000)
    with ForgivingCache(tmp_path) as cache:
        cache["small"] = 1
        assert (cache.get("small"), len(cache)) == (1, 1)
