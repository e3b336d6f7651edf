"""Keep each task's value as it finishes, so that an interrupted run goes on from there."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from engine.cluster import Cluster
from engine.execution import BatchExecutor, Cache, Calls, Work, cores, relay, stage_key, submit_all
from engine.files import PARTIAL, replace_file
from engine.messages import InputError
from engine.packing import Packer


class Resuming(BatchExecutor):
    """Passes on only the tasks that `finished` lacks. A task is known by its content."""

    def __init__(self, executor: Executor, finished: Cache) -> None:
        self._executor, self._finished = executor, finished

    def submit_all(self, function: Work, calls: Calls) -> list[Future[Any]]:
        packer = Packer()
        bodies = (packer.pack((function, task)).body for task, _ in calls)
        keys = [stage_key("task", hashlib.sha256(body).hexdigest()) for body in bodies]
        futures: dict[int, Future[Any]] = {}
        for at, key in enumerate(keys):
            if (value := self._finished.get(key)) is not None:
                futures[at] = Future()
                futures[at].set_result(value)
        missing = [at for at in range(len(calls)) if at not in futures]
        started = submit_all(self._executor, function, [calls[at] for at in missing])
        for at, future in zip(missing, started, strict=True):
            futures[at] = relay(future, partial(self._keep, keys[at]))
        return [futures[at] for at in range(len(calls))]

    def _keep(self, key: str, future: Future[Any]) -> Any:
        value = self._finished[key] = future.result()
        return value


@contextmanager
def resuming(
    finished: Cache, scheduler: str | None = None, tell: Callable[[str], None] = lambda _: None
) -> Iterator[Executor]:
    """The executor of a long run: a Dask cluster's if it has a `scheduler`, or else threads."""
    with Cluster(scheduler) if scheduler else ThreadPoolExecutor(cores()) as executor:
        if isinstance(executor, Cluster) and not executor.threads:
            tell(f"The scheduler at {scheduler} has no workers yet. The run waits for them.")
        yield Resuming(executor, finished)


@dataclass(frozen=True)
class TaskFolder:
    """Finished tasks as plain files, which suit a cluster's network drive where SQLite does not."""

    folder: Path

    def __post_init__(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Its files are unpickled, so it must not be one that another user laid out.
        if hasattr(os, "getuid") and self.folder.stat().st_uid != os.getuid():
            raise InputError(f"'{self.folder}' is someone else's. Choose another place.")

    def __len__(self) -> int:
        return sum(1 for _ in self.folder.glob("*.task"))

    def get(self, key: str) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            return pickle.loads((self.folder / f"{key}.task").read_bytes())
        return None

    def __setitem__(self, key: str, value: Any) -> None:
        replace_file(self.folder / f"{key}.task", pickle.dumps(value))

    def clear(self) -> None:
        """Remove the folder, with the files that are ours."""
        with suppress(OSError):
            for path in [*self.folder.glob("*.task"), *self.folder.glob(f"{PARTIAL}*")]:
                path.unlink()
            self.folder.rmdir()
