"""Colours that the Network page can lay over its genes: fold changes, rewiring and traits."""

import numpy as np

import engine
from dashboard.figures.graph import Overlay
from dashboard.figures.scales import UNCHANGED, expression_colours, rewiring_colours, signed_colours
from dashboard.figures.theme import DIVERGING
from dashboard.figures.traits import trait_label
from dashboard.lookups.comparisons import (
    chosen_rate,
    colours_of,
    comparable,
    compared,
    genes_compared,
)
from dashboard.view import View

NONE = "none"


def _traits(view: View) -> dict[str, tuple[str, str]]:
    """Each trait and group by its label. The conditions are left to the fold change."""
    found = view.analysis(engine.trait_groups)
    levels = view.dataset.hierarchy.levels
    return {trait_label(*row): row[:2] for row in found if row[0] not in levels}


def overlay_options(view: View) -> dict[str, str]:
    options = {NONE: "None"}
    if len(view.dataset.values):
        if comparable(view):
            options |= {"change": "Fold change", "rewiring": "Rewiring of modules"}
        options |= {f"trait {label}": label for label in _traits(view)}
    return options


def chosen_overlay(view: View, *, of_modules: bool) -> Overlay | None:
    if not view.state.overlay or (chosen := view.choice("overlay", overlay_options(view))) == NONE:
        return None
    modules = list(view.learned.modules.names) if view.learned.modules else []
    names = modules if of_modules else list(view.dataset.genes)
    if label := chosen.partition("trait ")[2]:
        trait, group = _traits(view)[label]
        if of_modules:
            cells = view.analysis(engine.traits).by_group
            cells = cells[(cells["trait"] == trait) & (cells["group"] == group)]
            r = cells.set_index("module")["r"]
        else:
            r = view.analysis(engine.gene_correlations, trait, group)
        ends = {"falls with it": DIVERGING[0], "rises with it": DIVERGING[-1]}
        return signed_colours(r.reindex(names), f"Correlation with {label}", ends)

    by_module = of_modules or chosen == "rewiring"
    found = compared(view, engine.compare_modules) if by_module else genes_compared(view)
    rows = found.table.set_index("name").loc[modules if by_module else names]
    sides, fdr = colours_of(view, found), chosen_rate(view)
    if chosen == "change":
        return expression_colours(rows, sides, fdr)
    colours, legend = rewiring_colours(rows, sides, fdr)
    if not of_modules:
        colours = np.array([*colours, UNCHANGED])[view.learned.module_labels].tolist()
    return colours, legend
