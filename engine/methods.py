"""The methods on offer. A method is a parameter model, a learner and one line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from engine.messages import InputError
from engine.modules.parameters import ModuleSettings

if TYPE_CHECKING:
    from engine.costs import Estimate
    from engine.data.dataset import Dataset


@dataclass(frozen=True)
class Method:
    """A way to learn networks. Its parts are named, not imported, so that listing it is quick.

    The learner is called as `learner(dataset, parameters, context)` and returns a `Result`.
    Its cost is called as `cost(dataset, parameters)`, and gives CPU `seconds` and `memory`.
    """

    title: str
    summary: str
    parameters_path: str
    learner_path: str
    cost_path: str

    @property
    def parameters(self) -> type[ModuleSettings]:
        return resolve_name(self.parameters_path)

    @property
    def learner(self) -> Any:
        return resolve_name(self.learner_path)

    def estimate(self, dataset: "Dataset", parameters: ModuleSettings) -> "Estimate":
        """What a whole run will take, modules included. This is quick, and compiles nothing."""
        from engine.costs import modules_estimate

        own = resolve_name(self.cost_path)(dataset, parameters)
        return modules_estimate(dataset).then(own.seconds, own.memory)


METHODS = {
    "shine": Method(
        "SHINE",
        "Searches inside modules, and passes what a parent learned down to its conditions.",
        "engine.mcmc.parameters:Shine",
        "engine.mcmc.shine:learn",
        "engine.mcmc.cost:estimate",
    ),
    "joint": Method(
        "Joint model",
        "Learns all conditions together, and gives the probability that an edge differs.",
        "engine.mcmc.parameters:Joint",
        "engine.mcmc.joint:learn",
        "engine.mcmc.cost:estimate_joint",
    ),
    "cfgl": Method(
        "CFGL",
        "Makes the conditions' networks alike, except for the pairs that a test finds to differ.",
        "engine.cfgl.parameters:Cfgl",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "fgl": Method(
        "Fused graphical lasso",
        "Makes the conditions' networks alike on every pair of genes.",
        "engine.cfgl.parameters:Fgl",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "glasso": Method(
        "Graphical lasso",
        "Learns each condition's network from its own samples alone.",
        "engine.cfgl.parameters:Glasso",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "overlap": Method(
        "WGCNA overlap",
        "A baseline: the pairs of highest topological overlap, whether direct or not.",
        "engine.cfgl.parameters:Overlap",
        "engine.cfgl.baseline:learn",
        "engine.cfgl.cost:estimate",
    ),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
