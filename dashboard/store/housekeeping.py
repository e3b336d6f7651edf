"""Keep the workspace within its limits. Caches, drafts and guests' runs go; members' work stays."""

import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from dashboard.limits import DISK_IS_FULL, GIGABYTE, GUEST
from dashboard.startup import give_back_memory
from dashboard.store.entries import Entry, Store
from dashboard.store.workspace import ADMINISTRATOR, FOLDERS, Workspace, run_metadata
from engine.files import PARTIAL
from engine.messages import InputError
from engine.methods import METHODS
from engine.results.storage import load

log = logging.getLogger("condnet")

HOUR = 3600
SWEEP_SECONDS = 60
DRAFTS_KEPT = 30
DRAFT_SECONDS = 30 * 24 * HOUR
ORPHAN_SECONDS = 24 * HOUR
LEFTOVER_SECONDS = HOUR
"""Anything newer may be a write that is still going on, here or in another server."""

CACHE_BYTES = 2 * GIGABYTE
CACHE_SHARE = 0.25
RESERVE_BYTES = GIGABYTE // 5
"""Free space that is left to the runs under way."""


class Housekeeper:
    """`most_bytes` bounds the workspace, and None leaves it the whole disk.

    `needed` gives the ids of what jobs have yet to read.
    """

    def __init__(
        self,
        workspace: Workspace,
        most_bytes: float | None = None,
        needed: Callable[[], set[str]] = set,
    ) -> None:
        self._needed = needed
        self.workspace, self.most_bytes = workspace, most_bytes or float("inf")
        self._used = 0
        self._sweeping = Lock()
        workspace.stages.reset("size_limit", int(min(CACHE_BYTES, CACHE_SHARE * self.most_bytes)))

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """Sweep now, and then regularly."""
        stop = Event()

        def keep_sweeping() -> None:
            while True:
                try:
                    self.sweep()
                except Exception:
                    log.exception("Tidying the workspace failed")
                give_back_memory()
                if stop.wait(SWEEP_SECONDS):
                    return

        sweeper = Thread(target=keep_sweeping, daemon=True)
        sweeper.start()
        try:
            yield
        finally:
            stop.set()
            sweeper.join()

    def require_room(self, needed: int = 0) -> None:
        """Refuse new work that the disk has no room for, once caches have made way."""
        if self._shortage(needed):
            self.sweep()
        if self._shortage(needed):
            self._clear_guests(needed)
        if shortage := self._shortage(needed):
            if self._shortage(needed - _size(Path(self.workspace.stages.directory))):
                raise InputError(shortage)
            self.workspace.stages.clear()
            self.sweep()
        self._used += needed

    def sweep(self) -> None:
        with self._sweeping:
            self._settle_unlabelled()
            self._close_lists()
            needed = self._needed()
            for store in (self.workspace.runs, self.workspace.datasets):
                _evict_drafts(store, needed, guests_as_one=self.most_bytes == float("inf"))
            self._evict_orphans(needed)
            self._clear_leftovers()
            self.workspace.stages.expire()
            if self.most_bytes < float("inf"):
                self._used = _size(self.workspace.root)

    def _clear_guests(self, needed: int) -> None:
        """Guests' runs make way, the oldest first, until a tenth of the workspace is free."""
        with self._sweeping:
            runs, busy = self.workspace.runs, self._needed()
            spare = needed + int(min(self.most_bytes, 10 * GIGABYTE) / 10)
            for entry in sorted(runs.labels(), key=lambda entry: entry.created):
                if entry.owner.startswith(GUEST) and entry.id not in busy and self._shortage(spare):
                    self._used -= _size(runs.folder(entry.id), shared=False)
                    with suppress(FileNotFoundError):
                        runs.discard(entry.id)

    def _shortage(self, needed: int) -> str:
        if shutil.disk_usage(self.workspace.root).free < needed + RESERVE_BYTES:
            return DISK_IS_FULL
        if self._used + needed > self.most_bytes:
            limit = self.most_bytes / GIGABYTE
            return f"The workspace is at its limit of {limit:g} GB. Delete runs, and try again."
        return ""

    def _settle_unlabelled(self) -> None:
        """A run that has lost its label goes to the administrator. A dataset is only a draft."""
        runs, datasets = self.workspace.runs, self.workspace.datasets
        for id_ in runs.unlabelled():
            with suppress(OSError):  # On a full disk, the rest of the sweep matters all the more.
                runs.write_label(_new_label(runs.folder(id_)))
                log.warning("Run %s lost its label, and is now the administrator's", id_)
        for id_ in datasets.unlabelled():
            with suppress(OSError):
                datasets.discard(id_)

    def _close_lists(self) -> None:
        """A gene list is shared only as long as a run that it went with."""
        runs, lists = self.workspace.runs, self.workspace.lists
        shared = [entry for entry in lists.labels() if entry.shared]
        used = {id_ for run in runs.labels() if run.shared for id_ in run.metadata.get("lists", ())}
        for entry in shared:
            if entry.id not in used:
                with suppress(InputError, OSError):
                    lists.relabel(entry.id, entry.owner, shared=False)

    def _evict_orphans(self, needed: set[str]) -> None:
        """A source, and the files that it was read from, go once nothing comes from it."""
        sources, used = self.workspace.sources, set(needed)
        for store in (self.workspace.datasets, self.workspace.runs):
            labels = store.labels()
            if len(labels) < len(store.ids()):
                return  # An unreadable label may name any upload.
            used |= {entry.source for entry in labels if entry.source}
        uploads = sources.labels()
        used |= {
            id_ for e in uploads if e.id in used for id_ in e.metadata.get("files", {}).values()
        }
        for entry in uploads:
            old = entry.created < time.time() - ORPHAN_SECONDS
            if old and entry.id not in used and not entry.published:
                with suppress(InputError):
                    sources.remove(entry.id, entry.owner)

    def _clear_leftovers(self) -> None:
        root, runs = self.workspace.root, self.workspace.runs
        for folder in [*(root / name for name in FOLDERS), *map(runs.folder, runs.ids())]:
            with suppress(OSError):  # A run can be deleted meanwhile.
                for path in list(folder.glob(f"{PARTIAL}*")):
                    _clear_if_old(path)


