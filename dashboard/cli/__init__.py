"""The `condnet` command. A command is a module here with `add_arguments` and `run`."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from dashboard.startup import start_small
from engine import __version__
from engine.messages import InputError

COMMANDS = {
    "learn": "learn one network per condition, and write the run to a folder",
    "open": "show a run's folder in the dashboard",
    "compare": "print the modules, pathways, genes or edges that differ between conditions",
    "traits": "print how each module follows each column of the sample sheet",
    "hubs": "print the central genes, their stability and their link to survival",
    "propagate": "print the genes or pathways that lie close to some seeds",
    "enrich": "print the pathways of a gene list, or of each module or community",
    "disease": "rank candidates in the communities that are rich in disease genes",
    "validate": "check the networks against random graphs and outside evidence",
    "replicate": "check modules, edges, hubs or differences in a second cohort",
    "export": "write networks, a report or the run as one file",
    "simulate": "write simulated data with known networks",
    "account": "make an account on a shared server, or set its password",
}


def parse(words: Sequence[str]) -> Callable[[], None]:
    """The command, ready to run. Only its own module is imported, so that each starts quickly."""
    name = words[0] if words and words[0] in COMMANDS else None
    command = import_module(f"{__name__}.{name or 'serve'}")
    parser = _parser(name, command.__doc__)
    if name is None and words and not words[0].startswith("-"):
        parser.error(f"there is no command '{words[0]}'. The commands are: {', '.join(COMMANDS)}")
    command.add_arguments(parser)
    return partial(command.run, parser.parse_args(words[1:] if name else words))


def main(argv: Sequence[str] | None = None) -> int:
    start_small()
    run = parse(sys.argv[1:] if argv is None else argv)
    try:
        run()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes again at exit, so discard that.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"condnet: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("condnet: out of memory. Keep fewer genes, with --top-genes.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("condnet: stopped.", file=sys.stderr)
        return 130
    return 0


def _parser(name: str | None, description: str | None) -> argparse.ArgumentParser:
    if name:
        return argparse.ArgumentParser(f"condnet {name}", description=description)
    listed = "".join(f"  {command:<12}{summary}\n" for command, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "condnet",
        description=description,
        epilog=f"commands (see `condnet COMMAND --help`):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"condnet {__version__}")
    return parser
