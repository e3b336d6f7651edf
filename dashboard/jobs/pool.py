"""The queue of jobs, and the warm workers that take from it."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Condition, Thread
from typing import Any

from dashboard.jobs.job import Job
from dashboard.jobs.process import WorkerProcess

WORKERS = 2
ENDED_KEPT = 200
QUIET_SECONDS = 3.0
"""Workers warm up only after this long without a job, so as not to slow a first page."""

WarmUp = tuple[Callable[..., Any], tuple[Any, ...]]


class Pool:
    """One thread of the server looks after each worker process."""

    def __init__(self, root: Path, warm_ups: Sequence[WarmUp] = ()) -> None:
        self._root = root
        self._changed = Condition()
        self._jobs: dict[str, Job] = {}
        self._queue: list[Job] = []
        self._running: list[Job] = []
        self._ended: deque[Job] = deque()
        self._last_submitted = time.monotonic()
        self._closed = False
        self._workers: dict[int, WorkerProcess] = {}
        self._threads = [
            Thread(target=self._tend, args=(number, deque(warm_ups)), daemon=True)
            for number in range(WORKERS)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> Job:
        """Queue a job. If one with its id is waiting or running, that one is returned instead."""
        with self._changed:
            if (same := self._jobs.get(job.id)) and not same.ended.is_set():
                return same
            for older in self.active(job.owner):
                if job.slot and older.slot == job.slot:
                    self.cancel(older)
            self._jobs[job.id] = job
            self._queue.append(job)
            self._last_submitted = time.monotonic()
            self._changed.notify_all()
        return job

    def get(self, id_: str) -> Job | None:
        return self._jobs.get(id_)

    def active(self, owner: str) -> list[Job]:
        with self._changed:
            jobs = self._running + self._queue
            return [job for job in jobs if job.owner == owner and not job.ended.is_set()]

    def place(self, job: Job) -> int:
        """A waiting job's place among those of its kind, from 1, or 0 if it is not waiting."""
        with self._changed:
            line = [waiting for waiting in self._queue if waiting.quick == job.quick]
            return line.index(job) + 1 if job in line else 0

    def cancel(self, job: Job) -> None:
        with self._changed:
            job.end("cancelled")
            if job in self._queue:
                self._queue.remove(job)
                self._retire(job)

    def forget(self, job: Job) -> None:
        """Drop the record of a job that has ended, so that it can be asked for afresh."""
        with self._changed:
            if self._jobs.get(job.id) is job:
                del self._jobs[job.id]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self._running + self._queue:
                job.end("failed", message="The server stopped.")
            workers = list(self._workers.values())
            self._changed.notify_all()
        for worker in workers:
            worker.kill()
        for thread in self._threads:
            thread.join()

    def _tend(self, number: int, warm_ups: deque[WarmUp]) -> None:
        while job := self._take(number, warm_ups):
            outcome = self._workers[number].run(job)
            with self._changed:
                job.end(*outcome)
                self._running.remove(job)
                self._retire(job)
                self._changed.notify_all()
        if number in self._workers:
            self._workers[number].stop()

    def _take(self, number: int, warm_ups: deque[WarmUp]) -> Job | None:
        """Wait for this worker's next job, and see that it has a process. None means stop."""
        with self._changed:
            while not self._closed:
                if job := self._next() or self._warm_up(warm_ups):
                    job.state = "running"
                    self._running.append(job)
                    if number not in self._workers or not self._workers[number].alive:
                        self._workers[number] = WorkerProcess(self._root)
                    return job
                self._changed.wait(0.5 if warm_ups else None)
        return None

    def _next(self) -> Job | None:
        room_for_long = sum(not job.quick for job in self._running) < WORKERS - 1
        ready = [job for job in self._queue if job.quick or room_for_long]
        if not ready:
            return None
        job = min(ready, key=lambda job: not job.quick)
        self._queue.remove(job)
        return job

    def _warm_up(self, warm_ups: deque[WarmUp]) -> Job | None:
        """One worker warms at a time, so that the others find its kernels compiled."""
        quiet = not self._running and time.monotonic() > self._last_submitted + QUIET_SECONDS
        return Job("", "", *warm_ups.popleft(), quick=True) if warm_ups and quiet else None

    def _retire(self, job: Job) -> None:
        """Remember a job for whoever still follows it, and forget the oldest."""
        self._ended.append(job)
        if len(self._ended) > ENDED_KEPT:
            self.forget(self._ended.popleft())
