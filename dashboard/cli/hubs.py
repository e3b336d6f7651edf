"""Print every gene's centrality and rank in each network, or another analysis of the hubs."""

from argparse import ArgumentParser, Namespace

import engine
from dashboard.cli import analysis

ANALYSES = {
    "specific": "hubs of one of two networks and not the other; or of each against all the rest",
    "pairs": "pairs of hubs by their shared neighbours, in one network",
    "survival": "each gene's Cox model beside its centrality",
}
SURVIVAL = ("time", "event", "among", "measure")


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    analysis.add_measure(parser, "connectivity")
    parser.add_argument("--top", type=int, default=25, metavar="N", help="hubs (default: 25)")
    instead = parser.add_argument_group("other analyses").add_mutually_exclusive_group()
    instead.add_argument("--gene", metavar="GENE", help="one gene's neighbours in each network")
    stability = "each gene's chance of being a hub in a new study, in one network"
    instead.add_argument("--stability", "--firmness", action="store_true", help=stability)
    for name, help_ in ANALYSES.items():
        instead.add_argument(f"--{name}", action="store_true", help=help_)
    survival = parser.add_argument_group("survival")
    survival.add_argument("--time", metavar="COLUMN", help="(default: guessed from its name)")
    survival.add_argument("--event", metavar="COLUMN", help="(default: guessed from its name)")
    survival.add_argument("--among", default="all", metavar="NAME", help="whose (default: all)")


def run(arguments: Namespace) -> None:
    networks, top = arguments.network, arguments.top
    found: engine.Findings | engine.HubSurvival
    with analysis.opened(arguments) as (result, context):
        if arguments.gene is not None:
            found = engine.neighbours(result, arguments.gene, networks)
        elif arguments.specific:
            found = engine.specific_hubs(result, networks, top=top, context=context)
        elif arguments.stability:
            network, measure = analysis.one_network(arguments), arguments.measure
            found = engine.hub_stability(result, network, top, measure=measure, context=context)
        elif arguments.pairs:
            found = engine.hub_pairs(result, analysis.one_network(arguments), top)
        elif arguments.survival:
            options = {name: getattr(arguments, name) for name in SURVIVAL}
            found = engine.hub_survival(result, **options, networks=networks, context=context)
        else:
            central = engine.centralities(result, arguments.measure, networks, context=context)
            found = engine.Findings(central.table(top), central.notes)
    analysis.report(found.table, found.notes)
