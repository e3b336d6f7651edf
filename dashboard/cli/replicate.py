"""Check a run's findings in a second cohort, or without one, in half of the run's own subjects."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import engine
from dashboard.cli import analysis
from dashboard.cli.options import add_models, given
from engine.data.parameters import Preparation, Reading
from engine.messages import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR [EXPRESSION [--samples SHEET --by COLUMN[,COLUMN...]]] [options]"
    parser.add_argument("run", type=Path, metavar="DIR", help="what `condnet learn` wrote")
    help_ = "the second cohort, as genes × samples"
    parser.add_argument("expression", type=Path, nargs="?", metavar="EXPRESSION", help=help_)
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="its sample sheet")
    kinds = ["modules", "edges", "hubs", "differences"]
    parser.add_argument("--of", choices=kinds, default="modules", help="(default: modules)")
    help_ = "for differences: two conditions, or one against the rest"
    parser.add_argument("--between", nargs="+", default=[], metavar="NAME", help=help_)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of splits and shuffles")
    help_ = "also write the run's report, with every check counted, to this new file"
    parser.add_argument("--report", type=Path, metavar="FILE.html", help=help_)
    analysis.add_sets(parser)
    add_models(parser, "preparing the second cohort", {"": Preparation})
    add_models(parser, "correcting how its matrix is read", {"": Reading})


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell, tell_notes
    from dashboard.exports.formats import export
    from engine.files import new_file
    from engine.reading.source import read_source

    settings, layout = given(arguments, Preparation), given(arguments, Reading)
    if not arguments.expression and (settings or layout or arguments.samples):
        raise InputError("Those options are for a second cohort. Give its matrix after the run.")
    if len(arguments.between) > 2 * (arguments.of == "differences"):
        raise InputError("--between takes one or two conditions, and goes with --of differences.")
    with analysis.opened(arguments) as (result, context):
        cohort = None
        if arguments.expression:
            source = read_source(arguments.expression, arguments.samples, Reading.build(**layout))
            cohort = source.prepare(Preparation.build(**settings).for_genes(result.genes))
        check, more = getattr(engine, f"replicate_{arguments.of}"), {"sets": arguments.sets}
        more = more if arguments.of == "differences" else {}
        found = check(
            result, cohort, *arguments.between, **more, seed=arguments.seed, context=context
        )
        if arguments.report:
            every = engine.summarise_replication(
                result, cohort, seed=arguments.seed, context=context
            )
            findings = replace(engine.summarise_run(result, context=context), replication=every)
            new_file(
                arguments.report,
                export(result, "report", None, with_samples=False, findings=findings),
            )
    tell_notes(cohort.notes if cohort else ())
    analysis.report(found.table, found.notes)
    sizes = (f"{name} {ours:,} and {theirs:,}" for name, ours, theirs in found.samples.to_numpy())
    tell(f"Samples in the two cohorts: {'; '.join(sizes)}.")
    held = (f"{kind}: {hold:,} of {n:,} hold" for kind, n, hold in found.counts.itertuples())
    tell("; ".join(held) or "The run has no difference to check.")
