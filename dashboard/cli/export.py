"""Write a run's networks for other programs, a report, or the run as one file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.messages import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    parser.add_argument(
        "out",
        type=Path,
        metavar="FILE",
        help="a new file, whose ending picks the format: .tsv, .graphml, .cx2, .html or .condnet",
    )
    parser.add_argument("--network", metavar="NAME", help="one network (default: all of them)")
    parser.add_argument(
        "--cut",
        type=float,
        metavar="X",
        help="edges have a probability, frequency or strength above this (default: the run's own)",
    )
    parser.add_argument(
        "--genes", action="store_true", help="a .tsv of genes and positions, not of edges"
    )
    parser.add_argument(
        "--with-samples", action="store_true", help="include sample-level data in .html or .condnet"
    )


def run(arguments: Namespace) -> None:
    from dashboard.exports.formats import FORMATS, export
    from engine.files import new_file
    from engine.results.storage import load

    out = arguments.out
    fitting = [name for name, format_ in FORMATS.items() if format_.suffix == out.suffix.lower()]
    if not fitting:
        endings = ", ".join(dict.fromkeys(format_.suffix for format_ in FORMATS.values()))
        raise InputError(f"'{out.name}' names no format. End it in one of: {endings}.")
    if out.exists():
        raise InputError(f"'{out}' already exists, and is never overwritten. Choose a new name.")
    format_ = fitting[-1 if arguments.genes else 0]
    if arguments.network and FORMATS[format_].whole_run:
        raise InputError(f"A {out.suffix} file holds the whole run. Leave out --network.")
    result = load(arguments.run)
    result = result if arguments.cut is None else result.at_cut(arguments.cut)
    content = export(result, format_, arguments.network, with_samples=arguments.with_samples)
    new_file(out, content)
