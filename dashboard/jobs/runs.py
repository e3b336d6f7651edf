"""Start runs."""

from dashboard.jobs import tasks
from dashboard.jobs.job import Job
from dashboard.jobs.tasks import Changes
from dashboard.shelf import Entry
from dashboard.view import View
from engine.methods import METHODS
from engine.modules.parameters import ModuleSettings


def start_run(
    view: View, method: str, parameters: ModuleSettings, *, name: str = "", draft: bool = False
) -> Changes:
    """Learn from the dataset in view. A draft is a tuning step, and replaces the one before it."""
    view.dataset.require_samples()
    facts = {"data": view.data_name}
    if draft:
        facts["tuned_from"] = view.run.facts.get("tuned_from", view.run.id)
    entry = Entry(owner=view.visitor, name=name, draft=draft, source=view.data.source, facts=facts)
    job = Job(
        view.visitor,
        f"{METHODS[method].title} on {view.data_name}",
        tasks.learn,
        (view.dataset_folder, method, parameters, entry),
        entry.id,
        quick=draft,
        slot="tuning" if draft else None,
    )
    return {"job": view.site.pool.submit(job).id}
