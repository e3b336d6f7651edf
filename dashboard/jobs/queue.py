"""Which job runs next. These are the rules alone: `Pool` holds the lock and the workers."""

from dashboard.jobs.job import Job
from dashboard.serving.limits import Limits
from engine.messages import InputError, count

QUICK_SECONDS = 3.0
"""After this long, a job that was meant to be quick makes way for those that are."""

MOST_PAUSES = 3
PANELS_EACH = 24


class Queue:
    """Visitors take turns, and brisk jobs go first.

    A visitor's job gets the turn after their previous one, but no earlier than the current turn.
    So one visitor's ten jobs delay another's first by one job at most.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.waiting: list[Job] = []
        self.running: list[Job] = []
        self._turn = {True: 0, False: 0}

    @property
    def active(self) -> list[Job]:
        return [job for job in self.running + self.waiting if not job.ended.is_set()]

    def check(self, job: Job) -> None:
        """Refuse a job that the queue has no room for."""
        kind = (job.quick, job.background)
        alike = [other for other in self.active if (other.quick, other.background) == kind]
        own = [other for other in alike if other.owner == job.owner]
        if job.slot and any(other.slot == job.slot for other in own):
            return
        if len(own) >= (PANELS_EACH if job.background else self.limits.of(job.owner).each):
            raise InputError(
                f"You have {count(len(own), 'job')} waiting or running, which is the limit. "
                "Wait for one to end, or cancel it."
            )
        if len(alike) >= self.limits.queue:
            raise InputError("The server's queue is full. Try again in a few minutes.")

    def add(self, job: Job) -> None:
        own = [o.turn for o in self.active if (o.owner, o.quick) == (job.owner, job.quick)]
        job.turn = max([self._turn[job.quick], *(turn + 1 for turn in own)])
        self.waiting.append(job)
        self._sort()

    def put_back(self, job: Job) -> None:
        """An interrupted job keeps its turn. One that is paused too often goes on as a long job."""
        job.rewind()
        if job.quick and job.pauses >= MOST_PAUSES:
            job.quick, job.turn = False, self._turn[False]
        self.waiting.insert(0, job)
        self._sort()

    def place(self, job: Job) -> int:
        """A waiting job's place among those of its kind, from 1, or 0 if it is not waiting."""
        line = [other for other in self.waiting if other.brisk == job.brisk]
        return line.index(job) + 1 if job in line else 0

    def take(self) -> Job | None:
        """The job for a free worker."""
        if job := next(iter(self._ready()), None):
            self.waiting.remove(job)
            self.running.append(job)
            self._turn[job.quick] = max(self._turn[job.quick], job.turn)
            job.state = "running"
        return job

    def make_way(self) -> None:
        """With every worker busy, pause a job that has overrun if a brisk one is waiting."""
        if any(job.pausing or job.ended.is_set() for job in self.running):
            return
        slow = [j for j in self.running if j.quick and j.owner and j.seconds > QUICK_SECONDS]
        if slow and any(job.brisk for job in self._ready()):
            slow[-1].pausing = True
            slow[-1].pauses += 1

    def _ready(self) -> list[Job]:
        """A job waits for one that does the same work, and then finds that work in the cache."""
        room = sum(not job.quick for job in self.running) < self.limits.jobs
        under_way = {job.work for job in self.running}
        return [job for job in self.waiting if (job.quick or room) and job.work not in under_way]

    def _sort(self) -> None:
        self.waiting.sort(key=lambda job: (not job.brisk, job.quick, job.turn))
