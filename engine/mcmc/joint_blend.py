"""Borrowing from the pooled samples, as far as shared edges are equally strong everywhere.

Scoring each leaf alone wastes evidence where weights are shared, and pooling invents edges where
they are not. So both are sampled, and the pooled search settles what the leaves leave open.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.mcmc.estimates import Estimate
from engine.mcmc.profiles import Profiles
from engine.results.result import Network

GENES_COMPARED = 1_000
ENOUGH_RETENTION = 0.5


def concordance(leaves: Sequence[Network], samples: Sequence[float]) -> float:
    """The intraclass correlation, about 0, of the partial correlations of edges in several leaves.

    The leaves' search is blind to signs, so this is near 0 for unrelated weights and near 1 for
    equal ones. Each square is taken less its sampling variance (1 − r²)²/n, or equal weights would
    look unequal in small leaves. One unit is added to the denominator, so that a few edges prove
    little.
    """
    edges = pd.concat([net.edges.assign(n=n) for net, n in zip(leaves, samples, strict=True)])
    weights = edges["partial_correlation"]
    noise = (1 - weights**2) ** 2 / edges["n"]
    sums = edges[["a", "b"]].assign(leaves=1, total=weights, squares=weights**2, noise=noise)
    sums = sums.groupby(["a", "b"]).sum().query("leaves > 1")
    products = (sums["total"] ** 2 - sums["squares"]) / (sums["leaves"] - 1)
    signal = max(0.0, (sums["squares"] - sums["noise"]).sum())
    return float(np.clip(products.sum() / (signal + 1), 0, 1))


def similarity(leaves: Sequence[Profiles]) -> float:
    """The same intraclass correlation, but of all pairs' plain correlations.

    It is rougher, but does not rest on the few edges that the search took to be shared.
    """
    step = -(-len(leaves[0].values) // GENES_COMPARED)
    total: Floats = np.zeros(1)
    squares = noise = 0.0
    for leaf in leaves:
        values = leaf.values[::step]
        correlations = (values @ values.T / values.shape[1])[np.tri(len(values), k=-1, dtype=bool)]
        total, squares = total + correlations, squares + float(correlations @ correlations)
        noise += float(np.sum(1 - correlations**2)) / max(leaf.samples - 2, 1)
    products = (float(np.sum(np.square(total))) - squares) / max(len(leaves) - 1, 1)
    return products / max(squares - noise, 1)


def blended(own: Estimate, pooled: Estimate, differs: Estimate, blend: float) -> Estimate:
    """own + blend · room · (pooled − own).

    The room to rise is 1 − 2·differs, so no edge is lent to a condition that is seen to lack it.
    The room to fall is (1 − differs)(1 − own²), so a certain edge stays though pooling cancels it.
    """
    own = own.including(pooled.pairs)
    change, unlike = pooled.chains_at(own.pairs) - own.chains, differs.at(own.pairs)
    room = np.where(change > 0, np.maximum(1 - 2 * unlike, 0), (1 - unlike) * (1 - own.chains**2))
    return Estimate.of_table(own.pairs, own.chains + blend * room * change)


def of_all_samples(root: Estimate, pooled: Estimate, retention: float) -> Estimate:
    """Leaves that retain little of the root tell little of it, and pooling then gives the rest."""
    root, rest = root.including(pooled.pairs), max(1 - retention / ENOUGH_RETENTION, 0)
    change = pooled.chains_at(root.pairs) - root.chains
    return Estimate.of_table(root.pairs, root.chains + rest * change)
