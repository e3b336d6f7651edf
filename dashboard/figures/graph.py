"""Networks as assets/graph.js draws them.

A click on a node or an edge opens it in the inspector, unless it has an `effect` of its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dashboard.figures.theme import GREY, NEGATIVE, POSITIVE
from engine.arrays import Floats, Ints
from engine.execution import fingerprint

Drawing = dict[str, Any]
Elements = list[dict[str, Any]]
Overlay = tuple[list[str], dict[str, Any]]
"""A colour for each gene, or for each module, and their legend."""

MOST_EDGES = 5000


def _records(columns: Mapping[str, Any], length: int) -> Elements:
    """Rows from columns. A string or a number stands for a whole column."""
    lists = [
        [column] * length
        if np.isscalar(column)
        else getattr(column, "tolist", lambda c=column: c)()
        for column in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def nodes(
    ids: Ints,
    labels: Sequence[str],
    positions: Floats,
    *,
    colour: Any = GREY,
    size: Any = 12,
    **more: Any,
) -> Elements:
    """Larger nodes are labelled first. `more` may hold `shape`, `faded`, `hint` and `effect`."""
    x, y = positions.round(1).T
    columns = {"id": ids, "label": labels, "x": x, "y": y, "colour": colour, "size": size}
    return _records(columns | more, len(ids))


def edges(ends: Ints, *, colour: Any = POSITIVE, width: Any = 1.5, **more: Any) -> Elements:
    """`ends` (e × 2) holds node ids. `more` may hold `dashed`, `faded`, `hint` and `effect`."""
    columns = {"source": ends[:, 0], "target": ends[:, 1], "colour": colour, "width": width}
    return _records(columns | more, len(ends))


def node_sizes(values: Floats | Ints) -> Floats:
    """Diameters whose area grows with the value."""
    return (7 + 19 * np.sqrt(values / (np.max(values, initial=0) or 1))).round(1)


def edge_widths(partial_correlations: Floats) -> Floats:
    return (0.7 + 5 * np.abs(partial_correlations)).round(1)


def legend(title: str, colours: Mapping[str, str], mark: str = "dot") -> dict[str, Any]:
    """`mark` is 'dot', 'diamond', 'line' or 'dashed'."""
    items = [{"label": label, "colour": colour, "mark": mark} for label, colour in colours.items()]
    return {"title": title, "items": items}


SIGNS = legend("Partial correlation", {"positive": POSITIVE, "negative": NEGATIVE}, "line")


def drawing(
    nodes: Elements, edges: Elements, legends: Sequence[dict[str, Any]] = (), **more: Any
) -> Drawing:
    """The zoom is kept for as long as the nodes' places are.

    `more` may hold `link`, a name shared by drawings that zoom together; `titles`, each a `text`
    in a `colour` at `x` and `y`, with the `room` that it may fill; `unlit`, which stops selected
    genes from lighting up their edges; and `explorer`, as `figures.network` fills it.
    """
    place = fingerprint([(node["id"], node["x"], node["y"]) for node in nodes])
    return {"nodes": nodes, "edges": edges, "legends": list(legends), "place": place} | more
