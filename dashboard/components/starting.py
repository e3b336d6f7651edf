"""Start the jobs that a visitor asks for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dashboard.jobs import loading, tasks
from dashboard.jobs.job import Job
from dashboard.jobs.tasks import Changes
from dashboard.store.entries import Entry, new_id
from dashboard.store.memory import stored_key
from dashboard.view import View
from engine.costs import duration
from engine.data.parameters import Preparation
from engine.execution import fingerprint
from engine.messages import InputError
from engine.methods import DEFAULT, MAIN, METHODS
from engine.modules.parameters import ModuleSettings

DEMO_RUN = tasks.demo_run(DEFAULT)
REST_OF_DEMO = "The demo's other methods"
QUICK_SECONDS = 10
"""A step that should take longer waits with the runs, so that it holds up no one's tuning."""
SLOW_SECONDS = 60


def start_run(
    view: View,
    method: str,
    parameters: ModuleSettings,
    *,
    name: str = "",
    draft: bool = False,
    preparation: Preparation | None = None,
) -> Changes:
    """Learn from the dataset in view, or from another `preparation` of it.

    A draft is a tuning step, and replaces the one before it.
    """
    view.dataset.require_samples()
    estimate = METHODS[method].estimate(view.dataset, parameters)
    if estimate.wall_seconds > SLOW_SECONDS:
        gigabytes = max(estimate.memory / 1e9, 0.1)
        view.confirm(
            f"This will take {duration(estimate.wall_seconds)} and {gigabytes:.1f} GB "
            "of memory. You can cancel it at any time. Start it?"
        )
    metadata = {"data": view.data_name}
    if draft:
        metadata["tuned_from"] = view.run.metadata.get("tuned_from", view.run.id)
    entry = Entry(
        owner=view.visitor, name=name, draft=draft, source=view.data.source, metadata=metadata
    )
    job = Job(
        view.visitor,
        f"{METHODS[method].title} on {view.data_name}",
        tasks.learn,
        (view.dataset_folder, method, parameters, entry),
        entry.id,
        "step" if draft else "run",
        batch=estimate.wall_seconds > QUICK_SECONDS,
        work=fingerprint(stored_key(view.dataset_folder), method, parameters.model_dump_json()),
        inputs=(view.data.id, view.data.source or ""),
    )
    if preparation:
        origin = view.data.source or view.dataset_folder
        arguments = origin, preparation, method, parameters, entry
        job = replace(job, task=loading.learn_again, arguments=arguments, work=entry.id)
    return _submit(view, job)


def start_demo(view: View) -> Changes:
    """Learn the demo by the default method, and afterwards by the others that Learn offers."""
    started = start_run(view, DEFAULT, METHODS[DEFAULT].parameters(), name=DEMO_RUN)
    first = view.site.pool.get(started["job"])
    if first and not (entry := first.arguments[-1]).draft:
        arguments = view.dataset_folder, list(MAIN[1:]), entry
        rest = Job(view.visitor, REST_OF_DEMO, tasks.learn_demo, arguments)

        def go_on() -> None:
            with suppress(InputError):  # The queue has no room.
                view.site.pool.submit(rest)

        first.when_done = go_on
    return started


def start_loading(
    view: View, title: str, name: str, task: Callable[..., Changes], *arguments: Any
) -> Changes:
    """Run one of `jobs.loading`, which makes a dataset of this name."""
    entry = Entry(owner=view.visitor, name=name, source=new_id(), draft=True)
    job = Job(view.visitor, title, task, (*arguments, entry), kind="loading")
    job.inputs = (view.state.run, view.state.data)
    return _submit(view, job)


def _submit(view: View, job: Job) -> Changes:
    view.site.require_room(0)
    return {"job": view.site.pool.submit(job).id}
