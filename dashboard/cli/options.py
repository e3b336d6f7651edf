"""Turn parameter models into options, and parsed options back into values."""

import csv
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from itertools import chain
from pathlib import Path
from typing import Any

from dashboard.parameters import Parameter, describe, spell
from engine.messages import InputError
from engine.settings import Settings

SYNTAX: dict[str, dict[str, Any]] = {
    "flag": {"action": BooleanOptionalAction},
    "whole": {"type": int, "metavar": "N"},
    "number": {"type": float, "metavar": "X"},
    "text": {"metavar": "NAME"},
    "names": {"metavar": "A[,B...]"},
    "pairs": {"type": Path, "metavar": "FILE"},
    "sets": {"type": Path, "metavar": "GMT"},
}


def add_models(parser: ArgumentParser, title: str, models: dict[str, type[Settings]]) -> None:
    """Add an option for each field. Where the named models differ, its help says how."""
    group = parser.add_argument_group(title)
    users: dict[str, dict[str, Parameter]] = {}
    for label, model in models.items():
        for parameter in describe(model):
            users.setdefault(parameter.name, {})[label] = parameter
    for uses in users.values():
        first = next(iter(uses.values()))
        choices = dict.fromkeys(choice for use in uses.values() for choice in use.choices)
        syntax = {"choices": list(choices)} if choices else SYNTAX[first.kind]
        text = f"{first.description} {_defaults(uses, len(models))}".replace("%", "%%")
        group.add_argument(first.flag, default=SUPPRESS, help=text, **syntax)


def _defaults(uses: dict[str, Parameter], models: int) -> str:
    labels: dict[str, list[str]] = {}
    for label, use in uses.items():
        labels.setdefault("" if use.default in (None, ()) else spell(use, use.default), []).append(
            label
        )
    if len(labels) == 1 and len(uses) == models:
        return "".join(f"(default: {default})" for default in labels if default)
    parts = (": ".join(filter(None, [", ".join(who), default])) for default, who in labels.items())
    return f"({'; '.join(parts)})"


def given(arguments: Namespace, model: type[Settings]) -> dict[str, Any]:
    """The model's values that the user typed, with files read."""
    from engine.api import with_files

    typed = {p: getattr(arguments, p.name) for p in describe(model) if hasattr(arguments, p.name)}
    return with_files(
        model, {p.name: names(v) if p.kind == "names" else v for p, v in typed.items()}
    )


def refuse_others(arguments: Namespace, label: str, models: dict[str, type[Settings]]) -> None:
    """Refuse an option that belongs only to other models, which would be ignored."""
    for other, model in models.items():
        for parameter in describe(model):
            if (
                hasattr(arguments, parameter.name)
                and parameter.name not in models[label].model_fields
            ):
                raise InputError(f"{parameter.flag} does not apply to {label}. It is for {other}.")


def names(text: str) -> tuple[str, ...]:
    """Split 'A,B' or '"A, too",B', or read '@FILE' with one name a line."""
    from engine.reading.lists import read_genes

    if text.startswith("@"):
        return read_genes(Path(text[1:]))
    cells = chain.from_iterable(csv.reader(text.splitlines(), skipinitialspace=True))
    return tuple(filter(None, map(str.strip, cells)))
