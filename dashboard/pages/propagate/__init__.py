"""Propagate: what lies close to some genes, and in which pathways."""

from dashboard.components.tabs import tabbed
from dashboard.pages.propagate import across, closest, disease, pathways

TABS = {
    "closest": ("Closest genes", closest.layout),
    "across": ("Across conditions", across.layout),
    "pathways": ("Pathways", pathways.layout),
    "disease": ("Disease neighbourhoods", disease.layout),
}
layout = tabbed("propagate", TABS)
