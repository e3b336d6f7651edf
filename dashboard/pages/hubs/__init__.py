"""Hubs: which genes are central, and where that changes."""

from dash.development.base_component import Component

from dashboard.components.findings import Tabs, tab_layout, tab_picker
from dashboard.components.panels import content
from dashboard.components.tabs import tabbed
from dashboard.pages.hubs import firmness, gene, pairs, ranks, specific, survival
from dashboard.view import View

TABS = {
    "ranks": ("Across conditions", ranks.layout),
    "gene": ("One gene", gene.layout),
    "specific": ("Specific edges", specific.layout),
    "firmness": ("Firmness", firmness.layout),
    "pairs": ("Pairs of hubs", pairs.layout),
    "survival": ("Survival", survival.layout),
}
layout = tabbed(__name__, TABS)
