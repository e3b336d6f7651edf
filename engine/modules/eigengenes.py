"""The principal components of modules, and the merging of modules that they show to be alike."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh
from scipy.spatial.distance import squareform

from engine.arrays import Bools, Floats


def eigengenes(standardised: Floats) -> Floats:
    """The first two principal components (n × 2) of a module's genes (n × k), of length 1.

    Their signs are arbitrary. A component that explains nothing, as the second does for identical
    genes, is 0.
    """
    wide = standardised.shape[1] > len(standardised)
    gram = standardised @ standardised.T if wide else standardised.T @ standardised
    variances, vectors = eigh(gram, subset_by_index=(len(gram) - 2, len(gram) - 1))
    real = variances > 1e-10 * variances[-1]
    if not wide:
        vectors = standardised @ vectors / np.sqrt(np.where(real, variances, 1.0))
    return (vectors * real)[:, ::-1]


def merge_close(standardised: Floats, core: Bools, height: float) -> Bools:
    """Merge the modules (m × p) that average linkage on 1 − |cor(eigengenes)| joins by `height`.

    This repeats, with the merged modules' eigengenes, until none is that close to another.
    """
    while len(core) > 1:
        first = np.array([eigengenes(standardised[:, members])[:, 0] for members in core])
        distances = squareform(np.maximum(1 - np.abs(first @ first.T), 0), checks=False)
        clusters = fcluster(linkage(distances, "average"), height, "distance")
        if clusters.max() == len(core):
            break
        core = np.array([core[clusters == cluster].any(axis=0) for cluster in np.unique(clusters)])
    return core
