"""The settings of reading and of preparation."""

from typing import Literal

from engine.settings import GeneSets, Pairs, Settings, setting


class Reading(Settings):
    """How the files are laid out. Whatever is left empty is understood from the files."""

    genes_in: Literal["rows", "columns"] | None = setting(
        None, "Genes are in", "Whether each gene is a row or a column of the matrix.", basic=True
    )
    gene_column: str | None = setting(
        None,
        "Gene names",
        "The column that names the genes, such as the symbols beside probe ids.",
        basic=True,
    )
    annotation_columns: tuple[str, ...] = setting(
        (),
        "Annotation columns",
        "Columns of the matrix that are not expression, such as a gene's length. "
        "Columns of text never are.",
        basic=True,
    )
    sample_column: str | None = setting(
        None, "Sample names", "The column of the sample sheet that names the samples.", basic=True
    )
    value_column: str | None = setting(
        None,
        "Measure",
        "Which to read, such as counts or TPM, where the files have several for each sample.",
    )
    header_line: int | None = setting(
        None, "Header line", "The line of the matrix that names its columns, or 0 for none.", ge=0
    )
    separator: Literal["tab", "semicolon", "bar", "comma", "space"] | None = setting(
        None, "Separator", "What separates the cells of the matrix, if it is a text file."
    )
    decimal_mark: Literal["point", "comma"] | None = setting(
        None, "Decimal mark", "Whether one and a half is written 1.5 (point) or 1,5 (comma)."
    )
    worksheet: str | None = setting(
        None, "Worksheet", "The tab of an Excel workbook, or the R object, that holds the matrix."
    )
    samples_worksheet: str | None = setting(
        None, "Worksheet of samples", "The tab of an Excel workbook that holds the sample sheet."
    )
    layer: str | None = setting(
        None, "Layer", "The layer of an h5ad file to read: X, raw or another."
    )
    class_order: Literal["appearance", "number"] | None = setting(
        None,
        "Order of classes",
        "Whether a CLS file names its classes in order of appearance, as GSEA reads it, or by "
        "their numbers, as GenePattern does.",
    )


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
        "Number of genes",
        "Keep this many genes, the most variable by default. Empty keeps all of up to 6,000 "
        "genes, and 4,000 of a larger matrix.",
        basic=True,
        ge=2,
    )
    add_genes: tuple[str, ...] = setting(
        (),
        "Always keep these genes",
        "Genes to keep beside the others, however little they vary or are expressed.",
        basic=True,
    )
    transform: Literal["auto", "none", "log", "vst", "rank"] = setting(
        "auto",
        "Transform",
        "'auto' takes the log of counts and unlogged intensities. 'vst' stabilises the variance of "
        "counts. 'rank' replaces values by normal scores. All but 'none' tame noisy samples and "
        "extreme values.",
        basic=True,
    )
    normalise: bool = setting(
        True,
        "Normalise for library size",
        "Even out the samples' sequencing depth or brightness before the log or 'vst'.",
    )
    min_count: float | None = setting(
        None,
        "Lowest count",
        "Before the log or 'vst', keep the genes that reach this in half the samples of some "
        "condition. Empty means 10 for counts, and otherwise the equal of 1 TPM; 0 keeps all.",
        ge=0,
    )
    select_by: Literal["variability", "difference", "survival"] = setting(
        "variability",
        "Choose genes by",
        "Which genes come first: the most variable of each condition in turn, those whose means "
        "differ most between conditions, or those most associated with survival.",
    )
    survival_time: str | None = setting(
        None, "Survival time", "The sheet column with the time to death or to the last follow-up."
    )
    survival_event: str | None = setting(
        None, "Survival event", "The sheet column with 1 for a death and 0 for a censored time."
    )
    keep_genes: tuple[str, ...] = setting((), "Only these genes", "Use only the genes listed.")
    keep_gene_sets: GeneSets = setting(
        {}, "Only these gene sets", "Use only the genes of these sets, and any that are listed."
    )
    map_ids: bool = setting(
        True,
        "Turn ids into symbols",
        "Replace human, mouse and rat Ensembl and Entrez ids by symbols.",
    )
    id_table: Pairs = setting(
        (), "Table of ids", "Two columns: a probe or another id, and the symbol of its gene."
    )
    where: tuple[str, ...] = setting(
        (),
        "Only samples where",
        "Filters on the sheet's columns, such as tissue=Tumor, stage=I|II, sex!=male or age>=50.",
        basic=True,
    )
    exclude_samples: tuple[str, ...] = setting(
        (), "Leave out samples", "Samples to leave out, by name."
    )
    relabel: Pairs = setting(
        (),
        "Rename conditions",
        "Two columns: a label or a path, and the label to use instead. Conditions given one "
        "label merge.",
    )
    parents: Pairs = setting(
        (),
        "Edit the hierarchy",
        "Two columns: a condition, and its parent: another condition, a new group, or 'all'.",
    )
    cluster_conditions: bool = setting(
        False,
        "Suggest a hierarchy",
        "Group the conditions whose mean expression is alike, in place of the upper levels.",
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
        "Subject",
        "The sheet column that names each sample's patient, donor or animal. Replicates are then "
        "averaged, and tests keep a subject's samples together.",
    )
    find_subjects: bool = setting(
        True,
        "Find subjects",
        "Look for near-identical samples, and for the sheet's column of subjects, so that repeats "
        "do not count as new evidence.",
    )
    single_cells: Literal["auto", "yes", "no"] = setting(
        "auto",
        "Single cells",
        "Whether the matrix holds single cells, which are summed by donor and cell type.",
    )
    min_samples: int = setting(
        10,
        "Smallest condition",
        "A condition with fewer samples gets no network of its own, but still feeds its parent.",
        ge=5,
    )

    def for_genes(self, genes: tuple[str, ...]) -> "Preparation":
        """These settings, but keeping exactly those genes, as a second cohort must."""
        choice = {"keep_gene_sets": {}, "top_genes": len(genes), "select_by": "variability"}
        return self.replace({"keep_genes": genes} | choice)

    def without_samples(self) -> "Preparation":
        """These settings, less those that can name samples or patients."""
        return self.model_copy(update={"pair_by": None, "where": (), "exclude_samples": ()})
