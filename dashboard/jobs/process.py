"""A worker process, as the server sees it."""

import logging
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import psutil

from dashboard.jobs.job import Job, State
from dashboard.limits import GIGABYTE, Limits
from dashboard.startup import start_small

log = logging.getLogger("condnet")

POLL_SECONDS = 0.02
CHECK_SECONDS = 0.1
CANCEL_SECONDS = 20
"""How long a cancelled job may take to stop before its worker is killed."""

UNEXPECTED = "Something went wrong. The server's log has the details."


@dataclass(frozen=True)
class Order:
    """A `resumable` job keeps its tasks' values as it goes, and may send them to a `scheduler`."""

    task: Callable[..., Any]
    arguments: tuple[Any, ...]
    resumable: bool
    scheduler: str | None


@dataclass(frozen=True)
class Outcome:
    state: State
    value: Any = None
    message: str = ""
    crashed: bool = False


def _start(root: Path, server: Any) -> None:
    start_small()
    from dashboard.jobs.worker import work  # It imports numba, which the server does without.

    work(root, server)


class WorkerProcess:
    """It starts with its first job, and again after it has died.

    It is spawned, never forked: a fork of a threaded server can inherit a held lock.
    """

    _lock = Lock()
    """One for all: a start reaps any dead process, and a stop of that one meanwhile would fail."""

    def __init__(self, root: Path, limits: Limits, scheduler: str | None) -> None:
        self._root, self._limits, self._scheduler = root, limits, scheduler
        self._most_memory = limits.job_memory
        self._process: Any = None
        self._closed = False

    @property
    def started(self) -> bool:
        return self._process is not None

    @property
    def alive(self) -> bool:
        return self.started and self._process.is_alive()

    def run(self, job: Job) -> Outcome:
        try:
            self._revive()
            self._pipe.send(Order(job.task, job.arguments, job.batch, self._scheduler))
            outcome = self._watch(job)
        except (EOFError, OSError):
            self.stop()
            message = "The worker kept stopping, perhaps for lack of memory. Keep fewer genes."
            return Outcome("failed", message=message, crashed=True)
        except Exception:
            log.exception("Job %s could not be exchanged with its worker", job.id)
            self.stop()
            return Outcome("failed", message=UNEXPECTED)
        if self._memory() > self._most_memory / 2:
            self.stop()  # What it still holds must not count against the next job.
        return outcome

    def close(self) -> None:
        """End the process for good, from any thread. A `run` in progress then returns."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.join()
                self._process.close()
                self._pipe.close()
                self._process = None

    def _revive(self) -> None:
        if self.alive:
            return
        self.stop()
        spawn = multiprocessing.get_context("spawn")
        with self._lock:
            if self._closed:
                raise EOFError
            self._pipe, theirs = spawn.Pipe()
            with theirs:
                process = spawn.Process(target=_start, args=(self._root, theirs), daemon=True)
                process.start()
            self._process = process

    def _watch(self, job: Job) -> Outcome:
        checked, begun, told = time.monotonic(), False, False
        patience: float = CANCEL_SECONDS
        while True:
            if job.ended.is_set() and not told:
                self._pipe.send(None)
                told = True
            if self._pipe.poll(POLL_SECONDS):
                if isinstance(message := self._pipe.recv(), Outcome):
                    return message
                job.advance(*message)
                begun = True
            if (passed := time.monotonic() - checked) > CHECK_SECONDS:
                checked += passed
                if begun and not job.compiling:
                    job.seconds += passed
                    patience -= passed * told
                if (excess := self._excess(job)) or patience < 0:
                    self.stop()
                    return Outcome("failed" if excess else "cancelled", message=excess)

    def _excess(self, job: Job) -> str:
        """Which limit the job has passed, if any."""
        if self._memory() > self._most_memory:
            limit = f"{self._most_memory / GIGABYTE:.2g} GB of memory"
        elif (most := self._limits.of(job.owner).seconds) and job.seconds > most:
            limit = f"{most:g} seconds"
        else:
            return ""
        return f"This needs more than the {limit} that a job may use here. Keep fewer genes."

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss if self._process else 0
        return 0
