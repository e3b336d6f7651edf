"""A paragraph for a paper's methods, from what a run really did."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from engine import __version__
from engine.messages import count
from engine.results.result import Result

REFERENCES = {
    "Federico et al. 2023": (
        "Federico A, Kern J, Varelas X, Monti S. Structure learning for gene regulatory "
        "networks. PLoS Comput Biol 19(5): e1011118."
    ),
    "Lyu et al. 2018": (
        "Lyu Y, Xue L, Zhang F, et al. Condition-adaptive fused graphical lasso (CFGL): an "
        "adaptive procedure for inferring condition-specific gene co-expression network. PLoS "
        "Comput Biol."
    ),
    "Langfelder and Horvath 2008": (
        "Langfelder P, Horvath S. WGCNA: an R package for weighted correlation network "
        "analysis. BMC Bioinformatics 9: 559."
    ),
    "Danaher et al. 2014": (
        "Danaher P, Wang P, Witten DM. The joint graphical lasso for inverse covariance "
        "estimation across multiple classes. J R Stat Soc B 76: 373–397."
    ),
    "Friedman et al. 2008": (
        "Friedman J, Hastie T, Tibshirani R. Sparse inverse covariance estimation with the "
        "graphical lasso. Biostatistics 9: 432–441."
    ),
    "Xia et al. 2015": (
        "Xia Y, Cai T, Cai TT. Testing differential networks with applications to the "
        "detection of gene-gene interactions. Biometrika 102: 247–266."
    ),
    "Meinshausen and Bühlmann 2010": (
        "Meinshausen N, Bühlmann P. Stability selection. J R Stat Soc B 72: 417–473."
    ),
}
LEARNED_WITH = {
    "shine": "SHINE (Federico et al. 2023)",
    "joint": "a joint model of all conditions' graphs that builds on SHINE (Federico et al. 2023)",
    "cfgl": "the condition-adaptive fused graphical lasso (Lyu et al. 2018)",
    "fgl": "the fused graphical lasso (Danaher et al. 2014)",
    "glasso": "the graphical lasso (Friedman et al. 2008)",
    "overlap": "the highest topological overlaps of WGCNA (Langfelder and Horvath 2008)",
}


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: list[str]


def methods_text(result: Result) -> MethodsText:
    dataset, settings = result.dataset, dict(result.parameters)
    sizes = "; ".join(f"{name}, n = {dataset.hierarchy[name].size}" for name in result.networks)
    preparation = dataset.preparation
    within = "within each condition" if preparation.centre_within else "over all samples"
    adjusted = f", after regressing out {', '.join(preparation.covariates)}" * bool(
        preparation.covariates
    )
    sentences = [
        f"Networks of {count(len(result.genes), 'gene')} ({sizes}) were learned in "
        f"condnet {__version__} with {LEARNED_WITH.get(result.method, result.method)}.",
        f"Each gene was centred and scaled {within}{adjusted}.",
        *(_sampling(result, settings) if "cut" in settings else []),
        *(_penalties(result, settings) if "lambda1" in settings else []),
    ]
    paragraph = " ".join(sentences)
    return MethodsText(paragraph, [text for key, text in REFERENCES.items() if key in paragraph])


def _sampling(result: Result, settings: dict[str, Any]) -> Iterator[str]:
    if result.modules and result.blocks is not None and not result.blocks.all():
        found = "supplied modules"
        if detection := result.modules.detection:
            how = f"{settings['correlation']}, soft power {detection.power}"
            found = f"co-expression modules (Langfelder and Horvath 2008; {how})"
        yield (
            f"The search was limited to pairs within {len(result.modules.names)} {found}, "
            f"extended to a membership probability of {settings['mp']:g}."
        )
    scores = " of rank-based normal scores" * settings["ranks"]
    weight = settings["tempering"]
    tempered = f"weighted by {weight:g}" if weight else "tempered to count each edge once"
    yield (
        f"Graphs were sampled from the fractional marginal pseudo-likelihood{scores}, {tempered}, "
        f"by birth-death moves in {settings['chains']} chains (seed {settings['seed']})."
    )
    if settings.get("inherit") and len(result.networks) > 1:
        once = ", less its own samples' part in them" * settings["count_once"]
        yield f"Each condition's prior came from its parent's edge probabilities{once}."
    if known := settings.get("known"):
        yield f"{len(known):,} known interactions served as a {settings.get('known_as', 'prior')}."
    yield f"Pairs with a probability above {settings['cut']:g} were called edges."


def _penalties(result: Result, settings: dict[str, Any]) -> Iterator[str]:
    used = settings | result.chosen
    criterion = (
        f"refitted extended BIC, γ = {used['gamma']:g}" if used["criterion"] == "ebic" else "BIC"
    )
    values = "; ".join(
        f"λ{name[-1]} = {used[name]:.3g}" + f", chosen by {criterion}" * (settings[name] is None)
        for name in ("lambda1", "lambda2")
        if name in settings
    )
    weights = "equally" if used["weights"] == "equal" else "by the square root of their sample size"
    yield f"Off-diagonal entries were penalised ({values}), with conditions weighted {weights}."
    if used.get("screening_test") and len(result.networks) > 1:
        yield (
            "Pairs were left unfused where a differential test (Xia et al. 2015) flagged them at "
            f"α = {used['screening_alpha']:g}."
        )
    if used["subsamples"]:
        yield (
            f"Edges found in over {used['stability_threshold']:.0%} of {used['subsamples']} "
            "half-samples were kept (Meinshausen and Bühlmann 2010)."
        )
    if not result.diagnostics["converged"]:
        yield "The fit did not converge."
