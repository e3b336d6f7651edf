"""Communities rich in a list of genes, their pathways, and the candidates inside them."""

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, toolbar
from dashboard.components.controls import condition_toolbar, list_picker
from dashboard.components.panels import content, figure, graph, table
from dashboard.components.pathways import SETS_HELP, part_links
from dashboard.components.tables import LINKS, explained, with_factors
from dashboard.figures import propagation as figures
from dashboard.figures.graph import Drawing
from dashboard.figures.theme import Figure
from dashboard.lookups.lists import any_sets, chosen_id, chosen_list
from dashboard.store.memory import open_union
from dashboard.view import View
from engine.messages import count


def layout(view: View) -> list[Component]:
    return [controls(view), cards(bars(view), network(view), communities(view), candidates(view))]


def _found(view: View) -> engine.DiseaseNeighbourhoods:
    return view.analysis(
        engine.disease_neighbourhoods,
        view.condition,
        chosen_list(view, "disease", "genes"),
        chosen_list(view, "druggable", "genes", optional=True),
        sets=any_sets(view, "sets"),
    )


@content("propagate-disease-controls")
def controls(view: View) -> list[Component]:
    disease = "Genes already tied to the disease, one on each line of a file."
    druggable = "An optional list of genes to mark among the candidates, such as drug targets."
    return [
        toolbar(
            list_picker(view, "disease", "genes", "Disease genes", disease),
            list_picker(view, "druggable", "genes", "Druggable genes", druggable, optional=True),
            list_picker(view, "sets", "sets", "Gene sets to test", SETS_HELP),
        ),
        condition_toolbar(view),
    ]


@figure(
    "propagate-disease-bars",
    "Disease genes by community",
    "A community is a tightly linked group of genes. Click one to draw it.",
    5,
)
def bars(view: View) -> Figure:
    found = _found(view)
    view.say(*found.notes)
    return figures.community_bars(found.communities)


@graph(
    "propagate-disease-network",
    "Inside the community",
    f"Its disease genes, and the {figures.MOST_CLOSEST} candidates closest to them.",
    7,
)
def network(view: View) -> Drawing:
    found = _found(view)
    tested = found.communities.query("overlap > 0").set_index("community")
    name = view.choice("community", list(tested.index))
    community = tested.loc[name]
    view.say(f"{name}: {count(community['size'], 'gene')}, q = {community['q_value']:.2g}")
    own = found.candidates[found.candidates["community"] == name].set_index("gene")
    return figures.proximity_network(
        view.dataset,
        open_union(view.result, (view.condition,)).edges,
        own["score"],
        community["disease_genes"],
        "disease gene",
        own.index[own["druggable"]],
    )


@table(
    "propagate-disease-communities",
    "Communities",
    "The richest in disease genes come first, each with its top pathway.",
)
def communities(view: View) -> pd.DataFrame:
    frame = explained(
        _found(view).communities,
        overlap="The disease genes in the community.",
        expected="How many chance would put there.",
        q_value="The hypergeometric p-value, adjusted for testing every community.",
        pathway="The community's most enriched gene set, if one is enriched.",
    ).drop(columns=["genes", "enriched", "p_value"])
    frame[LINKS] = part_links("community", [view.condition] * len(frame), frame["community"])
    return frame


@table(
    "propagate-disease-candidates",
    "Candidates",
    "Other genes of those communities, by proximity to the disease genes there.",
)
def candidates(view: View) -> pd.DataFrame:
    marked = chosen_id(view, "druggable", "genes", optional=True)
    frame = explained(
        _found(view).candidates.drop(columns=[] if marked else ["druggable"]),
        enriched="Whether the community is enriched for disease genes. If not, it is a weak lead.",
        score="The share of a walk from the community's disease genes that is spent at this gene.",
        degree="The gene's edges inside the community.",
    )
    return with_factors(view, frame)
