"""The settings of module detection and extension. Methods that use modules inherit them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from engine.settings import GeneSets, Settings, setting

if TYPE_CHECKING:
    from engine.results.result import Result, TuningGrid


class ModuleSettings(Settings):
    """How the primary modules are found. Every method's settings extend these."""

    correlation: Literal["bicor", "pearson"] = setting(
        "bicor",
        "Correlation",
        "How the similarity of genes is measured for modules. The biweight midcorrelation (bicor) "
        "resists outlying samples.",
    )
    power: int | None = setting(
        None,
        "Soft power",
        "The power to which correlations are raised. Empty takes the lowest that gives a "
        "scale-free network.",
        ge=1,
        le=30,
    )
    deep_split: int = setting(
        4,
        "Deep split",
        "How readily a branch of the dendrogram splits: 0 gives few large modules, 4 many small.",
        ge=0,
        le=4,
    )
    min_module_size: int = setting(
        10, "Smallest module", "The fewest genes that can form a module.", ge=3
    )
    merge_height: float = setting(
        0.0,
        "Merge close modules",
        "Merge modules whose eigengenes have an absolute correlation above 1 minus this. "
        "0 merges none.",
        ge=0,
        le=1,
    )
    modules: GeneSets | None = setting(
        None, "Your own modules", "Gene sets (GMT) to use as modules, in place of detected ones."
    )

    def describe(self, result: "Result") -> Iterator[str]:
        """Sentences for a paper's methods, on what a run with these settings really did."""
        yield from ()

    def edge_rule(self) -> tuple[str, float]:
        """What makes a pair an edge: 'probability', 'frequency' or 'strength' above a cut."""
        return "strength", 0

    def false_edges(self) -> str:
        """What a network's number of false edges means, with {} in its place."""
        return "at least {} expected to be false, by chance alone"

    def grid(self, result: "Result") -> "TuningGrid | None":
        """The fits among which a run chose, if it did."""
        return None


class Extension(ModuleSettings):
    """How modules are found, and how far they then extend into each other."""

    published: ClassVar[dict[str, Any]] = {"keep_unassigned": False}

    mp: float = setting(
        0.9,
        "Membership probability (Mp)",
        "A gene also joins each module that it belongs to with at least this probability. "
        "1 keeps modules apart, and 0 searches all pairs of genes.",
        basic=True,
        slider=(0, 1, 0.01),
        ge=0,
        le=1,
    )
    keep_unassigned: bool = setting(
        True,
        "Keep genes outside modules",
        "Give a gene that joins no module to the one it fits best. Otherwise it gets no edges.",
    )

    def describe(self, result: "Result") -> Iterator[str]:
        if result.blocks is not None and not result.blocks.all():
            yield f"The search was limited to pairs {self._modules(result)}."

    def _modules(self, result: "Result") -> str:
        assert result.modules
        found = "supplied modules"
        if detection := result.modules.detection:
            how = f"{self.correlation}, soft power {detection.power}"
            found = f"co-expression modules (Langfelder and Horvath 2008; {how})"
        return (
            f"within {len(result.modules.names)} {found}, "
            f"extended to a membership probability of {self.mp:g}"
        )
