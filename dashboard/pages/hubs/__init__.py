"""Hubs: which genes are central, and where that changes."""

from dashboard.components.tabs import tabbed
from dashboard.pages.hubs import gene, pairs, ranks, specific, stability, survival

TABS = {
    "ranks": ("Across conditions", ranks.layout),
    "gene": ("One gene", gene.layout),
    "specific": ("Specific hubs", specific.layout),
    "stability": ("Stability", stability.layout),
    "pairs": ("Pairs of hubs", pairs.layout),
    "survival": ("Survival", survival.layout),
}
layout = tabbed("hubs", TABS)
