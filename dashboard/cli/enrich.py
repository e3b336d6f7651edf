"""Print the gene sets that are enriched in a list of genes, or in each part of a run.

The background is the run's genes. Similar sets are folded into the best of them.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import engine
from dashboard.cli import analysis
from dashboard.cli.options import names

if TYPE_CHECKING:
    from engine.results.result import Result
    from engine.settings import GeneSets


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    tested = parser.add_mutually_exclusive_group()
    tested.add_argument("--genes", metavar=analysis.GENES, help="genes, or @FILE")
    parts = "test each of these (default: modules). The others take one --network"
    tested.add_argument("--of", choices=["modules", "communities", "components"], help=parts)
    analysis.add_sets(parser)
    parser.add_argument("--all", action="store_true", help="print every test, unfolded")


def run(arguments: Namespace) -> None:
    from engine.analysis.enriching.enrichment import enrich_lists
    from engine.results.storage import load

    result = load(arguments.run)
    enrichment = enrich_lists(
        engine.gene_sets(result.dataset, arguments.sets), _lists(result, arguments)
    )
    found = enrichment if arguments.all else enrichment.by_group()
    analysis.report(found.table.drop(columns="depth"), found.notes)


def _lists(result: "Result", arguments: Namespace) -> "GeneSets":
    from engine.analysis.enriching.enrichment import module_lists
    from engine.analysis.propagating.communities import communities, components

    if arguments.genes is not None:
        return {"list": names(arguments.genes)}
    if arguments.of in (None, "modules"):
        return module_lists(result.dataset, result.modules)
    network = analysis.one_network(result, arguments.network)
    return (
        communities(result, network)
        if arguments.of == "communities"
        else components(result, network)
    )
