"""Where the files that ship with the package are, in a checkout and in an installation alike."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INSTALLED = (ROOT / "engine" / "bundled_data").is_dir()
DATA = ROOT / ("engine/bundled_data" if INSTALLED else "data")
ASSETS = ROOT / ("dashboard/assets" if INSTALLED else "assets")

DEMO_EXPRESSION = DATA / "brca_expression.tsv.gz"
DEMO_SHEET = DATA / "brca_samples.tsv"
DEMO_LEVELS = ("lineage", "pam50")
GENE_SETS = {name: DATA / f"{name}.gmt.gz" for name in ("hallmark", "reactome", "go")}
INTERACTIONS = DATA / "interactions.sif.gz"
ALIASES = DATA / "aliases.tsv.gz"
ORTHOLOGUES = DATA / "orthologues.tsv.gz"
HUMAN_GENES = DATA / "human_genes.tsv.gz"


def is_biogrid(pairs: object) -> bool:
    """Whether the bundled interactions are asked for by name, in place of pairs or their file."""
    return isinstance(pairs, str | Path) and str(pairs).lower() == "biogrid"
