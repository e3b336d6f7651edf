"""SHINE's prior log odds of candidate pairs, in float32."""

import numpy as np
from scipy.special import logit

from engine.arrays import Floats
from engine.mcmc.estimates import NEGLIGIBLE
from engine.mcmc.families import default_tempering, size_score
from engine.mcmc.profiles import RIDGE, Profiles

EXPECTED_NEIGHBOURS = 4
GENES_FOR_DENSITY = 1_500


def edge_density(profiles: Profiles, tempering: float | None) -> float:
    """The default prior probability of an edge: 4/p, or less if the data hold too little signal.

    It is the highest density at which that share of the pairs would be more likely than not to be
    edges, each on its own. This empirical Bayes step brings it down to half an edge on pure noise.
    """
    genes = len(profiles.values)
    density = min(0.5, EXPECTED_NEIGHBOURS / genes)
    some, n = profiles.values[:: -(-genes // GENES_FOR_DENSITY)], profiles.samples
    squares = np.square(some @ some.T / some.shape[1] / (1 + RIDGE))[
        np.tri(len(some), k=-1, dtype=bool)
    ]
    cost = 2 * float(np.diff(size_score(n, np.arange(2)))[0])
    evidence = (tempering or default_tempering(n)) * (cost - (n - 1) * np.log(1 - squares))
    strong = evidence[evidence > -logit(density)]
    while True:
        share = (np.count_nonzero(strong > -logit(density)) + 0.5) / (len(evidence) + 1)
        if share >= density:
            return density
        density = float(share)


def inherited_prior(parent: Floats, parent_prior: Floats, density: float, own: float) -> Floats:
    """The parent's posterior, clipped so that a child may differ, less the child's part in it.

    The parent's data moved its log odds from prior to posterior. If the share `own` of those data
    is the child's, which it is about to use again, it inherits only the rest of that move.
    """
    least = min(density, NEGLIGIBLE)
    prior = np.full_like(parent_prior, logit(least))
    likely = np.flatnonzero(parent > NEGLIGIBLE)
    prior[likely] = logit(np.minimum(parent[likely], 1 - NEGLIGIBLE))
    if own:
        prior *= 1 - own
        prior += own * parent_prior
    return prior
