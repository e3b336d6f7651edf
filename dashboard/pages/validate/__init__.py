"""Validate: whether the networks look like biology."""

from dashboard.components.tabs import tabbed
from dashboard.pages.validate import drivers, known, score, shape

TABS = {
    "shape": ("Shape", shape.layout),
    "known": ("Known interactions", known.layout),
    "drivers": ("Driver genes", drivers.layout),
    "score": ("Gene score", score.layout),
}
layout = tabbed("validate", TABS)
