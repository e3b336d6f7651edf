"""The earlier fits of one problem, kept in the cache for later fits to start from."""

import math
from dataclasses import dataclass

from engine.cfgl.problem import Fit
from engine.execution import Cache, stage_key


@dataclass(frozen=True)
class EarlierFits:
    """`problem` is a hash of everything that a fit depends on, other than λ1 and λ2.

    The cache may lose any entry, and two processes may overwrite each other's index. Either only
    costs a start from further away.
    """

    cache: Cache
    problem: str

    def keep(self, fit: Fit) -> None:
        if fit.converged and fit.edges:
            penalties = (fit.lambda1, fit.lambda2)
            self.cache[self._key(penalties)] = fit
            self.cache[self._key("index")] = self._index() | {penalties}

    def nearest(self, lambda1: float, lambda2: float) -> Fit | None:
        def distance(penalties: tuple[float, float]) -> tuple[float, ...]:
            apart = abs(math.log(penalties[0] / lambda1)) + abs(penalties[1] - lambda2) / lambda1
            return (apart, *penalties)

        fits = (self.cache.get(self._key(at)) for at in sorted(self._index(), key=distance))
        return next(filter(None, fits), None)

    def _index(self) -> frozenset[tuple[float, float]]:
        return self.cache.get(self._key("index")) or frozenset()

    def _key(self, entry: object) -> str:
        return stage_key("fits", self.problem, entry)
