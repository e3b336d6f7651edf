"""The two sides in view, their controls, and what the test makes of them."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import button, gene_link, stats, toolbar
from dashboard.components.controls import level_picker, select
from dashboard.components.inspector import inspected_genes, inspects, support
from dashboard.components.panels import content, figure
from dashboard.figures.genes import scatter_plots
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import RATES
from dashboard.view import View

REST = "(the rest)"


def _opponents(view: View) -> dict[str, str]:
    """The level's other networks, the rest, and then the conditions of other levels."""
    hierarchy = view.dataset.hierarchy
    names = [c.name for c in view.dataset.learnable() if c.path and c.name != view.condition]
    labels = {name: view.sized(name) for name in names}
    left = hierarchy.root.size - hierarchy[view.condition].size
    rest = {REST: f"All the rest (n = {left})"} if left else {}
    return {name: labels[name] for name in view.networks if name in labels} | rest | labels


def chosen_pair(view: View) -> tuple[str, str | None]:
    """At first, the largest condition stands against the largest of another branch."""
    hierarchy, first = view.dataset.hierarchy, view.condition
    others = [hierarchy[name] for name in view.networks if name != first]
    furthest = max(
        others, key=lambda c: (c.parent != hierarchy[first].parent, c.size), default=None
    )
    second = view.choice("against", _opponents(view), furthest.name if furthest else REST)
    return first, None if second == REST else second


def chosen_rate(view: View) -> float:
    return float(view.choice("fdr", RATES))


def comparison(view: View) -> engine.Comparison:
    return view.analysis(engine.compare, *chosen_pair(view), fdr=chosen_rate(view))


def regulated(view: View) -> pd.DataFrame:
    return view.analysis(engine.regulation, *chosen_pair(view))


@content("compare-pair-controls")
def controls(view: View) -> Component:
    names = {name: view.sized(name) for name in view.networks}
    first, second = chosen_pair(view)
    help_ = "The share of the reported differences that are expected to be false."
    nested = "If one condition contains the other, the inner one is compared with what is left."
    shuffles = view.state.shuffle
    check = {"tab": "differences", "shuffle": shuffles + 1}
    return toolbar(
        level_picker(view),
        select("condition", "Condition", names, first, redraw=True, width=190),
        select("against", "Against", _opponents(view), second or REST, nested, width=200),
        select("fdr", "False discovery rate", RATES, str(chosen_rate(view)), help_, width=140),
        button("Shuffle again" if shuffles else "Null check: shuffle the labels", check),
    )


@content("compare-pair-totals")
def totals(view: View) -> Component:
    compared = comparison(view)
    first, second, counts = compared.first, compared.second, compared.counts
    view.say(*compared.notes)
    return stats(
        {
            f"samples: {first.name} against {second.name}": f"{first.size:,} : {second.size:,}",
            "different: condition-specific, with evidence": counts["different"],
            "shared: called in both, and not different": counts["shared"],
            "undecided: too little evidence either way": counts["undecided"],
            "called on one side only: the papers' count, mostly noise": compared.one_sided,
        }
    )


@inspects
def difference(view: View) -> tuple[Any, list[Component]]:
    a, b = sorted(inspected_genes(view, 2))
    title = [gene_link(view.dataset.genes[a]), " – ", gene_link(view.dataset.genes[b])]
    return title, [verdict(view), scatter(view), support(view)]


@content("compare-pair-verdict")
def verdict(view: View) -> Component:
    compared, (a, b) = comparison(view), sorted(inspected_genes(view, 2))
    rows = compared.edges[(compared.edges["a"] == a) & (compared.edges["b"] == b)]
    if rows.empty:
        return html.P("Neither side calls this edge, and the test finds no difference.")
    edge = rows.iloc[0]
    status = f"Stronger in {edge.stronger_in}" if edge.stronger_in else edge.status.capitalize()
    return html.P(
        [
            html.Strong(f"{status} (q = {edge.q_value:.2g}). "),
            "Allowing for the same genes on both sides, as the test does, the partial correlation "
            f"is {edge.partial_first:+.2f} in {compared.first.name} and {edge.partial_second:+.2f} "
            f"in {compared.second.name}. Each network's own, below, allows for other genes.",
        ]
    )


@figure(
    "compare-pair-scatter",
    "The two sides",
    "r is the plain correlation. The test also allows for neighbouring genes.",
    12,
)
def scatter(view: View) -> Figure:
    (a, b), compared = inspected_genes(view, 2), comparison(view)
    groups = {side.name: side.samples for side in (compared.first, compared.second)}
    return scatter_plots(view.dataset, a, b, groups, view.colours)
