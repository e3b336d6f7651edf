"""Whether the findings hold in a second cohort, or in half of the run's own subjects."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

import engine
from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, cards, element, row, stats, toolbar
from dashboard.components.controls import level_picker, segments, select
from dashboard.components.panels import content, figure, table
from dashboard.components.starting import start_loading
from dashboard.components.tables import explained
from dashboard.figures import replication as figures
from dashboard.figures.theme import Figure
from dashboard.jobs import loading
from dashboard.jobs.tasks import Changes
from dashboard.lookups.cohorts import (
    HALVES,
    chosen_cohort,
    cohort_options,
    replicated,
    replicated_differences,
)
from dashboard.lookups.comparisons import REST, chosen_pair, chosen_rate, comparable, opponents
from dashboard.pages.data.loading import FILES, drop_zone, in_roles, named_files, naming
from dashboard.view import Empty, View
from engine.messages import InputError

TABLES = {"modules": "Modules", "edges": "Edges", "hubs": "Hubs", "differences": "Differences"}
HELP = {
    "preservation": "Z against random sets of genes: above 2 is some evidence, above 10 strong.",
    "agreement": "How alike the module's correlations are in the two cohorts, from −1 to 1.",
    "q_value": "The false discovery rate at which this holds in the second cohort.",
}


def layout(view: View) -> list[Component]:
    view.dataset.require_samples()
    if not chosen_cohort(view):
        return [cards(choosing(view))]
    differences = [pair(view), cards(held(view), effects(view))] * bool(comparable(view))
    networks = cards(modules(view), edges(view), hubs(view))
    listed = cards(listing(view))
    return [controls(view), summary(view), networks, *differences, choice(view), listed]


@content(
    "validate-cohort-choosing",
    "Do the findings hold in other samples?",
    "Give a second cohort. condnet matches its genes and conditions, and checks the modules, "
    "edges, hubs and differences there. Another platform is fine.",
)
def choosing(view: View) -> list[Component]:
    files = named_files(view)
    zones = [drop_zone(*FILES[role], does(add_cohort, role), files.get(role)) for role in FILES]
    reason = view.site.why_no_uploads()
    others = [button(name, {"cohort": id_}) for id_, name in cohort_options(view).items()]
    alone = button("Go on without a sheet", does(add_cohort, "sheet"), "primary")
    uploads = html.P(reason) if reason else element("div", zones, "drops")
    choices = row(alone if "matrix" in files else None, "Or check against:", *others)
    return [uploads, element("div", choices, "alternatives")]


@action
def add_cohort(view: View, request: Request) -> Changes:
    """Read the files once both are there, or the visitor does without a sheet."""
    files = in_roles(view, request, named_files(view))
    if "run" in files:
        raise InputError(f"Open {files['run'].name} on the Data page. It is then offered here.")
    changes = naming(files)
    if "matrix" not in files or ("sheet" not in files and request.value):
        return changes
    name = files["matrix"].name
    return changes | start_loading(view, f"Reading {name}", name, loading.read_cohort, files)


@content("validate-cohort-controls")
def controls(view: View) -> Component:
    names = view.labels(view.networks)
    return toolbar(
        select("cohort", "Checked against", cohort_options(view), chosen_cohort(view), width=240),
        level_picker(view),
        select("condition", "Condition", names, view.condition, width=190),
        button("Add a cohort", {"cohort": None}),
    )


def _preserved(view: View) -> engine.Replication:
    return replicated(view, engine.replicate_modules, fdr=chosen_rate(view))


def _network(view: View) -> str:
    """The network in focus or, if the second cohort lacks its condition, the nearest above it."""
    theirs = _preserved(view).samples.set_index("condition")["second_samples"]
    name = view.condition
    while not theirs[name] and (parent := view.dataset.hierarchy[name].parent):
        name = parent
    return name


def _of_network(view: View, kind: str) -> pd.DataFrame:
    name, rate = _network(view), {} if kind == "hubs" else {"fdr": chosen_rate(view)}
    found = replicated(view, getattr(engine, f"replicate_{kind}"), **rate).table
    if (own := found[found["network"] == name]).empty:
        raise Empty(f"{name} has no {kind} to check in both cohorts.", view.upper_level)
    return own


@content("validate-cohort-summary")
def summary(view: View) -> Component:
    found, name = _preserved(view), _network(view)
    ours, theirs = found.samples.set_index("condition").loc[name]
    first = "one half" if chosen_cohort(view) == HALVES else "this run"
    tiles: dict[str, str | int] = {
        "genes in both cohorts": f"{found.genes:,} of {len(view.dataset.genes):,}",
        f"samples of '{name}' in {first}": int(ours),
        "in the second cohort": int(theirs),
    }
    view.say(*found.notes)
    return stats(tiles)


def _say_held(view: View, own: pd.DataFrame, verdict: str) -> None:
    view.say(f"{own['holds'].sum():,} of {len(own):,} {verdict}.")


@figure("validate-cohort-modules", "Modules", "A Z past 2 is fair evidence, and past 10 strong.", 4)
def modules(view: View) -> Figure:
    own = _of_network(view, "modules")
    _say_held(view, own, f"are preserved (q ≤ {chosen_rate(view):g})")
    return figures.preservation_bars(own)


@figure("validate-cohort-edges", "Edges", "Edges are chosen for being strong, so they shrink.", 4)
def edges(view: View) -> Figure:
    own = _of_network(view, "edges")
    _say_held(view, own, f"hold, and {own['same_sign'].mean():.0%} keep their sign")
    return figures.edge_points(own)


@figure("validate-cohort-hubs", "Hubs", "The network is learned again. Rank 1 is the top hub.", 4)
def hubs(view: View) -> Figure:
    _say_held(view, own := _of_network(view, "hubs"), "are in the top tenth of the genes again")
    return figures.hub_points(own)


@content("validate-cohort-pair")
def pair(view: View) -> Component:
    first, second = chosen_pair(view)
    label = f"Differences of {first} from"
    return toolbar(select("against", label, opponents(view), second or REST, width=220))


def _differences(view: View) -> engine.Replication:
    if (found := replicated_differences(view)).table.empty:
        raise Empty("The first cohort shows no difference between these, so none is checked.")
    return found


def _kinds(view: View) -> tuple[dict[str, pd.DataFrame], str]:
    found = _differences(view)
    kinds = dict(iter(found.table.groupby(found.kinds, sort=False)))
    return kinds, view.choice("finding", kinds, "Module rewiring")


@figure(
    "validate-cohort-held",
    "Which differences replicate",
    "Each is tested in the direction that the first cohort gave. Click a bar for its effects.",
)
def held(view: View) -> Figure:
    view.say(*(note.text for note in _differences(view).notes if note.caution))
    return figures.held_bars(*_kinds(view))


@figure(
    "validate-cohort-effects",
    "The effect in both cohorts",
    "On the dashed line an effect is as large again. By chance it would lie near zero.",
)
def effects(view: View) -> Figure:
    kinds, chosen = _kinds(view)
    return figures.effect_points(kinds[chosen], chosen)


@content("validate-cohort-choice")
def choice(view: View) -> Component:
    return toolbar(segments("listing", "List", TABLES, view.choice("listing", TABLES)))


@table("validate-cohort-listing", "Every check", "First is this run, and second the other cohort.")
def listing(view: View) -> pd.DataFrame:
    kind = view.choice("listing", TABLES)
    found = _differences(view).table if kind == "differences" else _of_network(view, kind)
    return explained(found.rename(columns={"genes": "size", "hubs": "hub_genes"}), **HELP)
