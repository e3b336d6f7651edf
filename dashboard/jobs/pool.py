"""The warm workers, and the jobs that they take from the queue."""

import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Condition, Thread
from typing import Any

from dashboard.jobs.job import Job, State
from dashboard.jobs.journal import Journal
from dashboard.jobs.process import Outcome, WorkerProcess
from dashboard.jobs.queue import Queue
from dashboard.limits import PERSONAL, Limits
from engine.messages import InputError

log = logging.getLogger("condnet")

ENDED_KEPT = 300
MOST_CRASHES = 3
QUIET_SECONDS = 3.0
"""Workers warm up only after this long without a job, so as not to slow a first page."""
FORGOTTEN_SECONDS = 10.0
"""A panel asks for its job several times a second. After this long, its page has moved on."""

WarmUp = tuple[Callable[..., Any], tuple[Any, ...]]


class Pool:
    """One thread of the server looks after each worker process.

    Batch jobs go to the Dask `scheduler`, if there is one.
    """

    def __init__(
        self,
        root: Path,
        warm_ups: Sequence[WarmUp] = (),
        limits: Limits = PERSONAL,
        scheduler: str | None = None,
    ) -> None:
        self._changed = Condition()
        self._queue, self._journal = Queue(limits), Journal(root)
        self._jobs: dict[str, Job] = {}
        self._ended: deque[Job] = deque()
        self._last_submitted = time.monotonic()
        self._closed = False
        self._workers = [WorkerProcess(root, limits, scheduler) for _ in range(self._queue.workers)]
        self._idle = list(self._workers)
        # One worker is seldom needed, and takes no memory until it is.
        self._threads = [
            Thread(target=self._tend, args=(worker, warm_ups if at else ()), daemon=True)
            for at, worker in enumerate(self._workers)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> Job:
        """Queue a job. If its owner is already waiting for the same, that is returned instead."""
        with self._changed:
            own = self.active(job.owner)
            for same in own:
                if same.id == job.id or (same.work, same.kind) == (job.work, job.kind):
                    return same
            self._drop_forgotten()
            self._queue.check(job)
            for older in filter(job.replaces, own):
                self.cancel(older)
            self._add(job)
        return job

    def resume(self) -> None:
        """Take up the batch jobs that a server left when it stopped."""
        with self._changed:
            for job in self._journal.abandoned():
                log.warning("Resuming %r for %s", job.title, job.owner)
                self._add(job)

    def get(self, id_: str) -> Job | None:
        return self._jobs.get(id_)

    def active(self, owner: str) -> list[Job]:
        with self._changed:
            return [job for job in self._queue.active if job.owner == owner]

    def inputs(self) -> set[str]:
        """The ids of the stored things that jobs have yet to read."""
        with self._changed:
            own = {id_ for job in self._queue.active for id_ in job.inputs}
        return own | self._journal.inputs()

    def place(self, job: Job) -> int:
        with self._changed:
            return self._queue.place(job)

    def health(self) -> dict[str, int]:
        with self._changed:
            return {
                "workers": sum(thread.is_alive() for thread in self._threads),
                "running": sum(bool(job.owner) for job in self._queue.running),
                "waiting": len(self._queue.waiting),
            }

    def cancel(self, job: Job) -> None:
        with self._changed:
            if job in self._queue.waiting:
                self._queue.waiting.remove(job)
            self._end(job, "cancelled")

    def keep(self, step: Job, when_done: Callable[[], None]) -> None:
        """Make a step a run, which no later step replaces."""
        with self._changed:
            step.kind, step.when_done = "run", when_done
            if step.state == "done":
                when_done()

    def forget(self, job: Job) -> None:
        """Drop the record of a job that has ended, so that it can be asked for afresh."""
        with self._changed:
            if self._jobs.get(job.id) is job:
                del self._jobs[job.id]
            if job in self._ended:
                self._ended.remove(job)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self._queue.active:
                job.end("failed", message="The server stopped.")
            self._changed.notify_all()
        for worker in self._workers:
            worker.close()
        for thread in self._threads:
            thread.join()
        self._journal.close()

    def _add(self, job: Job) -> None:
        if job.batch:
            self._journal.note(job)
        self._jobs[job.id] = job
        self._queue.add(job)
        self._last_submitted = time.monotonic()
        self._changed.notify_all()

    def _tend(self, worker: WorkerProcess, warm_ups: Sequence[WarmUp]) -> None:
        cold = deque(warm_ups)
        while job := self._take(worker, cold):
            outcome = worker.run(job)
            if job.owner and not worker.alive:
                cold = deque(warm_ups)
            with self._changed:
                self._queue.running.remove(job)
                self._settle(job, outcome)
                self._idle.append(worker)
                self._changed.notify_all()
        worker.stop()

    def _take(self, worker: WorkerProcess, cold: deque[WarmUp]) -> Job | None:
        """Wait for this worker's next job. None means stop."""
        with self._changed:
            while not self._closed:
                self._drop_forgotten()
                # Of the idle workers a started one goes first, and then the one most lately used.
                first = max(reversed(self._idle), key=lambda idle: idle.started)
                if job := (self._queue.take() if worker is first else None) or self._warm_up(cold):
                    self._idle.remove(worker)
                    self._changed.notify_all()
                    return job
                self._changed.wait(0.5 if cold or self._queue.waiting else None)
        return None

    def _warm_up(self, cold: deque[WarmUp]) -> Job | None:
        """One worker warms at a time, so that the others find its kernels compiled."""
        busy = self._queue.running or self._queue.waiting
        if not cold or busy or time.monotonic() < self._last_submitted + QUIET_SECONDS:
            return None
        self._queue.running.append(Job("", "Warming up", *cold.popleft(), kind="warm-up"))
        return self._queue.running[-1]

    def _drop_forgotten(self) -> None:
        """An analysis that no page waits for may go on to its end, unless other work waits."""
        if any(not job.batch for job in self._queue.waiting):
            for job in self._queue.active:
                if job.kind == "analysis" and job.asked < time.monotonic() - FORGOTTEN_SECONDS:
                    self.cancel(job)

    def _settle(self, job: Job, outcome: Outcome) -> None:
        """End a job, or queue it again if its worker died."""
        if job.ended.is_set() or not job.owner:
            return
        if outcome.crashed:
            job.crashes += 1
            log.warning("A worker died during job %s (%r)", job.id, job.title)
        if outcome.crashed and job.crashes < MOST_CRASHES:
            self._queue.put_back(job)
        else:
            self._end(job, outcome.state, outcome.value, outcome.message)

    def _end(self, job: Job, state: State, value: Any = None, message: str = "") -> None:
        """Remember the job for whoever still follows it, and forget the oldest."""
        if job.ended.is_set():
            return
        self._journal.strike(job.id)
        try:
            if state == "done":
                job.when_done()
        except (InputError, OSError) as error:
            state, message = "failed", f"The step could not be kept: {error}"
        job.end(state, value, message)
        level = logging.INFO if job.batch or state == "failed" else logging.DEBUG
        words = "Job %s of %s (%r) is %s after %.1f s. %s"
        log.log(level, words, job.id, job.owner, job.title, state, job.seconds, message)
        self._ended.append(job)
        if len(self._ended) > ENDED_KEPT:
            self.forget(self._ended[0])
