"""Print how each module follows each column of the sample sheet: groups, measurements, survival."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from dashboard.cli import analysis


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    choice = parser.add_mutually_exclusive_group()
    help_ = "allow for the conditions, so that only differences inside them count"
    choice.add_argument("--within-conditions", action="store_true", help=help_)
    help_ = "print each sample's score in each module instead"
    choice.add_argument("--scores", action="store_true", help=help_)


def run(arguments: Namespace) -> None:
    result = engine.load(arguments.run)
    if arguments.scores:
        analysis.report(engine.module_scores(result).reset_index(), ())
    else:
        found = engine.traits(result, within_conditions=arguments.within_conditions)
        analysis.report(found.table, found.notes)
