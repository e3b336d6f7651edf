"""A paragraph for a paper's methods, from what a run really did."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine import __version__
from engine.messages import count
from engine.methods import METHODS, references
from engine.results.result import Result


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: list[str]


def methods_text(result: Result, tests: Sequence[str] = ()) -> MethodsText:
    """`tests` are the sentences of `describe_tests`, which needs the samples."""
    dataset = result.dataset
    sizes = "; ".join(f"{name}, n = {dataset.hierarchy[name].size}" for name in result.networks)
    steps = [step[0].lower() + step[1:] for step in dataset.steps]
    if filters := dataset.preparation.where:
        steps.insert(0, f"used the samples with {' and '.join(filters)}")
    sentences = [
        f"To prepare the data, we {'; '.join(steps)}.",
        f"Networks of {count(len(result.genes), 'gene')} ({sizes}) were learned in "
        f"condnet {__version__} with {METHODS[result.method].cited_as}.",
        *result.parameters.describe(result),
    ]
    if "edge_cut" in result.diagnostics:
        name, cut = result.edge_rule
        reported = f"The edges reported are the pairs with a {name} above {cut:g}."
        sentences += ["The cut above applied while learning.", reported]
    paragraph = " ".join([*sentences, *tests])
    return MethodsText(paragraph, references(paragraph))
