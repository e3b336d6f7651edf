"""The settings of the methods that sample graphs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from engine.modules.parameters import Extension
from engine.settings import Pairs, Settings, setting

if TYPE_CHECKING:
    from engine.results.result import Result

FIRST_SWEEPS, MOST_SWEEPS = 150, 100_000


def _cut(default: float) -> Any:
    description = "A pair of genes is an edge when its probability is above this."
    return setting(default, "Probability cut", description, basic=True, gt=0, lt=1)


def _sweeps(default: int | None, advice: str) -> Any:
    return setting(
        default, "Sweeps", f"How long each chain searches. {advice}", ge=20, le=MOST_SWEEPS
    )


class Sampling(Settings):
    """What SHINE and the joint model have in common."""

    tempering: float | None = setting(
        None,
        "Weight of the evidence",
        "The score counts each edge from both of its genes. Empty counts it once: 0.5, or a little "
        "less in small conditions. Higher values give more edges, and false ones among them.",
        gt=0,
        le=1,
    )
    ranks: bool = setting(
        True,
        "Use ranks",
        "Replace each gene's values by their ranks on a normal scale, so that a few extreme "
        "samples cannot make an edge.",
    )
    chains: int = setting(
        2,
        "Chains",
        "Independent searches. Their results are averaged, and their agreement is reported.",
        ge=2,
        le=32,
    )
    seed: int = setting(
        0, "Seed", "The same seed gives the same networks. Try another to see what is stable.", ge=0
    )
    cut: float = _cut(0.9)

    def edge_rule(self) -> tuple[str, float]:
        return "probability", self.cut

    def false_edges(self) -> str:
        """A search inside modules cannot see that a gene outside explains an edge."""
        return "at least {} expected to be false"

    def _sampled(self) -> str:
        scores = " of rank-based normal scores" * self.ranks
        weight = self.tempering
        tempered = f"weighted by {weight:g}" if weight else "tempered to count each edge once"
        return (
            f"Graphs were sampled from the fractional marginal pseudo-likelihood{scores}, "
            f"{tempered}, by birth-death moves in {self.chains} chains (seed {self.seed}). "
            f"Pairs with a probability above {self.cut:g} were called edges."
        )


class Shine(Sampling, Extension):
    """SHINE: a search inside modules, in which each condition starts from its parent's result."""

    published: ClassVar[dict[str, Any]] = Extension.published | {
        "root_prior": 0.5,
        "tempering": 1.0,
        "ranks": False,
        "count_once": False,
        "sweeps": 400,
        "known_as": "start",
    }

    sweeps: int = _sweeps(300, "Raise this if the chains disagree.")
    root_prior: float | None = setting(
        None,
        "Prior probability of an edge",
        "How likely a pair is to be an edge before any data are seen. Empty expects four "
        "neighbours for each gene, or fewer if the data show little signal.",
        gt=0,
        lt=1,
    )
    inherit: bool = setting(
        True,
        "Use the hierarchy",
        "Each condition takes its parent's edge probabilities as its prior. Off, each is learned "
        "from its own samples alone.",
    )
    count_once: bool = setting(
        True,
        "Count each sample once",
        "A condition's samples are also in its parent. Take their part out of the inherited prior, "
        "or chance correlations count twice and become edges.",
    )
    divide: bool = setting(
        True,
        "Divide and conquer",
        "Search each module alone, and keep an edge only if every module that holds both genes "
        "finds it. Off, one slower search covers all the pairs that share a module.",
    )
    known: Pairs | None = setting(
        None, "Known interactions", "Pairs of genes that are already thought to interact."
    )
    known_as: Literal["prior", "start"] = setting(
        "prior",
        "Use known interactions as",
        "As a prior, they need less evidence to become edges. As a start, they only set where the "
        "search begins.",
    )
    known_odds: float = setting(
        20.0,
        "Trust in known interactions",
        "As a prior, a known pair is this many times likelier (in odds) to be an edge.",
        ge=1,
        le=1e6,
    )

    def describe(self, result: "Result") -> Iterator[str]:
        yield from super().describe(result)
        yield self._sampled()
        if self.inherit and len(result.networks) > 1:
            once = ", less its own samples' part in them" * self.count_once
            yield f"Each condition's prior came from its parent's edge probabilities{once}."
        if self.known:
            yield f"{len(self.known):,} known interactions served as a {self.known_as}."


class Joint(Sampling, Extension):
    """The joint model: one search over all conditions, which tend to share their edges."""

    published: ClassVar[dict[str, Any]] = {}
    unstored: ClassVar[dict[str, Any]] = {"mp": 0}

    cut: float = _cut(0.32)
    sweeps: int | None = _sweeps(
        None, f"Empty takes {FIRST_SWEEPS}, and more if the chains disagree and more is quick."
    )
    density: float | None = setting(
        None,
        "Prior probability of an edge",
        "How likely a pair is to be an edge before any data are seen. Empty expects six "
        "neighbours for each gene, or fewer if the data show little signal.",
        gt=0,
        lt=1,
    )
    retention: float | None = setting(
        None,
        "Sharing of edges",
        "How often a condition keeps its parent's edges. Near 0, each is learned alone. "
        "Empty learns it.",
        ge=0.01,
        le=0.99,
    )
    blend: float | None = setting(
        None,
        "Sharing of edge strengths",
        "How far an edge that is clear in the pooled samples counts in each condition, unless they "
        "are seen to differ. Empty goes by how equally strong the shared edges are.",
        ge=0,
        le=1,
    )

    def false_edges(self) -> str:
        return "about {} expected to be false"

    def describe(self, result: "Result") -> Iterator[str]:
        if self.mp and result.modules and len(result.modules.names) > 1:
            yield (
                f"The search covered each gene's most promising partners {self._modules(result)}, "
                "and those outside that stood out by their ridge partial correlation."
            )
        yield self._sampled()
        if any("tentative" in network.pairs for network in result.networks.values()):
            yield "Likely edges of genes whose partners were in doubt were marked as tentative."
