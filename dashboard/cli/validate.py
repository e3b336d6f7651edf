"""Print the networks' properties beside those of random graphs, or test them against evidence."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from dashboard.cli import analysis
from dashboard.cli.options import names

if TYPE_CHECKING:
    from engine.analysis.findings import Findings
    from engine.execution import Context
    from engine.results.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    check = parser.add_argument_group("other checks").add_mutually_exclusive_group()
    check.add_argument("--degrees", action="store_true", help="the degree distribution")
    known = "the overlap with known interactions, in two columns"
    check.add_argument("--known", type=Path, metavar="FILE", help=known)
    drivers = "whether these genes, or those of @FILE, are central"
    check.add_argument("--drivers", metavar=analysis.GENES, help=drivers)
    scores = "whether a gene score differs between the most and least central genes"
    check.add_argument("--scores", type=Path, metavar="FILE", help=scores)
    analysis.add_measure(parser)


def run(arguments: Namespace) -> None:
    analysis.run(arguments, _check)


def _check(result: "Result", arguments: Namespace, context: "Context") -> "Findings":
    from engine.analysis.findings import Findings
    from engine.analysis.ranking.centrality import centralities
    from engine.analysis.validating import hub_validation, topology
    from engine.analysis.validating.interactions import known_overlap
    from engine.data.lists import read_pairs, read_scores

    if arguments.known:
        return known_overlap(result, read_pairs(arguments.known), arguments.network)
    if arguments.degrees:
        return topology.degree_distribution(result, arguments.network)
    if arguments.drivers is None and not arguments.scores:
        return topology.graph_properties(result, arguments.network)
    central = centralities(result, arguments.measure, arguments.network, context)
    if arguments.scores:
        check = hub_validation.score_against_centrality(central, read_scores(arguments.scores))
    else:
        check = hub_validation.drivers_among_hubs(central, names(arguments.drivers))
    return Findings(check.tests, check.notes)
