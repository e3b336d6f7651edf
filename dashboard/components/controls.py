"""Controls whose value lives in the URL under their key.

Put them in a small `content` panel. It is not drawn again for a change of its own controls, unless
the control says `redraw`, but it is when the key changes from elsewhere.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, html
from dash.development.base_component import Component

from dashboard.components.blocks import Effect, dot, element, toolbar
from dashboard.lookups.analyses import two_networks
from dashboard.lookups.lists import KINDS, chosen_id, list_options
from dashboard.view import View
from engine import MEASURES
from engine.data.annotation import aliases_by_symbol

Options = Mapping[str, Any] | Sequence[str]
MOST_SEGMENTS = 6


def options_of(options: Options) -> list[dict[str, Any]]:
    labels = options if isinstance(options, Mapping) else {value: value for value in options}
    return [{"value": value, "label": label} for value, label in labels.items()]


def labelled(label: str, control: Component, help_: str = "", **data: Any) -> Component:
    """A control under its label, with help that shows on hover and on keyboard focus."""
    words: list[Any] = [label]
    if help_:
        tip = {"data-help": help_, "aria-label": help_}
        words.append(html.Span("?", className="help", tabIndex=0, role="note", **tip))  # type: ignore[arg-type]
    return element("div", [element("div", words, "label"), control], "control", **data)


def _bound(key: str, label: str, make: Any, help_: str, redraw: bool, **props: Any) -> Component:
    control = make(id={"control": key}, **props)
    return labelled(label, control, help_, key=key, redraw=redraw or None)


def select(
    key: str,
    label: str,
    options: Options,
    value: str | None,
    help_: str = "",
    *,
    redraw: bool = False,
    width: int = 170,
) -> Component:
    props = {"data": options_of(options), "value": value, "aria-label": label, "w": width}
    props |= {"searchable": True, "limit": 100} if len(options) > 12 else {"searchable": False}
    props |= {"placeholder": "Choose one", "allowDeselect": False}
    return _bound(key, label, dmc.Select, help_, redraw, **props)


def segments(
    key: str, label: str, options: Options, value: str, help_: str = "", *, redraw: bool = False
) -> Component:
    """All the options in view at once."""
    props = {"data": options_of(options), "value": value, "aria-label": label}
    return _bound(key, label, dmc.SegmentedControl, help_, redraw, **props)


def multiple(
    key: str,
    label: str,
    options: Options,
    value: Iterable[str],
    placeholder: str,
    help_: str = "",
    **more: Any,
) -> Component:
    data = options_of(options) if isinstance(options, Mapping) else list(options)
    props = more | {"data": data, "value": list(value), "aria-label": label, "miw": 160}
    props |= {"placeholder": placeholder, "nothingFoundMessage": "No match", "maw": 460}
    props |= {"searchable": True, "clearable": True, "limit": 50}
    return _bound(key, label, dmc.MultiSelect, help_, False, **props)


def text_box(key: str, label: str, value: str, placeholder: str) -> Component:
    """Free text of several lines, which takes effect after a pause in typing."""
    props = {"value": value, "placeholder": placeholder, "aria-label": label, "w": 320}
    sized = {"size": "xs", "autosize": True, "maxRows": 3}
    return _bound(key, label, dmc.Textarea, "", False, debounce=250, **props, **sized)


def slider(
    key: str,
    label: str,
    value: float,
    span: tuple[float, float, float],
    help_: str = "",
    *,
    effect: Effect | None = None,
) -> Component:
    """`span` is the least, the most and the step.

    An `effect` takes the place of the URL. Its action gets the values of all that moved, by key.
    """
    control = dmc.Slider(
        id={"control": key},
        value=value,
        min=span[0],
        max=span[1],
        step=span[2],
        updatemode="drag",  # Or the thumb would not follow the hand.
        thumbLabel=label,
        labelAlwaysOn=True,
        className="slider",
    )
    return labelled(label, control, help_, key=key, slides=effect and json.dumps(effect))


def list_menu(
    id_: dict[str, str], kind: str, options: Options, value: str | None, **props: Any
) -> Component:
    """A menu of lists of one of `KINDS`, with buttons that add and remove the visitor's own."""
    menu = dmc.Select(id=id_, data=options_of(options), value=value, placeholder="none", **props)
    route, target = f"upload/list/{kind}", json.dumps(id_)
    upload = element("button", "Upload", "button upload", tool="list", route=route, menu=target)
    own = set(options) - set(KINDS[kind].bundled)
    remove = element(
        "button", "Remove", f"button {'' if own else 'unused'}", tool="unlist", menu=target
    )
    return element("div", [menu, upload, remove], "with-upload")


