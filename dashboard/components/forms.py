"""Forms made from parameter models. Their values reach an action as `request.fields`."""

import re
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import dash_mantine_components as dmc
from dash.development.base_component import Component

from dashboard.components.actions import Request
from dashboard.components.blocks import element, fold
from dashboard.components.controls import Options, labelled, list_menu, options_of
from dashboard.lookups.lists import list_options, read_list
from dashboard.parameters import Parameter, describe, in_words, spell
from dashboard.view import View
from engine.messages import InputError
from engine.settings import Settings

Model = TypeVar("Model", bound=Settings)

AS_BEFORE = "as-before"


def form(
    view: View,
    settings: Settings,
    options: Mapping[str, Options] | None = None,
    omit: Collection[str] = (),
) -> Component:
    """A field for each of the model's, filled from `settings`. `options` offers names to pick."""
    basic: list[Component] = []
    more: list[Component] = []
    for parameter in describe(type(settings)):
        if parameter.name not in omit:
            id_ = _id(settings, parameter)
            offered = (options or {}).get(parameter.name)
            control = _control(view, id_, parameter, getattr(settings, parameter.name), offered)
            field = labelled(parameter.title, control, parameter.description)
            (basic if parameter.basic else more).append(field)
    rest = [fold("More settings", element("div", more, "fields"))] if more else []
    return element("div", [element("div", basic, "fields"), *rest], "form")


def read_form(view: View, request: Request, settings: Model) -> Model:
    """`settings`, with the form's values laid over them."""
    values = {}
    for parameter in describe(type(settings)):
        typed = request.fields.get(_id(settings, parameter), AS_BEFORE)
        if typed == AS_BEFORE:
            continue
        if typed in (None, ""):
            values[parameter.name] = parameter.default
        elif parameter.kind in ("pairs", "sets"):
            values[parameter.name] = read_list(view, parameter.kind, typed)
        else:
            values[parameter.name] = typed
    try:
        return settings.replace(values)
    except InputError as error:
        titles = {parameter.name: parameter.title for parameter in describe(type(settings))}
        titled = re.sub(r"\w+(?= should )", lambda name: titles.get(name[0], name[0]), str(error))
        raise InputError(titled) from None


def _id(settings: Settings, parameter: Parameter) -> str:
    return f"{type(settings).__name__}-{parameter.name}"


def _control(
    view: View, id_: str, parameter: Parameter, value: Any, offered: Options | None
) -> Component:
    if parameter.kind == "flag":
        return dmc.Switch(id={"switch": id_}, checked=value, **{"aria-label": parameter.title})
    props = {"id": {"field": id_}, "value": value, "aria-label": parameter.title}
    match parameter.kind:
        case "whole" | "number":
            # Out-of-range values are refused with the reason, not clamped in silence.
            return dmc.NumberInput(
                placeholder=spell(parameter, parameter.default),
                allowedDecimalSeparators=[".", ","],
                hideControls=True,
                **props | {"value": "" if value is None else value},  # None keeps what was there.
            )
        case "choice":
            optional = parameter.default is None
            data = options_of({choice: in_words(parameter, choice) for choice in parameter.choices})
            return dmc.Select(data=data, allowDeselect=optional, placeholder="automatic", **props)
        case "names" if offered is not None:
            return dmc.MultiSelect(data=options_of(offered), searchable=True, limit=100, **props)
        case "names":
            props |= {"placeholder": "Type, then press Enter", "clearable": True}
            commas = [",", ";"] * (parameter.name != "where")  # A filter's label may hold them.
            return dmc.TagsInput(splitChars=[*commas, "\n", "\t"], **props)
        case "pairs" | "sets":
            before = {AS_BEFORE: f"As before ({spell(parameter, value)})"} if value else {}
            lists, chosen = before | list_options(view, parameter.kind), next(iter(before), None)
            named: dict[str, Any] = {"aria-label": parameter.title, "clearable": True}
            return list_menu({"field": id_}, parameter.kind, lists, chosen, **named)
    if offered is not None:
        return dmc.Select(data=options_of(offered), clearable=True, **props)
    return dmc.TextInput(**props | {"value": value or ""})
