"""How public results and functions present themselves in a notebook."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, TypeVar, dataclass_transform

from engine.messages import Note, count, some
from engine.settings import Settings

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

ARGUMENTS = {
    "result": "A run, from `learn` or `load`.",
    "dataset": "The data, from `prepare`, or a run's `dataset`.",
    "cohort": "A second cohort, from `prepare`. Without one, half of the subjects check the rest.",
    "a": "A condition.",
    "b": "Another condition. By default, all other samples.",
    "network": "A network's name. It may be left out if the run has only one.",
    "networks": "One network's name, or several. By default, all of them.",
    "measure": "The centrality: 'connectivity', or one of the called edges alone: 'degree', "
    "'eigenvector', 'pagerank', 'betweenness' or 'closeness'.",
    "top": "The worst rank of a hub.",
    "sets": "Gene sets: 'hallmark', 'reactome', 'go', a GMT file, or lists of genes by name.",
    "fdr": "The false discovery rate.",
    "walk": "'weighted' follows edges and co-expression by their strength, and 'plain' the called "
    "edges alone. By default, a run with the published settings gets the plain one.",
    "restart": "How often the walk returns to the seeds. A higher value stays closer to them.",
    "normalisation": "'symmetric' damps the pull of hubs, and 'column' does not.",
    "seed": "The same seed gives the same answer.",
    "context": "Where it runs and reports progress. Calls that share one reuse each other's work.",
}
"""What these arguments mean wherever a public function does not say otherwise."""


@cache
def documented(function: Callable[..., Any]) -> Callable[..., Any]:
    """Complete the `Args:` that end a function's docstring, in the order of its signature."""
    summary, _, own = (inspect.getdoc(function) or "").partition("\n\nArgs:\n")
    lines = own.replace("\n        ", " ").splitlines()
    meanings = ARGUMENTS | dict(line.strip().split(": ", 1) for line in lines)
    names = [name for name in inspect.signature(function).parameters if name in meanings]
    listed = "".join(f"\n    {name}: {meanings[name]}" for name in names)
    function.__doc__ = f"{summary}\n\nArgs:{listed}{getattr(function, 'options', '')}"
    return function


def with_options(models: Mapping[str, type[Settings]]) -> Callable[[Function], Function]:
    """Have `documented` list these models' fields, for a function that takes them as keywords."""

    def attach(function: Any) -> Any:
        function.options = ""
        told = set()
        for title, model in models.items():
            function.options += f"\n\n{title}:"
            for name, field in model.model_fields.items():
                meaning = "as above" if field.description in told else field.description
                function.options += f"\n    {name}={field.default!r}: {meaning}"
                told.add(field.description)
        return function

    return attach


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: Class) -> Class:
    """A frozen dataclass whose repr is a line a field. Being brief, it is no key for a cache."""
    if "__repr__" not in vars(cls):
        cls.__repr__ = _summary  # type: ignore[method-assign, assignment]
    return dataclass(frozen=True, eq=False, repr=False)(cls)  # type: ignore[return-value]


def _summary(self: Any) -> str:
    lines = (f"\n  {field.name}: {_brief(getattr(self, field.name))}" for field in fields(self))
    return type(self).__name__ + "".join(lines)


def _brief(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"{count(len(value), 'row')} of {some(value.columns, 8) or 'nothing'}"
    if getattr(value, "shape", ()):
        return " × ".join(f"{length:,}" for length in value.shape) + " values"
    if isinstance(value, tuple | list | dict):
        if all(isinstance(part, str) for part in value):
            return some(value) or "none"
        cautions = sum(isinstance(part, Note) and part.caution for part in value)
        return f"{len(value):,}" + f", with {count(cautions, 'caution')}" * bool(cautions)
    plain = isinstance(value, str | int | float | None)
    return str(value) if plain else getattr(value, "name", type(value).__name__)
