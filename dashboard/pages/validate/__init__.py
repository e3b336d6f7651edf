"""Validate: whether the networks hold in other samples, and look like biology."""

from dashboard.components.tabs import tabbed
from dashboard.pages.validate import cohort, drivers, known, score, shape

TABS = {
    "cohort": ("Second cohort", cohort.layout),
    "shape": ("Shape", shape.layout),
    "known": ("Known interactions", known.layout),
    "drivers": ("Driver genes", drivers.layout),
    "score": ("Gene score", score.layout),
}
layout = tabbed("validate", TABS)
