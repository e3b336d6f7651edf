"""Describe a parameter model's fields once, for both the command line and the form."""

import re
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from engine.settings import GeneSets, Pairs, Settings

KINDS: dict[Any, str] = {
    bool: "flag",
    int: "whole",
    float: "number",
    str: "text",
    tuple[str, ...]: "names",
    Pairs: "pairs",
    GeneSets: "sets",
}
CHOICE_WORDS = {
    "auto": "automatic",
    "bic": "plain BIC",
    "bicor": "biweight (bicor)",
    "cfgl": "CFGL paper",
    "ebic": "extended BIC",
    "pearson": "Pearson",
    "root_size": "by sample size",
    "shine": "SHINE paper",
    "vst": "stabilise variance (vst)",
}


@dataclass(frozen=True, eq=False)
class Parameter:
    """A field of a model. `kind` is one of `KINDS`, or 'choice'."""

    name: str
    title: str
    description: str
    kind: str
    default: Any
    basic: bool
    slider: tuple[float, float, float] | None
    choices: tuple[str, ...]
    least: float | None
    most: float | None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def short_title(self) -> str:
        """The symbol that ends the title, such as 'Mp' or 'λ1', or else the title."""
        symbol = re.search(r"\((\S+)\)$", self.title)
        return symbol[1] if symbol else self.title


def describe(model: type[Settings]) -> list[Parameter]:
    """A model's fields: the basic ones, then its own, then those it inherits."""
    parameters = []
    for name, field in model.model_fields.items():
        annotation: Any = field.annotation
        extra: Any = field.json_schema_extra
        if get_origin(annotation) in (Union, UnionType):
            (annotation,) = set(get_args(annotation)) - {NoneType}
        choices = get_args(annotation) if get_origin(annotation) is Literal else ()
        bounds = {
            side: getattr(rule, side)
            for rule in field.metadata
            for side in ("ge", "gt", "le", "lt")
            if hasattr(rule, side)
        }
        parameters.append(
            Parameter(
                name,
                field.title or name,
                field.description or "",
                "choice" if choices else KINDS[annotation],
                field.default,
                extra["basic"],
                extra["slider"],
                choices,
                bounds.get("ge", bounds.get("gt")),
                bounds.get("le", bounds.get("lt")),
            )
        )

    def inherited(parameter: Parameter) -> int:
        return sum(parameter.name in getattr(base, "model_fields", ()) for base in model.__mro__)

    return sorted(parameters, key=lambda parameter: -1 if parameter.basic else inherited(parameter))


def changed(settings: Settings) -> dict[Parameter, Any]:
    """The values that are not the defaults."""
    values = {
        parameter: getattr(settings, parameter.name) for parameter in describe(type(settings))
    }
    return {parameter: value for parameter, value in values.items() if value != parameter.default}


def spell(parameter: Parameter, value: Any) -> str:
    """A value in a few words."""
    if value is None:
        return "automatic"
    match parameter.kind:
        case "flag":
            return "on" if value else "off"
        case "number":
            return f"{value:.3g}"
        case "names":
            return ", ".join(value) if len(value) <= 4 else f"{len(value):,} names"
        case "pairs" | "sets":
            return f"{len(value):,} {parameter.kind}"
    return str(value)


def in_words(parameter: Parameter, value: Any) -> str:
    """As `spell`, but for reading rather than typing."""
    text = spell(parameter, value)
    return CHOICE_WORDS.get(text, text) if parameter.kind == "choice" else text


def summarise(settings: Settings, chosen: dict[str, Any] | None = None) -> str:
    """What sets a run apart, such as 'Mp = 0.7; Use ranks = off', with what it has `chosen`.

    Of those, only what users tune by hand is worth the room.
    """
    tuned = {parameter.name for parameter in describe(type(settings)) if parameter.slider}
    shown = {name: value for name, value in (chosen or {}).items() if name in tuned}
    values = changed(settings.model_copy(update=shown))
    parts = [f"{p.short_title} = {in_words(p, value)}" for p, value in values.items()]
    return "; ".join(parts) or "defaults"
