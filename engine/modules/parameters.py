"""The settings of module detection and extension. Methods that use modules inherit them."""

from typing import Any, ClassVar, Literal

from engine.settings import GeneSets, Settings, setting


class ModuleSettings(Settings):
    """How the primary modules are found."""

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


class Extension(ModuleSettings):
    """How modules are found, and how far they then extend into each other."""

    published: ClassVar[dict[str, Any]] = {"keep_unassigned": False}

    mp: float = setting(
        0.9,
        "Membership probability (Mp)",
        "A gene also joins each module that it belongs to with at least this probability. "
        "1 keeps modules apart, and 0 searches all pairs of genes.",
        basic=True,
        ge=0,
        le=1,
    )
    keep_unassigned: bool = setting(
        True,
        "Keep genes outside modules",
        "Give a gene that joins no module to the one it fits best. Otherwise it gets no edges.",
    )
