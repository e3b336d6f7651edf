"""A map of all the genes, with each module as a disc.

A force layout of a whole expression network is a ball, because weak edges join everything. On
this map a gene's place says which module it is in, and related modules lie side by side.
Points are complex numbers here, in units of `SPACING`.
"""

from dataclasses import dataclass

import numpy as np

from engine.analysis.drawing.layout import Points, positions
from engine.analysis.graphs import graph_of, seeded
from engine.arrays import Floats, Ints

SPACING = 27.0
MARGIN = 1.5
"""Room around each disc, for its title."""

WIDE = 2.2
"""The usual ratio of the map's width to its height."""

ANCHORS = 12
"""A disc is tried beside this many of those already placed."""

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class Atlas:
    """In pixels: each gene's place (p × 2), and the centre and radius of each of `modules`."""

    places: Floats
    modules: Ints
    centres: Floats
    radii: Floats


def atlas(labels: Ints, pairs: Ints, aspect: float = WIDE) -> Atlas:
    """Place genes by their modules `labels` (-1 is none) and by the edges `pairs` (e × 2).

    Genes that are all in one module get a force layout, and no discs.
    """
    modules, group = np.unique(labels, return_inverse=True)
    if len(modules) < 2:
        return Atlas(positions(len(labels), pairs), modules[:0], np.empty((0, 2)), np.empty(0))
    links = np.zeros((len(modules), len(modules)))
    np.add.at(links, tuple(group[pairs].T), 1)
    radii = np.sqrt(np.bincount(group) / np.pi)
    centres = _pack(radii + MARGIN, links + links.T, aspect)
    points, graph = centres[group], graph_of(len(labels), pairs)
    for number in range(len(modules)):
        members = np.flatnonzero(group == number)
        with seeded():
            forces = graph.induced_subgraph(members).layout_fruchterman_reingold(niter=100)
        points[members] += _on_disc(np.array(forces.coords) @ [1, 1j])
    places, middles = (SPACING * np.column_stack([z.real, z.imag]) for z in (points, centres))
    return Atlas(places, modules, middles, SPACING * radii)


def _on_disc(points: Points) -> Points:
    """Spread points evenly like a sunflower's seeds, keeping their rings and their order round."""
    numbers = np.arange(len(points))
    seeds = np.sqrt((numbers + 0.5) / np.pi) * np.exp(1j * GOLDEN_ANGLE * numbers)
    points = points - points.mean()
    rings = (np.abs(seeds) / 1.5).astype(int)
    outwards = np.argsort(np.abs(points), kind="stable")
    placed = np.empty_like(seeds)
    placed[outwards[np.lexsort((np.angle(points[outwards]), rings))]] = seeds[
        np.lexsort((np.angle(seeds), rings))
    ]
    return placed


def _pack(radii: Floats, links: Floats, aspect: float) -> Points:
    """Add discs from the largest, each touching the rest, near the middle and those it links to."""
    order = np.argsort(-radii, kind="stable")
    turns = np.exp(2j * np.pi * np.arange(48) / 48)
    centres = np.zeros(len(radii), dtype=complex)
    for done, disc in enumerate(order[1:], 1):
        placed = order[:done]
        pull = links[disc, placed] / (links[disc, placed].sum() or 1)
        outermost = np.argmax(centres[placed].real + radii[placed])  # Its far side is always free.
        near = [*np.argsort(-pull)[:ANCHORS], *range(max(done - ANCHORS, 0), done), outermost]
        anchors = placed[np.unique(near)]
        tried = (centres[anchors, None] + (radii[anchors, None] + radii[disc]) * turns).ravel()
        distances = np.abs(tried[:, None] - centres[placed])
        free = (distances >= radii[placed] + radii[disc] - 1e-9).all(axis=1)
        reach = np.maximum(
            np.abs(tried.real) + radii[disc], aspect * (np.abs(tried.imag) + radii[disc])
        )
        centres[disc] = tried[np.argmin(np.where(free, reach + 0.4 * distances @ pull, np.inf))]
    return centres