def list_picker(
    view: View, key: str, kind: str, label: str, help_: str, *, optional: bool = False
) -> Component:
    """Choose a list, which `lists.chosen_list` then reads. An `optional` one starts as none."""
    value = chosen_id(view, key, kind, optional=optional) or None
    props: dict[str, Any] = {"clearable": optional, "allowDeselect": optional, "aria-label": label}
    menu = list_menu({"control": key}, kind, list_options(view, kind), value, w=180, **props)
    return labelled(label, menu, help_, key=key)


def level_picker(view: View) -> Component | None:
    if len(view.levels) < 2:
        return None
    names = ["All samples", *view.dataset.hierarchy.levels]
    options = {depth: names[int(depth)] for depth in view.levels}
    help_ = "The level of the hierarchy. An upper level stands for all the conditions below it."
    return segments("level", "Level", options, view.level, help_, redraw=True)


def condition_picker(view: View) -> Component:
    """The one condition in focus, each with its colour and its number of samples."""
    sizes = {name: view.dataset.hierarchy[name].size for name in view.networks}
    if len(sizes) > MOST_SEGMENTS:
        names = view.labels(sizes)
        return select("condition", "Condition", names, view.condition, width=220)
    chips = {
        name: html.Span(
            [dot(view.colours[name]), name, html.Small(f"n = {size}")], className="chip"
        )
        for name, size in sizes.items()
    }
    return segments("condition", "Condition", chips, view.condition)


def pair_pickers(view: View) -> list[Component | None]:
    """The level, the condition in focus, and another network to set against it."""
    pickers = [level_picker(view), condition_picker(view)]
    if others := view.labels(name for name in view.networks if name != view.condition):
        pickers.append(select("against", "Against", others, two_networks(view)[1], width=190))
    return pickers


def conditions_picker(view: View) -> Component | None:
    """The conditions to set side by side."""
    if len(view.networks) < 3:
        return None
    names = view.labels(view.networks)
    chosen = view.conditions if view.state.conditions else []
    return multiple("conditions", "Conditions", names, chosen, "" if chosen else "All of them")


def conditions_toolbar(view: View, *more: Component) -> Component:
    """The level and the conditions to set side by side, then further controls."""
    return toolbar(level_picker(view), conditions_picker(view), *more)


def condition_toolbar(view: View, *more: Component) -> Component:
    """The level and the one condition in focus, then further controls."""
    return toolbar(level_picker(view), condition_picker(view), *more)


def measure_picker(view: View, default: str | None = None) -> Component:
    titles = {name: name.capitalize() for name in MEASURES} | {"pagerank": "PageRank"}
    help_ = " ".join(f"{titles[name]}: {measure.summary}" for name, measure in MEASURES.items())
    chosen = view.choice("measure", titles, default)
    return select("measure", "Centrality", titles, chosen, help_, width=140)


def arms_picker(view: View) -> Component | None:
    """Show or hide what copy number would explain, if the genes' chromosome arms are known."""
    if not view.dataset.annotation["arm"].any():
        return None
    options = {"show": "Show", "hide": "Hide"}
    help_ = (
        "Edges and modules within one chromosome arm. In tumours, gains and losses of an arm make "
        "its genes vary together without regulating each other."
    )
    return segments("arms", "Same arm", options, view.choice("arms", options), help_)


MOST_LEFT_OUT = 30_000
MOST_WITH_ALIASES = 6000
"""Past this many genes, sending their aliases would slow every page."""


def gene_picker(view: View, label: str = "Find genes") -> Component:
    help_ = "The selection follows you from page to page. Shift-drag on a network also selects."
    genes, aliases = view.dataset.genes, aliases_by_symbol()
    human = view.dataset.annotation["human"].items() if len(genes) <= MOST_WITH_ALIASES else ()
    others = {gene: f"{symbol}|{aliases.get(symbol, '')}" for gene, symbol in human if symbol}
    search = {"function": "genesByAnyName", "options": others}
    # Choosing a gene that was left out brings up a banner that says why.
    absent = [*chain(*reversed(view.dataset.left_out.values()))][:MOST_LEFT_OUT]
    chosen = [*view.genes, *set(view.state.genes).intersection(absent)]
    return multiple("genes", label, [*genes, *absent], chosen, "Type a name", help_, filter=search)


def register_controls(app: Dash) -> None:
    control = {"control": MATCH}
    app.clientside_callback(
        ClientsideFunction("condnet", "controlled"),
        Output(control, "name"),  # Never set. Dash skips a new control's first call only with one.
        Input(control, "value"),
        State(control, "id"),
        prevent_initial_call=True,
    )
