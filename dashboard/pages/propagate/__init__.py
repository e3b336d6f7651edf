"""Propagate: what lies close to some genes, and in which pathways."""

from dashboard.components.tabs import tabbed
from dashboard.pages.propagate import across, between, closest, disease, pathways

TABS = {
    "closest": ("Closest genes", closest.layout),
    "across": ("Across conditions", across.layout),
    "between": ("Two conditions", between.layout),
    "pathways": ("Pathways", pathways.layout),
    "disease": ("Disease neighbourhoods", disease.layout),
}
layout = tabbed("propagate", TABS)
