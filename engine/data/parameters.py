"""The settings of data preparation."""

from engine.settings import Settings, setting


class Preparation(Settings):
    """How an expression matrix and its sample sheet become a dataset."""

    by: tuple[str, ...] = setting(
        (),
        "Group samples by",
        "Columns of the sample sheet that name the conditions, from the top level down.",
        basic=True,
    )
    top_genes: int | None = setting(
        None,
        "Most variable genes",
        "Keep this many genes: the most variable of each condition in turn. Empty keeps all.",
        basic=True,
        ge=2,
    )
    centre_within: bool = setting(
        True,
        "Centre within conditions",
        "Centre and scale each gene inside each condition before samples are pooled, so that "
        "differences in mean expression do not turn into edges.",
    )
    covariates: tuple[str, ...] = setting(
        (),
        "Regress out",
        "Sheet columns, such as batch or age, whose effect is removed from each gene.",
    )
    pair_by: str | None = setting(
        None,
        "Paired by",
        "The sheet column that names each sample's patient, where a patient gave several samples. "
        "Tests and subsamples then keep a patient's samples together.",
    )
    min_samples: int = setting(
        10,
        "Smallest condition",
        "A condition with fewer samples gets no network of its own, but still feeds its parent.",
        ge=5,
    )

    def without_samples(self) -> "Preparation":
        """These settings, less those that name samples or patients."""
        return self.model_copy(update={"pair_by": None})
