"""Print each gene's proximity to some seeds, by a random walk with restart.

With one network: each gene and its score. With several: its rank and p-value in each, the greatest
change first. With two and --test: where each gene, or each set of --pathways, lies closer.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import engine
from dashboard.cli import analysis
from dashboard.cli.options import names
from engine.messages import InputError


def add_arguments(parser: ArgumentParser) -> None:
    analysis.add_run(parser)
    seeds = parser.add_mutually_exclusive_group(required=True)
    seeds.add_argument("--seeds", metavar=analysis.GENES, help="genes, or @FILE")
    seeds.add_argument("--seed-set", metavar="NAME", help="start from this set of --sets")
    seeds.add_argument("--seed-hubs", type=int, metavar="N", help="start from the top N hubs")
    analysis.add_measure(parser, "connectivity")
    restart = "how often the walk returns to the seeds (default: 0.5)"
    parser.add_argument("--restart", type=float, default=0.5, metavar="X", help=restart)
    walk = "plain follows called edges alone (default: weighted, or plain for a published preset)"
    parser.add_argument("--walk", choices=["weighted", "plain"], help=walk)
    parser.add_argument("--normalisation", choices=["symmetric", "column"], default="symmetric")
    tested = "with one network, also test each score against random seeds of like degree"
    parser.add_argument("--p-values", action="store_true", help=tested)
    draws = "random sets of seeds behind each p-value (default: 499)"
    parser.add_argument("--draws", type=int, default=499, metavar="N", help=draws)
    parser.add_argument("--pathways", action="store_true", help="print the closest gene sets")
    differs = "with two networks, test what lies closer to the seeds in one than in the other"
    parser.add_argument("--test", action="store_true", help=differs)
    analysis.add_sets(parser)


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell

    networks = arguments.network
    with analysis.opened(arguments) as (result, context):
        seeds = _seeds(result, arguments)
        walk = {name: getattr(arguments, name) for name in ("walk", "restart", "normalisation")}
        walk["context"] = context
        if arguments.test:
            if len(networks or ()) != 2:
                raise InputError("--test compares two networks. Name each with --network.")
            sets = arguments.sets if arguments.pathways else None
            found = engine.compare_proximity(result, seeds, *networks, sets=sets, **walk)
            table, notes = found.table, found.notes
        elif arguments.pathways:
            best = engine.nearby_pathways(result, seeds, networks, sets=arguments.sets, **walk)
            table, notes = best.table, best.notes
        else:
            spread = engine.propagate(result, seeds, networks, draws=arguments.draws, **walk)
            first, notes = spread.scores.columns[0], spread.notes + spread.reach
            if len(set(networks or result.networks)) > 1:
                table = spread.across()
            elif arguments.p_values:
                table, notes = spread.table(first), (*notes, spread.chance(first))
            else:
                table = spread.table(first)[["gene", "score"]]
    analysis.report(table, notes)
    if unmatched := result.dataset.match(seeds)[1]:
        tell(f"Unmatched: {', '.join(unmatched)}")


def _seeds(result: "engine.Result", arguments: Namespace) -> Sequence[str]:
    if arguments.seed_set is not None:
        return engine.gene_sets(result.dataset, arguments.sets).genes(arguments.seed_set)
    if arguments.seed_hubs is not None:
        central = engine.centralities(result, arguments.measure, arguments.network)
        hubs = engine.top_hubs(central, arguments.seed_hubs)
        if hubs.table.empty:
            raise InputError(f"{hubs.notes[-1]}. Raise --seed-hubs, or name the --seeds.")
        return list(hubs.table["gene"])
    return names(arguments.seeds)
