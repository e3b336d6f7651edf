"""Show a run in the dashboard. It is copied into the workspace, and DIR stays as it is."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dashboard.cli import serve


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="a run's folder, or a .condnet file")
    serve.add_arguments(parser)


def run(arguments: Namespace) -> None:
    from dashboard.store.workspace import ADMINISTRATOR, Workspace
    from engine.results.storage import load

    result = load(arguments.run)
    with Workspace(arguments.workspace) as workspace:
        entry = workspace.import_run(result, arguments.run.resolve().name, ADMINISTRATOR)
    serve.run(arguments, f"network?run={entry.id}")
