"""One birth-death chain over the graphs of one set of genes.

Its target is  log P(G) = tempering · score(G) + Σ_edges logit(prior) + constant.

Nearly all pairs are hopeless, and a sweep that tried each would do little else. So a sweep visits
every edge, and each other pair only with a rate r of its own. Being visited is an auxiliary
variable: given it, the odds of the edge are the usual odds divided by r, and updating by those odds
leaves the posterior exact for any r > 0. The rates are learned in the burn-in and then fixed.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import apart, kernel, single, step, unsigned
from engine.mcmc.families import (
    CERTAIN,
    Graphs,
    evidence,
    family,
    flip,
    unexplained,
    unexplained_by_swap,
)

BOOST = 8.0
"""A pair is visited this many times as often as it is expected to be an edge."""

BACKGROUND = 0.5
"""The hopeless pairs of a gene that a sweep visits all the same."""

BURN_IN = 0.1
SURVEYS = 5
"""The burn-in's rounds. Each begins with a sweep of all pairs, which sets their rates."""

FAMILIES_PER_CALL = 50_000
"""A kernel returns after about this many families' updates, so that a run can be cancelled."""


class Visits(NamedTuple):
    """Each pair's rate r, its `patience` −1/log(1 − r), and the sweeps until its next visit."""

    rates: Floats
    patience: Floats
    waits: Ints
    due: Ints  # Scratch.


@step
def list_due(visits: Visits) -> int:
    """Put this sweep's pairs in `due`, and count them. A branch would often be mispredicted."""
    count = unsigned(0)
    for pair in range(unsigned(len(visits.waits))):
        wait, visits.due[count] = visits.waits[pair], pair
        visits.waits[pair] = wait - (wait > 0)
        count += unsigned(wait == 0)
    return count


@step
def postpone(visits: Visits, pair: int, random: np.random.Generator) -> None:
    """Draw the wait of a pair that is not an edge."""
    if visits.rates[pair] < 1:
        visits.waits[pair] = -math.log(single(1 - random.random())) * visits.patience[pair]


@step
def _any_neighbour(graphs: Graphs, row: int, random: np.random.Generator) -> int:
    return graphs.neighbours[row, unsigned(random.random() * graphs.degrees[row])]


@step
def _slot(graphs: Graphs, gene: int, partner: int) -> int:
    """Where `partner` is among a gene's sorted partners, if it is."""
    partners, before = graphs.candidates.partners, np.uint32(0)
    if partners.shape[1] == len(partners) and partners[gene, partner] == partner:
        return unsigned(partner)
    for slot in range(partners.shape[1] - 1):
        before = np.uint32(before + np.uint32(partners[gene, slot] < partner))
    return unsigned(before)


@apart
def slides(graphs: Graphs, visits: Visits, prior: Floats, random: np.random.Generator) -> None:
    """For each gene, propose to move an edge from its neighbour `old` to `new`, a step on.

    Where two genes can stand in for each other, births and deaths alone would have to pass through
    an unlikely graph with both edges or neither. The edge is picked in one condition, and moves in
    all that hold it.
    """
    ends, slots, partners, pairs, _ = graphs.candidates
    conditions, degrees = len(graphs.exponent), graphs.degrees
    for a in range(unsigned(len(partners))):
        picked = unsigned(random.random() * conditions)
        if not degrees[family(graphs, a, picked)]:
            continue
        old_slot = _any_neighbour(graphs, family(graphs, a, picked), random)
        old = partners[a, old_slot]
        new = partners[old, _any_neighbour(graphs, family(graphs, old, picked), random)]
        new_slot = _slot(graphs, a, new)
        if new == a or partners[a, new_slot] != new:
            continue
        dying, born = unsigned(pairs[a, old_slot]), unsigned(pairs[a, new_slot])
        taken = False
        for condition in range(conditions):
            taken |= graphs.present[born, condition]
        if taken:
            continue
        at_old = slots[dying, unsigned(ends[dying, 0] == a)]
        at_new = slots[born, unsigned(ends[born, 0] == a)]
        choices = degrees[family(graphs, old, picked)] / (degrees[family(graphs, new, picked)] + 1)
        gain = np.float64(prior[born] - prior[dying])
        for condition in range(conditions):
            if graphs.present[dying, condition]:
                gain += graphs.growth[condition, degrees[family(graphs, new, condition)]]
                gain -= graphs.growth[condition, degrees[family(graphs, old, condition)] - 1]
                factor = unexplained_by_swap(graphs, a, condition, old_slot, new_slot)
                factor *= unexplained(
                    graphs, new, condition, at_new, graphs.present[born, condition]
                )
                factor /= unexplained(
                    graphs, old, condition, at_old, graphs.present[dying, condition]
                )
                gain -= graphs.exponent[condition] * math.log(single(factor))
        if random.random() < choices * math.exp(gain):
            for condition in range(conditions):
                if graphs.present[dying, condition]:
                    for pair in (dying, born):
                        flip(graphs, pair, unsigned(condition))
            visits.waits[born] = 0
            postpone(visits, dying, random)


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
    only = unsigned(0)
    for _ in range(sweeps):
        for pair in visits.due[: list_due(visits)]:
            log_odds = min(evidence(graphs, pair, only) + prior[pair], single(CERTAIN))
            odds = math.exp(log_odds) / visits.rates[pair]
            tally[pair] += odds / (1 + odds)
            chance = random.random()
            if chance * odds < 1 if graphs.present[pair, only] else chance < odds:
                flip(graphs, pair, only)
            if not graphs.present[pair, only]:
                postpone(visits, pair, random)
        slides(graphs, visits, prior, random)


