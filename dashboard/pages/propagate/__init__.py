"""Propagate: what lies close to some genes, and in which pathways."""

from dash.development.base_component import Component

from dashboard.components.findings import Tabs, tab_layout, tab_picker
from dashboard.components.panels import content
from dashboard.components.tabs import tabbed
from dashboard.pages.propagate import across, closest, disease, pathways
from dashboard.view import View

TABS = {
    "closest": ("Closest genes", closest.layout),
    "across": ("Across conditions", across.layout),
    "pathways": ("Pathways", pathways.layout),
    "disease": ("Disease neighbourhoods", disease.layout),
}
layout = tabbed(__name__, TABS)
