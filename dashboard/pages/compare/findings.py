"""The findings in sentences, and the modules or pathways behind them."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import button, cards, element, note_list, row, toolbar
from dashboard.components.controls import list_picker
from dashboard.components.panels import content, figure, graph, table
from dashboard.components.pathways import SETS_HELP, on_network, pathways_of
from dashboard.components.tables import LINKS, explained
from dashboard.exports.report import TERMS
from dashboard.figures import scales as figures
from dashboard.figures.genes import sample_boxes
from dashboard.figures.graph import Drawing
from dashboard.figures.theme import Figure
from dashboard.lookups.comparisons import (
    any_rewired,
    chosen_pair,
    chosen_rate,
    colours_of,
    compared,
    genes_compared,
)
from dashboard.lookups.lists import any_sets, chosen_id, chosen_list
from dashboard.pages.compare.genes import HELP, gene_table
from dashboard.pages.compare.pair import controls
from dashboard.view import Empty, View
from engine.messages import count

OPENS = {"Modules": (None, "module"), "Pathways": ("pathways", "set"), "Genes": ("genes", "gene")}
"""The tab and the key that a name in a sentence sets, by its scale."""


def layout(view: View) -> list[Component]:
    return [controls(view), cards(sentences(view)), sets(view), relations_if_changed(view)]


def pathways_layout(view: View) -> list[Component]:
    return [element("div", [controls(view), collection(view)], "toolbar flowing"), sets(view)]


@content("compare-findings-collection")
def collection(view: View) -> Component:
    return toolbar(list_picker(view, "collection", "sets", "Gene sets", SETS_HELP))


@content("compare-findings", "Findings", f"{TERMS} Click a name to open it.")
def sentences(view: View) -> list[Component]:
    summary = compared(view, engine.summarise, sets=any_sets(view, "collection"))
    lines = [_line(scale, own) for scale, own in summary.by_scale.items()]
    report = element("button", "Download the report", "tool", tool="export", format="report")
    return [*lines, whole_level(view), note_list(summary.notes), report]


@content("compare-findings-level")
def whole_level(view: View) -> list[Component]:
    hierarchy = view.dataset.hierarchy
    level = hierarchy.levels[hierarchy[chosen_pair(view)[0]].depth - 1]
    return [_line(one.scale, [one]) for one in view.analysis(engine.summarise_level, level)]


def _line(scale: str, own: Sequence[engine.Sentence]) -> Component:
    parts = [element("span", _linked(one), "" if one.found else "nothing") for one in own]
    look = "noise" if scale == "Noise" else "found" * any(one.found for one in own)
    return element("div", [html.Strong(scale), html.P(parts)], f"finding {look}")


def _linked(sentence: engine.Sentence) -> list[Any]:
    if not sentence.names:
        return [sentence.text]
    tab, key = OPENS[sentence.scale]
    phrases = "|".join(map(re.escape, sorted(sentence.names, key=len, reverse=True)))
    before, *rest = re.split(rf"(?<= )({phrases})([,.]|(?= ))", sentence.text)
    parts: list[Any] = [before]
    for phrase, stop, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        link = button(phrase, {"tab": tab, key: sentence.names[phrase]}, "link")
        parts += [element("span", [link, stop], "name"), after]
    return parts


def _key(view: View) -> str:
    """The same panels show the modules, under the key `module`, or the pathways, under `set`."""
    return "set" if view.state.tab == "pathways" else "module"


def _sets(view: View) -> dict[str, Any]:
    return {"sets": chosen_list(view, "collection", "sets")} if _key(view) == "set" else {}


def _found(view: View) -> engine.Differences:
    analysis = engine.compare_pathways if _key(view) == "set" else engine.compare_modules
    found = compared(view, analysis, **_sets(view))
    if found.table.empty:
        raise Empty("These genes form no modules. The other tabs compare pathways and genes.")
    return found


def _chosen(view: View) -> pd.Series:
    rows = _found(view).table.set_index("name", drop=False)
    return rows.loc[view.choice(_key(view), rows.index.tolist())]


def _profile(view: View) -> engine.SetProfile:
    name = _chosen(view)["name"]
    return view.analysis(engine.set_profile, *chosen_pair(view), name, **_sets(view))


@content("compare-sets")
def sets(view: View) -> Component:
    """If nothing is rewired, expression takes the place of the correlations."""
    rewired = any_rewired(view, _found(view))
    opened = [heading(view), (correlations if rewired else expression)(view), scores(view)]
    left = element("div", [ranking(view), subnetwork(view)], "stack span-5")
    return cards(left, element("div", [*opened, members(view)], "stack span-7"), listing(view))


@figure(
    "compare-sets-ranking",
    "The largest differences",
    "Colour marks the higher side, and grey may be chance. Click a bar.",
    5,
)
def ranking(view: View) -> Figure:
    found, name = _found(view), _chosen(view)["name"]
    if any_rewired(view, found):
        view.say("Rewiring is purple, or the colour of the tighter side.")
    sides = colours_of(view, found)
    return figures.ranking(found.table, sides, chosen_rate(view), _key(view), name)


@content("compare-sets-heading")
def heading(view: View) -> Component:
    found, chosen, fdr = _found(view), _chosen(view), chosen_rate(view)
    group = ["module"] if _key(view) == "module" else ["set", chosen_id(view, "collection", "sets")]
    group.append(chosen["name"])
    says = []
    if chosen["change"]:
        change = chosen["change"][0].upper() + chosen["change"][1:]
        says.append(f"{change} (q = {chosen['rewiring_q_value']:.2g}).")
    elif pd.notna(chosen["rewiring_q_value"]):
        says.append(f"Not clearly rewired (q = {chosen['rewiring_q_value']:.2g}).")
    if pd.notna(q_value := chosen["activity_q_value"]):
        higher = found.first if chosen["activity"] > 0 else found.second
        more = f"{abs(chosen['activity']):.2f} higher in {higher.name}"
        verdict = more if q_value <= fdr else "not clearly different"
        says.append(f"Activity is {verdict} (q = {q_value:.2g}).")
    title = html.H2([figures.set_label(chosen, 70), html.Small(count(chosen["genes"], "gene"))])
    links = row(
        button("Pathways", pathways_of(*group)), button("On the network", on_network(*group))
    )
    return element("div", [html.Div([title, html.P(" ".join(says))]), links], "opened")


def _some(view: View, profile: engine.SetProfile) -> None:
    if len(profile.genes) < len(profile.members):
        view.say(f"The {len(profile.genes)} best connected of {len(profile.members):,} genes.")


@figure(
    "compare-sets-correlations",
    "Correlations on each side",
    "Red genes rise together, and blue ones oppose. Click a tile for its samples.",
)
def correlations(view: View) -> Figure:
    _some(view, profile := _profile(view))
    return figures.correlation_maps(profile, colours_of(view, profile))


@figure("compare-sets-expression", "Expression", "Red is above a gene's mean, and blue below.")
def expression(view: View) -> Figure:
    _some(view, profile := _profile(view))
    return figures.expression_map(profile, colours_of(view, profile))


@figure("compare-sets-scores", "Activity by sample", "Each point is a sample's score.")
def scores(view: View) -> Figure:
    profile = _profile(view)
    first, own = profile.first, profile.scores
    groups = {first.name: own[: first.size], profile.second.name: own[first.size :]}
    return sample_boxes(groups, colours_of(view, profile), "Score, in units of expression", 140)


@graph(
    "compare-sets-subnetwork",
    "Its subnetwork",
    "The strongest plain correlations. One edge alone is no evidence.",
    5,
)
def subnetwork(view: View) -> Drawing:
    profile, genes = _profile(view), genes_compared(view).table
    sides, apart = colours_of(view, profile), bool(_chosen(view)["change"])
    return figures.subnetwork(profile, genes, sides, chosen_rate(view), apart=apart)


@table(
    "compare-sets-members",
    "Its genes",
    "The largest findings first. Click a row to open the gene.",
    7,
)
def members(view: View) -> pd.DataFrame:
    frame = gene_table(view)
    frame = frame[frame["gene"].isin(_profile(view).members)]
    wanted = ["gene", "membership", "fold_change", "fold_change_q", "rewiring", "rewiring_q", LINKS]
    return frame.filter(wanted)


@table("compare-sets-listing", "Every test", "Click a row to open it above.")
def listing(view: View) -> pd.DataFrame:
    found, key = _found(view).table.dropna(axis=1, how="all"), _key(view)
    dropped = {"rewiring_p_value": True, "name": key == "set", "change": "rewiring" not in found}
    frame = found[[name for name in found if not dropped.get(name)]]
    frame = frame.rename(columns={"name": "module", "genes": "size", "hubs": "hub_genes"})
    frame = explained(frame.rename(columns=lambda name: name.removesuffix("_value")), **HELP)
    frame[LINKS] = [{"Open": {key: name}} for name in found["name"]]
    return frame


def _changed_relations(view: View) -> pd.DataFrame:
    _found(view)
    found = view.analysis(engine.compare_relations, *chosen_pair(view)).table
    return found[found["q_value"] <= chosen_rate(view)]


@content("compare-relations-if-changed")
def relations_if_changed(view: View) -> Component | None:
    changed = view.learned.modules and view.learned.modules.names and len(_changed_relations(view))
    return cards(relations(view)) if changed else None


@table(
    "compare-relations",
    "Modules that changed their relation",
    "r is the correlation of the two modules' eigengenes.",
)
def relations(view: View) -> pd.DataFrame:
    labels = {row["name"]: figures.set_label(row, 60) for _, row in _found(view).table.iterrows()}
    frame = _changed_relations(view)
    return frame.assign(**{end: frame[end].map(labels) for end in ("module_a", "module_b")})
