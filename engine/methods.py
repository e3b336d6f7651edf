"""The methods on offer. A method is a parameter model, a learner and one line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from engine.messages import InputError
from engine.settings import Settings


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
    def parameters(self) -> type[Settings]:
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
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
