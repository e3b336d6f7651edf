"""Where the files that ship with the package are, in a checkout and in an installation alike."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INSTALLED = (ROOT / "engine" / "bundled_data").is_dir()
DATA = ROOT / ("engine/bundled_data" if INSTALLED else "data")
ASSETS = ROOT / ("dashboard/assets" if INSTALLED else "assets")

DEMO_EXPRESSION = DATA / "brca_expression.tsv.gz"
DEMO_SHEET = DATA / "brca_samples.tsv"
DEMO_LEVELS = ("lineage", "pam50")
GENE_SETS = {"hallmark": DATA / "hallmark.gmt.gz", "reactome": DATA / "reactome.gmt.gz"}
INTERACTIONS = DATA / "interactions.tsv.gz"
HUMAN_GENES = DATA / "human_genes.tsv.gz"
