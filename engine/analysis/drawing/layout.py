"""Where to draw each gene: a force layout that keeps communities together and nodes apart.

Points are complex numbers here, in units of `SPACING`.
"""

from typing import Any

import igraph
import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.spatial import KDTree

from engine.analysis.graphs import graph_of, linked_components, seeded
from engine.arrays import Bools, Floats, Ints

Points = NDArray[np.complexfloating[Any, Any]]

SPACING = 32.0
"""The usual distance from a node to the nearest other, in pixels."""

CLEARANCE = 0.75
"""No two nodes are closer than this."""

ASPECT = 1.6
BETWEEN_COMMUNITIES = 0.05
"""The pull of an edge between two Leiden communities, where one inside a community pulls by 1."""

MOST_EXACT = 150
"""Components up to this size get igraph's layout, whose steps take quadratic time."""

STEPS = 200
EDGE_LENGTH = 1.8
GRAVITY = 0.3


def positions(genes: int, pairs: Ints) -> Floats:
    """Pixel coordinates (genes × 2, y downwards) for the graph with the edges `pairs` (e × 2).

    The largest component comes first, smaller ones are packed beside and below it, and genes with
    no edge fill rows at the bottom. The same graph always gets the same layout.
    """
    graph = graph_of(genes, np.asarray(pairs)).simplify()
    linked, isolated = linked_components(graph), np.flatnonzero(np.equal(graph.degree(), 0))
    shapes = [_shape(graph.induced_subgraph(members)) for members in linked]
    corners = [_plane(shape).max(axis=0) for shape in shapes]
    boxes = np.ceil(corners).astype(int).reshape(-1, 2) + 2
    area = 1.1 * boxes.prod(axis=1).sum() + len(isolated)
    skyline = np.zeros(max(int(np.sqrt(ASPECT * area)) + 1, boxes[:, 0].max(initial=0)))

    points = np.zeros(genes, dtype=complex)
    for members, shape, (width, height) in zip(linked, shapes, boxes, strict=True):
        tops = np.lib.stride_tricks.sliding_window_view(skyline, width).max(axis=1)
        left = tops.argmin()
        points[members] = shape + complex(left, tops[left])
        skyline[left : left + width] = tops[left] + height
    row, column = np.divmod(np.arange(len(isolated)), max(len(skyline) - 1, 1))
    points[isolated] = column + 1j * (skyline.max() + row)
    return SPACING * _plane(points)


def _shape(graph: igraph.Graph) -> Points:
    """A connected graph's layout, lying on its long side with its corner at the origin."""
    if graph.vcount() == 2:
        return np.array([0, 1.25], dtype=complex)
    ends = np.array(graph.get_edgelist()).T
    small = graph.vcount() <= MOST_EXACT
    with seeded():
        communities = graph.community_leiden("modularity", resolution=1 if small else 1.5)
    community = np.array(communities.membership)
    inside = community[ends[0]] == community[ends[1]]
    if small:
        # In a small graph, weaker ties would throw the communities needlessly far apart.
        points = _exact(graph, np.where(inside, 1, 4 * BETWEEN_COMMUNITIES))
        gaps = KDTree(_plane(points)).query(_plane(points), k=2)[0][:, 1]
        points *= 1.25 / np.median(gaps)
    else:
        overview = graph.copy()
        overview.es["weight"] = 1
        overview.contract_vertices(communities.membership)
        overview.simplify(combine_edges="sum")
        centres = _exact(overview, overview.es["weight"] or None)
        points = _on_mesh(centres[community], ends, _weights(inside, graph.vcount()))
    points = _separate(points)
    return points - complex(points.real.min(), points.imag.min())


def _weights(inside: Bools, nodes: int) -> Floats:
    """The edges' pulls, capped in total so that a dense graph keeps its gaps."""
    strong = min(1, 3 * nodes / max(inside.sum(), 1))
    weak = BETWEEN_COMMUNITIES * min(1, nodes / 4 / max((~inside).sum(), 1))
    return np.where(inside, strong, weak)


