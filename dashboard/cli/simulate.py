"""Write simulated data with known networks: expression.tsv, samples.tsv and truth.tsv."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dashboard.cli.options import add_models, given
from engine.simulate.parameters import Scenario


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new folder")
    add_models(parser, "the simulation", {"": Scenario})


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell
    from engine.files import new_folder
    from engine.simulate.simulation import simulate

    simulation = simulate(Scenario.build(**given(arguments, Scenario)))
    with new_folder(arguments.out) as folder:
        simulation.expression.to_csv(folder / "expression.tsv", sep="\t", float_format="%.5f")
        simulation.sheet.to_csv(folder / "samples.tsv", sep="\t")
        simulation.truth.to_csv(folder / "truth.tsv", sep="\t", index=False)
    tell(f"Wrote {arguments.out}. Learn from it with --by {','.join(simulation.by)}")
