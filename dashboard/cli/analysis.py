"""What the commands that analyse a run share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.messages import InputError, Note

if TYPE_CHECKING:
    import pandas as pd

GENES = "GENE[,GENE...]"


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    help_ = "a network; repeat it for several (default: all of them)"
    parser.add_argument("--network", action="append", metavar="NAME", help=help_)


def add_measure(parser: ArgumentParser, default: str) -> None:
    help_ = "connectivity, degree, eigenvector, pagerank, betweenness or closeness"
    parser.add_argument(
        "--measure", default=default, metavar="NAME", help=f"{help_} (default: {default})"
    )


def add_sets(parser: ArgumentParser) -> None:
    help_ = "hallmark (the default), reactome, go, or a GMT file"
    parser.add_argument("--sets", default="hallmark", metavar="SETS", help=help_)


def one_network(arguments: Namespace) -> str | None:
    """The network of an analysis that takes only one."""
    name, *others = arguments.network or [None]
    if others:
        raise InputError("Name one network with --network.")
    return name


@contextmanager
def opened(arguments: Namespace) -> Iterator[tuple["engine.Result", "engine.Context"]]:
    """The run, and a context that shows an analysis's progress."""
    from dashboard.cli.output import shown_progress

    result = engine.load(arguments.run)
    with shown_progress() as context:
        yield result, context


def report(table: "pd.DataFrame", notes: Iterable[Note]) -> None:
    from dashboard.cli.output import print_table, tell_notes
    from engine.results.tables import printable

    print_table(printable(table))
    tell_notes(notes)
