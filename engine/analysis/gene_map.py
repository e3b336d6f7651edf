"""A map of the genes that no method's parameters can move."""

import numpy as np

from engine.analysis.layout import positions
from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.execution import Context

NEIGHBOURS = 2
GENES_AT_A_TIME = 512


def gene_map(dataset: Dataset, context: Context) -> Floats:
    """Lay out (genes × 2) the graph that joins each gene to those it correlates with most."""
    values = dataset.standardised(dataset.hierarchy.root).astype(np.float32)
    genes = values.shape[1]
    nearest = min(NEIGHBOURS, genes - 1)
    pairs = []
    for start in range(0, genes, GENES_AT_A_TIME):
        context.report(start / genes)
        rows = np.arange(start, min(start + GENES_AT_A_TIME, genes))
        strength = np.abs(values[:, rows].T @ values)
        strength[rows - start, rows] = -1
        partners = np.argpartition(strength, -nearest, axis=1)[:, -nearest:]
        pairs.append(np.column_stack([rows.repeat(nearest), partners.ravel()]))
    return positions(genes, np.unique(np.sort(np.vstack(pairs), axis=1), axis=0))
