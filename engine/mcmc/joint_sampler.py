"""One chain over all leaves' graphs at once.

Its target is  log P(G¹..Gᴷ) = Σ_leaves weight · score(G) + Σ_pairs log prior(the pair's K states).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernels import kernel, step
from engine.mcmc.families import (
    CERTAIN,
    Graphs,
    evidence,
    flip,
    pair_at,
    pair_index,
    slot_of,
    survey,
)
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
from engine.mcmc.pace import SURVEYS, Pace, penalties
from engine.mcmc.sampler import slide
from engine.mcmc.visits import Visits, choose, plan_visits

FIRST_RETENTION = 0.9
PLAUSIBLE = 0.02
"""Retention is fitted to pairs this likely to be in some leaf. Fainter ones are in by chance, in
one leaf at a time, and would drag it down."""


class Tally(NamedTuple):
    """Sums over sweeps, by node and packed pair, and what they are measured against.

    A pair that no leaf holds is mostly not visited. So `edge` sums the excess over `idle`, each
    node's probability in that state, which has the prior probability `nowhere`.
    """

    edge: Floats  # nodes × pairs
    differs: Floats  # comparisons × pairs
    compared: Bools  # comparisons × leaves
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
    for leaf in range(len(tree.leaves)):
        absent, present = tree.below[tree.leaves[leaf], 0], tree.below[tree.leaves[leaf], 1]
        observe(tree, leaf, absent, 0.0)
        if present > 0 and likelihood(tree) <= threshold:
            observe(tree, leaf, 0.0, present)
            break
    likelihood(tree)
    draw(tree, random)


@step
def _count_differences(tree: Tree, tally: Tally, pair: int) -> None:
    for comparison in range(len(tally.compared)):
        seen = 0
        for leaf in range(len(tree.leaves)):
            if tally.compared[comparison, leaf]:
                seen |= 1 << tree.states[tree.leaves[leaf]]
        tally.differs[comparison, pair] += seen == 3


@kernel
def _sweep(
    graphs: Graphs,
    visits: Visits,
    tree: Tree,
    tally: Tally,
    penalty: float,
    sweeps: int,
    random: np.random.Generator,
) -> None:
    """Draw each visited pair's K states in one block. Its rate scales the weight of no edge."""
    genes = graphs.correlation.shape[1]
    for _ in range(sweeps):
        for a in range(genes):
            for i in range(choose(graphs, visits, a, random)):
                b = visits.chosen[i]
                pair, nowhere = pair_at(a, b), tally.nowhere
                for leaf in range(len(tree.leaves)):
                    slot = slot_of(graphs, leaf * genes + a, b)
                    nowhere *= _weigh(tree, leaf, evidence(graphs, leaf, a, b, slot) - penalty)
                total = likelihood(tree)
                visited = total - (1 - np.float64(visits.rates[pair])) * nowhere
                marginalise(tree)
                for node in range(len(tree.parents)):
                    excess = tree.posterior[node] - tally.idle[node]
                    tally.edge[node, pair] += excess * total / visited
                threshold = total - random.random() * visited
                somewhere = threshold > nowhere
                if somewhere:
                    _draw_somewhere(tree, threshold, random)
                    _count_differences(tree, tally, pair)
                for leaf in range(len(tree.leaves)):
                    slot = slot_of(graphs, leaf * genes + a, b)
                    if (slot > 0) != (somewhere and tree.states[tree.leaves[leaf]] == 1):
                        flip(graphs, leaf, a, b, slot)
            slide(graphs, tally.edge[0, :0], a, random)


@step
def _somewhere(tree: Tree, tally: Tally, penalty: float, out: Floats) -> None:
    """Add each pair's chance of being in some leaf, from the evidence in `tally.edge`."""
    for pair in range(len(out)):
        nowhere = tally.nowhere
        for leaf in range(len(tree.leaves)):
            nowhere *= _weigh(tree, leaf, tally.edge[leaf, pair] - penalty)
        out[pair] += 1 - nowhere / likelihood(tree)


def _patterns(graphs: Graphs, among: Bools) -> Bools:
    """Which leaves hold each edge that is `among` these packed pairs: edges × leaves."""
    genes = graphs.correlation.shape[1]
    neighbours = graphs.members[:, 1:]
    used = np.arange(1, graphs.members.shape[1]) < graphs.sizes[:, None]
    rows, slots = np.nonzero(used & (neighbours < graphs.members[:, :1]))
    found: Ints = pair_index(neighbours[rows, slots].astype(np.int64), rows % genes)
    pairs, place = np.unique(found, return_inverse=True)
    patterns = np.zeros((len(pairs), len(graphs.exponent)), dtype=bool)
    patterns[place, rows // genes] = True
    return patterns[among[pairs]]


@dataclass(frozen=True, eq=False)
class Posterior:
    """Probabilities of packed pairs: of an `edge` by node, and that a set of leaves `differs`."""

    edge: Floats
    differs: Floats
    retention: float


def sample_jointly(
    graphs: Graphs,
    parents: Sequence[int],
    compared: Bools,
    density: float,
    retention: float | None,
    sweeps: int,
    random: np.random.Generator,
    tick: Callable[[float], None],
) -> Posterior:
    """Run a chain from empty `graphs`, one for each leaf of the tree that `parents` describe.

    Unless it is given, `retention` is fitted in the burn-in, by stochastic EM.
    """
    genes, leaves = graphs.correlation.shape[1], len(graphs.exponent)
    pairs = genes * (genes - 1) // 2
    edge = np.zeros((len(parents), pairs), dtype=np.float32)
    differs = np.zeros((len(compared), pairs), dtype=np.float32)
    pace = Pace(genes, sweeps, tick, leaves)

    def adopt(retained: float) -> tuple[Tree, Tally]:
        tree = make_tree(parents, density, retained)
        nowhere = pattern_probabilities(tree, np.zeros((1, leaves), dtype=bool))[0]
        marginalise(tree)
        return tree, Tally(edge, differs, compared, tree.posterior.copy(), nowhere)

    def add_survey(expected: Floats, penalty: float) -> Floats:
        for leaf in range(leaves):
            survey(graphs, leaf, edge[leaf], pace.pause)
        _somewhere(tree, tally, penalty, expected)
        pace.surveyed()
        return expected

    def run(visits: Visits, penalty: float, count: int) -> None:
        for batch in pace.batches(count):
            _sweep(graphs, visits, tree, tally, penalty, batch, random)

    retained = FIRST_RETENTION if retention is None else retention
    tree, tally = adopt(retained)
    for penalty in penalties(graphs):
        run(plan_visits(add_survey(np.zeros_like(edge[0]), penalty), genes), penalty, 1)
    expected = np.zeros_like(edge[0])
    for surveyed in range(1, SURVEYS + 1):
        visits = plan_visits(add_survey(expected, 0.0) / surveyed, genes)
        plausible = expected > PLAUSIBLE * surveyed
        for _ in range(pace.burn_in_round):
            run(visits, 0.0, 1)
            if retention is None:
                retained = fit_retention(parents, density, _patterns(graphs, plausible))
                tree, tally = adopt(retained)
    edge[:], differs[:] = 0, 0
    run(visits, 0.0, pace.sampling)
    edge /= pace.sampling
    edge += tally.idle[:, None]
    differs /= pace.sampling
    return Posterior(edge, differs, retained)
