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
    from dashboard.cli.output import shown_progress
    from engine.analysis.propagating.disease import disease_neighbourhoods
    from engine.results.storage import load

    result, lists = load(arguments.run), (names(arguments.genes), names(arguments.druggable))
    network = analysis.one_network(result, arguments.network)
    with shown_progress() as context:
        found = disease_neighbourhoods(result, network, *lists, context)
    table = found.candidates
    if arguments.communities:
        table = found.with_pathways(engine.gene_sets(result.dataset, arguments.sets))
    analysis.report(table, found.notes)
