"""Which genes changed their partners or their expression: the candidates for the bench."""

from contextlib import suppress

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards
from dashboard.components.panels import content, figure, table
from dashboard.components.tables import LINKS, explained, with_factors
from dashboard.figures import scales as figures
from dashboard.figures.genes import expression_boxes
from dashboard.figures.theme import Figure
from dashboard.lookups.cohorts import chosen_cohort, replicated_differences
from dashboard.lookups.comparisons import (
    any_rewired,
    chosen_pair,
    chosen_rate,
    colours_of,
    genes_compared,
)
from dashboard.pages.compare.pair import controls
from dashboard.view import View
from engine.messages import InputError

MOST_POINTS = 2500
_Q = "The lowest false discovery rate at which {} counts as found."
HELP = {
    "activity": "The first side's mean score less the second's: on log2 data, a log2 fold change.",
    "fold_change": "The first side's mean less the second's: on log2 data, the log2 fold change.",
    "rewiring": "How far its correlations move (root mean square), less what chance gives.",
    "membership": "The gene's correlation with its module's eigengene, without its sign.",
    "hub_rank": "The gene's best rank by centrality in the two networks. 1 is the top hub.",
    "replicates": "Which of its changes hold in the second cohort that Validate checks against.",
    "above_random_sets": "The share of random sets of its size whose correlations move less.",
    "activity_q": _Q.format("the difference in activity"),
    "fold_change_q": _Q.format("the change in expression"),
    "rewiring_q": _Q.format("any rewiring"),
    "tightness_q": _Q.format("being tighter on one side, beyond noise,"),
    "pattern_q": _Q.format("a new pattern, with both sides made equally tight,"),
}


def layout(view: View) -> list[Component]:
    return [controls(view), panels(view)]


def _chosen(view: View) -> str:
    return view.choice("gene", genes_compared(view).table["name"].tolist())


def _verdicts(view: View) -> dict[str, str]:
    """What holds of each gene that was checked in the second cohort, if that has both sides."""
    with suppress(InputError):
        genes = replicated_differences(view).table.query("scale == 'gene'")
        held = genes[genes["holds"]].replace({"change": {"activity": "fold change"}})
        words = held.groupby("name")["change"].agg(", ".join)
        return dict.fromkeys(genes["name"], "no") | words.to_dict()
    return {}


def gene_table(view: View, *, rank_hubs: bool = False) -> pd.DataFrame:
    """Every gene, without the columns that this study cannot fill."""
    found = genes_compared(view, rank_hubs=rank_hubs).table
    found = found.drop(columns="rewiring_p_value").dropna(axis=1, how="all")
    partners = found.filter(like="partners_in_")
    found = found.drop(columns=[name for name in partners if not partners[name].any()])
    names = {"name": "gene", "activity": "fold_change", "activity_q_value": "fold_change_q"}
    frame = explained(found.rename(columns=names | {"rewiring_q_value": "rewiring_q"}), **HELP)
    if chosen_cohort(view):
        frame["replicates"] = frame["gene"].map(_verdicts(view)).fillna("")
    frame[LINKS] = [{"Open": {"tab": "genes", "gene": gene}} for gene in frame["gene"]]
    return with_factors(view, frame)


@content("compare-genes")
def panels(view: View) -> Component:
    opened = partners if any_rewired(view, genes_compared(view)) else expression
    return cards(overview(view), opened(view), candidates(view))


@figure("compare-genes-overview", "Which genes differ", "Click a gene to open it.")
def overview(view: View) -> Figure:
    found = genes_compared(view)
    view.say(*(note.text for note in found.notes))
    if len(found.table) > MOST_POINTS:
        view.say("Of the genes that differ least, only some are drawn.")
    sides = colours_of(view, found)
    return figures.gene_map(found.table, sides, chosen_rate(view), _chosen(view), MOST_POINTS)


@figure(
    "compare-genes-partners",
    "Its partners on each side",
    "Each point is another gene. Those far from the diagonal follow it on one side only.",
)
def partners(view: View) -> Figure:
    gene = _chosen(view)
    q_value = genes_compared(view).table.set_index("name").loc[gene, "rewiring_q_value"]
    if pd.isna(q_value):
        view.say(f"{gene} is switched off on one side, so its partners were not tested.")
    else:
        verdict = "changed" if q_value <= chosen_rate(view) else "did not clearly change"
        view.say(f"{gene} {verdict} its partners (q = {q_value:.2g}).")
    found = view.analysis(engine.gene_partners, *chosen_pair(view), gene)
    return figures.partner_map(found.table, gene, colours_of(view, found), MOST_POINTS)


@figure("compare-genes-expression", "Its expression", "Each point is a sample.")
def expression(view: View) -> Figure:
    found, gene = genes_compared(view), _chosen(view)
    groups = {side.name: side.samples for side in (found.first, found.second)}
    column = view.dataset.position[gene]
    return expression_boxes(view.dataset, column, groups, colours_of(view, found), 400)


@table(
    "compare-genes-candidates",
    "Candidates for the bench",
    "Rewired genes first, then the largest changes in expression. Click a heading to sort.",
)
def candidates(view: View) -> pd.DataFrame:
    return gene_table(view, rank_hubs=True)
