"""Print the networks' properties beside those of random graphs, or test them against evidence."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from dashboard.cli import analysis
from dashboard.cli.options import names
from engine.messages import Note


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    check = parser.add_argument_group("other checks").add_mutually_exclusive_group()
    check.add_argument("--degrees", action="store_true", help="the degree distribution")
    known = "the overlap with known interactions: biogrid, or a file of two columns"
    check.add_argument("--known", type=Path, metavar="FILE", help=known)
    drivers = "whether these genes, or those of @FILE, are central"
    check.add_argument("--drivers", metavar=analysis.GENES, help=drivers)
    scores = "whether a gene score differs between the most and least central genes"
    check.add_argument("--scores", type=Path, metavar="FILE", help=scores)
    column = "the column of --scores (default: a test's statistic, or else its fold change)"
    parser.add_argument("--score-column", metavar="NAME", help=column)
    analysis.add_measure(parser, "degree")


def run(arguments: Namespace) -> None:
    from engine.reading.lists import read_scores

    networks, notes = arguments.network, list[Note]()
    found: engine.Findings | engine.HubCheck
    with analysis.opened(arguments) as (result, context):
        options = {"measure": arguments.measure, "context": context}
        if arguments.known:
            found = engine.known_overlap(result, arguments.known, networks)
        elif arguments.degrees:
            found = engine.degree_distribution(result, networks)
        elif arguments.scores:
            scores = read_scores(arguments.scores, arguments.score_column, notes)
            found = engine.score_against_centrality(result, scores, networks, **options)
        elif arguments.drivers is not None:
            found = engine.drivers_among_hubs(result, names(arguments.drivers), networks, **options)
        else:
            found = engine.graph_properties(result, networks)
    analysis.report(found.table, (*notes, *found.notes))
