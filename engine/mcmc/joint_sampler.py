"""One chain over all leaves' graphs at once.

Its target is  log P(G¹..Gᴷ) = Σ_leaves weight · score(G) + Σ_pairs log prior(the pair's K states).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernels import kernel, step, unsigned
from engine.mcmc.candidates import detours
from engine.mcmc.families import CERTAIN, Graphs, evidence, flip
from engine.mcmc.joint_tree import (
    Tree,
    draw,
    fit_retention,
    likelihood,
    make_tree,
    marginalise,
    observe,
    pattern_probabilities,
)
from engine.mcmc.sampler import (
    SURVEYS,
    Visits,
    batches,
    burn_in_round,
    every_pair,
    list_due,
    penalties,
    plan_visits,
    postpone,
    slides,
)

FIRST_RETENTION, FITS_A_ROUND = 0.3, 3
"""Retention starts low and is fitted only so often, so that it rises only as far as the data pull
it firmly. Left to converge, small unrelated leaves settle on common stand-ins."""

NEARBY = 6.0
"""Networks are clustered. A pair that other edges join by d short paths has its prior odds
multiplied by 1 + NEARBY · d/(1 + d)."""

PLAUSIBLE = 0.02
"""Retention is fitted to pairs this likely to be in some leaf. Fainter ones are in by chance, in
one leaf at a time, and would drag it down."""


class Tally(NamedTuple):
    """Sums over sweeps, by pair and node, and what they are measured against.

    A pair that no leaf holds is mostly not visited. So `edge` sums the excess over `idle`, each
    node's probability in that state, which has the prior probability `nowhere`.
    """

    edge: Floats  # pairs × nodes
    differs: Floats  # pairs × nodes
    somewhere: Floats  # pairs
    compared: Bools  # nodes: the leaves whose differences count
    seen: Ints  # nodes: scratch
    idle: Floats  # nodes
    nowhere: float


@step
def _weigh(tree: Tree, leaf: int, log_odds: float) -> float:
    """Give a leaf its evidence, scaled to sum to 1, and return the part for no edge."""
    odds = np.float64(math.exp(np.float32(max(-CERTAIN, min(log_odds, CERTAIN)))))
    absent = 1 / (1 + odds)
    observe(tree, leaf, absent, odds * absent if log_odds > -np.inf else 0.0)
    return absent


@step
def _draw_somewhere(tree: Tree, threshold: float, random: np.random.Generator) -> None:
    """Draw states in which some leaf has the edge, by first finding the first such leaf.

    `threshold` is uniform between the likelihood of no edge at all and the total likelihood.
    """
    draw(tree, random)
    for leaf in range(len(tree.leaves)):
        if tree.states[tree.leaves[leaf]]:
            return  # A plain draw mostly does, and is quicker.
    for leaf in range(len(tree.leaves)):
        absent, present = tree.below[tree.leaves[leaf], 0], tree.below[tree.leaves[leaf], 1]
        observe(tree, leaf, absent, 0.0)
        if present > 0 and likelihood(tree) <= threshold:
            observe(tree, leaf, 0.0, present)
            break
    likelihood(tree)
    marginalise(tree)
    draw(tree, random)


@step
def _count_differences(tree: Tree, tally: Tally, pair: int) -> None:
    for node in range(len(tree.parents)):
        tally.seen[node] = tally.compared[node] << tree.states[node]
    for node in range(len(tree.parents) - 1, -1, -1):
        tally.differs[pair, unsigned(node)] += tally.seen[unsigned(node)] == 3
        tally.seen[tree.parents[unsigned(node)]] |= tally.seen[unsigned(node)]


@kernel
def _sweep(
    graphs: Graphs,
    visits: Visits,
    tree: Tree,
    tally: Tally,
    prior: Floats,
    penalty: float,
    sweeps: int,
    random: np.random.Generator,
) -> None:
    """Draw each visited pair's K states in one block. Its rate and prior weigh the empty one."""
    leaves = unsigned(len(tree.leaves))
    for _ in range(sweeps):
        for pair in visits.due[: list_due(visits)]:
            nowhere = tally.nowhere
            for leaf in range(leaves):
                nowhere *= _weigh(tree, leaf, evidence(graphs, pair, leaf) - penalty)
            total = likelihood(tree)
            scale = np.float64(visits.rates[pair] * math.exp(-prior[pair]))
            visited = total - (1 - scale) * nowhere
            marginalise(tree)
            weight = total / visited
            for node in range(len(tree.parents)):
                tally.edge[pair, node] += (tree.posterior[node] - tally.idle[node]) * weight
            tally.somewhere[pair] += (total - nowhere) / visited
            threshold = total - random.random() * visited
            somewhere = threshold > nowhere
            if somewhere:
                _draw_somewhere(tree, threshold, random)
                _count_differences(tree, tally, pair)
            else:
                postpone(visits, pair, random)
            for leaf in range(leaves):
                if graphs.present[pair, leaf] != (somewhere & tree.states[tree.leaves[leaf]]):
                    flip(graphs, pair, leaf)
        slides(graphs, visits, prior, random)


