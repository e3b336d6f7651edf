"""Follow a job from the page, through a Dash background callback on diskcache."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread, local
from typing import Any

from dash import ClientsideFunction, Dash, DiskcacheManager, Input, Output

from dashboard.jobs.job import Job
from dashboard.site import Site
from dashboard.store.caches import ForgivingCache
from engine.costs import duration

POLL_MILLISECONDS = 80
REPORT_SECONDS = 0.15
FOLLOW_SECONDS = 20
"""The page then asks again, so a closed tab leaves no thread behind."""
EXPIRE_SECONDS = 600


class ThreadedManager(DiskcacheManager):
    """Runs background callbacks in threads of the server.

    Ours only watch a job's record, so they need no process. The stock manager forks one, which
    can inherit a held SQLite lock, and is slow to start where there is no fork.
    """

    def __init__(self, folder: Path, visitor: Callable[[], str]) -> None:
        super().__init__(ForgivingCache(folder, spare=1000))
        self._visitor = visitor
        self._numbers = itertools.count(1)
        self._stops: dict[int, Event] = {}
        self.mine = local()
        """In a callback's thread: its `visitor`, and the `stop` set once the page has left."""

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> int:
        number, visitor = next(self._numbers), self._visitor()
        stop = self._stops[number] = Event()

        def run() -> None:
            self.mine.stop, self.mine.visitor = stop, visitor
            try:
                job_fn(key, self._make_progress_key(key), args, context, EXPIRE_SECONDS)
            finally:
                del self._stops[number]
                self.handle.close()  # This thread's connection only.

        Thread(target=run, daemon=True).start()
        return number

    def terminate_job(self, job: str | None) -> None:
        if stop := self._stops.get(int(job or 0)):
            stop.set()

    def get_result(self, key: str, job: str | None) -> Any:
        # Dash reads the result and then asks whether the job lives. One that ends in between
        # would count as cancelled, so its life is sampled first.
        self.mine.alive = int(job or 0) in self._stops
        return super().get_result(key, job)

    def job_running(self, job: str) -> bool:
        return getattr(self.mine, "alive", False)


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
    def follow(report: Callable[[Any], None], asked: dict[str, Any]) -> dict[str, Any]:
        id_, visitor = str(asked["job"]), manager.mine.visitor
        job = site.pool.get(id_)
        if job is None or job.owner != visitor or job.kind == "analysis":
            return asked | _long_gone(site, id_, visitor)
        deadline = time.monotonic() + FOLLOW_SECONDS
        while not manager.mine.stop.is_set() and time.monotonic() < deadline:
            report(status(site, job))
            if job.ended.wait(REPORT_SECONDS):
                return asked | {"state": job.state, "message": job.message, "changes": job.value}
        return asked | {"state": "running"}

    for store, handler in [("job-progress", "progressed"), ("job-outcome", "ended")]:
        app.clientside_callback(
            ClientsideFunction("condnet", handler), Input(store, "data"), prevent_initial_call=True
        )


def _long_gone(site: Site, id_: str, visitor: str) -> dict[str, Any]:
    """The outcome of a job that is not on record. A run has the id of the job that learned it."""
    if any(run.id == id_ for run in site.workspace.runs.entries(visitor)):
        return {"state": "done", "changes": {"run": id_, "data": None}}
    message = "That job is no longer running. Finished runs are listed under Learn."
    return {"state": "failed", "message": message}


def status(site: Site, job: Job) -> dict[str, Any]:
    """What the page says of a job in progress."""
    stage = job.progress.stage
    if place := site.pool.place(job):
        stage = "Next in the queue" if place == 1 else f"Number {place} in the queue"
    elif job.compiling:
        stage = "Compiling for this computer, which happens only once"
    if (left := job.seconds_left) is not None:
        stage += f" · {duration(left)} left"
    return {"job": job.id, "title": job.title, "stage": stage, "fraction": job.progress.fraction}
