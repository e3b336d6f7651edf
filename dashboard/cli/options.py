"""Turn parameter models into options, and parsed options back into values."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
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
    return {
        parameter.name: _value(parameter, getattr(arguments, parameter.name))
        for parameter in describe(model)
        if hasattr(arguments, parameter.name)
    }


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
    """Split 'A,B', or read '@FILE' with one name a line."""
    from engine.data.lists import read_genes

    words: Iterable[str] = read_genes(Path(text[1:])) if text.startswith("@") else text.split(",")
    return tuple(filter(None, map(str.strip, words)))


def _value(parameter: Parameter, typed: Any) -> Any:
    from engine.data.lists import read_gene_sets, read_pairs

    readers: dict[str, Any] = {"names": names, "pairs": read_pairs, "sets": read_gene_sets}
    return readers[parameter.kind](typed) if parameter.kind in readers else typed
