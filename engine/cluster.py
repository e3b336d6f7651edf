"""Run tasks on a Dask cluster: `Context(executor=Cluster("tcp://host:8786"))`."""

import pickle
import secrets
import time
from concurrent.futures import CancelledError, Future
from typing import Any

import numpy as np

from engine.execution import (
    ENGINE_CODE,
    BatchExecutor,
    Calls,
    Cancelled,
    Tick,
    Work,
    limit_blas,
    relay,
)
from engine.messages import InputError
from engine.packing import Packed, Packer

CONNECT_SECONDS = 10
REPORT_SECONDS = 1.0
TOPIC = "condnet-progress"


class Cluster(BatchExecutor):
    """An executor on a scheduler's workers. Dask repeats the tasks of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A scheduler needs Dask. Install condnet with its extra: condnet[cluster]."
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at '{address}' ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from None
        self.address = address
        self._arrays: dict[str, Any] = {}
        self._ticks: dict[str, Tick] = {}
        self._client.subscribe_topic(TOPIC, self._progressed)

    @property
    def threads(self) -> int:
        """How many tasks the workers that are there now can run at once."""
        return sum(self._client.nthreads().values())

    def submit_all(self, function: Work, calls: Calls) -> list[Future[Any]]:
        import dask

        packer = Packer()
        tasks = [packer.pack((function, task)) for task, _ in calls]
        self._ticks = {f"condnet-{secrets.token_hex(16)}": tick for _, tick in calls}
        if self._client.status != "running":
            raise self._lost()
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            self._send({name: array for task in tasks for name, array in task.arrays.items()})
            futures = [
                self._client.submit(
                    _run,
                    ENGINE_CODE,
                    task.body,
                    {name: self._arrays[name] for name in task.arrays},
                    key=key,
                    priority=-place,
                )
                for place, (key, task) in enumerate(zip(self._ticks, tasks, strict=True))
            ]
        return [relay(future, self._value) for future in futures]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster, which stops whatever it still runs for us."""
        self._client.close()

    def _send(self, arrays: dict[str, Any]) -> None:
        """Each array travels once, and stays for the next batch, as a grid's rows share theirs.

        It goes as a task's value: scattered data would be lost with the worker that holds it.
        """
        self._arrays = {
            name: self._arrays.get(name) or self._client.submit(_hold, array, pure=False)
            for name, array in arrays.items()
        }

    def _value(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return pickle.loads(future.result())
        except KilledWorker:
            raise InputError(
                "One task killed several of the cluster's workers. Give them more memory."
            ) from None
        except CancelledError:
            raise self._lost() from None

    def _progressed(self, event: tuple[float, tuple[str, float]]) -> None:
        key, done = event[1]
        if tick := self._ticks.get(key):
            tick.done = done

    def _lost(self) -> InputError:
        return InputError(
            f"The scheduler at '{self.address}' dropped this run. "
            "Start it again, and it goes on from its finished tasks."
        )


class _RemoteTick(Tick):
    """Tells the client how far a task is, and stops the task once no client wants it."""

    def __init__(self) -> None:
        from distributed import get_worker

        self._worker = get_worker()
        self._key = self._worker.get_current_task()
        self._told = time.monotonic()

    def __call__(self, done: float) -> None:
        task = self._worker.state.tasks.get(self._key)
        if task is None or task.state == "cancelled":
            raise Cancelled
        if time.monotonic() > self._told + REPORT_SECONDS:
            self._told = time.monotonic()
            self._worker.log_event(TOPIC, (self._key, float(done)))


def _hold(array: Any) -> Any:
    return array


def _run(code: str, body: bytes, arrays: dict[str, Any]) -> bytes:
    if code != ENGINE_CODE:
        raise InputError("The cluster has another version of condnet. Install the same one there.")
    limit_blas()  # Never undone, since the worker's other threads are in tasks too.
    # Dask's arrays can start at any byte of a message, and NumPy rounds differently on those.
    aligned = {name: np.require(array, requirements=["A", "W"]) for name, array in arrays.items()}
    function, task = Packed(body, aligned).unpack()
    return pickle.dumps(function(task, _RemoteTick()), protocol=4)
