"""Networks as igraph sees them, and igraph's random numbers."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import igraph

from engine.arrays import Ints

_GENERATOR_LOCK = threading.Lock()


def graph_of(genes: int, pairs: Ints) -> igraph.Graph:
    """The graph with one vertex a gene, and an edge for each row of `pairs` (e × 2)."""
    return igraph.Graph(n=genes, edges=pairs.tolist())


def linked_components(graph: igraph.Graph) -> list[list[int]]:
    """The vertices of each connected component that has an edge, the largest first."""
    linked = (members for members in graph.connected_components() if len(members) > 1)
    return sorted(linked, key=len, reverse=True)


@contextmanager
def seeded(seed: int = 0) -> Iterator[None]:
    """Make igraph repeatable. It has one generator for the whole process, so threads take turns."""
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)
