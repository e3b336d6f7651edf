"""The two conditions that the URL sets against each other, and what the tests make of them."""

from collections.abc import Callable
from typing import Any

import engine
from dashboard.figures.scales import side_colours
from dashboard.lookups.analyses import RATES
from dashboard.view import Empty, Value, View

REST = "(the rest)"


def comparable(view: View) -> list[str]:
    """The conditions of the level in view that can be compared, with a network or without."""
    return engine.comparable(view.dataset.hierarchy, max(int(view.level), 1))


def first_side(view: View) -> str:
    """The condition in focus. One that is too small for a network can be that only here."""
    hierarchy, asked = view.dataset.hierarchy, view.state.condition
    if not (names := comparable(view)):
        raise Empty("There are no conditions to compare. Group the samples by a column.", "data")
    kept = asked in names or asked in _deeper(view)
    usual = view.condition if view.condition in names else None
    return asked if kept else usual or engine.suggested_pairs(hierarchy, names)[0][0]


def _deeper(view: View) -> list[str]:
    """The conditions of the levels that have no networks, and so are in no picker of levels."""
    hierarchy = view.dataset.hierarchy
    depths = range(max(int(list(view.levels)[-1]), 1) + 1, len(hierarchy.levels) + 1)
    return [name for depth in depths for name in engine.comparable(hierarchy, depth)]


def first_options(view: View) -> dict[str, str]:
    return view.labels([*comparable(view), *_deeper(view)])


def opponents(view: View) -> dict[str, str]:
    """The level's other conditions, the rest, and then the conditions of other levels."""
    hierarchy, first = view.dataset.hierarchy, first_side(view)
    depths = range(1, len(hierarchy.levels) + 1)
    names = [n for depth in depths for n in engine.comparable(hierarchy, depth) if n != first]
    labels = view.labels(names)
    rest = {REST: f"All the rest (n = {hierarchy.root.size - hierarchy[first].size})"}
    return {name: labels[name] for name in comparable(view) if name in labels} | rest | labels


def chosen_pair(view: View) -> tuple[str, str | None]:
    hierarchy, first = view.dataset.hierarchy, first_side(view)
    peers = engine.comparable(hierarchy, hierarchy[first].depth)
    peers = comparable(view) if first in comparable(view) else peers
    usual = engine.suggested_pairs(hierarchy, peers, first)[0][1]
    second = view.choice("against", opponents(view), usual or REST)
    return first, None if second == REST else second


def chosen_rate(view: View) -> float:
    return float(view.choice("fdr", RATES))


def compared(view: View, analysis: Callable[..., Value], **options: Any) -> Value:
    """An analysis of the chosen pair at the chosen rate."""
    # Panels share one round of shuffles.
    view.analysis(engine.compare_networks, *chosen_pair(view))
    return view.analysis(analysis, *chosen_pair(view), fdr=chosen_rate(view), **options)


def any_rewired(view: View, found: engine.Differences) -> bool:
    return bool((found.table["rewiring_q_value"] <= chosen_rate(view)).any())


def colours_of(view: View, found: Any) -> dict[str, str]:
    """The colours of an analysis's `first` and `second` side, by name."""
    return side_colours(found, view.colours)


def genes_compared(view: View, *, rank_hubs: bool = False) -> engine.Differences:
    return compared(view, engine.compare_genes, rank_hubs=rank_hubs)