@dataclass(frozen=True, eq=False)
class Posterior:
    """Probabilities by node and pair: of an `edge`, and that the leaves below the node differ.

    `retention` and `prior` are as the burn-in left them.
    """

    edge: Floats
    differs: Floats
    retention: float
    prior: Floats


def sample_jointly(
    graphs: Graphs,
    parents: Sequence[int],
    compared: Bools,
    prior: Floats,
    density: float,
    retention: float | None,
    sweeps: int,
    random: np.random.Generator,
    tick: Callable[[float], None],
) -> Posterior:
    """Run a chain from empty `graphs`, one for each leaf of the tree that `parents` describe.

    `prior` holds what each pair adds to the tree's log odds of being an edge anywhere.
    The burn-in raises it for nearby pairs, and fits any missing `retention` by stochastic EM.
    """
    pairs, leaves = graphs.present.shape
    edge, differs = np.zeros((2, pairs, len(parents)), dtype=np.float32)
    somewhere, expected = np.zeros((2, pairs), dtype=np.float32)

    def adopt(retained: float) -> tuple[Tree, Tally]:
        tree = make_tree(parents, density, retained)
        nowhere = pattern_probabilities(tree, np.zeros((1, leaves), dtype=bool))[0]
        marginalise(tree)
        seen, idle = np.zeros(len(parents), dtype=np.uint32), tree.posterior.copy()
        return tree, Tally(edge, differs, somewhere, compared, seen, idle, nowhere)

    retained = FIRST_RETENTION if retention is None else retention
    tree, tally = adopt(retained)
    base, every = prior, every_pair(graphs)
    for penalty in penalties(graphs):
        tick(0)
        _sweep(graphs, every, tree, tally, prior, penalty, 1, random)
    for surveyed in range(1, SURVEYS + 1):
        survey = tally._replace(somewhere=expected)
        _sweep(graphs, every, tree, survey, prior, 0.0, 1, random)
        paths = detours(graphs.candidates, expected / surveyed)
        prior = base + np.log1p(NEARBY * paths / (1 + paths))
        visits = plan_visits(graphs, expected / surveyed, random)
        for _ in range(FITS_A_ROUND):
            for batch in batches(
                graphs, -(-burn_in_round(sweeps) // FITS_A_ROUND), lambda _: tick(0)
            ):
                _sweep(graphs, visits, tree, tally, prior, 0.0, batch, random)
            if retention is None:
                patterns = graphs.present[expected > PLAUSIBLE * surveyed]
                retained = fit_retention(parents, density, patterns[patterns.any(axis=1)])
                tree, tally = adopt(retained)
    edge[:], differs[:] = 0, 0
    sampling = sweeps - SURVEYS * burn_in_round(sweeps)
    for batch in batches(graphs, sampling, tick):
        _sweep(graphs, visits, tree, tally, prior, 0.0, batch, random)
    return Posterior((edge / sampling + tally.idle).T, differs.T / sampling, retained, prior)
