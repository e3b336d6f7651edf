"""A paragraph for a paper's methods, from what a run really did."""

from dataclasses import dataclass

from engine import __version__
from engine.messages import count
from engine.methods import METHODS, references
from engine.results.result import Result


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: list[str]


def methods_text(result: Result) -> MethodsText:
    dataset = result.dataset
    sizes = "; ".join(f"{name}, n = {dataset.hierarchy[name].size}" for name in result.networks)
    preparation = dataset.preparation
    within = "within each condition" if preparation.centre_within else "over all samples"
    adjusted = f", after regressing out {', '.join(preparation.covariates)}" * bool(
        preparation.covariates
    )
    sentences = [
        f"Networks of {count(len(result.genes), 'gene')} ({sizes}) were learned in "
        f"condnet {__version__} with {METHODS[result.method].cited_as}.",
        f"Each gene was centred and scaled {within}{adjusted}.",
        *result.parameters.describe(result),
    ]
    paragraph = " ".join(sentences)
    return MethodsText(paragraph, references(paragraph))
