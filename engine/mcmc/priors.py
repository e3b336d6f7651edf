"""SHINE's prior log odds of packed pairs, in float32."""

import numpy as np
from scipy.special import logit

from engine.arrays import Bools, Floats, Ints
from engine.mcmc.estimates import NEGLIGIBLE, Estimate
from engine.mcmc.families import empty_graphs, survey
from engine.mcmc.profiles import Profiles

EXPECTED_NEIGHBOURS = 4
GENES_FOR_DENSITY = 1_500


def edge_density(profiles: Profiles, tempering: float | None) -> float:
    """The default prior probability of an edge: 4/p, or less if the data hold too little signal.

    It is the highest density at which that share of the pairs would be more likely than not to be
    edges, each on its own. This empirical Bayes step brings it down to half an edge on pure noise.
    """
    genes = len(profiles.values)
    density = min(0.5, EXPECTED_NEIGHBOURS / genes)
    some = profiles.subset(np.arange(0, genes, -(-genes // GENES_FOR_DENSITY)))
    graphs = empty_graphs(some.correlation(), [some.samples], tempering)
    evidence = np.empty(len(some.values) * (len(some.values) - 1) // 2, dtype=np.float32)
    survey(graphs, 0, evidence, lambda: None)
    strong = evidence[evidence > -logit(density)]
    while True:
        share = (np.count_nonzero(strong > -logit(density)) + 0.5) / (len(evidence) + 1)
        if share >= density:
            return density
        density = float(share)


def root_prior(genes: int, density: float, known: Ints, known_odds: float) -> Floats:
    prior = np.full(genes * (genes - 1) // 2, logit(density), dtype=np.float32)
    prior[known] += np.log(known_odds)
    return prior


def inherited_prior(parent: Estimate, parent_prior: Floats, density: float, own: float) -> Floats:
    """The parent's posterior, clipped so that a child may differ, less the child's part in it.

    The parent's data moved its log odds from prior to posterior. If the share `own` of those data
    is the child's, which it is about to use again, it inherits only the rest of that move.
    """
    least = min(density, NEGLIGIBLE)
    prior = np.full_like(parent_prior, logit(least))
    prior[parent.pairs] = logit(np.clip(parent.probability, least, 1 - NEGLIGIBLE))
    if own:
        prior *= 1 - own
        prior += own * parent_prior
    return prior


def forbid(prior: Floats, profiles: Profiles, modules: Bools | None) -> None:
    """Rule out the pairs with a constant gene, and any that share none of the `modules`."""
    genes, constant = len(profiles.values), profiles.constant()
    if modules is None and not len(constant):
        return
    sets = np.ones((1, genes), dtype=bool) if modules is None else modules.copy()
    sets[:, constant] = False
    for gene in range(genes):
        row = prior[gene * (gene - 1) // 2 :][:gene]
        row[~sets[sets[:, gene], :gene].any(axis=0)] = -np.inf
