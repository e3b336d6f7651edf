"""The methods on offer. A method is a parameter model, a learner and one line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from engine.messages import InputError
from engine.modules.parameters import ModuleSettings


@dataclass(frozen=True)
class Method:
    """A way to learn networks. Its parts are named, not imported, so that listing it is quick.

    The learner is called as `learner(dataset, parameters, context)` and returns a `Result`.
    """

    title: str
    summary: str
    parameters_path: str
    learner_path: str

    @property
    def parameters(self) -> type[ModuleSettings]:
        return resolve_name(self.parameters_path)

    @property
    def learner(self) -> Any:
        return resolve_name(self.learner_path)


METHODS = {
    "shine": Method(
        "SHINE",
        "Searches inside modules, and passes what a parent learned down to its conditions.",
        "engine.mcmc.parameters:Shine",
        "engine.mcmc.shine:learn",
    ),
    "cfgl": Method(
        "CFGL",
        "Makes the conditions' networks alike, except for the pairs that a test finds to differ.",
        "engine.cfgl.parameters:Cfgl",
        "engine.cfgl.learner:learn",
    ),
    "fgl": Method(
        "Fused graphical lasso",
        "Makes the conditions' networks alike on every pair of genes.",
        "engine.cfgl.parameters:Fgl",
        "engine.cfgl.learner:learn",
    ),
    "glasso": Method(
        "Graphical lasso",
        "Learns each condition's network from its own samples alone.",
        "engine.cfgl.parameters:Glasso",
        "engine.cfgl.learner:learn",
    ),
    "overlap": Method(
        "WGCNA overlap",
        "A baseline: the pairs of highest topological overlap, whether direct or not.",
        "engine.cfgl.parameters:Overlap",
        "engine.cfgl.baseline:learn",
    ),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
