"""Export: the run in view as networks, a report or one file."""

from dash import html
from dash.development.base_component import Component

from dashboard.components.blocks import cards, element, row, toolbar
from dashboard.components.controls import segments, select
from dashboard.components.panels import content
from dashboard.exports.command import reproducing_command
from dashboard.exports.formats import FORMATS
from dashboard.exports.methods_text import methods_text
from dashboard.view import View
from engine import describe_tests

EVERY = "(every network)"


def layout(view: View) -> list[Component]:
    view.learned  # noqa: B018  Without a run, the whole page says what to do.
    return [cards(whole_run(view), networks(view), methods(view))]


def _downloads(network: str | None) -> Component:
    """The browser adds the URL's query, so a file is always of the run and the cut on screen."""
    return row(
        *(
            element("button", format_.title, "button", tool="export", format=name, network=network)
            for name, format_ in FORMATS.items()
            if format_.whole_run == (network is None)
        )
    )


@content(
    "export-networks",
    "Networks",
    "With each gene's module and position. Figures and tables download from their own corners.",
    6,
)
def networks(view: View) -> list[Component]:
    names = {EVERY: "Every network"} | view.labels(view.result.networks)
    chosen = view.choice("network", names, view.condition)
    return [toolbar(select("network", "Network", names, chosen, width=240)), _downloads(chosen)]


@content(
    "export-whole-run",
    "The whole run",
    "The report opens in any browser. The run's file opens in any condnet, on its Data page.",
    6,
)
def whole_run(view: View) -> list[Component]:
    choices = {"no": "Leave out"} | ({"yes": "Include"} if len(view.dataset.values) else {})
    help_ = (
        "Expression values and sample names can be patient data. Without them the networks can "
        "still be explored, but not compared, tuned or traced to their samples."
    )
    samples = segments(
        "samples", "Sample-level data", choices, view.choice("samples", choices), help_
    )
    return [toolbar(samples), _downloads(None)]


@content(
    "export-methods",
    "For your methods section",
    "Written from this run's settings. The report holds it too.",
)
def methods(view: View) -> list[Component]:
    text, command = (
        methods_text(view.result, view.analysis(describe_tests)),
        reproducing_command(view.result),
    )
    files = f" The report holds {', '.join(command.files)}." if command.files else ""
    return [
        html.P(text.paragraph, className="prose"),
        html.Ol([html.Li(reference) for reference in text.references], className="hint"),
        html.P(command.claim + files, className="hint"),
        html.Pre(command.line),
    ]
