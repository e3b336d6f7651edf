"""The papers' plain partition: edges by the exact set of conditions that call them."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, note_list, row, toolbar
from dashboard.components.controls import conditions_picker, level_picker, multiple
from dashboard.components.panels import content, figure, graph, table
from dashboard.components.pathways import group_buttons
from dashboard.components.tables import LINKS, edge_links
from dashboard.figures.graph import MOST_EDGES, Drawing
from dashboard.figures.network import held_by
from dashboard.figures.overlaps import MOST_BARS, upset
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import two_networks
from dashboard.store.memory import open_atlas, open_union
from dashboard.view import Empty, View
from engine.messages import Note, count

UNTESTED = Note(
    "This view is untested. An edge called in one condition only is often chance, or a matter of "
    "sample size. See 'Edges' before calling it specific.",
    caution=True,
)


def layout(view: View) -> list[Component]:
    return [
        controls(view),
        cards(overlap(view), network(view)),
        buttons(view),
        cards(hubs(view), components(view), edges(view)),
    ]


def _partition(view: View) -> engine.Partition:
    two_networks(view)  # Refuses a level with one network.
    whole = view.analysis(engine.partition, view.conditions)
    if not len(whole.pairs):
        raise Empty("These networks have no edges.", view.more_edges or "learn")
    return whole


def _chosen(view: View) -> list[str]:
    return [name for name in view.conditions if name in view.state.part]


def _part(view: View) -> engine.Part:
    """The part that was chosen, or else the largest."""
    whole = _partition(view)
    part = whole.part(_chosen(view) or whole.sizes()["conditions"][0])
    if not len(part.pairs):
        raise Empty(f"No edge is called in exactly {', '.join(part.conditions)}. Click a bar.")
    view.say(f"{count(len(part.pairs), 'edge')} called in exactly {', '.join(part.conditions)}")
    return part


def _marked(view: View, part: engine.Part) -> list[str]:
    return [("+" if name in part.conditions else "-") + name for name in view.conditions]


@content("compare-partition-buttons")
def buttons(view: View) -> Component:
    """Above the chosen set's tables."""
    return row(*group_buttons("part", "all", *_marked(view, _part(view))))


@content("compare-partition-controls")
def controls(view: View) -> Component:
    pickers = level_picker(view), conditions_picker(view), part_picker(view)
    return toolbar(*pickers, note_list([UNTESTED]))


@content("compare-partition-part-picker")
def part_picker(view: View) -> Component:
    help_ = "Open the edges that all of these call, and no other. A click on a bar does the same."
    return multiple("part", "Called in exactly", view.conditions, _chosen(view), "Choose", help_)


@figure(
    "compare-partition-overlap",
    "Who calls which edges",
    "Each bar counts the edges called in exactly the dotted conditions. Click one to open it.",
    12,
)
def overlap(view: View) -> Figure:
    parts = _partition(view).sizes()
    if len(parts) > MOST_BARS:
        view.say(f"Showing the largest {MOST_BARS} of {len(parts):,} sets.")
    labels = view.labels(view.conditions)
    return upset(parts, labels, view.colours, _chosen(view))


@graph(
    "compare-partition-network",
    "Edges by the conditions that call them",
    "Each disc is a module. Click the chosen bar again to see all edges.",
)
def network(view: View) -> Drawing:
    pairs = open_union(view.result, tuple(view.conditions)).edges
    if _chosen(view):
        held = np.isin(pairs.networks, _part(view).conditions)
        pairs = pairs[np.asarray((pairs.called == held).all(axis=1))]
    if len(pairs) > MOST_EDGES:
        view.say(f"Showing the strongest {MOST_EDGES:,} of {len(pairs):,} edges.")
    atlas, titles = open_atlas(view.learned), view.module_titles
    return held_by(view.result, pairs, atlas, titles, view.colours, singled_out=bool(_chosen(view)))


@table(
    "compare-partition-hubs", "Hubs of these edges", "Genes by their number of edges in the set.", 4
)
def hubs(view: View) -> pd.DataFrame:
    return _part(view).hubs()


@table(
    "compare-partition-components",
    "Components of these edges",
    "Groups of genes that the set's edges connect.",
    8,
)
def components(view: View) -> pd.DataFrame:
    part = _part(view)
    groups = part.components()
    links = [
        {"Pathways": {"inspect": ["pathways", "part", number, *_marked(view, part)]}}
        for number in range(len(groups))
    ]
    listed = [", ".join(genes) for genes in groups]
    return pd.DataFrame({"size": [len(genes) for genes in groups], "genes": listed, LINKS: links})


@table(
    "compare-partition-edges",
    "These edges",
    "Click a row for the edge's support in each condition.",
)
def edges(view: View) -> pd.DataFrame:
    part = _part(view)
    frame = view.result.named(pd.DataFrame(part.pairs, columns=["a", "b"]))
    return frame.assign(called_in=", ".join(part.conditions), **{LINKS: edge_links(frame)})
