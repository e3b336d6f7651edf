"""Write annotated.h5ad with AnnData itself. Run it in an environment that has anndata."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

counts = np.arange(12, dtype=np.float32).reshape(4, 3)
samples = {
    "tissue": pd.Categorical(["liver", "heart", None, "liver"]),
    "age": pd.array([30, None, 50, 60], dtype="Int64"),
    "weight": [1.5, 2.0, np.nan, 4.0],
}
anndata.AnnData(
    sparse.csr_matrix(counts),
    obs=pd.DataFrame(samples, index=["a", "b", "c", "d"]),
    var=pd.DataFrame(
        {"gene_name": ["TP53", "ESR1", "EGFR"]},
        index=["ENSG00000141510", "ENSG00000091831", "ENSG00000146648"],
    ),
    layers={"dense": counts + 1, "by_column": sparse.csc_matrix(2 * counts)},
).write_h5ad(Path(__file__).with_suffix(".h5ad"))
