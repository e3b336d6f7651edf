"""Network: one condition's network, on a layout that all conditions share."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from dashboard.components.blocks import button, cards, element, row, toolbar
from dashboard.components.controls import (
    arms_picker,
    condition_picker,
    gene_picker,
    level_picker,
    segments,
    select,
    slider,
)
from dashboard.components.panels import content, graph, table
from dashboard.components.pathways import group_buttons
from dashboard.components.starting import DEMO_RUN
from dashboard.components.tables import LINKS, edge_links
from dashboard.figures.graph import MOST_EDGES, Drawing
from dashboard.figures.network import explorable, module_overview
from dashboard.lookups.analyses import hidden_modules, without_networks
from dashboard.lookups.groups import group_of
from dashboard.lookups.overlays import NONE, chosen_overlay, overlay_options
from dashboard.state import MOST_STEPS
from dashboard.store.memory import open_atlas, open_union
from dashboard.view import Empty, View
from engine.analysis.drawing.union import EdgeUnion
from engine.arrays import Bools, Ints
from engine.messages import count
from engine.results.modules import Modules
from engine.results.result import PROBABILITY_FLOOR

SHOWS = {
    "all": "All genes",
    "overview": "Modules",
    "module": "One module",
    "neighbourhood": "Neighbourhood",
}
TENTATIVE = (
    "A gene may surely have a link, yet several partners could stand in for each other. Its "
    "likeliest pairs are then tentative edges, drawn lighter."
)
CUTS = {
    "probability": (
        "Probability cut",
        (PROBABILITY_FLOOR, 0.99, 0.01),
        "Show the pairs whose probability of being an edge is above this.",
    ),
    "frequency": (
        "Stability cut",
        (PROBABILITY_FLOOR, 0.99, 0.01),
        "Show the edges found in more than this share of subsamples.",
    ),
    "strength": (
        "Weakest edge",
        (0, 0.5, 0.01),
        "Show the edges whose partial correlation is stronger than this.",
    ),
}


def layout(view: View) -> list[Component]:
    view.learned  # noqa: B018  Without a run, the whole page says what to do.
    choices = element("div", [controls(view), in_view(view)], "toolbar flowing")
    return [element("div", [welcome(view), choices, network(view)], "screen"), cards(edges(view))]


@content("network-welcome")
def welcome(view: View) -> Component | None:
    """Explain any network that is missing. On the demo, say what to try."""
    if view.run.name != DEMO_RUN or view.state.show != "all":
        words = without_networks(view)
        return element("p", words, "welcome") if words else None
    near = {"show": "neighbourhood", "genes": "ESR1", "inspect": ["gene", "ESR1"]}
    tries = [
        button("the neighbours of ESR1", near, "link"),
        button("what really differs between subtypes", {"page": "compare"}, "link"),
        button("your own data", {"page": "data"}, "link"),
    ]
    words = "These networks were learned on this computer, from 644 breast tumours. Try "
    return element("p", [words, tries[0], ", ", tries[1], " or ", tries[2], "."], "welcome")


def _pairs(view: View) -> EdgeUnion:
    return _unhidden(view, open_union(view.learned, tuple(view.networks)))


def _unhidden(view: View, pairs: EdgeUnion) -> EdgeUnion:
    return pairs[view.dataset.shared_arms(pairs.ends) == ""] if view.state.arms == "hide" else pairs


def _drawn(view: View, pairs: EdgeUnion, cut: float) -> Bools:
    """Which pairs each network shows. Tentative ones give way to a cut above the run's own."""
    lighter = view.state.tentative != "hide" and cut <= view.learned.edge_rule[1]
    return (pairs.evidence > cut) | (pairs.tentative & lighter)


def _modules(view: View) -> Modules:
    if not view.learned.modules or len(view.learned.modules.names) < 2:
        raise Empty("These genes do not split into modules.", {"Show all genes": {"show": None}})
    return view.learned.modules


def _shows(view: View) -> dict[str, str]:
    """A link from a pathway or a community adds its group of genes to the choice."""
    return SHOWS | ({"group": "Gene set"} if view.state.group else {})


def _group(view: View) -> Ints:
    return view.dataset.match(group_of(view, view.state.group).genes)[0]


def _seeds(view: View) -> Ints:
    if not view.genes:
        raise Empty("Type a gene under 'Find genes' to see its neighbourhood.")
    return view.dataset.match(view.genes)[0]


def _module(view: View) -> Ints:
    modules = _modules(view)
    return np.flatnonzero(modules.core[modules.names.index(view.choice("module", modules.names))])


def _neighbourhood(view: View, pairs: EdgeUnion) -> Ints:
    genes = _seeds(view)
    for _ in range(view.state.steps):
        genes = pairs.around(genes)
    return genes


def _nearest_first(view: View, pairs: EdgeUnion) -> tuple[EdgeUnion, Ints]:
    """The neighbourhood in the condition in view alone, with the seeds' own edges first."""
    pairs = pairs[_drawn(view, pairs, view.cut)[:, view.networks.index(view.condition)]]
    genes, nearness = _seeds(view), np.zeros(len(pairs))
    for _ in range(view.state.steps):
        nearness += np.isin(pairs.ends, genes).any(axis=1)
        genes = pairs.around(genes)
    return pairs[np.argsort(-nearness, kind="stable")], genes


