"""Hubs: which genes are central, and where that changes."""

from dashboard.components.tabs import tabbed
from dashboard.pages.hubs import firmness, gene, pairs, ranks, specific, survival

TABS = {
    "ranks": ("Across conditions", ranks.layout),
    "gene": ("One gene", gene.layout),
    "specific": ("Specific edges", specific.layout),
    "firmness": ("Firmness", firmness.layout),
    "pairs": ("Pairs of hubs", pairs.layout),
    "survival": ("Survival", survival.layout),
}
layout = tabbed(__name__, TABS)
