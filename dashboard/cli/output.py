"""Results go to standard output; progress and notes go to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper

import pandas as pd

from engine.execution import Context, Progress
from engine.messages import Note
from engine.results.tables import to_tsv


def print_table(table: pd.DataFrame) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows cannot hold every name.
    sys.stdout.write(to_tsv(table))


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def tell_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        tell(f"{'Caution' if note.caution else 'Note'}: {note}")


@contextmanager
def shown_progress() -> Iterator[Context]:
    """A context that draws a bar on a terminal, and names each stage once in a log."""
    if not sys.stderr.isatty():
        told = set()

        def name_stage(progress: Progress) -> None:
            if progress.stage not in told:
                told.add(progress.stage)
                tell(f"{progress.fraction:4.0%} {progress.stage}")

        yield Context(progress=name_stage)
        return

    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield Context(
            progress=lambda now: bar.update(
                task, completed=now.fraction, description=markup.escape(now.stage)
            )
        )