@content("network-controls")
def controls(view: View) -> Component:
    show, evidence = view.choice("show", _shows(view)), view.learned.edge_rule[0]
    title, span, help_ = CUTS[evidence]
    detail = None
    if show == "module" and view.learned.modules and (names := view.learned.modules.names):
        titles = dict(zip(names, view.module_titles, strict=True))
        detail = select("module", "Module", titles, view.choice("module", names), width=240)
    elif show == "neighbourhood":
        steps = [str(step + 1) for step in range(MOST_STEPS)]
        detail = segments("steps", "Steps away", steps, str(view.state.steps))
    overlays = overlay_options(view)
    overlay = view.choice("overlay", overlays)
    about = "Colour by fold change or rewiring against the other side on Compare, or by a trait."
    data = select("overlay", "Overlay", overlays, overlay, about, redraw=True, width=150)
    colours = {"module": "Module", "degree": "Degree"}
    sizes = {"degree": "Degree", "membership": "Module fit"}
    degree = "A gene's degree is its number of neighbours."
    fit = "Module fit is a gene's correlation with its module's first component."
    styles = [
        segments("colour", "Colour", colours, view.choice("colour", colours), degree),
        segments("size", "Size", sizes, view.choice("size", sizes), fit),
    ]
    if show != "overview" and _pairs(view).tentative.any():
        lighter = {"show": "Show", "hide": "Hide"}
        chosen = view.choice("tentative", lighter)
        styles.append(segments("tentative", "Tentative edges", lighter, chosen, TENTATIVE))
    return toolbar(
        level_picker(view),
        condition_picker(view),
        slider(evidence, title, view.cut, span, help_),
        gene_picker(view),
        segments("show", "Show", _shows(view), show, redraw=True),
        detail,
        *(styles[overlay != NONE :] if show != "overview" else []),
        data if len(overlays) > 1 else None,
        arms_picker(view),
    )


@content("network-in-view")
def in_view(view: View) -> Component | None:
    """Name the genes that are singled out, and offer what can be asked of them."""
    show = view.choice("show", _shows(view))
    if show == "group":
        words = view.state.group
    elif show == "module" and view.learned.modules and (names := view.learned.modules.names):
        words = ["module", view.choice("module", names)]
    elif view.genes:
        words = ["neighbourhood" if show == "neighbourhood" else "selection"]
    else:
        return None
    group = group_of(view, words)
    title = element("strong", f"{group.title}: {count(len(group.genes), 'gene')}")
    return row(title, *group_buttons(*words))


@graph(
    "network-network",
    "Gene network",
    "An edge joins genes that vary together beyond what others explain. Click a gene or an edge. "
    "Ctrl+scroll or pinch to zoom.",
)
def network(view: View) -> Drawing:
    """The browser applies the condition, the cut and the style, so this does not read them."""
    result, pairs, show = view.learned, _pairs(view), view.choice("show", _shows(view))
    titles, overlay = view.module_titles, chosen_overlay(view, of_modules=show == "overview")
    if show == "overview":
        view.say(f"{view.condition}: each circle is a module. Click one to see its genes.")
        shown = pairs.evidence[:, view.networks.index(view.condition)] > view.cut
        hidden, atlas = hidden_modules(view, modules := _modules(view)), open_atlas(result)
        return module_overview(modules, titles, atlas, pairs.ends[shown], overlay, hidden)
    explorer: dict[str, object] = {
        "condition": view.largest,
        "upper": view.upper_level,
        "overlay": overlay,
        "nearest": {c.name: view.nearest(c.name) for c in view.dataset.hierarchy},
    }
    if show == "all":
        every = np.arange(len(result.genes))
        return explorable(result, pairs, every, open_atlas(result), titles, **explorer)
    if show in ("module", "group"):
        genes = _module(view) if show == "module" else _group(view)
    else:
        within = min(view.cut, result.edge_rule[1])
        genes = _neighbourhood(view, pairs[np.asarray(_drawn(view, pairs, within).any(axis=1))])
        if len(pairs.among(genes)) > MOST_EDGES:  # Too many to hold for every condition and cut.
            pairs, genes = _nearest_first(view, pairs)
        explorer |= {"seeds": _seeds(view).tolist(), "steps": view.state.steps}
    places = open_union(result, tuple(result.networks)).layout(genes)
    return explorable(result, pairs, genes, places, titles, **explorer)


@table(
    "network-edges",
    "Edges",
    "The edges of the condition in view, strongest first. Click a row for its samples.",
)
def edges(view: View) -> pd.DataFrame:
    result, show = view.learned, view.choice("show", _shows(view))
    evidence = result.edge_rule[0]
    own = _unhidden(view, open_union(result, (view.condition,)))
    pairs = own[_drawn(view, own, view.cut)[:, 0]]
    if show == "group":
        pairs = pairs.among(_group(view))
    elif show in ("module", "neighbourhood"):
        pairs = pairs.among(_module(view) if show == "module" else _neighbourhood(view, pairs))
    if not len(pairs):
        raise Empty(f"{view.condition} has no edges here at this cut.", view.more_edges)
    columns = {"network": view.condition, "a": pairs.ends[:, 0], "b": pairs.ends[:, 1]}
    frame = result.named(
        pd.DataFrame(columns).assign(partial_correlation=pairs.partial_correlation[:, 0])
    )
    if evidence != "strength":
        frame[evidence] = pairs.evidence[:, 0]
    if (lighter := pairs.evidence[:, 0] <= view.cut).any():
        frame["kind"] = np.where(lighter, "tentative", "edge")
    if "differs" in (stored := result.networks[view.condition].pairs):
        frame = frame.merge(result.named(stored[["a", "b", "differs"]]), "left")
    if (arms := result.dataset.shared_arms(pairs.ends)).any():
        frame["same_arm"] = arms
    frame.attrs["help"] = {
        "kind": TENTATIVE,
        "differs": "The probability that only some conditions below have it.",
        "same_arm": "The arm that holds both genes. Its copy number may explain the edge.",
    }
    frame[LINKS] = edge_links(frame)
    return frame
