"""The command that reproduces a run."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dashboard.parameters import Parameter, changed
from engine.data.parameters import Reading
from engine.results.result import Result

MOST_TYPED = 12
"""Longer lists of names go in a file."""


@dataclass(frozen=True)
class Command:
    """Its `line`, and the text of the `files` that it names beside the matrix and the sheet."""

    line: str
    files: dict[str, str]


def reproducing_command(result: Result) -> Command:
    origin, preparation = result.dataset.origin, result.dataset.preparation
    words = ["condnet", "learn", origin.get("expression", "EXPRESSION")]
    if sheet := origin.get("samples", "SHEET" if preparation.by else None):
        words += ["--samples", sheet]
    words += ["--method", result.method]
    files: dict[str, str] = {}
    for settings in (Reading(**origin.get("reading", {})), preparation, result.parameters):
        for parameter, value in changed(settings).items():
            words += _option(parameter, value, files)
    return Command(shlex.join([*words, "--out", "run"]), files)


def _option(parameter: Parameter, value: Any, files: dict[str, str]) -> list[str]:
    name = parameter.flag.removeprefix("--")

    def in_file(suffix: str, rows: Iterable[Iterable[str]]) -> str:
        files[name + suffix] = "".join("\t".join(row) + "\n" for row in rows)
        return name + suffix

    match parameter.kind:
        case "flag":
            return [parameter.flag if value else f"--no-{name}"]
        case "pairs":
            typed = in_file(".tsv", value)
        case "sets":
            typed = in_file(".gmt", ((title, "na", *genes) for title, genes in value.items()))
        case "names":
            typed = (
                "@" + in_file(".txt", zip(value)) if len(value) > MOST_TYPED else ",".join(value)
            )
        case _:
            typed = str(value)
    return [f"{parameter.flag}={typed}"] if typed.startswith("-") else [parameter.flag, typed]
