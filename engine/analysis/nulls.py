"""What chance gives when genes are not independent draws.

Linked genes move together, so a test that counts each as fresh evidence finds something in noise.
Either its null moves whole genes about the network (`degree_pools`), or its statistic is scaled
by how much less the genes say than independent ones would (`variance_inflation`).
"""

import numpy as np
from scipy.special import chdtrc, chdtri

from engine.arrays import Floats, Ints
from engine.data.dataset import standardise

GENES_AT_A_TIME = 512


def degree_pools(degrees: Ints, seeds: Ints, smallest: int) -> Ints:
    """For each gene, the number of its pool of genes of like degree.

    From the highest degree down, a pool takes whole degrees until it has `smallest` genes,
    and three for each of its `seeds`. Genes with no edge are a pool of their own.
    """
    genes = np.bincount(degrees)
    seeded = np.bincount(degrees[seeds], minlength=len(genes))
    tops = [len(genes) - 1]
    for degree in range(len(genes) - 1, 1, -1):
        spans = slice(degree, tops[-1] + 1), slice(1, degree)
        if all(genes[span].sum() >= max(smallest, 3 * seeded[span].sum()) for span in spans):
            tops.append(degree - 1)
    return np.searchsorted([0, *reversed(tops)], degrees)


def variance_inflation(values: Floats, first: Floats, others: Floats) -> Floats:
    """How much co-expression widens the chance correlation of a property of the genes with others.

    With r the genes' correlations in `values` (samples × genes), each kernel K of r, r² and r⁴ adds
    (x'Kx)(y'Ky) / ‖K‖² for the standardised properties x and y, where K is centred and has no
    trace. That is Haseman and Elston's estimate of K's part in x, times what it does to x'y. If
    either property is scattered at random over the genes, the factor is near 1.
    """
    profiles = standardise(values).astype(np.float32) / np.float32(len(values) ** 0.5)
    genes = len(first)
    sides = np.column_stack([standardise(np.column_stack([first, others])), np.ones(genes)])
    applied, squares = np.empty((3, *sides.shape)), np.zeros(3)
    for start in range(0, genes, GENES_AT_A_TIME):
        rows = slice(start, start + GENES_AT_A_TIME)
        kernel = profiles[:, rows].T @ profiles
        np.fill_diagonal(kernel[:, rows], 0)
        for power in range(3):
            applied[power, rows] = kernel @ sides.astype(np.float32)
            kernel *= kernel
            squares[power] += kernel.sum(dtype=float)
    sums, forms = applied[:, :, -1], np.einsum("kgs,gs->ks", applied, sides)
    mean = forms[:, -1] / (genes * (genes - 1))
    norms = squares - 2 * (sums**2).sum(axis=1) / genes + mean**2 * (genes - 1) * (genes - 2)
    excess = (forms[:, :-1] + genes * mean[:, None]).clip(0)
    return 1 + excess[:, 0] / (genes * norms.clip(1e-9)) @ excess[:, 1:]


def deflated(p_value: Floats, inflation: Floats) -> Floats:
    """The p-value once its χ² is divided by the inflation, as in genomic control."""
    return chdtrc(1, chdtri(1, p_value) / inflation)
