"""How long computations run: their tasks, progress, cancellation and cached stages."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Value = TypeVar("Value")

REPORT_SECONDS = 0.05


class Cancelled(Exception):
    """Raise this from a progress callback to stop the computation."""


@dataclass(frozen=True)
class Progress:
    """How far a computation is. `partial` holds JSON-ready results so far, if there are any."""

    fraction: float
    stage: str
    partial: dict[str, Any] | None = None


class Cache(Protocol):
    """Where stages are kept: a `dict` or a `diskcache.Cache`, say."""

    def get(self, key: str, /) -> Any: ...
    def __setitem__(self, key: str, value: Any, /) -> None: ...


class Tick:
    """A task calls this with the share of its work that is done; it raises once the run stops."""

    done = 0.0
    stopped = False

    def __call__(self, done: float) -> None:
        if self.stopped:
            raise Cancelled
        self.done = done


def tick_between(tick: Callable[[float], None], begin: float, end: float, done: float) -> None:
    """Report on the part of a task that takes it from `begin` to `end`."""
    tick(begin + done * (end - begin))


Work = Callable[[Any, Tick], Any]
Calls = Sequence[tuple[Any, Tick]]


class BatchExecutor(Executor, ABC):
    """An executor that takes a stage's tasks together, to handle the arrays they share once."""

    @abstractmethod
    def submit_all(self, function: Work, calls: Calls) -> list[Future[Any]]:
        """Start `function(task, tick)` for each call, the first ones first."""

    def submit(self, function: Callable[..., Any], /, *call: Any, **_: Any) -> Future[Any]:
        task, tick = call
        return self.submit_all(function, [(task, tick)])[0]


def submit_all(executor: Executor, function: Work, calls: Calls) -> list[Future[Any]]:
    if isinstance(executor, BatchExecutor):
        return executor.submit_all(function, calls)
    return [executor.submit(function, *call) for call in calls]


def relay(source: Any, outcome: Callable[[Any], Any]) -> Future[Any]:
    """A future of `outcome(source)`, once the future `source` has ended. A cancel passes back."""
    relayed: Future[Any] = Future()

    def finish(ended: Any) -> None:
        if relayed.set_running_or_notify_cancel():
            try:
                relayed.set_result(outcome(ended))
            except BaseException as error:
                relayed.set_exception(error)

    relayed.add_done_callback(lambda own: own.cancelled() and source.cancel())
    source.add_done_callback(finish)
    return relayed


def cores() -> int:
    """The cores that this process may use, which under a batch system are fewer than all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy brings its own BLAS, which must be loaded to be found.

    return ThreadpoolController()


def limit_blas() -> AbstractContextManager[object]:
    """Keep BLAS to the calling thread from now on, or until the end of a `with`."""
    return _thread_pools().limit(limits=1, user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The same for a block, or as a decorator."""
    with limit_blas():
        yield


def fingerprint(*parts: object) -> str:
    """Hash arrays by content, and anything else by its `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            digest.update(repr(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:32]


def code_key(folder: Path) -> str:
    """A hash of the Python files in a folder, wherever it lies and however its lines end."""
    files = sorted((path.relative_to(folder).as_posix(), path) for path in folder.rglob("[!.]*.py"))
    return fingerprint(*((name, path.read_bytes().replace(b"\r", b"")) for name, path in files))


ENGINE_CODE = code_key(Path(__file__).parent)
"""Taken at import, so that it names the code that runs and not what an upgrade has left since."""


@cache
def _libraries() -> list[str]:
    return [version(name) for name in ("igraph", "numba", "numpy", "pandas", "scipy")]


def stage_key(*parts: object) -> str:
    """The cache key of a stage: its name, inputs and parameters, and the code that computes it."""
    return fingerprint(ENGINE_CODE, _libraries(), *parts)


@dataclass(frozen=True)
class Context:
    """Where a computation runs, whom it reports to and what it may reuse.

    Without an executor, tasks run on one thread a core.
    """

    executor: Executor | None = None
    progress: Callable[[Progress], None] | None = None
    cache: Cache = field(default_factory=dict[str, Any], repr=False)
    stage: str = ""
    span: tuple[float, float] = (0.0, 1.0)

    def part(self, start: float, stop: float, stage: str | None = None) -> "Context":
        """The context of a step that takes this computation from `start` to `stop` (0 to 1)."""
        return replace(self, stage=stage or self.stage, span=(self._at(start), self._at(stop)))

    def each(self, items: Collection[Task]) -> Iterator[tuple[Task, "Context"]]:
        """Each item, with the context of an equal share of this computation."""
        for done, item in enumerate(items):
            yield item, self.part(done / len(items), (done + 1) / len(items))

    def report(self, done: float, partial: dict[str, Any] | None = None) -> None:
        """Tell the caller how far this step is. This is also where a cancellation raises."""
        if self.progress:
            self.progress(Progress(self._at(done), self.stage, partial))

    def cached(self, parts: Sequence[object], compute: Callable[[], Value]) -> Value:
        """Return the stage that `parts` identify, computing it only if it is not in the cache."""
        key = stage_key(*parts)
        value = self.cache.get(key)
        if value is None:
            value = self.cache[key] = compute()
        return value

    def map(
        self,
        function: Callable[[Task, Tick], Value],
        tasks: Sequence[Task],
        costs: Sequence[float] | None = None,
    ) -> list[Value]:
        """Run independent tasks, the costliest first, and return their values in order.

        BLAS keeps to one thread meanwhile, so results do not depend on the number of cores.
        """
        weights = np.ones(len(tasks)) if costs is None else np.asarray(costs, dtype=float)
        ticks = [Tick() for _ in tasks]
        pool = nullcontext(self.executor) if self.executor else ThreadPoolExecutor(cores())
        with one_blas_thread(), pool as executor:
            order = np.argsort(-weights, kind="stable")
            calls = [(tasks[i], ticks[i]) for i in order]
            futures = dict(zip(order, submit_all(executor, function, calls), strict=True))
            try:
                pending = set(futures.values())
                while pending:
                    finished, pending = wait(pending, REPORT_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    done = [1.0 if futures[i].done() else tick.done for i, tick in enumerate(ticks)]
                    self.report(float(weights @ done / (weights.sum() or 1.0)))
            finally:
                for i, future in futures.items():
                    future.cancel()
                    ticks[i].stopped = True
        return [futures[i].result() for i in range(len(tasks))]

    def _at(self, done: float) -> float:
        start, stop = self.span
        return start + done * (stop - start)
