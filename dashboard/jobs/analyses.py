"""Where a page's analysis runs, and where its value is kept.

On small inputs the web process tries it first, since most analyses then take milliseconds. It
gives up at the first sign of long work: tasks to run, a stage that is not cached, or a report of
progress after `QUICK_SECONDS`. A worker does the rest.
"""

import inspect
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from dashboard.jobs.job import Job
from dashboard.jobs.pool import Pool
from dashboard.store.memory import cached
from dashboard.store.workspace import Workspace
from engine.execution import Cache, Cancelled, Context, Progress, stage_key
from engine.messages import InputError

QUICK_SECONDS = 0.1
PATIENCE_SECONDS = 0.25
SMALL_BYTES = 2_000_000
"""Of a list, or of a run's pairs: some 50,000 edges."""
SMALL_VALUES_BYTES = 10_000_000
"""Of the samples' values: some 1,500 genes in 600 samples."""


class Waiting(Exception):
    """A worker is still computing what the panel needs."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Stored:
    """Stands for `read(*arguments)`: a run, a dataset or a list that any process can open.

    Its paths have passed the visitor's rights, and their content never changes.
    """

    def __init__(self, read: Callable[..., Any], *arguments: Any) -> None:
        self.read, self.arguments = read, arguments

    def __repr__(self) -> str:
        return repr([getattr(part, "__name__", part) for part in (self.read, *self.arguments)])

    def open(self) -> Any:
        return self.read(*self.arguments)

    @property
    def small(self) -> bool:
        return all(_is_small(path) for path in self.arguments if isinstance(path, Path))


@cached(64)
def _is_small(path: Path) -> bool:
    files = [path] if path.is_file() else [*path.glob("pairs.*"), *path.rglob("values.*")]
    limits = {"values": SMALL_VALUES_BYTES}
    return all(file.stat().st_size <= limits.get(file.stem, SMALL_BYTES) for file in files)


@dataclass(frozen=True, eq=False)
class Call:
    """An analysis with its arguments, of which any may be `Stored`."""

    function: Callable[..., Any]
    arguments: dict[str, Any]

    @cached_property
    def key(self) -> str:
        return stage_key(self.function.__module__, self.function.__name__, self.arguments)

    def __call__(self, context: Context) -> Any:
        given = {n: a.open() if isinstance(a, Stored) else a for n, a in self.arguments.items()}
        if "context" in inspect.signature(self.function).parameters:
            given["context"] = context
        return self.function(**given)


def value_of(call: Call, pool: Pool, stages: Cache, visitor: str) -> Any:
    """The call's value, or `Waiting` while a worker is at it."""
    if held := _at_once(call, stages):
        return held[0]
    job = pool.get(id_ := stage_key(call.key, visitor))
    if job is None or job.state == "cancelled":
        title = call.function.__name__.replace("_", " ").capitalize()
        job = Job(visitor, title, analyse, (call,), id_, "analysis", work=call.key)
        job = pool.submit(job)
    job.asked = time.monotonic()
    if not job.ended.wait(PATIENCE_SECONDS):
        raise Waiting(job)
    if job.state == "done":
        held[:] = [job.value]
    pool.forget(job)
    if not held:
        raise InputError(job.message or "This was cancelled.")
    return held[0]


def analyse(workspace: Workspace, context: Context, call: Call) -> Any:
    """The worker's task."""
    if (value := workspace.stages.get(call.key)) is None:
        value = workspace.stages[call.key] = call(context)
    return value


@cached(48, key=lambda call, _: call.key)
def _at_once(call: Call, stages: Cache) -> list[Any]:
    """The value in a list, or else an empty list that a worker's value will fill."""
    if (value := stages.get(call.key)) is not None:
        return [value]
    stored = [argument for argument in call.arguments.values() if isinstance(argument, Stored)]
    if not all(argument.small for argument in stored):
        return []
    for argument in stored:
        argument.open()  # Reading is not part of the time allowed.
    hurry = _Hurry(stages)
    try:
        return [call(Context(hurry, hurry.report, hurry))]
    except Cancelled:
        return []


class _Hurry(Executor):
    """The executor, the progress callback and the cache of a call that must not take long."""

    def __init__(self, stages: Cache) -> None:
        self.stages, self.deadline = stages, time.thread_time() + QUICK_SECONDS

    def submit(self, *_: Any, **__: Any) -> NoReturn:
        raise Cancelled

    __setitem__ = submit

    def report(self, _: Progress) -> None:
        if time.thread_time() > self.deadline:
            raise Cancelled

    def get(self, key: str) -> Any:
        if (value := self.stages.get(key)) is None:
            raise Cancelled
        return value
