"""What the commands that analyse a run share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from engine.messages import InputError, Note, some

if TYPE_CHECKING:
    import pandas as pd

    from engine.analysis.findings import Findings
    from engine.execution import Context
    from engine.results.result import Result

GENES = "GENE[,GENE...]"


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    help_ = "a network; repeat it for several (default: all of them)"
    parser.add_argument("--network", action="append", metavar="NAME", help=help_)


def add_measure(parser: ArgumentParser) -> None:
    help_ = "degree (the default), eigenvector, pagerank, betweenness or closeness"
    parser.add_argument("--measure", default="degree", metavar="NAME", help=help_)


def add_sets(parser: ArgumentParser) -> None:
    help_ = "hallmark (the default), reactome, or a GMT file"
    parser.add_argument("--sets", default="hallmark", metavar="SETS", help=help_)


def one_network(result: "Result", asked: list[str] | None) -> str:
    """The network of an analysis that takes only one."""
    name, *others = asked or result.networks
    if others:
        raise InputError(f"Name one network with --network: {some(result.networks, 30)}.")
    return name


def report(table: "pd.DataFrame", notes: Iterable[Note]) -> None:
    from dashboard.cli.output import print_table, tell_notes
    from engine.analysis.findings import printable

    print_table(printable(table))
    tell_notes(notes)


def run(
    arguments: Namespace, analyse: Callable[["Result", Namespace, "Context"], "Findings"]
) -> None:
    """Open the run, analyse it with its progress shown, and print what was found."""
    from dashboard.cli.output import shown_progress
    from engine.results.storage import load

    result = load(arguments.run)
    with shown_progress() as context:
        found = analyse(result, arguments, context)
    report(found.table, found.notes)
