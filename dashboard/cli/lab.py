"""What `condnet learn` does for a lab: it resumes, uses a cluster, and publishes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dashboard.cli.serve import add_scheduler, add_workspace

if TYPE_CHECKING:
    from engine.results.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a lab's cluster and server")
    add_scheduler(group)
    group.add_argument(
        "--publish",
        nargs="?",
        choices=["networks", "with-samples"],
        const="networks",
        help="also list the run for every visitor of the workspace (default: without samples)",
    )
    add_workspace(group)


@contextmanager
def executor(arguments: Namespace) -> Iterator[Executor]:
    """Finished tasks are kept beside `--out` until the block has ended well."""
    from dashboard.cli.output import tell
    from engine.resuming import TaskFolder, resuming

    out = arguments.out.resolve()
    folder = out.with_name(f"{out.name}.unfinished")
    try:
        finished: Any = TaskFolder(folder)
    except OSError as error:
        tell(f"Note: an interrupted run would have to start afresh ({error}).")
        finished = {}
    if finished:
        tell(f"Going on from the finished tasks in {folder}.")
    try:
        with resuming(finished, arguments.scheduler, tell) as running:
            yield running
    except BaseException:
        if not finished:
            finished.clear()
        elif isinstance(finished, TaskFolder):
            tell(f"The finished tasks are in {folder}. The same command goes on from them.")
        raise
    finished.clear()


def publish(result: "Result", arguments: Namespace) -> None:
    from dashboard.cli.output import tell
    from dashboard.store.workspace import ADMINISTRATOR, Workspace

    with_samples = arguments.publish == "with-samples"
    with Workspace(arguments.workspace) as workspace:
        run = workspace.import_run(result, arguments.out.resolve().name, ADMINISTRATOR)
        workspace.share(run.id, ADMINISTRATOR, with_samples=with_samples, publish=True)
    values = "with" if with_samples else "without"
    tell(f"Published in {workspace.root}, {values} the samples' values: network?run={run.id}")
