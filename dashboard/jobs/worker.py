"""The inside of a worker process."""

import gc
import logging
import os
import signal
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

from numba.core.event import Listener, register

from dashboard.jobs.process import UNEXPECTED, Order, Outcome
from dashboard.limits import DISK_IS_FULL
from dashboard.startup import give_back_memory, start_logging
from dashboard.store.workspace import Workspace
from engine.execution import Cancelled, Context, Progress
from engine.files import disk_is_full
from engine.messages import InputError
from engine.resuming import resuming

log = logging.getLogger("condnet")

IDLE_SECONDS = 2.0


class Reporter(Listener):
    """Sends the server a job's progress, and whether numba is compiling meanwhile."""

    def __init__(self, server: Connection) -> None:
        self.server, self.lock = server, Lock()
        self.progress = Progress(0.0, "Starting")
        self.compilations = 0

    def send(self, message: object) -> None:
        with self.lock:
            self.server.send(message)

    def report(self, progress: Progress) -> None:
        self.progress = progress
        self.send((progress, self.compilations > 0))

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
    start_logging()
    orders: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(server, orders), daemon=True).start()
    reporter = Reporter(server)
    register("numba:compile", reporter)
    workspace = cache(lambda: Workspace(root))  # If it cannot be opened, the job says why.
    while True:
        outcome = _run(workspace, reporter, *_next(orders))
        try:
            reporter.send(outcome)
        except Exception as error:
            reporter.send(_failure(error))


def _next(orders: SimpleQueue[Any]) -> Any:
    """Wait for an order. Tidying waits for a lull, so that it never comes between tuning steps."""
    try:
        return orders.get(timeout=IDLE_SECONDS)
    except Empty:
        gc.collect()
        give_back_memory()
    return orders.get()


def _listen(server: Connection, orders: SimpleQueue[Any]) -> None:
    """Pass orders on. None cancels the latest. The worker ends when this does."""
    cancelled = Event()
    try:
        while True:
            if (order := server.recv()) is None:
                cancelled.set()
            else:
                cancelled = Event()
                orders.put((cancelled, order))
    except Exception as error:
        if not isinstance(error, EOFError | OSError):
            log.exception("A worker could not read its job")
        os._exit(0)


def _run(
    workspace: Callable[[], Workspace], reporter: Reporter, cancelled: Event, order: Order
) -> Outcome:
    def report(progress: Progress) -> None:
        if cancelled.is_set():
            raise Cancelled
        reporter.report(progress)

    try:
        report(Progress(0.0, "Starting"))
        stages = workspace().stages
        tasks = resuming(stages, order.scheduler, log.warning)
        with tasks if order.resumable else nullcontext() as executor:
            context = Context(executor, report, stages)
            return Outcome("done", order.task(workspace(), context, *order.arguments))
    except Cancelled:
        return Outcome("cancelled")
    except Exception as error:
        return _failure(error)


def _failure(error: Exception) -> Outcome:
    if isinstance(error, InputError):
        return Outcome("failed", message=str(error))
    if isinstance(error, MemoryError):
        return Outcome("failed", message="This needs more memory than there is. Keep fewer genes.")
    if disk_is_full(error):
        return Outcome("failed", message=DISK_IS_FULL)
    log.error("A job failed", exc_info=error)
    return Outcome("failed", message=UNEXPECTED)
