"""Small pieces of markup that pages share.

What a click does is an *effect*: changes to the URL, such as `{"inspect": ["gene", "ESR1"]}`, or
an action from `actions.does`. Buttons, table cells, figure points and graph nodes all take one.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from engine.messages import Advice, Note

Effect = Mapping[str, Any]


def element(tag: str, children: Any, classes: str = "", role: str = "", **data: Any) -> Component:
    """An HTML element. `data` become its data- attributes, which the page's scripts read."""
    attributes = {f"data-{name}": value for name, value in data.items() if value is not None}
    attributes |= {name: value for name, value in [("className", classes), ("role", role)] if value}
    return getattr(html, tag.capitalize())(children, **attributes)


def button(label: Any, effect: Effect, look: str = "") -> Component:
    """`look` is 'primary', 'link' or nothing."""
    return element("button", label, f"button {look}", effect=json.dumps(effect))


def gene_link(gene: str) -> Component:
    return button(gene, {"inspect": ["gene", gene]}, "link")


def row(*children: Any) -> Component:
    return element("div", [child for child in children if child is not None], "row")


def toolbar(*controls: Any) -> Component:
    return element("div", [control for control in controls if control is not None], "toolbar")


def cards(*panels: Component) -> Component:
    """A grid twelve columns wide."""
    return element("div", list(panels), "cards")


def dot(colour: str) -> Component:
    return html.Span(className="dot", style={"background": colour})


def meter(share: float, colour: str = "") -> Component:
    """A bar that is filled to a share of its length."""
    return element(
        "span", html.Span(style={"width": f"{share:.1%}", "background": colour}), "meter"
    )


def stats(values: Mapping[str, str | int]) -> Component:
    """A strip of large numbers, each above its label."""
    texts = {label: f"{v:,}" if isinstance(v, int) else v for label, v in values.items()}
    tiles = [
        element("div", [html.Strong(v), html.Span(label)], "stat") for label, v in texts.items()
    ]
    return element("div", tiles, "stats")


def fold(summary: str, *children: Any) -> Component:
    return html.Details([html.Summary(summary), *children], className="fold")


def note_list(
    notes: Iterable[Note], otherwise: str = "", follow: Callable[[Advice], Effect] | None = None
) -> Component:
    """Notes with the cautions first. The names that each concerns unfold beneath it.

    `follow` gives the effect of the button under a note that has advice.
    """
    items = []
    for note in sorted(notes, key=lambda note: not note.caution):
        names = element("p", ", ".join(note.names), "names")
        parts = [fold(note.text, names) if note.names else note.text]
        if follow and note.advice:
            parts.append(row(button(note.advice.label, follow(note.advice))))
        items.append(element("li", parts, "caution" if note.caution else ""))
    return element("ul", items or [element("li", otherwise, "fine")] * bool(otherwise), "notes")
