"""A worker process, as the server sees it."""

import multiprocessing
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from dashboard.jobs.job import Job

POLL_SECONDS = 0.02
CANCEL_SECONDS = 20
"""How long a cancelled job may take to stop before its worker is killed."""


def _start(root: Path, server: Any) -> None:
    from dashboard.jobs.worker import work  # It imports numba, which the server does without.

    work(root, server)


class WorkerProcess:
    """Spawned, never forked: a fork of a threaded server can inherit a held lock."""

    def __init__(self, root: Path) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_start, args=(root, theirs), daemon=True)
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def run(self, job: Job) -> tuple[Any, ...]:
        """Run a job to its end, and return its state, value and message."""
        deadline = None
        with suppress(EOFError, OSError):
            self._pipe.send((job.task, job.arguments))
            while deadline is None or time.monotonic() < deadline:
                if job.ended.is_set() and deadline is None:
                    deadline = time.monotonic() + CANCEL_SECONDS
                    self._pipe.send(None)
                if self._pipe.poll(POLL_SECONDS):
                    kind, *rest = self._pipe.recv()
                    if kind != "progress":
                        return kind, *rest
                    job.advance(*rest)
        self.stop()
        return "failed", None, "The worker stopped, perhaps for lack of memory. Try again."

    def kill(self) -> None:
        """End the process from any thread. A `run` in progress then returns."""
        self._process.kill()

    def stop(self) -> None:
        self.kill()
        self._process.join()
        self._pipe.close()
