"""Which job runs next. These are the rules alone: `Pool` holds the lock and the workers."""

from dashboard.jobs.job import Job
from dashboard.limits import Limits
from engine.messages import InputError, count

INTERACTIVE_WORKERS = 2
"""The workers that batch jobs never take."""
ANALYSES_EACH = 24


class Queue:
    """Two queues, interactive and batch. In each, visitors take turns.

    A visitor's job gets the turn after their previous one, but no earlier than the current turn.
    So one visitor's ten jobs delay another's first by one job at most.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits, self.workers = limits, limits.jobs + INTERACTIVE_WORKERS
        self.waiting: list[Job] = []
        self.running: list[Job] = []
        self._turn = {True: 0, False: 0}

    @property
    def active(self) -> list[Job]:
        return [job for job in self.running + self.waiting if not job.ended.is_set()]

    def check(self, job: Job) -> None:
        """Refuse a job that the queue has no room for."""
        alike = [other for other in self.active if other.kind == job.kind]
        own = [other for other in alike if other.owner == job.owner]
        if any(map(job.replaces, own)):
            return
        if len(own) >= (
            ANALYSES_EACH if job.kind == "analysis" else self.limits.of(job.owner).each
        ):
            raise InputError(
                f"You have {count(len(own), 'job')} waiting or running, which is the limit. "
                "Wait for one to end, or cancel it."
            )
        if len(alike) >= self.limits.queue:
            raise InputError("The server's queue is full. Try again in a few minutes.")

    def add(self, job: Job) -> None:
        own = [o.turn for o in self.active if (o.owner, o.batch) == (job.owner, job.batch)]
        job.turn = max([self._turn[job.batch], *(turn + 1 for turn in own)])
        self.waiting.append(job)
        self.waiting.sort(key=lambda job: (job.batch, job.turn))

    def put_back(self, job: Job) -> None:
        """A job whose worker died goes first."""
        job.state = "queued"
        self.waiting.insert(0, job)

    def place(self, job: Job) -> int:
        """A waiting job's place in its queue, from 1, or 0 if it is not waiting."""
        line = [other for other in self.waiting if other.batch == job.batch]
        return line.index(job) + 1 if job in line else 0

    def take(self) -> Job | None:
        """The job for a free worker."""
        if job := min(filter(self._may_start, self.waiting), key=self._is_extra, default=None):
            self.waiting.remove(job)
            self.running.append(job)
            self._turn[job.batch] = max(self._turn[job.batch], job.turn)
            job.state = "running"
        return job

    def _may_start(self, job: Job) -> bool:
        if any(other.work == job.work for other in self.running):
            return False  # It will find that work in the cache.
        if job.batch and sum(other.batch for other in self.running) >= self.limits.jobs:
            return False
        # One page can ask for many slow analyses. They never cost anyone else the last worker.
        yields = any(map(self._is_extra, self.running)) if job.batch else self._is_extra(job)
        return not yields or len(self.running) < self.workers - 1

    def _is_extra(self, job: Job) -> bool:
        """Whether an interactive job's owner has another of its kind running."""
        others = [(other.owner, other.kind) for other in self.running if other is not job]
        return not job.batch and (job.owner, job.kind) in others
