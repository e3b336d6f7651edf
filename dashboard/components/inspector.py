"""The side panel that any page opens with the effect `{"inspect": [kind, ...]}`."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from dashboard.components.blocks import button, dot, element, fold, gene_link, meter, row
from dashboard.components.panels import content, figure
from dashboard.figures.genes import Groups, expression_boxes, scatter_plots
from dashboard.figures.theme import Figure, module_colour
from dashboard.store.memory import open_union
from dashboard.view import Empty, View
from engine.messages import InputError, count

Inspector = Callable[[View], tuple[Any, list[Component]]]
"""Returns a title and what goes under it."""

INSPECTORS: dict[str, Inspector] = {}
NEIGHBOURS_IN_VIEW = 14


def inspects(function: Inspector) -> Inspector:
    """Make the function's name a kind of thing to inspect."""
    INSPECTORS[function.__name__] = function
    return function


@content("inspector-inspector")
def inspector(view: View) -> Component | None:
    if (kind := next(iter(view.state.inspect), "")) not in INSPECTORS:
        return None
    try:
        title, parts = INSPECTORS[kind](view)
    except InputError as error:
        title, parts = "Nothing to show", [html.P(str(error))]
    close = button("Close", {"inspect": None})
    heading = html.Header([html.H2(title), close])
    return html.Aside([heading, *parts], className="inspector", tabIndex=-1)


def inspected_genes(view: View, number: int) -> list[int]:
    """The columns of the genes that follow the kind."""
    names = [*view.state.inspect[1:], "", ""][:number]
    columns = view.dataset.find(names)
    if absent := [name for name in names if name not in columns]:
        raise InputError(f"This data has no gene '{absent[0]}'.")
    return [columns[name] for name in names]


def _groups(view: View) -> Groups:
    view.dataset.require_samples()
    hierarchy = view.dataset.hierarchy
    conditions = (
        [hierarchy[name] for name in view.conditions] if view.state.run else hierarchy.leaves
    )
    return {condition.name: condition.samples for condition in conditions}


@inspects
def gene(view: View) -> tuple[Any, list[Component]]:
    (column,) = inspected_genes(view, 1)
    name = view.dataset.genes[column]
    known = view.dataset.annotation.iloc[column]
    metadata = [
        f"Human {known['human']}" * (known["human"] not in ("", name)),
        "Transcription factor" * bool(known["transcription_factor"]),
        known["band"] and f"Chromosome {known['band']}",
    ]
    about = [html.P(" · ".join(filter(None, metadata)), className="hint")] * any(metadata)
    if not view.state.run:
        return name, [*about, expression(view)]
    nearby = {"page": "network", "show": "neighbourhood"}
    links = [button("Neighbourhood", nearby | {"genes": name}, "primary")]
    links += [
        button("In every condition", {"page": "hubs", "tab": "gene", "gene": name}),
        button("Pathways nearby", {"inspect": ["pathways", "neighbourhood", name]}),
        button(
            "Propagate from here",
            {"page": "propagate", "tab": None, "from": "selection", "genes": name},
        ),
    ]
    if view.genes and name not in view.genes:
        links.append(button("Add to selection", {"genes": [*view.genes, name]}))
    if view.result.modules and (module := view.result.module_labels[column]) >= 0:
        title = view.result.modules.names[module]
        effect = {"page": "network", "show": "module", "module": title}
        links.append(button([dot(module_colour(module)), view.module_titles[module]], effect))
    return name, [*about, row(*links), expression(view), neighbours(view)]


@figure(
    "inspector-expression",
    "Expression",
    "Each point is a sample, and each box spans the middle half.",
    12,
)
def expression(view: View) -> Figure:
    return expression_boxes(view.dataset, inspected_genes(view, 1)[0], _groups(view), view.colours)


