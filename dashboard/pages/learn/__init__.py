"""Learn: choose a method, follow the run, tune it, and return to earlier ones."""

from dash.development.base_component import Component

from dashboard.components.blocks import cards, element
from dashboard.pages.learn.history import changed_edges, earlier_run, history
from dashboard.pages.learn.start import settings
from dashboard.pages.learn.trust import networks, run_notes
from dashboard.pages.learn.truth import against_truth
from dashboard.pages.learn.tuning import counts, grid_place, onward, preview, sliders
from dashboard.view import View


def layout(view: View) -> list[Component]:
    start = element("div", [settings(view), grid_place(view)], "stack span-4")
    controls = element("div", [sliders(view), onward(view)], "toolbar flowing")
    tuning = element(
        "div", [controls, counts(view), against_truth(view), preview(view)], "stack span-8"
    )
    return [
        cards(start, tuning, networks(view), run_notes(view), history(view)),
        earlier_run(view),
        cards(changed_edges(view)),
    ]
