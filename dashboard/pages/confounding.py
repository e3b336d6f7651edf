"""Name, above a run's results, a column of the sheet that explains much of the variation."""

from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, element
from dashboard.components.panels import content
from dashboard.components.starting import start_run
from dashboard.jobs.tasks import Changes
from dashboard.pages.data.preparing import settings_of
from dashboard.view import View

RESULTS = ("network", "compare", "hubs", "propagate", "validate")
MOST_NAMED = 2


@content("shell-confounding")
def confounding(view: View) -> Component | None:
    if not (view.state.run and view.state.page in RESULTS and len(view.dataset.values)):
        return None
    parts = [
        element(
            "p",
            [
                html.Span(f"{factor.finding}, so it shapes the networks. "),
                button(f"Regress out {column}", does(regress_out, column), "link"),
            ],
            "banner",
        )
        for factor in view.analysis(engine.confounders)
        if (column := factor.column)
    ]
    return html.Div(parts[:MOST_NAMED]) if parts else None


@action
def regress_out(view: View, request: Request) -> Changes:
    """Prepare the run's data again with one more covariate, and learn with the same settings."""
    settings, (column,) = settings_of(view), request.arguments
    settings = settings.replace({"covariates": (*settings.covariates, column)})
    run = view.learned
    return start_run(
        view, run.method, run.parameters, name=f"Without {column}", preparation=settings
    )
