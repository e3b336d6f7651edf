"""Print what differs between two conditions, and sum up every scale on standard error."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import engine
from dashboard.cli import analysis
from engine.messages import InputError, Note

SCALES = ("network", "modules", "relations", "pathways", "genes", "edges")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    help_ = "a condition (default: test all the conditions of each level at once)"
    parser.add_argument("first", metavar="A", nargs="?", help=help_)
    parser.add_argument("second", metavar="B", nargs="?", help="another (default: all the rest)")
    parser.add_argument("--of", choices=SCALES, help="what to print (default: edges)")
    parser.add_argument("--fdr", type=float, metavar="X", default=0.1, help="(default: 0.1)")
    analysis.add_sets(parser)
    parser.add_argument("--seed", type=int, metavar="N", default=0, help="of the shuffles")
    parser.add_argument("--all", action="store_true", help="print shared and undecided edges too")
    parser.add_argument(
        "--null-check", action="store_true", help="also count the edges of shuffled labels"
    )


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell

    of = arguments.of or ("edges" if arguments.first else "network")
    if of != "edges" and (arguments.all or arguments.null_check):
        raise InputError("--all and --null-check go with the edges of two conditions.")
    if not arguments.first:
        if of != "network":
            raise InputError(f"To compare {of}, name one or two conditions.")
        return _levels(arguments)
    a, b, fdr = arguments.first, arguments.second, arguments.fdr
    with analysis.opened(arguments) as (result, context):
        shuffles: dict[str, Any] = {"seed": arguments.seed, "context": context}
        sets = {"sets": arguments.sets}
        summary = engine.summarise(result, a, b, fdr=fdr, **sets, **shuffles)
        lines, notes = [str(summary)], summary.notes
        if of == "edges":
            table, notes = _edges(arguments, result, summary, lines, context)
        else:
            function, options = {
                "network": (engine.compare_networks, {}),
                "modules": (engine.compare_modules, {"fdr": fdr}),
                "relations": (engine.compare_relations, {}),
                "pathways": (engine.compare_pathways, {"fdr": fdr} | sets),
                "genes": (engine.compare_genes, {"fdr": fdr}),
            }[of]
            found = function(result, a, b, **options, **shuffles)
            table, notes = found.table, found.notes
    analysis.report(table, dict.fromkeys([*summary.notes, *notes]))
    tell(" against ".join(f"{s.name} (n = {s.size})" for s in (summary.first, summary.second)))
    return tell("\n".join(lines))


def _edges(
    arguments: Namespace,
    result: "engine.Result",
    summary: "engine.Summary",
    lines: list[str],
    context: "engine.Context",
) -> tuple[Any, tuple[Note, ...]]:
    """The table of edges and its notes. What the test found joins the `lines`."""
    import pandas as pd

    pair, fdr = (arguments.first, arguments.second), arguments.fdr
    if not summary.tests_rewiring:
        lines.append("Edges: Not tested. See --of modules, pathways or genes for activity.")
        return pd.DataFrame(columns=["gene_a", "gene_b", "stronger_in", "q_value"]), ()
    compared = engine.compare(result, *pair, fdr=fdr, context=context)
    lines.append("Edges: " + ", ".join(f"{n:,} {status}" for status, n in compared.counts.items()))
    if arguments.null_check:
        check = engine.null_check(result.dataset, *pair, fdr=fdr, context=context)
        lines.append(f"With the labels shuffled: {check.by_chance:,} different")
    table = compared.table()
    return table if arguments.all else table[table["status"] == "different"], compared.notes


def _levels(arguments: Namespace) -> None:
    import pandas as pd

    with analysis.opened(arguments) as (result, context):
        found = [
            engine.compare_level(result, level, seed=arguments.seed, context=context)
            for level in result.dataset.hierarchy.levels or [None]
        ]
    notes = (note for one in found for note in one.notes)
    analysis.report(pd.concat([one.table for one in found]), notes)
