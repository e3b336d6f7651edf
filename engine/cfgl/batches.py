"""Run many fits at once, but never more than memory allows."""

from collections.abc import Callable, Iterator, Sequence

from engine.cfgl.cost import fit_bytes
from engine.cfgl.problem import Problem
from engine.execution import Context, Task, Tick, Value

MEMORY = 2e9
"""Bytes for the fits that run side by side."""


def map_fits(
    function: Callable[[Task, Tick], Value], tasks: Sequence[Task], like: Problem, context: Context
) -> Iterator[Value]:
    """`context.map` for tasks that each solve a problem of the size of `like`."""
    size = max(1, int(MEMORY // fit_bytes(len(like.weights), like.genes)))
    for first in range(0, len(tasks), size):
        batch = tasks[first : first + size]
        part = context.part(first / len(tasks), (first + len(batch)) / len(tasks))
        yield from part.map(function, batch)