@content(
    "inspector-neighbours",
    "Neighbours",
    "Strongest first. The number is the partial correlation: click it for the edge.",
)
def neighbours(view: View) -> list[Component]:
    (column,) = inspected_genes(view, 1)
    genes, parts = view.dataset.genes, []
    for name in view.conditions:
        edges = view.result.networks[name].with_tentative
        own = edges[(edges["a"] == column) | (edges["b"] == column)]
        own = own.sort_values("partial_correlation", key=abs, ascending=False)
        others = [genes[other] for other in own["a"] + own["b"] - column]
        chips = [
            element(
                "span",
                [
                    gene_link(other),
                    button(f"{r:+.2f}", {"inspect": ["edge", genes[column], other]}, "link"),
                ],
                "neighbour",
            )
            for other, r in zip(others, own["partial_correlation"], strict=True)
        ]
        tentative = list(compress(chips, ~own["called"]))
        chips = list(compress(chips, own["called"]))
        heading: list[Any] = [
            dot(view.colours[name]),
            name,
            html.Small(count(len(chips), "neighbour")),
        ]
        parts += [html.H3(heading), row(*chips[:NEIGHBOURS_IN_VIEW])]
        if rest := chips[NEIGHBOURS_IN_VIEW:]:
            parts.append(fold(f"{len(rest)} more", row(*rest)))
        if tentative:
            parts.append(row(html.Small("Tentative:"), *tentative))
    return parts


@inspects
def edge(view: View) -> tuple[Any, list[Component]]:
    first, second = (view.dataset.genes[column] for column in inspected_genes(view, 2))
    arm = view.dataset.shared_arms(np.array([inspected_genes(view, 2)]))[0]
    caveat = f"Both genes lie on {arm}, so a gain or loss of that arm could explain their link."
    about = [html.P(caveat, className="hint")] * bool(arm)
    return [gene_link(first), " – ", gene_link(second)], [*about, support(view), scatter(view)]


@content(
    "inspector-support",
    "Support in each condition",
    "A weaker bar may only mean fewer samples. Compare tests that.",
)
def support(view: View) -> Component:
    a, b = sorted(inspected_genes(view, 2))
    if not view.result.searched(a, b):
        raise Empty(
            "These genes share no module, so the pair was not searched for this run's networks. "
            "That is no evidence against an edge, and Compare can still find that it differs. "
            "A lower Mp searches more pairs.",
            {"Tune Mp": {"page": "learn", "inspect": None}},
        )
    pairs, evidence = open_union(view.result, tuple(view.result.networks)), view.result.edge_rule[0]
    pair = pairs.among(np.array([a, b]))
    absent = f"< {view.result.lowest_cut}" if evidence == "probability" else "0"
    rows = []
    for k, name in enumerate(pairs.networks):
        value, partial = pair.evidence[:, k].sum(), pair.partial_correlation[:, k].sum()
        condition, colour = view.dataset.hierarchy[name], view.colours[name]
        indent = {"paddingLeft": 10 * condition.depth}
        cells = [
            html.Td([name, html.Small(f"n = {condition.size}")], style=indent),
            html.Td([meter(value, colour), f"{value:.2f}" if value else absent]),
            html.Td(f"{partial:+.2f}" if value else ""),
        ]
        rows.append(html.Tr(cells, className="called" if pair.called[:, k].any() else ""))
    view.say("Partial r allows for the genes' neighbours in that condition's own network.")
    headings = ["Condition", evidence.capitalize(), "Partial r"]
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    for name, network in view.result.networks.items():
        own = network.pairs[(network.pairs["a"] == a) & (network.pairs["b"] == b)]
        for differs in own.get("differs", ()):
            view.say(f"Only some conditions of {name} have it, with probability {differs:.2f}.")
    return html.Table([head, html.Tbody(rows)], className="support")


@figure(
    "inspector-scatter",
    "The samples behind it",
    "r is the plain correlation. An edge is what other genes do not explain.",
    12,
)
def scatter(view: View) -> Figure:
    a, b = inspected_genes(view, 2)
    return scatter_plots(view.dataset, a, b, _groups(view), view.colours)
