"""Learn one network per condition, and write the run with its prepared data to a new folder."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from dashboard.cli import lab
from dashboard.cli.options import add_models, given, refuse_others
from engine.bundled import is_biogrid
from engine.data.parameters import Preparation, Reading
from engine.methods import METHODS, method_for
from engine.settings import Settings

MODELS: dict[str, type[Settings]] = {name: method.parameters for name, method in METHODS.items()}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s EXPRESSION [--samples SHEET --by COLUMN[,COLUMN...]] --out DIR [options]"
    )
    parser.add_argument(
        "expression",
        type=Path,
        nargs="+",
        metavar="EXPRESSION",
        help="genes × samples, or the samples' files",
    )
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="one row for each sample")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new folder")
    parser.add_argument(
        "--method", choices=METHODS, help="(default: joint, or the first that takes the options)"
    )
    parser.add_argument("--preset", choices=["published"], help="use the papers' settings")
    add_models(parser, "preparing the data", {"": Preparation})
    add_models(parser, "the method", MODELS)
    add_models(parser, "correcting how the matrix is read", {"": Reading})
    lab.add_arguments(parser)


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import shown_progress, tell, tell_notes
    from engine.files import require_free
    from engine.learning import run_method
    from engine.messages import count
    from engine.reading.source import read_source
    from engine.results.storage import save

    method = arguments.method or method_for(vars(arguments), arguments.preset)
    refuse_others(arguments, method, MODELS)
    model = METHODS[method].parameters
    if biogrid := is_biogrid(getattr(arguments, "known", None)):
        del arguments.known
    parameters = model.build(preset=arguments.preset, **given(arguments, model))
    preparation = Preparation.build(**given(arguments, Preparation))
    reading = Reading.build(**given(arguments, Reading))
    require_free(arguments.out)

    dataset = read_source(arguments.expression, arguments.samples, reading).prepare(preparation)
    tell_notes(dataset.notes)
    if biogrid:
        parameters = parameters.replace({"known": dataset.interactions})
    if arguments.samples and len(dataset.hierarchy) == 1:
        tell("Note: all samples form one network. Name the sheet's conditions with --by.")
    with lab.executor(arguments) as executor:
        with shown_progress() as shown:
            context = replace(shown, executor=executor)
            result = run_method(dataset, method, parameters, context)
        save(result, arguments.out)
    if arguments.publish:
        lab.publish(result, arguments)

    tell_notes(result.notes)
    for name, network in result.networks.items():
        samples, edges = dataset.hierarchy[name].size, len(network.edges)
        agreement = network.diagnostics.get("agreement")
        chains = "" if agreement is None else f", chains agree at {agreement:.2f}"
        false = f" ({words})" if edges and (words := result.false_edges(name)) else ""
        more = len(network.with_tentative) - edges
        found = f"{count(edges, 'edge')}{false}" + f" and {more:,} tentative" * bool(more)
        tell(f"{name}: {found} from {count(samples, 'sample')}{chains}")
    tell(f"Wrote {arguments.out}. Explore it with: condnet open {arguments.out}")
