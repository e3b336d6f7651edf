"""How the modules were found, and how Mp extends them."""

from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import button, cards, stats, toolbar
from dashboard.components.controls import select, slider
from dashboard.components.panels import content, figure
from dashboard.components.starting import start_run
from dashboard.figures import modules as figures
from dashboard.figures.theme import Figure
from dashboard.jobs.tasks import Changes
from dashboard.lookups.analyses import modules_of
from dashboard.view import Empty, View
from engine import Extended, extend
from engine.methods import DEFAULT, METHODS
from engine.modules.parameters import Extension, ModuleSettings
from engine.results.modules import Detection, Modules


def layout(view: View) -> list[Component]:
    panels = [sizes, membership, scale_free, dendrogram]
    return [controls(view), totals(view), cards(*(panel(view) for panel in panels))]


def found_modules(view: View) -> Modules:
    modules = modules_of(view)
    if not modules.names:
        raise Empty(
            "No genes move together closely enough to form a module, so all pairs are searched."
        )
    return modules


def _learner(view: View) -> tuple[str, Extension]:
    """The method and settings that Mp would change: the run's, or else the default's."""
    settings = view.result.parameters if view.state.run else ModuleSettings()
    if isinstance(settings, Extension):
        return view.result.method, settings
    own = {name: getattr(settings, name) for name in ModuleSettings.model_fields}
    default = METHODS[DEFAULT].parameters(**own)
    assert isinstance(default, Extension)
    return DEFAULT, default


def _mp(view: View) -> float:
    return _learner(view)[1].mp if view.state.mp is None else view.state.mp


def _extended(view: View) -> Extended:
    return extend(found_modules(view), _mp(view), _learner(view)[1].keep_unassigned)


def _detection(view: View) -> Detection:
    if detection := modules_of(view).detection:
        return detection
    raise Empty("This run uses modules that were supplied, so none were detected.")


@content("modules-controls")
def controls(view: View) -> Component:
    names, mp = found_modules(view).names, Extension.model_fields["mp"]
    return toolbar(
        slider("mp", mp.title or "", _mp(view), (0, 1, 0.01), mp.description or ""),
        select("module", "Module to plot", names, view.choice("module", names)),
        button("Learn networks with this Mp", does(learn_with_mp), "primary"),
    )


@action
def learn_with_mp(view: View, _: Request) -> Changes:
    method, settings = _learner(view)
    chosen = settings.replace({"mp": _mp(view)})
    return start_run(view, method, chosen) | {"page": "network"}


@content("modules-totals")
def totals(view: View) -> Component:
    extended = _extended(view)
    return stats(
        {
            "modules" if len(extended.members) > 1 else "module": len(extended.members),
            "genes in the largest module": int(extended.blocks.sum(axis=1).max()),
            "of gene pairs share no module": f"{extended.excluded_share:.1%}",
            "genes reach no module by themselves": len(extended.unassigned),
        }
    )


@figure(
    "modules-sizes",
    "Module sizes",
    "A lower Mp lets genes join further modules, so more pairs are searched.",
    5,
)
def sizes(view: View) -> Figure:
    return figures.module_sizes(found_modules(view), _extended(view))


@figure(
    "modules-membership",
    "Who joins a module",
    "Primary members always stay. Other genes join beyond the dashed line.",
    7,
)
def membership(view: View) -> Figure:
    modules = found_modules(view)
    module = modules.names.index(view.choice("module", modules.names))
    return figures.membership(modules, _extended(view), module, _mp(view), view.dataset.genes)


@figure(
    "modules-scale-free", "Scale-free fit", "The lowest power above the dashed line is used.", 4
)
def scale_free(view: View) -> Figure:
    detection = _detection(view)
    view.say(*modules_of(view).notes)
    return figures.scale_free_fit(detection)


@figure(
    "modules-dendrogram",
    "Gene dendrogram",
    "Genes that join low down move together. Each branch is a module.",
    8,
)
def dendrogram(view: View) -> Figure:
    return figures.dendrogram(modules_of(view), _detection(view))
