"""Print the edges that differ between two conditions, at a false discovery rate."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from dashboard.cli import analysis


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    parser.add_argument("first", metavar="A", help="a condition")
    parser.add_argument("second", metavar="B", nargs="?", help="another (default: all the rest)")
    parser.add_argument("--fdr", type=float, metavar="X", default=0.1, help="(default: 0.1)")
    parser.add_argument("--all", action="store_true", help="print shared and undecided edges too")
    parser.add_argument(
        "--null-check", action="store_true", help="also count what shuffled labels would give"
    )


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell

    pair, fdr = (arguments.first, arguments.second), arguments.fdr
    with analysis.opened(arguments) as (result, context):
        compared = engine.compare(result, *pair, fdr=fdr, context=context)
        check = arguments.null_check and engine.null_check(
            result.dataset, *pair, fdr=fdr, context=context
        )
    table = compared.table()
    analysis.report(
        table if arguments.all else table[table["status"] == "different"], compared.notes
    )
    sides = " against ".join(f"{s.name} (n = {s.size})" for s in (compared.first, compared.second))
    tell(f"{sides}: " + ", ".join(f"{n:,} {status}" for status, n in compared.counts.items()))
    if check:
        tell(f"With the labels shuffled: {check.by_chance:,} different")
