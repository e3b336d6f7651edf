"""Build the bundled annotation from R packages, which README.md credits. It needs Rscript.

python data/make_annotation.py LIBRARY [LIBRARY ...]

The libraries are folders that hold org.Hs.eg.db, GO.db, babelgene and pathfindR.data.
"""

import gzip
import io
import sqlite3
import subprocess
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
GENES = """
    SELECT symbol, CAST(gene_id AS INTEGER) AS entrez, ensembl_id AS ensembl,
        (SELECT min(cytogenetic_location) FROM cytogenetic_locations c WHERE c._id = genes._id)
            AS band,
        _id IN (SELECT _id FROM go_mf_all WHERE go_id = 'GO:0003700') AS transcription_factor
    FROM genes JOIN gene_info USING (_id)
    LEFT JOIN genetype USING (_id) LEFT JOIN ensembl USING (_id)
    WHERE ensembl_id IS NOT NULL OR symbol NOT GLOB 'LOC[0-9]*'
    ORDER BY gene_type IS NOT 'protein-coding', symbol GLOB 'LOC[0-9]*', entrez, ensembl
"""
ALIASES = """
    SELECT DISTINCT alias_symbol AS alias, symbol, gene_type IS 'protein-coding' AS coding
    FROM alias JOIN gene_info USING (_id) LEFT JOIN genetype USING (_id)
    WHERE alias_symbol NOT IN (SELECT symbol FROM gene_info) AND symbol NOT GLOB 'LOC[0-9]*'
        AND gene_type IS NOT 'biological-region'
"""
PROCESSES = "SELECT DISTINCT go_id, symbol FROM go_bp_all JOIN gene_info USING (_id)"
SPECIES = {10090: "mouse", 10116: "rat"}
SET_SIZES = 15, 500


def query(database: Path, sql: str) -> pd.DataFrame:
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        return pd.read_sql(sql, connection)


def from_r(package: Path, expression: str) -> pd.DataFrame:
    """A data frame that is made from a package's internal data."""
    script = f"x <- lazyLoad(commandArgs(TRUE)); write.csv({expression}, row.names = FALSE)"
    command = ["Rscript", "-e", script, str(package / "R" / "sysdata")]
    text = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return pd.read_csv(io.StringIO(text), dtype=str)


def write(name: str, lines: Iterable[Iterable[str]]) -> None:
    text = "".join("\t".join(cells) + "\n" for cells in lines)
    (HERE / name).write_bytes(gzip.compress(text.encode(), mtime=0))


def write_table(name: str, table: pd.DataFrame) -> None:
    cells = table.sort_values(list(table)).fillna("").astype(str).to_numpy()
    write(name, [table.columns, *cells])


def human_genes(database: Path) -> pd.DataFrame:
    genes = query(database, GENES)
    # An Ensembl id of several genes goes to the first: protein-coding, named, then oldest.
    usable = genes["ensembl"].str.startswith("ENSG") & ~genes["ensembl"].duplicated()
    genes["ensembl"] = genes["ensembl"].where(usable)
    return genes[usable | ~genes["entrez"].isin(genes["entrez"][usable])].drop_duplicates()


def aliases(database: Path) -> pd.DataFrame:
    """Where a protein-coding gene has an alias, a pseudogene that shares it does not count."""
    found = query(database, ALIASES)
    best = found.groupby("alias")["coding"].transform("max") == found["coding"]
    return found.loc[best, ["alias", "symbol"]]


def orthologues(package: Path, genes: pd.DataFrame) -> pd.DataFrame:
    """Each mouse and rat gene with its namesake, or else the human gene with most support."""
    found = from_r(package, "subset(orthologs_df, taxon_id %in% c(10090, 10116))")
    symbols = dict(zip(genes["entrez"].astype(str), genes["symbol"], strict=True))
    found = found.assign(
        species=found["taxon_id"].astype(int).map(SPECIES),
        human=found["human_entrez"].map(symbols),
        support=found["support_n"].astype(int),
    ).dropna(subset=["symbol", "human"])
    found["namesake"] = found["symbol"].str.upper() == found["human"].str.upper()
    found = found.sort_values(["namesake", "support", "human"], ascending=[False, False, True])
    found["human"] = found.groupby(["species", "symbol"])["human"].transform("first")
    return found[["species", "symbol", "entrez", "ensembl", "human"]].drop_duplicates()


def processes(database: Path, ontology: Path) -> list[list[str]]:
    """Each process with the genes of its descendants too. Of equal sets, the first is kept."""
    names = query(ontology, "SELECT go_id, term FROM go_term").set_index("go_id")["term"]
    sets = query(database, PROCESSES).sort_values("symbol").groupby("go_id")["symbol"].agg(tuple)
    sets = sets[sets.map(len).between(*SET_SIZES)].drop_duplicates()
    return sorted([names[id_], id_, *members] for id_, members in sets.items())


def interactions(package: Path, genes: pd.DataFrame, known: pd.DataFrame) -> list[list[str]]:
    """SIF: each gene, and those of its partners that come after it."""
    pairs = from_r(package, "stack(lapply(biogrid_adj_list, as.character))")
    known = known.drop_duplicates("alias", keep=False)
    current = {a.upper(): s for a, s in [*known.to_numpy(), *genes[["symbol"] * 2].to_numpy()]}
    ends = pairs.map(lambda name: current.get(str(name).upper())).dropna().to_numpy()
    distinct = pd.DataFrame(sorted({(min(a, b), max(a, b)) for a, b in ends if a != b}))
    return [[gene, "pp", *partners] for gene, partners in distinct.groupby(0)[1]]


def main(libraries: list[Path]) -> None:
    packages = {package.name: package for library in libraries for package in library.iterdir()}
    database = packages["org.Hs.eg.db"] / "extdata" / "org.Hs.eg.sqlite"
    genes, known = human_genes(database), aliases(database)
    write_table("human_genes.tsv.gz", genes)
    write_table("aliases.tsv.gz", known)
    write_table("orthologues.tsv.gz", orthologues(packages["babelgene"], genes))
    write("go.gmt.gz", processes(database, packages["GO.db"] / "extdata" / "GO.sqlite"))
    write("interactions.sif.gz", interactions(packages["pathfindR.data"], genes, known))


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]])
