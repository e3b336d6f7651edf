"""One birth-death chain over the graphs of one set of genes.

Its target is  log P(G) = tempering · score(G) + Σ_edges logit(prior) + constant.
"""

import math
from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import kernel, signed, step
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
from engine.mcmc.pace import SURVEYS, Pace, penalties
from engine.mcmc.visits import Visits, choose, plan_visits


@step
def _any_neighbour(graphs: Graphs, row: int, random: np.random.Generator) -> int:
    return signed(graphs.members[row, 1 + int(random.random() * (graphs.sizes[row] - 1))])


@step
def slide(graphs: Graphs, prior: Floats, a: int, random: np.random.Generator) -> None:
    """Propose to move one of a's edges from its neighbour `old` to a neighbour of that, `new`.

    Where two genes can stand in for each other, births and deaths alone would have to pass through
    an unlikely graph with both edges or neither. The edge is picked in one condition, and moves in
    all that hold it. An empty `prior` means that all pairs have the same one.
    """
    genes, conditions = graphs.correlation.shape[1], len(graphs.exponent)
    first = genes * int(random.random() * conditions)
    if graphs.sizes[first + a] < 2:
        return
    old = _any_neighbour(graphs, first + a, random)
    new = _any_neighbour(graphs, first + old, random)
    if new == a:
        return
    choices = (graphs.sizes[first + old] - 1) / graphs.sizes[first + new]
    gain = np.float64(prior[pair_at(a, new)] - prior[pair_at(a, old)]) if len(prior) else 0.0
    none = signed(0)
    for condition in range(conditions):
        first = condition * genes
        if slot_of(graphs, first + a, new):
            return
        slot = slot_of(graphs, first + a, old)
        if slot:
            gain += graphs.growth[condition, graphs.sizes[first + new]]
            gain -= graphs.growth[condition, graphs.sizes[first + old] - 1]
            factor = unexplained_by_swap(graphs, first + a, first + new, slot)
            factor *= unexplained(graphs, first + new, first + a, none)
            factor /= unexplained(graphs, first + old, first + a, slot_of(graphs, first + old, a))
            gain -= graphs.exponent[condition] * math.log(factor)
    if random.random() < choices * math.exp(gain):
        for condition in range(conditions):
            slot = slot_of(graphs, condition * genes + a, old)
            if slot:
                flip(graphs, condition, a, old, slot)
                flip(graphs, condition, a, new, none)


@kernel
def _sweep(
    graphs: Graphs,
    visits: Visits,
    prior: Floats,
    tally: Floats,
    sweeps: int,
    random: np.random.Generator,
) -> None:
    """Propose each visited pair's birth or death, and add its probability to `tally`."""
    only = signed(0)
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
            slide(graphs, prior, a, random)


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
    pace = Pace(genes, sweeps, tick)

    def probabilities(log_odds: Floats) -> Floats:
        survey(graphs, 0, tally, pace.pause)
        pace.surveyed()
        return expit_in_place(np.add(tally, log_odds, out=tally))

    def run(visits: Visits, log_odds: Floats, count: int) -> None:
        for batch in pace.batches(count):
            _sweep(graphs, visits, log_odds, tally, batch, random)

    for penalty in penalties(graphs):
        penalised = prior - np.float32(penalty)
        penalised[start] = CERTAIN
        run(plan_visits(probabilities(penalised), genes), penalised, 1)
    expected = np.zeros_like(prior)
    for surveyed in range(1, SURVEYS + 1):
        expected += probabilities(prior)
        visits = plan_visits(expected / surveyed, genes)
        run(visits, prior, pace.burn_in_round)
    tally[:] = 0
    run(visits, prior, pace.sampling)
    tally /= pace.sampling
    return tally
