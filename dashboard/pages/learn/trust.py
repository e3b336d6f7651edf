"""Whether the run in view can be trusted."""

import pandas as pd
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, advised
from dashboard.components.blocks import note_list
from dashboard.components.panels import content, table
from dashboard.components.starting import start_run
from dashboard.components.tables import LINKS
from dashboard.jobs.tasks import Changes
from dashboard.pages.learn.truth import scores
from dashboard.view import View


@table(
    "learn-trust-networks",
    "Networks",
    "More samples reveal more edges, so counts do not compare conditions.",
    7,
)
def networks(view: View) -> pd.DataFrame:
    rows = []
    for name, network in view.result.networks.items():
        condition = view.dataset.hierarchy[name]
        effect = {"page": "network", "level": condition.depth, "condition": name}
        row = {"network": name, "samples": condition.size, "edges": len(network.edges)}
        if network.false_edges is not None:
            row["expected_false"] = network.false_edges
        if "tentative" in network.pairs:
            row["tentative"] = len(network.with_tentative) - len(network.edges)
        if "agreement" in network.diagnostics:
            row["chain_agreement"] = network.diagnostics["agreement"]
        rows.append(row | {LINKS: {"Show": effect}})
    frame = pd.DataFrame(rows)
    if (truth := scores(view)) is not None:
        frame = frame.merge(truth[["network", "precision", "recall"]], "left")
        frame[LINKS] = frame.pop(LINKS)
    meaning = view.result.parameters.false_edges().format("this many")
    frame.attrs["help"] = {
        "expected_false": f"Of the edges: {meaning}.",
        "tentative": "Further, lighter edges of genes whose partner is one of several stand-ins.",
        "chain_agreement": "How far independent searches found the same edges, from 0 to 1.",
    }
    return frame


@content(
    "learn-trust-run-notes",
    "Notes on this run",
    "What the method decided, and anything that calls for care.",
    5,
)
def run_notes(view: View) -> Component:
    return note_list(view.learned.notes, "Nothing calls for care.", advised(learn_again))


@action
def learn_again(view: View, request: Request) -> Changes:
    """Start the run in view again, with the settings that the argument holds."""
    run = view.learned
    return start_run(view, run.method, run.parameters.replace(request.arguments[0]))
