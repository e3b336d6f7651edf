"""Rank candidate genes inside the communities of one network that hold disease genes."""

from argparse import ArgumentParser, Namespace

import engine
from dashboard.cli import analysis
from dashboard.cli.options import names


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    disease = "the disease genes, or @FILE"
    parser.add_argument("--genes", required=True, metavar=analysis.GENES, help=disease)
    druggable = "genes to mark among the candidates, or @FILE"
    parser.add_argument("--druggable", default="", metavar=analysis.GENES, help=druggable)
    communities = "print each community's test and top pathway, not the candidates"
    parser.add_argument("--communities", action="store_true", help=communities)
    analysis.add_sets(parser)


def run(arguments: Namespace) -> None:
    network, lists = (
        analysis.one_network(arguments),
        map(names, (arguments.genes, arguments.druggable)),
    )
    with analysis.opened(arguments) as (result, context):
        sets = arguments.sets if arguments.communities else None
        found = engine.disease_neighbourhoods(result, network, *lists, sets=sets, context=context)
    analysis.report(found.communities if arguments.communities else found.candidates, found.notes)
