"""Modules: which genes move together, which modules follow the traits, and what Mp does."""

from dashboard.components.tabs import tabbed
from dashboard.pages.modules import extension, traits

layout = tabbed(
    "modules",
    {
        "traits": ("Traits and pathways", traits.layout),
        "found": ("How modules were found", extension.layout),
    },
    needs="dataset",
)
