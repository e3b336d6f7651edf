"""The differences that the test supports, and what it finds by chance."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import button, cards, element, meter, row, toolbar
from dashboard.components.controls import segments
from dashboard.components.panels import content, figure, graph, table
from dashboard.components.tables import LINKS, edge_links
from dashboard.figures import comparison as figures
from dashboard.figures.graph import Drawing
from dashboard.figures.theme import Figure
from dashboard.lookups.comparisons import chosen_pair, chosen_rate, colours_of
from dashboard.pages.compare.pair import (
    comparison,
    controls,
    regulated,
    require_edges,
    totals,
)
from dashboard.view import Empty, View


def layout(view: View) -> list[Component]:
    return [controls(view), panels(view)]


@content("compare-differences")
def panels(view: View) -> list[Component]:
    """The pictures of differences are left out if there is none."""
    require_edges(view)
    if comparison(view).differences.empty:
        return [totals(view), null_check(view), status_picker(view), cards(edges(view))]
    pictures = cards(network(view), most_rewired(view))
    tables = cards(edges(view), degrees(view), genes(view))
    return [totals(view), null_check(view), pictures, status_picker(view), tables]


def _status(view: View) -> str:
    """At first, the first kind of edge that there is."""
    found = (status for status, number in comparison(view).counts.items() if number)
    return view.choice("status", engine.STATUSES, next(found, None))


def _rewired(view: View) -> pd.DataFrame:
    return view.analysis(engine.rewired_genes, *chosen_pair(view), fdr=chosen_rate(view))


def _with_differences(view: View) -> engine.Comparison:
    if (compared := comparison(view)).differences.empty:
        raise Empty("No single edge differs clearly.")
    return compared


@content("compare-differences-null-check")
def null_check(view: View) -> list[Component]:
    if not (shuffles := view.state.shuffle):
        return [row(button("Null check: shuffle the labels", {"shuffle": 1}))]
    again = row(button("Shuffle again", {"shuffle": shuffles + 1}))
    return [again, cards(tested_by_chance(view), plain_by_chance(view))]


def _against_chance(found: int, by_chance: int) -> list[Component]:
    most = max(found, by_chance, 1)
    return [
        element("div", [html.Span(label), meter(n / most), html.Strong(f"{n:,}")], "measure")
        for label, n in [("True labels", found), ("Shuffled labels", by_chance)]
    ]


@content(
    "compare-differences-tested-by-chance",
    "Null check: supported differences",
    "With the labels shuffled there is nothing to find, so few or none should remain.",
    6,
)
def tested_by_chance(view: View) -> list[Component]:
    check = view.analysis(
        engine.null_check, *chosen_pair(view), fdr=chosen_rate(view), seed=view.state.shuffle
    )
    return _against_chance(check.found, check.by_chance)


@content(
    "compare-differences-plain-by-chance",
    "Null check: edges in one network only",
    "Edges called on one side only, with the networks learned again on the shuffled labels.",
    6,
)
def plain_by_chance(view: View) -> list[Component]:
    found = comparison(view).one_sided
    by_chance = view.analysis(
        engine.one_sided_by_chance, *chosen_pair(view), seed=view.state.shuffle
    )
    return _against_chance(found, by_chance)


@graph(
    "compare-differences-network",
    "Condition-specific edges",
    "A thick edge is supported as different, in the colour of the side where it is stronger.",
    8,
)
def network(view: View) -> Drawing:
    compared = _with_differences(view)
    if len(compared.differences) > figures.MOST_DIFFERENCES:
        shown = f"{figures.MOST_DIFFERENCES} of {len(compared.differences):,}"
        view.say(f"Showing the surest {shown}. The table and 'Side by side' have them all.")
    return figures.difference_network(view.result, compared, regulated(view), view.colours)


@figure(
    "compare-differences-most-rewired",
    "Most rewired genes",
    "The genes on the most condition-specific edges.",
    4,
)
def most_rewired(view: View) -> Figure:
    compared = _with_differences(view)
    return figures.rewired_bars(_rewired(view), colours_of(view, compared))


@content("compare-differences-status-picker")
def status_picker(view: View) -> Component:
    statuses = {status: status.capitalize() for status in engine.STATUSES}
    first, second = chosen_pair(view)
    rewired = ["pathways", "rewired", chosen_rate(view), first, second]
    pathways = button("Pathways of the rewired genes", {"inspect": list(filter(None, rewired))})
    picker = segments("status", "Edges to list", statuses, _status(view))
    return toolbar(picker, pathways if comparison(view).counts["different"] else None)


@table(
    "compare-differences-edges",
    "Edges compared",
    "The surest differences come first. Click a row for both sides' samples.",
)
def edges(view: View) -> pd.DataFrame:
    compared, status = comparison(view), _status(view)
    frame = compared.table()
    frame = frame[frame["status"] == status]
    if frame.empty:
        others = {
            f"List the {s} ones": {"status": s} for s in engine.STATUSES if compared.counts[s]
        }
        raise Empty(f"No edge is {status}.", others)
    frame = frame.drop(columns=[] if status == "different" else "stronger_in")
    frame = frame.assign(**{LINKS: edge_links(frame, "difference")})
    frame.attrs["help"] = {
        "q_value": "The lowest false discovery rate at which this edge counts as different.",
        "called_in": "Whose network holds the edge. The test does not depend on that.",
    }
    return frame


@figure(
    "compare-differences-degrees",
    "Specific against shared edges",
    "The genes on a specific edge. Those to the right are hubs on both sides.",
    5,
)
def degrees(view: View) -> Figure:
    _with_differences(view)
    return figures.degree_scatter(_rewired(view))


@table(
    "compare-differences-genes",
    "Genes compared",
    "Each gene's edges by status.",
    7,
)
def genes(view: View) -> pd.DataFrame:
    return _rewired(view)[["gene", *engine.STATUSES]]
