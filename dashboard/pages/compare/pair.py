"""The two sides in view, their controls, and what the test makes of them."""

from typing import Any

from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import gene_link, stats, toolbar
from dashboard.components.controls import level_picker, select
from dashboard.components.inspector import inspected_genes, inspects, support
from dashboard.components.panels import content, figure
from dashboard.figures.genes import scatter_plots
from dashboard.figures.graph import Overlay
from dashboard.figures.scales import expression_colours
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import RATES
from dashboard.lookups.comparisons import (
    REST,
    chosen_pair,
    chosen_rate,
    colours_of,
    first_options,
    genes_compared,
    opponents,
)
from dashboard.view import Empty, View


def comparison(view: View) -> engine.Comparison:
    return view.analysis(engine.compare, *chosen_pair(view), fdr=chosen_rate(view))


def regulated(view: View) -> Overlay:
    """Each gene's colour by its change in expression, and the legend."""
    found = genes_compared(view)
    genes = found.table.set_index("name").loc[list(view.dataset.genes)]
    return expression_colours(genes, colours_of(view, found), chosen_rate(view))


def require_edges(view: View) -> None:
    """Say once, in place of a tab's panels, that the sides are too small for them."""
    hierarchy, least = view.dataset.hierarchy, view.dataset.preparation.min_samples
    for name in filter(None, chosen_pair(view)):
        if hierarchy[name].size < least:
            raise Empty(
                f"Single edges need {least} samples a side, and {name} has {hierarchy[name].size}.",
                {"Compare its activity": {"tab": None}},
            )


@content("compare-pair-controls")
def controls(view: View) -> Component:
    names = first_options(view)
    first, second = chosen_pair(view)
    help_ = "The share of the reported differences that are expected to be false."
    nested = "If one condition contains the other, the inner one is compared with what is left."
    return toolbar(
        level_picker(view) if len(view.dataset.hierarchy.levels) > 1 else None,
        select("condition", "Condition", names, first, redraw=True, width=190),
        select("against", "Against", opponents(view), second or REST, nested, width=200),
        select("fdr", "False discovery rate", RATES, str(chosen_rate(view)), help_, width=140),
    )


@content("compare-pair-totals")
def totals(view: View) -> Component:
    found = comparison(view)
    first, second, counts = found.first, found.second, found.counts
    view.say(*found.notes)
    if not counts["different"]:
        view.say(
            "No single edge differs clearly, which can take hundreds of samples.",
            advice={"See the modules": {"tab": None}},
        )
    return stats(
        {
            f"samples: {first.name} against {second.name}": f"{first.size:,} : {second.size:,}",
            "different: condition-specific, with evidence": counts["different"],
            "shared: called in both, and not different": counts["shared"],
            "undecided: too little evidence either way": counts["undecided"],
            "in one network only, which is mostly noise": found.one_sided,
        }
    )


@inspects
def difference(view: View) -> tuple[Any, list[Component]]:
    a, b = sorted(inspected_genes(view, 2))
    title = [gene_link(view.dataset.genes[a]), " – ", gene_link(view.dataset.genes[b])]
    return title, [verdict(view), scatter(view), support(view)]


@content("compare-pair-verdict")
def verdict(view: View) -> Component:
    found, (a, b) = comparison(view), sorted(inspected_genes(view, 2))
    rows = found.edges[(found.edges["a"] == a) & (found.edges["b"] == b)]
    if rows.empty:
        return html.P("Neither side calls this edge, and the test finds no difference.")
    edge = rows.iloc[0]
    status = f"Stronger in {edge.stronger_in}" if edge.stronger_in else edge.status.capitalize()
    return html.P(
        [
            html.Strong(f"{status} (q = {edge.q_value:.2g}). "),
            "Allowing for the same genes on both sides, as the test does, the partial correlation "
            f"is {edge.partial_first:+.2f} in {found.first.name} and {edge.partial_second:+.2f} "
            f"in {found.second.name}. Each network's own, below, allows for other genes.",
        ]
    )


@figure(
    "compare-pair-scatter",
    "The two sides",
    "r is the plain correlation. The test also allows for neighbouring genes.",
    12,
)
def scatter(view: View) -> Figure:
    (a, b), found = inspected_genes(view, 2), comparison(view)
    groups = {side.name: side.samples for side in (found.first, found.second)}
    return scatter_plots(view.dataset, a, b, groups, view.colours)
