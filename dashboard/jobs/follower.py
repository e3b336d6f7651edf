"""Follow a job from the page, through a Dash background callback on diskcache."""

import itertools
from collections.abc import Callable
from threading import Event, Thread, local
from typing import Any

from dash import ClientsideFunction, Dash, DiskcacheManager, Input, Output
from diskcache import Cache

from dashboard.jobs.job import Job
from dashboard.site import Site

POLL_MILLISECONDS = 80
REPORT_SECONDS = 0.15
EXPIRE_SECONDS = 600


class ThreadedManager(DiskcacheManager):
    """Runs background callbacks in threads of the server.

    Ours only watch a job's record, so they need no process. The stock manager forks one, which
    can inherit a held SQLite lock, and is slow to start where there is no fork.
    """

    def __init__(self, cache: Cache) -> None:
        super().__init__(cache)
        self._numbers = itertools.count(1)
        self._stops: dict[int, Event] = {}
        self._mine = local()

    @property
    def stopped(self) -> bool:
        """Whether the page has stopped listening to the calling thread."""
        return self._mine.stop.is_set()

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> int:
        number = next(self._numbers)
        stop = self._stops[number] = Event()

        def run() -> None:
            self._mine.stop = stop
            try:
                job_fn(key, self._make_progress_key(key), args, context, EXPIRE_SECONDS)
            finally:
                self.handle.close()  # This thread's connection only.
                del self._stops[number]

        Thread(target=run, daemon=True).start()
        return number

    def terminate_job(self, job: str | None) -> None:
        if stop := self._stops.get(int(job or 0)):
            stop.set()

    def get_result(self, key: str, job: str | None) -> Any:
        # Dash reads the result and then asks whether the job lives. One that ends in between
        # would count as cancelled, so its life is sampled first.
        self._mine.alive = int(job or 0) in self._stops
        return super().get_result(key, job)

    def job_running(self, job: str) -> bool:
        return getattr(self._mine, "alive", False)


def register_follower(app: Dash, site: Site, manager: ThreadedManager) -> None:
    """The URL names the job, so a reload follows it again."""

    @app.callback(
        Output("job-outcome", "data"),
        Input("job-followed", "data"),
        progress=Output("job-progress", "data"),
        background=True,
        manager=manager,
        interval=POLL_MILLISECONDS,
        prevent_initial_call=True,
    )
    def follow(report: Callable[[Any], None], id_: str | None) -> dict[str, Any]:
        job = site.pool.get(id_ or "")
        if job is None:
            message = "That job is no longer running. Finished runs are listed under Learn."
            return {"job": id_, "state": "failed", "message": message}
        while not manager.stopped:
            report(status(site, job))
            if job.ended.wait(REPORT_SECONDS):
                break
        return {"job": id_, "state": job.state, "message": job.message, "changes": job.value}

    for store, handler in [("job-progress", "progressed"), ("job-outcome", "ended")]:
        app.clientside_callback(
            ClientsideFunction("condnet", handler), Input(store, "data"), prevent_initial_call=True
        )


def status(site: Site, job: Job) -> dict[str, Any]:
    """What the page says of a job in progress."""
    stage = job.progress.stage
    if place := site.pool.place(job):
        stage = "Next in the queue" if place == 1 else f"Number {place} in the queue"
    elif job.compiling:
        stage = "Compiling for this computer, which happens only once"
    if (left := job.seconds_left) is not None:
        stage += f" · about {_duration(left)} left"
    return {"job": job.id, "title": job.title, "stage": stage, "fraction": job.progress.fraction}


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