def _exact(graph: igraph.Graph, weights: Any) -> Points:
    """Fruchterman and Reingold's layout, centred, with its longest axis level."""
    with seeded():
        layout = graph.layout_fruchterman_reingold(weights, niter=200, grid=False)
    points = np.array(layout.coords) @ [1, 1j]
    points -= points.mean()
    return points * np.exp(-0.5j * np.angle((points**2).sum()))


def _on_mesh(start: Points, ends: Ints, weights: Floats) -> Points:
    """Fruchterman–Reingold in near-linear time, with gravity that favours a landscape shape.

    Edges pull by weight · d² / k and all nodes repel by k² / d, where k is `EDGE_LENGTH`.
    """
    nodes = len(start)
    radius = np.sqrt(nodes)
    random = np.random.default_rng(0)
    points = radius * start / (np.abs(start).max() or 1) + random.normal(size=(nodes, 2)) @ [1, 1j]
    mesh = _Mesh(fft.next_fast_len(int(1.5 * radius)))
    stiffness = 2 + 2 * np.bincount(ends.ravel(), np.tile(weights, 2), nodes)
    for limit in np.geomspace(radius / 5, 0.1, STEPS):
        along = points[ends[1]] - points[ends[0]]
        force = _on_ends(ends, along * (weights * np.abs(along) / EDGE_LENGTH), nodes)
        force += EDGE_LENGTH**2 * mesh.repulsion(points)
        force -= GRAVITY * EDGE_LENGTH**2 * (points.real + 1j * points.imag * ASPECT)
        step = force / stiffness
        points += step * (limit / np.maximum(np.abs(step), limit))
        if limit < 1:
            points += _push(points, 1.1)
    return points


class _Mesh:
    """Sums the repulsion of all nodes on each, by a convolution over a square grid."""

    def __init__(self, cells: int) -> None:
        self.cells = cells
        steps = fft.fftfreq(2 * cells, 1 / (2 * cells))
        offsets = steps[:, None] + 1j * steps
        self.kernel = fft.fft2(offsets / np.maximum(np.abs(offsets) ** 2, 1)).astype(np.complex64)

    def repulsion(self, points: Points) -> Points:
        """Σ_j (z_i − z_j) / |z_i − z_j|², with each node spread over its four nearest cells."""
        side = 2 * self.cells
        cell = max(np.ptp(points.real), np.ptp(points.imag)) / (self.cells - 2)
        (x, column), (y, row) = (np.modf((v - v.min()) / cell) for v in (points.real, points.imag))
        corners = (column * side + row).astype(int) + np.array([[0], [1], [side], [side + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        density = np.bincount(corners.ravel(), shares.ravel(), side**2).astype(np.float32)
        field = fft.ifft2(fft.fft2(density.reshape(side, side)) * self.kernel)
        return (field.ravel()[corners] * shares).sum(axis=0) / cell


def _separate(points: Points) -> Points:
    """Push overlapping nodes apart. Where a crowd does not give way, enlarge everything."""
    steps = 0
    while len(_close_pairs(points, CLEARANCE)[0]):
        steps += 1
        points = (points + _push(points, 1.0)) * (1.01 if steps > 20 else 1)
    return points


def _push(points: Points, distance: float) -> Points:
    """The moves that would put each pair that is closer than `distance` that far apart."""
    ends = _close_pairs(points, distance)
    along = points[ends[1]] - points[ends[0]]
    overlap = (distance - np.abs(along)) * np.exp(1j * np.angle(along))
    return _on_ends(ends, -overlap / 2, len(points))


def _close_pairs(points: Points, distance: float) -> Ints:
    tree = KDTree(_plane(points), balanced_tree=False)
    return tree.query_pairs(distance, output_type="ndarray").T


def _on_ends(ends: Ints, pulls: Points, nodes: int) -> Points:
    """Add up each pair's pull on its first node, and the opposite pull on its second."""
    total = np.zeros(nodes, dtype=complex)
    np.add.at(total, ends[0], pulls)
    np.subtract.at(total, ends[1], pulls)
    return total


def _plane(points: Points) -> Floats:
    return np.column_stack([points.real, points.imag])
