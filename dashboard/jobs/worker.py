"""The inside of a worker process."""

import errno
import logging
import os
import signal
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

from numba.core.event import Listener, register

from dashboard.workspace import Workspace
from engine.execution import Cancelled, Context, Progress
from engine.messages import InputError

log = logging.getLogger("condnet")


class Reporter(Listener):
    """Sends the server a job's progress, and whether numba is compiling meanwhile."""

    def __init__(self, server: Connection) -> None:
        self.server, self.lock = server, Lock()
        self.progress = Progress(0.0, "Starting")
        self.compilations = 0

    def send(self, *message: Any) -> None:
        with self.lock:
            self.server.send(message)

    def report(self, progress: Progress) -> None:
        self.progress = progress
        self.send("progress", progress, self.compilations > 0)

    def on_start(self, event: object) -> None:
        self.compilations += 1
        self.report(self.progress)

    def on_end(self, event: object) -> None:
        self.compilations -= 1
        self.report(self.progress)


def work(root: Path, server: Connection) -> None:
    """Run the server's jobs, one at a time, for as long as the server lives."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle.
    if hasattr(os, "nice"):
        os.nice(5)  # The pages stay responsive while every core is learning.
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(server, requests), daemon=True).start()
    reporter = Reporter(server)
    register("numba:compile", reporter)
    workspace = Workspace(root)
    while True:
        reporter.send(*_run(workspace, reporter, *requests.get()))


def _listen(server: Connection, requests: SimpleQueue[Any]) -> None:
    """A request is a task with its arguments. None cancels the latest."""
    cancelled = Event()
    try:
        while True:
            if (request := server.recv()) is None:
                cancelled.set()
            else:
                cancelled = Event()
                requests.put((cancelled, *request))
    except (EOFError, OSError):
        os._exit(0)


def _run(
    workspace: Workspace, reporter: Reporter, cancelled: Event, task: Any, arguments: Any
) -> tuple[str, Any, str]:
    """Make the call, and return its state, value and message."""

    def report(progress: Progress) -> None:
        if cancelled.is_set():
            raise Cancelled
        reporter.report(progress)

    reporter.progress = Progress(0.0, "Starting")
    try:
        return "done", task(workspace, Context(None, report, workspace.stages), *arguments), ""
    except Cancelled:
        return "cancelled", None, ""
    except InputError as error:
        return "failed", None, str(error)
    except MemoryError:
        return "failed", None, "This needs more memory than there is. Keep fewer genes."
    except Exception as error:
        log.exception("%s failed", task.__name__)
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            return (
                "failed",
                None,
                "The disk is full. Delete runs or free some space, and try again.",
            )
        return "failed", None, "Something went wrong. The server's log has the details."
