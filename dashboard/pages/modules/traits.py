"""Which modules follow the columns of the sample sheet, and what each module is."""

from dataclasses import replace

import pandas as pd
from dash.development.base_component import Component

import engine
from dashboard.components.blocks import cards, element, toolbar
from dashboard.components.controls import arms_picker, segments
from dashboard.components.panels import content, figure, table
from dashboard.components.pathways import pathways_of
from dashboard.components.tables import LINKS, explained
from dashboard.figures import traits as figures
from dashboard.figures.theme import Figure
from dashboard.lookups.analyses import hidden_modules
from dashboard.pages.modules.extension import found_modules
from dashboard.view import View
from engine.messages import count


def layout(view: View) -> list[Component]:
    found_modules(view)
    return [
        against_traits(view),
        arms(view),
        cards(listing(view)),
        downloads(view),
    ]


def _traits(view: View) -> engine.Traits:
    found = view.analysis(engine.traits, within_conditions=view.state.within == "yes")
    return replace(found, table=_shown(view, found.table), by_group=_shown(view, found.by_group))


def _shown(view: View, frame: pd.DataFrame, column: str = "module") -> pd.DataFrame:
    return frame[~frame[column].isin(hidden_modules(view, found_modules(view)))]


def _described(view: View) -> pd.DataFrame:
    found = view.analysis(engine.describe_modules)
    arms = found_modules(view).arms(view.dataset.annotation["arm"])
    words = zip((arm and f"on {arm}" for arm in arms), found["pathway"], strict=True)
    marked = [" · ".join(filter(None, own)) for own in words]
    return _shown(view, found.assign(pathway=marked), "name")


def _testable(view: View) -> bool:
    return bool(len(view.dataset.values) and len(view.analysis(engine.traits).table))


@content("modules-traits")
def against_traits(view: View) -> list[Component] | None:
    if not _testable(view):
        return None
    return [cards(heat_map(view), element("div", [within(view), samples(view)], "stack span-4"))]


@content("modules-traits-downloads")
def downloads(view: View) -> Component | None:
    if not len(view.dataset.values):
        return None
    return cards(*[tests(view)] * _testable(view), scores(view))


@content("modules-traits-arms")
def arms(view: View) -> Component | None:
    on_arms = any(found_modules(view).arms(view.dataset.annotation["arm"]))
    return toolbar(arms_picker(view)) if on_arms else None


@content("modules-traits-within")
def within(view: View) -> Component | None:
    if not view.dataset.hierarchy.levels:
        return None
    options = {"no": "Across all samples", "yes": "Within conditions"}
    help_ = (
        "Within conditions, a trait cannot follow a module just because both differ by condition."
    )
    return toolbar(
        segments("within", "Test the traits", options, view.choice("within", options), help_)
    )


def _chosen(view: View) -> pd.Series:
    """The test of the chosen module and trait: at first, the surest."""
    rows = _traits(view).table
    if rows.empty:
        raise engine.InputError("Within conditions, no column of the sheet is left to test.")
    for column in ("module", "trait") if view.state.module else ("trait", "module"):
        rows = rows[rows[column] == view.choice(column, rows[column].tolist())]
    return rows.iloc[0]


@figure(
    "modules-traits-map",
    "Modules against traits",
    "Red modules rise with the trait, and blue ones fall. Marked tiles have q ≤ 0.05. "
    "Click a tile for its samples.",
    8,
)
def heat_map(view: View) -> Figure:
    found, chosen = _traits(view), _chosen(view)
    modules = _described(view)
    cells = len(found.by_group) // len(modules)
    if len(modules) > figures.MOST_MODULES or cells > figures.MOST_COLUMNS:
        view.say(
            f"The surest links among {count(len(modules), 'module')} and "
            f"{count(found.table['trait'].nunique(), 'trait')}. The table below has them all."
        )
    view.say(*(note for note in found.notes if note.caution))
    return figures.trait_map(
        found.by_group, modules, engine.LEVEL, (chosen["module"], chosen["trait"])
    )


@figure("modules-traits-samples", "The samples", "A module's score is the level of its genes.")
def samples(view: View) -> Figure:
    found, test = _traits(view), _chosen(view)
    trait = figures.trait_label(test["trait"], test["group"], test["kind"])
    size = f"r = {test['r']:.2f}".replace("-", "−")
    if test["kind"] == "survival":
        size = f"hazard ratio {test['hazard_ratio']:.2f} for each SD"
    view.say(f"{test['module']} and {trait}: {size}, q = {test['q_value']:.2g}.")
    scores, values = (
        view.analysis(engine.module_scores)[test["module"]],
        found.values[test["trait"]],
    )
    events = found.events.get(test["trait"])
    return figures.trait_samples(scores, values, test["kind"], events, view.colours)


@table(
    "modules-listing",
    "What each module is",
    "Its top Hallmark pathway, and its most typical genes.",
)
def listing(view: View) -> pd.DataFrame:
    found = _described(view)
    names = {"name": "module", "genes": "size", "hubs": "typical_genes"}
    frame = explained(found.rename(columns=names))
    frame[LINKS] = [
        {
            "Pathways": pathways_of("module", name),
            "Network": {"page": "network", "show": "module", "module": name},
        }
        for name in found["name"]
    ]
    return frame


@table("modules-traits-tests", "Every module against every trait", "Click a row for its samples.")
def tests(view: View) -> pd.DataFrame:
    found = _traits(view)
    view.say(*found.notes)
    frame = explained(
        found.table.dropna(axis=1, how="all"),
        r="The correlation of the module's score with the trait, given the covariates.",
        group="The group that stands out most from the others.",
    )
    pairs = found.table[["module", "trait"]].to_dict("records")
    frame[LINKS] = [{"Plot": pair} for pair in pairs]
    return frame


@table(
    "modules-scores", "Module scores", "Each sample's score in each module, for your own models."
)
def scores(view: View) -> pd.DataFrame:
    found = view.analysis(engine.module_scores)
    return found.rename_axis("sample").reset_index(allow_duplicates=True)
