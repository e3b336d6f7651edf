"""Panels: the parts of a page that the server draws, each from a function of the `View`.

    @figure("degrees", "Degrees", "Each bar counts the genes with that many neighbours.")
    def degrees(view: View) -> Figure: ...

The first argument is its id, which is also in the address of a table's download. A page then places
`degrees(view)`. The panel is drawn again whenever a key of the state that its function read
changes. An `InputError` becomes an explanation in the panel's place.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dash_cytoscape
from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update
from dash.development.base_component import Component

from dashboard.components.blocks import element
from dashboard.components.follower import status
from dashboard.components.tables import grid, grid_data
from dashboard.figures.theme import Figure, darkened, finish
from dashboard.jobs.analyses import Waiting
from dashboard.site import Site
from dashboard.state import Query
from dashboard.view import Empty, View
from engine.messages import InputError

log = logging.getLogger("condnet")

LAPTOP_HEIGHT = 900
"""In a taller window, figures grow with it."""


@dataclass(frozen=True)
class Kind:
    """How a drawing reaches the page: the component that holds it, and the props that it sets."""

    name: str
    body: Callable[[str], Component]
    props: tuple[str, ...]
    values: Callable[[Any, View], tuple[Any, ...]]
    tools: tuple[str, ...] = ()


def _figure_values(drawn: Figure, view: View) -> tuple[Any, ...]:
    finished = finish(drawn, dark=view.dark)
    view.say(drawn["layout"].get("meta"))
    height = finished["layout"].pop("height")
    return finished, {"height": f"max({height}px, {height / LAPTOP_HEIGHT:.2f} * 100vh)"}


CONTENT = Kind("content", lambda id_: html.Div(id=id_), ("children",), lambda drawn, _: (drawn,))
FIGURE = Kind(
    "figure",
    lambda id_: dcc.Graph(
        id=id_, config={"displayModeBar": False}, responsive=True, style={"height": 300}
    ),
    ("figure", "style"),
    _figure_values,
    ("svg", "png"),
)
TABLE = Kind("table", grid, ("columnDefs", "rowData", "style"), grid_data, ("csv", "xlsx"))
# assets/graph.js draws the answer on the Cytoscape instance, which is quicker than its props.
GRAPH = Kind(
    "graph",
    lambda id_: dash_cytoscape.Cytoscape(
        id=id_,
        className="canvas",
        elements=[],
        layout={"name": "preset"},
        autoRefreshLayout=False,
        boxSelectionEnabled=True,
        style={},
    ),
    (),
    lambda *_: (),
    ("fit", "svg", "png"),
)
TOOLS = {"svg": "SVG", "png": "PNG", "csv": "CSV", "xlsx": "Excel", "fit": "Fit"}


@dataclass(frozen=True)
class Panel:
    """With a `title` a panel is a card, `span` twelfths wide; without one it has no frame."""

    name: str
    kind: Kind
    draw: Callable[[View], Any]
    title: str
    reading: str
    span: int

    def __call__(self, view: View | None) -> Component:
        """The panel's place in a page. With no view, it waits for the browser to ask."""
        parts = [
            dcc.Store(f"{self.name}-ask", data=view.query if view else None),
            dcc.Store(f"{self.name}-answer"),
            element("div", None, "caption"),
            element("div", None, "notice", role="status"),
            element("div", self.kind.body(f"{self.name}-body"), "body"),
        ]
        if self.title:
            tools = [element("button", TOOLS[tool], "tool", tool=tool) for tool in self.kind.tools]
            heading = [html.H2(self.title), element("div", tools, "tools"), html.P(self.reading)]
            parts.insert(0, html.Header(heading))
        frame = f"card span-{self.span}" if self.title else "bare"
        section = element("section", parts, f"panel {self.kind.name} {frame}", panel=self.name)
        # Without an id, React hands the element, and what scripts drew in it, to the next page.
        section.id = f"{self.name}-panel"  # type: ignore[attr-defined]
        return section

    def answer(self, site: Site, query: Query) -> list[Any]:
        """What the browser should know of the panel, then the values of its props."""
        view = View(site, query)
        answer: dict[str, Any] = {"panel": self.name, "used": view.state.used, "state": "ready"}
        values: tuple[Any, ...] = (no_update,) * len(self.kind.props)
        try:
            drawn = self.draw(view)
            values = self.kind.values(drawn, view)
            answer |= {"captions": view.captions, "again": view.ask_again, "watched": view.watched}
            answer |= {"advice": view.advice, "file": [*view.subject, self.title]}
            if self.kind is GRAPH:
                answer["graph"] = darkened(drawn) if view.dark else drawn
        except Waiting as waiting:
            answer |= {"state": "waiting", "job": status(site, waiting.job), "again": 0.02}
        except InputError as error:
            advice = error.advice if isinstance(error, Empty) else {}
            if not advice and "no edges" in str(error) and "learned" in vars(view):
                advice = view.more_edges  # An analysis found nothing to work on.
            here = {"page": query.get("page", [""])[0]}
            advice = {label: effect for label, effect in advice.items() if effect != here}
            answer |= {"state": "empty", "message": str(error), "advice": advice}
            answer["again"] = view.ask_again
        except Exception:
            log.exception("The panel %s failed", self.name)
            message = "Something went wrong here. The server's log has the details."
            answer |= {"state": "error", "message": message}
        if self.kind is CONTENT and answer["state"] in ("empty", "error"):
            values = (None,)
        return [answer, *values]


PANELS: dict[str, Panel] = {}


def _declaring(kind: Kind, usual_span: int) -> Callable[..., Callable[[Any], Panel]]:
    def declare(
        name: str, title: str = "", reading: str = "", span: int = usual_span
    ) -> Callable[[Any], Panel]:
        if name in PANELS or not re.fullmatch(r"[a-z0-9-]+", name):
            raise ValueError(f"A panel needs an id of its own, such as 'hubs-map', not '{name}'.")
        return lambda draw: PANELS.setdefault(name, Panel(name, kind, draw, title, reading, span))

    return declare


content = _declaring(CONTENT, 12)
"""A panel of Dash components, which may hold other panels."""
figure = _declaring(FIGURE, 6)
"""A Plotly figure, with one line on how to read it."""
table = _declaring(TABLE, 12)
"""A table that sorts, filters and downloads. `components.tables` says what cells may hold."""
graph = _declaring(GRAPH, 12)
"""A network, as `figures.graph.drawing` describes one."""


def register_panels(app: Dash, site: Site) -> None:
    for panel in PANELS.values():
        _register(app, site, panel)


def _register(app: Dash, site: Site, panel: Panel) -> None:
    props = [Output(f"{panel.name}-body", prop) for prop in panel.kind.props]

    @app.callback(
        [Output(f"{panel.name}-answer", "data"), *props], Input(f"{panel.name}-ask", "data")
    )
    def answer(query: Query | None) -> Any:
        return no_update if query is None else panel.answer(site, query)

    app.clientside_callback(
        ClientsideFunction("condnet", "answered"),
        Input(f"{panel.name}-answer", "data"),
        prevent_initial_call=True,
    )
