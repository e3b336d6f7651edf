"""Which pairs a sweep visits.

Nearly all pairs are hopeless, and a sweep that tried each would do little else. So a sweep visits
every edge, and each other pair only with a probability r of its own. Being visited is an auxiliary
variable: given it, the odds of the edge are the usual odds divided by r, and updating by those odds
leaves the posterior exact for any r > 0. The rates are learned in the burn-in and then fixed.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import signed, step
from engine.mcmc.families import Graphs

BOOST = 8.0
"""A pair is visited this many times as often as it is expected to be an edge."""

BACKGROUND = 0.5
"""The hopeless pairs of a gene that a sweep visits all the same."""


class Visits(NamedTuple):
    """Each pair's rate, and by gene the lower genes with which that rate is above `floor`."""

    rates: Floats  # packed pairs
    floor: float
    starts: Ints  # p + 1, into `listed`
    listed: Ints
    chosen: Ints  # p: what `choose` drew
    taken: Ints  # p, all 0 between draws


def plan_visits(probability: Floats, genes: int) -> Visits:
    """Visits for packed pairs that are expected to be edges with these probabilities."""
    floor = np.float32(BACKGROUND / genes)
    rates = np.float32(BOOST) * probability
    np.clip(rates, floor, 1, out=rates)
    listed = np.flatnonzero(rates > floor)
    ends = np.arange(genes + 1)
    starts = np.searchsorted(listed, ends * (ends - 1) // 2)
    blank = np.zeros((2, genes), dtype=np.int64)
    return Visits(rates, float(floor), starts, listed, blank[0], blank[1])


@step
def _take(visits: Visits, count: int, gene: int) -> int:
    if visits.taken[gene]:
        return count
    visits.taken[gene] = 1
    visits.chosen[count] = gene
    return count + 1


@step
def choose(graphs: Graphs, visits: Visits, a: int, random: np.random.Generator) -> int:
    """Draw the genes b < a to visit with `a` into `visits.chosen`, and return their number.

    They are shuffled, because their order must not tell which of them are neighbours now.
    """
    count, start = signed(0), a * (a - 1) // 2
    for row in range(a, len(graphs.sizes), len(visits.chosen)):
        for slot in range(1, graphs.sizes[row]):
            if graphs.members[row, slot] < a:
                count = _take(visits, count, signed(graphs.members[row, slot]))
    for entry in range(visits.starts[a], visits.starts[a + 1]):
        if random.random() < visits.rates[visits.listed[entry]]:
            count = _take(visits, count, visits.listed[entry] - start)
    stride, b = 1 / math.log1p(-visits.floor), -1
    while True:
        b += 1 + int(math.log(1 - random.random()) * stride)
        if b >= a:
            break
        if visits.rates[start + b] <= visits.floor:
            count = _take(visits, count, b)
    for i in range(count):
        visits.taken[visits.chosen[i]] = 0
        j = int(random.random() * (i + 1))
        visits.chosen[i], visits.chosen[j] = visits.chosen[j], visits.chosen[i]
    return count
