"""The long jobs that have not ended, on disk, so that the next server takes them up."""

import logging
import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from dashboard.jobs.job import Job
from engine.files import replace_file

log = logging.getLogger("condnet")

FIELDS = ("owner", "title", "task", "arguments", "id", "kind", "batch", "work", "inputs")


class Journal:
    """A server holds a lock on each of its jobs, which the system frees when the server dies."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "jobs"
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._locks: dict[str, BaseFileLock] = {}

    def note(self, job: Job) -> None:
        """A job that cannot be noted still runs."""
        try:
            self._claim(job.id)
            record = pickle.dumps({name: getattr(job, name) for name in FIELDS})
            replace_file(self._folder / f"{job.id}.job", record)
        except Exception as error:
            log.warning("Job %s will not outlive this server: %s", job.id, error)

    def strike(self, id_: str) -> None:
        if lock := self._locks.pop(id_, None):
            with suppress(OSError):
                (self._folder / f"{id_}.job").unlink()
            lock.release()
            with suppress(OSError):
                Path(lock.lock_file).unlink()

    def abandoned(self) -> Iterator[Job]:
        """Take over the jobs that no running server holds."""
        for path in sorted(self._folder.glob("*.job"), key=_age):
            with suppress(Timeout):
                self._claim(path.stem)
                if record := _read(path):
                    yield Job(**{name: record[name] for name in FIELDS if name in record})
                else:
                    self.strike(path.stem)

    def inputs(self) -> set[str]:
        """What the long jobs of any server will read."""
        return {id_ for path in self._folder.glob("*.job") for id_ in _read(path).get("inputs", ())}

    def close(self) -> None:
        """Leave what has not ended to the next server."""
        while self._locks:
            self._locks.popitem()[1].release()

    def _claim(self, id_: str) -> None:
        if id_ not in self._locks:
            lock = FileLock(self._folder / f"{id_}.lock", thread_local=False)
            lock.acquire(timeout=0)
            self._locks[id_] = lock


def _read(path: Path) -> dict[str, Any]:
    try:
        return pickle.loads(path.read_bytes())
    except Exception:  # It has just ended, is damaged, or is another version's.
        return {}


def _age(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0.0
