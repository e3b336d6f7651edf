"""Build human_genes.tsv.gz from the database in Debian's r-bioc-org.hs.eg.db.

python data/make_human_genes.py /usr/lib/R/site-library/org.Hs.eg.db/extdata/org.Hs.eg.sqlite
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

QUERY = """
    SELECT symbol, CAST(gene_id AS INTEGER) AS entrez, ensembl_id AS ensembl
    FROM genes JOIN gene_info USING (_id)
    LEFT JOIN genetype USING (_id) LEFT JOIN ensembl USING (_id)
    WHERE ensembl_id IS NOT NULL OR symbol NOT GLOB 'LOC[0-9]*'
    ORDER BY gene_type IS NOT 'protein-coding', symbol GLOB 'LOC[0-9]*', entrez, ensembl
"""


def main(database: str) -> None:
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        genes = pd.read_sql(QUERY, connection)
    # An Ensembl id of several genes goes to the first: protein-coding, named, then oldest.
    usable = genes["ensembl"].str.startswith("ENSG") & ~genes["ensembl"].duplicated()
    genes["ensembl"] = genes["ensembl"].where(usable)
    genes = genes[usable | ~genes["entrez"].isin(genes["entrez"][usable])].drop_duplicates()
    genes.sort_values(["symbol", "entrez", "ensembl"]).to_csv(
        Path(__file__).with_name("human_genes.tsv.gz"),
        sep="\t",
        index=False,
        compression={"method": "gzip", "mtime": 0},
    )


if __name__ == "__main__":
    main(sys.argv[1])
