"""The course of a chain: filling the graph, the burn-in with its surveys, and sampling."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.mcmc.families import Graphs

BURN_IN = 0.1
SURVEYS = 5
"""The burn-in's rounds. Each begins with a survey of all pairs, which sets their visiting rates."""

USUAL_PENALTIES = 3
GENES_PER_CALL = 20_000
"""A kernel returns after about this many genes' updates, so that a run can be cancelled."""


def penalties(graphs: Graphs) -> Iterator[float]:
    """Extra costs of an edge that fall to 0, so that the strongest edges are taken up first."""
    penalty = float(graphs.exponent.max()) / 2
    while penalty > 2:
        yield penalty
        penalty /= 4
    yield 0.0


def _survey_worth(genes: int) -> float:
    return 1 + genes / 150


def sweeps_worth(genes: int, sweeps: int) -> float:
    """A whole chain's time, in sweeps."""
    return sweeps + (SURVEYS + USUAL_PENALTIES) * _survey_worth(genes)


@dataclass
class Pace:
    """Shares out a chain's sweeps, and tells `tick` what share of its time has passed."""

    genes: int
    sweeps: int
    tick: Callable[[float], None]
    conditions: int = 1
    spent: float = 0.0

    @property
    def burn_in_round(self) -> int:
        return max(1, round(BURN_IN * self.sweeps / SURVEYS))

    @property
    def sampling(self) -> int:
        return self.sweeps - SURVEYS * self.burn_in_round

    def pause(self) -> None:
        self.tick(min(1.0, self.spent / sweeps_worth(self.genes, self.sweeps)))

    def surveyed(self) -> None:
        self.spent += _survey_worth(self.genes)

    def batches(self, sweeps: int) -> Iterator[int]:
        most = max(1, GENES_PER_CALL // (self.genes * self.conditions))
        for done in range(0, sweeps, most):
            self.pause()
            batch = min(most, sweeps - done)
            yield batch
            self.spent += batch