def every_pair(graphs: Graphs) -> Visits:
    rates = np.ones(len(graphs.present), np.float32)
    return Visits(
        rates, 0 * rates, np.zeros(len(rates), np.uint16), np.empty(len(rates), np.uint64)
    )


def plan_visits(graphs: Graphs, expected: Floats, random: np.random.Generator) -> Visits:
    """Visits for pairs that are expected to be edges with these probabilities."""
    rates = np.clip(BOOST * expected, BACKGROUND / graphs.swept.shape[2], 1, dtype=np.float32)
    with np.errstate(divide="ignore"):
        patience = -1 / np.log1p(-rates)
    waits = random.standard_exponential(len(rates), np.float32) * patience
    waits = (waits * ~graphs.present.any(axis=1)).astype(np.uint16)
    return Visits(rates, patience, waits, np.empty(len(rates), np.uint64))


def penalties(graphs: Graphs) -> Iterator[float]:
    """Extra costs of an edge that fall to 0, so that the strongest edges are taken up first."""
    penalty = float(graphs.exponent.max()) / 2
    while penalty > 2:
        yield penalty
        penalty /= 4
    yield 0.0


def burn_in_round(sweeps: int) -> int:
    return max(1, round(BURN_IN * sweeps / SURVEYS))


def batches(graphs: Graphs, sweeps: int, tick: Callable[[float], None]) -> Iterator[int]:
    """Share out sweeps among kernel calls, and tell `tick` what share of them is done."""
    most = max(1, FAMILIES_PER_CALL // len(graphs.degrees))
    for done in range(0, sweeps, most):
        tick(done / sweeps)
        yield min(most, sweeps - done)


def sample(
    graphs: Graphs,
    prior: Floats,
    start: Ints,
    sweeps: int,
    random: np.random.Generator,
    tick: Callable[[float], None],
) -> Floats:
    """Run a chain from empty `graphs`, and return the candidates' posterior probabilities.

    `prior` holds their log odds in float32, −inf for a forbidden pair. The pairs `start` are held
    in the graph while it is first filled.
    """
    tally, expected = np.zeros((2, len(prior)))
    every = every_pair(graphs)
    for penalty in penalties(graphs):
        tick(0)
        penalised = prior - single(penalty)
        penalised[start] = CERTAIN
        _sweep(graphs, every, penalised, tally, 1, random)
    for surveyed in range(1, SURVEYS + 1):
        _sweep(graphs, every, prior, expected, 1, random)
        visits = plan_visits(graphs, expected / surveyed, random)
        for batch in batches(graphs, burn_in_round(sweeps), lambda _: tick(0)):
            _sweep(graphs, visits, prior, tally, batch, random)
    tally[:] = 0
    sampling = sweeps - SURVEYS * burn_in_round(sweeps)
    for batch in batches(graphs, sampling, tick):
        _sweep(graphs, visits, prior, tally, batch, random)
    return tally / sampling
