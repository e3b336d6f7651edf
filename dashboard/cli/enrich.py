"""Print the gene sets that are enriched in a list of genes, or in each part of a run.

The background is the run's genes. Similar sets are folded into the best of them.
"""

from argparse import ArgumentParser, Namespace

import engine
from dashboard.cli import analysis
from dashboard.cli.options import names


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    tested = parser.add_mutually_exclusive_group()
    tested.add_argument("--genes", metavar=analysis.GENES, help="genes, or @FILE")
    parts = "test each of these (default: modules). The others take one --network"
    tested.add_argument("--of", choices=["modules", "communities", "components"], help=parts)
    analysis.add_sets(parser)
    parser.add_argument("--all", action="store_true", help="print every test, unfolded")


def run(arguments: Namespace) -> None:
    with analysis.opened(arguments) as (result, context):
        enrichment = engine.enrich(
            result,
            None if arguments.genes is None else names(arguments.genes),
            of=arguments.of or "modules",
            network=analysis.one_network(arguments),
            sets=arguments.sets,
            context=context,
        )
    found = enrichment if arguments.all else enrichment.by_group()
    analysis.report(found.table.drop(columns="depth"), found.notes)
