"""Print every gene's centrality and rank in each network, or another analysis of the hubs."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from dashboard.cli import analysis
from engine.messages import InputError, Note, some

if TYPE_CHECKING:
    from engine.analysis.findings import Findings
    from engine.execution import Context
    from engine.results.result import Result

ANALYSES = {
    "specific": "hubs of the edges that are stronger in a condition than in all other samples",
    "firmness": "how often each gene stays a hub by degree, in one network",
    "pairs": "pairs of hubs by their shared neighbours, in one network",
    "survival": "each gene's Cox model beside its centrality",
}


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    analysis.add_measure(parser)
    parser.add_argument("--top", type=int, default=25, metavar="N", help="hubs (default: 25)")
    instead = parser.add_argument_group("other analyses").add_mutually_exclusive_group()
    instead.add_argument("--gene", metavar="GENE", help="one gene's neighbours in each network")
    for name, help_ in ANALYSES.items():
        instead.add_argument(f"--{name}", action="store_true", help=help_)
    survival = parser.add_argument_group("survival")
    survival.add_argument("--time", metavar="COLUMN", help="(default: guessed from its name)")
    survival.add_argument("--event", metavar="COLUMN", help="(default: guessed from its name)")
    survival.add_argument("--among", default="all", metavar="NAME", help="whose (default: all)")


def run(arguments: Namespace) -> None:
    analysis.run(arguments, _analyse)


def _analyse(result: "Result", arguments: Namespace, context: "Context") -> "Findings":
    from engine.analysis.comparing.differences import compare
    from engine.analysis.ranking import hubs
    from engine.analysis.ranking.centrality import centralities
    from engine.analysis.ranking.firmness import hub_firmness

    asked, top = arguments.network, arguments.top
    if arguments.gene is not None:
        return hubs.neighbour_table(result, arguments.gene, asked or list(result.networks))
    if arguments.specific:
        leaves = result.dataset.hierarchy.leaves
        names = asked or [leaf.name for leaf in result.dataset.learnable(leaves) or leaves]
        steps = (context.part(at / len(names), (at + 1) / len(names)) for at in range(len(names)))
        compared = [compare(result, n, None, context=s) for n, s in zip(names, steps, strict=True)]
        return hubs.specific_hubs(result, compared)
    if arguments.firmness:
        return hub_firmness(result, analysis.one_network(result, asked), top)
    if arguments.pairs:
        return hubs.hub_pairs(result, analysis.one_network(result, asked), top)
    if arguments.survival:
        return _survival(result, arguments, context)
    return hubs.hub_table(centralities(result, arguments.measure, asked, context), top)


def _survival(result: "Result", arguments: Namespace, context: "Context") -> "Findings":
    from engine.analysis.findings import Findings
    from engine.analysis.ranking import survival
    from engine.analysis.ranking.centrality import centralities
    from engine.data.survival import likely_columns

    result.dataset.require_samples()
    sheet = result.dataset.sheet
    likely_time, likely_event = likely_columns(sheet)
    time, event = arguments.time or likely_time, arguments.event or likely_event
    if not (time and event):
        raise InputError(f"Name columns with --time and --event. The sheet has: {some(sheet, 30)}.")
    association = survival.survival_association(result.dataset, time, event, arguments.among)
    central = centralities(result, arguments.measure, arguments.network, context)
    against = survival.centrality_against_survival(central, association)
    correlations = ", ".join(
        f"{r.spearman:+.2f} in {r.network}" for r in against.table.itertuples()
    )
    summary = Note(f"By '{time}' and '{event}', Spearman's correlation is {correlations}")
    return Findings(survival.survival_table(central, association), (*against.notes, summary))
