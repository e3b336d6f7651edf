"""The methods on offer. A method is a parameter model, a learner and one line here."""

from collections.abc import Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from engine.messages import InputError
from engine.modules.parameters import ModuleSettings

if TYPE_CHECKING:
    from engine.costs import Cost
    from engine.data.dataset import Dataset


@dataclass(frozen=True)
class Method:
    """A way to learn networks. Its parts are named, not imported, so that listing it is quick.

    The learner is called as `learner(dataset, parameters, context)` and returns a `Result`.
    Its cost is called as `cost(dataset, parameters)`, and gives CPU `seconds` and `memory`.
    """

    title: str
    summary: str
    cited_as: str
    parameters_path: str
    learner_path: str
    cost_path: str

    @property
    def parameters(self) -> type[ModuleSettings]:
        return resolve_name(self.parameters_path)

    @property
    def learner(self) -> Any:
        return resolve_name(self.learner_path)

    def estimate(self, dataset: "Dataset", parameters: ModuleSettings) -> "Cost":
        """What a whole run will take, modules included. This is quick, and compiles nothing."""
        from engine.costs import modules_estimate

        own = resolve_name(self.cost_path)(dataset, parameters)
        return modules_estimate(dataset).then(own.seconds, own.memory)


METHODS = {
    "joint": Method(
        "Joint model",
        "The most accurate, above all in small studies. Learns all conditions together.",
        "a joint model of all conditions' graphs that builds on SHINE (Federico et al. 2023)",
        "engine.mcmc.parameters:Joint",
        "engine.mcmc.joint:learn",
        "engine.mcmc.cost:estimate_joint",
    ),
    "shine": Method(
        "SHINE",
        "For a few sure edges, known interactions as a prior, or very many conditions.",
        "SHINE (Federico et al. 2023)",
        "engine.mcmc.parameters:Shine",
        "engine.mcmc.shine:learn",
        "engine.mcmc.cost:estimate",
    ),
    "cfgl": Method(
        "CFGL",
        "To set by hand how dense and how alike the conditions' networks are.",
        "the condition-adaptive fused graphical lasso (Lyu et al. 2018)",
        "engine.cfgl.parameters:Cfgl",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "fgl": Method(
        "Fused graphical lasso",
        "A baseline: like CFGL, but it makes the networks alike on every pair of genes.",
        "the fused graphical lasso (Danaher et al. 2014)",
        "engine.cfgl.parameters:Fgl",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "glasso": Method(
        "Graphical lasso",
        "A baseline: each condition's network from its own samples alone.",
        "the graphical lasso (Friedman et al. 2008)",
        "engine.cfgl.parameters:Glasso",
        "engine.cfgl.learner:learn",
        "engine.cfgl.cost:estimate",
    ),
    "overlap": Method(
        "WGCNA overlap",
        "A baseline: the pairs of highest topological overlap, whether direct or not.",
        "the highest topological overlaps of WGCNA (Langfelder and Horvath 2008)",
        "engine.cfgl.parameters:Overlap",
        "engine.cfgl.baseline:learn",
        "engine.cfgl.cost:estimate",
    ),
}

DEFAULT = "joint"
MAIN = (DEFAULT, "shine", "cfgl")
"""The others are baselines."""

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
    "Liberzon et al. 2015": (
        "Liberzon A, Birger C, Thorvaldsdóttir H, et al. The Molecular Signatures Database "
        "hallmark gene set collection. Cell Syst 1: 417–425."
    ),
    "Bell and McCaffrey 2002": (
        "Bell RM, McCaffrey DF. Bias reduction in standard errors for linear regression with "
        "multi-stage samples. Surv Methodol 28: 169–181."
    ),
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y. Controlling the false discovery rate. J R Stat Soc B 57: 289–300."
    ),
    "Benjamini et al. 2006": (
        "Benjamini Y, Krieger AM, Yekutieli D. Adaptive linear step-up procedures that control "
        "the false discovery rate. Biometrika 93: 491–507."
    ),
}


def references(text: str) -> list[str]:
    """The papers that a text cites."""
    return [paper for citation, paper in REFERENCES.items() if citation in text]


def method_for(options: Collection[str], preset: str | None) -> str:
    """The first method that takes the most of these options, and has the preset if any does."""

    def fit(name: str) -> tuple[int, bool]:
        model = METHODS[name].parameters
        return len(model.model_fields.keys() & options), bool(preset and model.published)

    return max(METHODS, key=fit)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
