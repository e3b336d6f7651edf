"""Print the edges that differ between two conditions, at a false discovery rate."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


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
    from dashboard.cli.output import print_table, shown_progress, tell, tell_notes
    from engine.analysis.comparing.differences import compare, null_check
    from engine.results.storage import load

    result, pair, fdr = load(arguments.run), (arguments.first, arguments.second), arguments.fdr
    with shown_progress() as context:
        compared = compare(result, *pair, fdr=fdr, context=context)
        check = arguments.null_check and null_check(result.dataset, *pair, fdr=fdr, context=context)
    table = compared.table(result)
    print_table(table if arguments.all else table[table["status"] == "different"])
    tell_notes(compared.notes)
    sides = " against ".join(f"{s.name} (n = {s.size})" for s in (compared.first, compared.second))
    tell(f"{sides}: " + ", ".join(f"{n:,} {status}" for status, n in compared.counts.items()))
    if check:
        tell(f"With the labels shuffled: {check.by_chance:,} different")