def _clear_if_old(path: Path) -> None:
    with suppress(OSError):
        latest = max(part.stat().st_mtime for part in [path, *path.rglob("*")])
        if latest < time.time() - LEFTOVER_SECONDS:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _evict_drafts(store: Store, needed: set[str], *, guests_as_one: bool) -> None:
    """Each visitor keeps their latest drafts, and all that a guest makes counts as one.

    Whatever a job still reads stays, deleted or not.
    """
    counts: Counter[str] = Counter()
    for entry in sorted(
        (e for e in store.labels() if (e.draft or e.owner.startswith(GUEST)) and not e.deleted),
        key=lambda e: -e.created,
    ):
        owner = GUEST if guests_as_one and entry.owner.startswith(GUEST) else entry.owner
        counts[owner] += 1
        spent = counts[owner] > DRAFTS_KEPT or entry.created < time.time() - DRAFT_SECONDS
        if spent and entry.id not in needed:
            with suppress(InputError):
                store.remove(entry.id, entry.owner, only_draft=not owner.startswith(GUEST))
    for entry in store.labels():
        if entry.deleted and entry.id not in needed:
            with suppress(FileNotFoundError):
                store.discard(entry.id)


def _new_label(folder: Path) -> Entry:
    try:
        name, metadata = "Recovered run", run_metadata(load(folder))
    except InputError:
        unknown = ["genes", "networks", "edges", "score", "score_name", "seconds", "converged"]
        name = "Damaged run"
        metadata = {"method": next(iter(METHODS)), "settings": "unknown"} | dict.fromkeys(unknown)
    return Entry(
        id=folder.name, owner=ADMINISTRATOR, name=name, metadata=metadata | {"data": "unknown"}
    )


def _size(root: Path, *, shared: bool = True) -> int:
    """Files that runs share count once, or without `shared` not at all."""
    sizes = {}
    for folder, _, names in os.walk(root):
        for name in names:
            with suppress(OSError):
                status = Path(folder, name).lstat()
                sizes[status.st_ino or (folder, name)] = status.st_size * (
                    shared or status.st_nlink == 1
                )
    return sum(sizes.values())
