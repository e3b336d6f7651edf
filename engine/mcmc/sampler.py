"""One birth-death chain over the graphs of one set of genes.

Its target is  log P(G) = tempering · score(G) + Σ_edges logit(prior) + constant.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.mcmc.families import (
    CERTAIN,
    Graphs,
    evidence,
    expit_in_place,
    flip,
    pair_at,
    slot_of,
    survey,
    unexplained,
    unexplained_by_swap,
)
from engine.mcmc.steps import step
from engine.mcmc.visits import Visits, choose, plan_visits

BURN_IN = 0.1
SURVEYS = 5
SLIDES = 1
GENES_PER_CALL = 20_000
"""A kernel call returns after about this many genes' updates, so that a run can be cancelled."""


@step
def _slide(graphs: Graphs, prior: Floats, a: int, random: np.random.Generator) -> None:
    """Propose to move one of a's edges from its neighbour `old` to a neighbour of that, `new`.

    Where two genes can stand in for each other, births and deaths alone would have to pass through
    an unlikely graph with both edges or neither.
    """
    if graphs.sizes[a] < 2:
        return
    slot = 1 + int(random.random() * (graphs.sizes[a] - 1))
    old = np.int64(graphs.members[a, slot])
    ways = graphs.sizes[old] - 1
    new = np.int64(graphs.members[old, 1 + int(random.random() * ways)])
    if new == a or slot_of(graphs, a, new):
        return
    gain = prior[pair_at(a, new)] - prior[pair_at(a, old)]
    gain += graphs.growth[0, graphs.sizes[new]] - graphs.growth[0, ways]
    factor = unexplained_by_swap(graphs, a, new, slot) * unexplained(graphs, new, a, np.int64(0))
    factor /= unexplained(graphs, old, a, slot_of(graphs, old, a))
    gain -= graphs.exponent[0] * math.log(factor)
    if random.random() * graphs.sizes[new] < ways * math.exp(gain):
        only = np.int64(0)
        flip(graphs, only, a, old, slot)
        flip(graphs, only, a, new, only)


@step
def _sweep(
    graphs: Graphs,
    visits: Visits,
    prior: Floats,
    tally: Floats,
    sweeps: int,
    slides: int,
    random: np.random.Generator,
) -> None:
    """Propose each visited pair's birth or death, and add its probability to `tally`."""
    only = np.int64(0)
    for _ in range(sweeps):
        for a in range(len(graphs.sizes)):
            for i in range(choose(graphs, visits, a, random)):
                b = visits.chosen[i]
                pair, slot = pair_at(a, b), slot_of(graphs, a, b)
                log_odds = evidence(graphs, only, a, b, slot) + prior[pair]
                odds = math.exp(np.float32(min(log_odds, CERTAIN))) / visits.rates[pair]
                tally[pair] += odds / (1 + odds)
                if random.random() * odds < 1 if slot else random.random() < odds:
                    flip(graphs, only, a, b, slot)
            for _ in range(slides):
                _slide(graphs, prior, a, random)


def penalties(graphs: Graphs) -> Iterator[float]:
    """Falling extra costs of an edge, under which a chain takes up the strongest edges first."""
    penalty = 0.5 * float(graphs.exponent.max())
    while penalty > 2:
        yield penalty
        penalty /= 4


def sample(
    graphs: Graphs,
    prior: Floats,
    start: Ints,
    sweeps: int,
    random: np.random.Generator,
    tick: Callable[[float], None],
) -> Floats:
    """Run a chain from empty `graphs`, and return the packed pairs' posterior probabilities.

    `prior` holds their log odds in float32, −inf for a forbidden pair. The pairs `start` are held
    in the graph while it is first filled.
    """
    genes = len(graphs.sizes)
    tally = np.empty_like(prior)

    def probabilities(log_odds: Floats) -> Floats:
        survey(graphs, 0, tally)
        return expit_in_place(np.add(tally, log_odds, out=tally))

    def run(visits: Visits, log_odds: Floats, first: int, last: int) -> None:
        batch = max(1, GENES_PER_CALL // genes)
        for done in range(first, last, batch):
            tick(done / sweeps)
            _sweep(graphs, visits, log_odds, tally, min(batch, last - done), SLIDES, random)

    for penalty in (*penalties(graphs), 0.0):
        penalised = prior - np.float32(penalty)
        penalised[start] = CERTAIN
        run(plan_visits(probabilities(penalised), genes), penalised, 0, 1)
    burn_in = max(SURVEYS, int(BURN_IN * sweeps))
    expected = np.zeros_like(prior)
    for surveyed in range(1, SURVEYS + 1):
        expected += (probabilities(prior) - expected) / surveyed
        visits = plan_visits(expected, genes)
        run(visits, prior, burn_in * (surveyed - 1) // SURVEYS, burn_in * surveyed // SURVEYS)
    tally[:] = 0
    run(visits, prior, burn_in, sweeps)
    tally /= sweeps - burn_in
    return tally
