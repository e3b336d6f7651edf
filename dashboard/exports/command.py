"""The command that reproduces a run."""

import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dashboard.parameters import Parameter, changed
from engine.data.parameters import Reading
from engine.messages import InputError
from engine.reading.lists import read_gene_sets, read_genes, read_pairs
from engine.results.result import Result

MOST_TYPED = 12
"""Longer lists of names go in a file."""


@dataclass(frozen=True)
class Command:
    """Its `line`, the text of the `files` that it names, and what it `lacks` to be exact."""

    line: str
    files: dict[str, str]
    lacks: list[str]

    @property
    def claim(self) -> str:
        if not self.lacks:
            return "This command reproduces the run."
        return f"This command has the run's settings, but is not exact: {'; '.join(self.lacks)}."


def reproducing_command(result: Result) -> Command:
    origin, preparation = result.dataset.origin, result.dataset.preparation
    words = ["condnet", "learn", origin.get("expression", "EXPRESSION")]
    if sheet := origin.get("samples", "SHEET" if result.dataset.hierarchy.levels else None):
        words += ["--samples", sheet]
    files, lacks = dict[str, str](), []
    if {"EXPRESSION", "SHEET"} & set(words):
        lacks.append("the data did not come from files, so write them to some and name those")
    if not len(result.dataset.values) and origin.get("withheld", True):
        lacks.append("any filter, pairing or exclusion of samples was left out with the samples")
    if result.edge_rule != result.parameters.edge_rule():
        lacks.append(f"then set the cut on {result.edge_rule[0]} to {result.edge_rule[1]:g}")
    words += ["--method", result.method]
    for settings in (Reading(**origin.get("reading", {})), preparation, result.parameters):
        for parameter, value in changed(settings).items():
            words += _option(parameter, value, files, lacks)
    return Command(shlex.join([*words, "--out", "run"]), files, lacks)


def _option(parameter: Parameter, value: Any, files: dict[str, str], lacks: list[str]) -> list[str]:
    name = parameter.flag.removeprefix("--")

    def in_file(suffix: str, read: Callable[[Path], Any], *tables: Iterable[Iterable[str]]) -> str:
        """Keep the first of the tables that is read back as the value, if one is."""
        texts = ["".join("\t".join(row) + "\n" for row in rows) for rows in tables]
        faithful = next((text for text in texts if _read_back(text, read) == value), None)
        if faithful is None:
            lacks.append(f"check {name}{suffix}, which may be read otherwise")
        files[name + suffix] = faithful or texts[0]
        return name + suffix

    match parameter.kind:
        case "flag":
            return [parameter.flag if value else f"--no-{name}"]
        case "pairs":
            typed = in_file(".tsv", read_pairs, value, [("from", "to"), *value])
        case "sets":
            rows = ((title, "na", *genes) for title, genes in value.items())
            typed = in_file(".gmt", read_gene_sets, rows)
        case "names" if (
            len(value) > MOST_TYPED and _read_back("\n".join(value), read_genes) == value
        ):
            typed = "@" + in_file(".txt", read_genes, zip(value))
        case "names":
            typed = ",".join(map(_quoted, value))
        case _:
            typed = str(value)
    return [f"{parameter.flag}={typed}"] if typed.startswith("-") else [parameter.flag, typed]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search('^@|[,"]', name) else name


def _read_back(text: str, read: Callable[[Path], Any]) -> Any:
    with TemporaryDirectory() as folder, suppress(InputError):
        (path := Path(folder, "list.txt")).write_text(text, encoding="utf-8")
        return read(path)
    return None
