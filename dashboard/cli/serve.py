"""Learn and explore one gene network per condition. With no command, start the dashboard."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from dashboard.access import PASSWORD_VARIABLE, Access
from dashboard.limits import GIGABYTE, LAB, PERSONAL, PUBLIC, Limits
from engine.messages import InputError

DEFAULT_PORT = 8050
MOST_JOBS = 64


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (%(default)s)"
    )
    parser.add_argument("--port", type=int, help=f"the port ({DEFAULT_PORT}, or any free one)")
    add_workspace(parser)
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    shared = parser.add_argument_group("serving others")
    shared.add_argument(
        "--password-file",
        type=Path,
        metavar="FILE",
        help=f"holds the password with which members make their accounts (or {PASSWORD_VARIABLE})",
    )
    shared.add_argument(
        "--public", action="store_true", help="a demo for anyone: no uploads, and capped jobs"
    )
    shared.add_argument(
        "--url", default="", metavar="ADDRESS", help="what visitors type, if it is a proxy or alias"
    )

    limits = parser.add_argument_group("computing")
    limits.add_argument(
        "--jobs", type=int, metavar="N", help="long jobs at once (1, or 2 when serving others)"
    )
    for option, unit, words in [
        ("--job-memory", "GB", "the most for one job (the jobs share 80%% of the machine's)"),
        ("--job-minutes", "N", "the most for one job (no limit, or 2 in a public demo)"),
        ("--disk", "GB", "the most for the workspace (no limit, or 10 in a public demo)"),
    ]:
        limits.add_argument(option, type=positive, metavar=unit, help=words)
    add_scheduler(limits)


def add_workspace(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--workspace",
        type=Path,
        metavar="DIR",
        default=user_data_path("condnet", appauthor=False),
        help="where the dashboard keeps runs (%(default)s)",
    )


def add_scheduler(parser: _ActionsContainer) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="learn on this Dask scheduler")


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ArgumentTypeError("must be above 0")
    return float(text)


def run(arguments: Namespace, page: str = "") -> None:
    access = Access(arguments.host, arguments.url, _password(arguments), arguments.public)
    limits = _limits(arguments, access)
    usual = [DEFAULT_PORT, 0] if access.personal else [DEFAULT_PORT]

    from dashboard.serving.server import serve

    serve(
        arguments.workspace,
        access,
        limits,
        ports=usual if arguments.port is None else [arguments.port],
        scheduler=arguments.scheduler,
        page=page,
        browser=not arguments.no_browser,
    )


def _password(arguments: Namespace) -> str | None:
    """No option takes the password itself, since other users can read a command line."""
    if arguments.password_file:
        return arguments.password_file.read_text(encoding="utf-8-sig", errors="replace").strip()
    return os.environ.get(PASSWORD_VARIABLE)


def _limits(arguments: Namespace, access: Access) -> Limits:
    usual = PERSONAL if access.personal else PUBLIC if access.public else LAB
    if arguments.jobs is not None and not 1 <= arguments.jobs <= MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {MOST_JOBS}.")
    return replace(
        usual,
        jobs=arguments.jobs or usual.jobs,
        memory=arguments.job_memory and arguments.job_memory * GIGABYTE,
        seconds=arguments.job_minutes * 60 if arguments.job_minutes else usual.seconds,
        disk=arguments.disk * GIGABYTE if arguments.disk else usual.disk,
    )
