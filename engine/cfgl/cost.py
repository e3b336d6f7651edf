"""What a run will cost, estimated in milliseconds and without numba.

The constants were fitted to runs on tumour data on one core. Expect to be off by a factor of three.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.cfgl.conditions import choose_conditions, condition_weights
from engine.cfgl.parameters import GRID_GENES, Cfgl, Glasso, Overlap
from engine.costs import duration
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.messages import InputError

MOST_ENTRIES = 1_300_000_000
"""The limit on conditions × genes²."""

MOST_TESTED = 100

PROBES = 48
"""The genes whose correlations stand for all."""


@dataclass(frozen=True)
class StageCosts:
    """CPU seconds of each stage with nothing cached, and the peak of memory in bytes."""

    screening: float
    fitting: float
    subsampling: float
    memory: float

    @property
    def seconds(self) -> float:
        return self.screening + self.fitting + self.subsampling

    def parts(self, context: Context) -> list[Context]:
        """A context for each stage, with its share of the progress and its time in its name."""
        stages = {
            "Testing which pairs differ": self.screening,
            "Fitting the networks": self.fitting,
            "Refitting on half-samples": self.subsampling,
        }
        ends = np.cumsum([0, *stages.values()]) / self.seconds
        return [
            context.part(float(ends[at]), float(ends[at + 1]), f"{name} ({duration(seconds)})")
            for at, (name, seconds) in enumerate(stages.items())
        ]


def check_size(conditions: int, genes: int) -> None:
    if conditions * genes**2 > MOST_ENTRIES:
        most = int((MOST_ENTRIES / conditions) ** 0.5)
        raise InputError(
            f"The limit for this method is {most:,} genes with {conditions} learned side by side, "
            f"and there are {genes:,}. Keep fewer genes or conditions, or use SHINE."
        )


def fit_bytes(conditions: int, genes: int) -> float:
    """What one fit allocates: S and V, the patterns, and one factorisation."""
    return (8.0 * conditions + 8) * genes**2


def estimate(dataset: Dataset, parameters: Glasso | Overlap) -> StageCosts:
    """The cost of a run. A slider's step, whose screening is cached, costs its `fitting`."""
    conditions = choose_conditions(dataset, parameters)
    genes, count = len(dataset.genes), len(conditions)
    sizes = np.array([condition.size for condition in conditions])
    check_size(1 if isinstance(parameters, Overlap) else count, genes)
    if isinstance(parameters, Overlap):
        seconds = genes**2 * float(np.sum(2e-11 * genes + 1e-10 * sizes + 6e-8))
        return StageCosts(0, seconds, 0, 20.0 * genes**2)

    lambda1, lambda2 = parameters.penalties(count)
    trials = (3 if lambda1 is None else 1) * (3 if lambda2 is None else 1) - 1
    screening, overhead = 0.0, 0.02 + 0.004 * count
    if isinstance(parameters, Cfgl) and parameters.screening_test and count > 1:
        if count > MOST_TESTED:
            raise InputError(
                f"CFGL tests every two conditions, and takes at most {MOST_TESTED}. There are "
                f"{count}. Choose a higher level, or turn off the test (--no-screening-test)."
            )
        regressed, active = min(genes, 1_200 + genes / 3), np.minimum(sizes, genes) ** 0.5
        screening = regressed * float(np.sum(active * (6e-6 + 1.2e-8 * genes))) + 0.02 * count
        screening += count**2 * (7e-4 + 1e-8 * genes * min(genes, 1_200 + genes / 2))
        overhead += 6e-8 * count**3 * genes  # Pairs that are partly free need minimum cuts.
    usual = float(np.sqrt(np.log(genes) / sizes.mean()))
    penalties = (lambda1 or usual) / condition_weights(conditions, parameters)
    values = [dataset.standardised(condition) for condition in conditions]
    whole, half, tried = (
        sum(
            _fit_seconds(own[part], penalty, count)
            for own, penalty in zip(values, penalties, strict=True)
        )
        for part in (np.s_[:], np.s_[::2], np.s_[:, :GRID_GENES])
    )
    memory = fit_bytes(count, genes) + 4.0 * genes**2
    return StageCosts(
        screening,
        whole + overhead + trials * (tried + overhead),
        0.7 * parameters.subsamples * (half + overhead),
        memory,
    )


def _fit_seconds(values: Floats, penalty: float, conditions: int) -> float:
    """One condition's share of a fit: its columns' products, their descent, and the certificate.

    A gene's degree is a power law in the penalty and in its correlations above that, but it never
    passes their number, nor a few times the samples.
    """
    samples, genes = values.shape
    probes = values[:, :: max(genes // PROBES, 1)]
    above = max(np.mean(np.abs(probes.T @ values) > penalty * samples) * genes - 1, 0.01)
    limits = np.array([3.1 * above**0.27 / penalty**0.56, above, 2.5 * samples])
    degree = np.sum(limits**-2) ** -0.5
    descent = 1.2e-8 * degree * (conditions / penalty) ** 0.63 + 4.5e-8 * conditions
    rough = 0.3 if genes > 4_000 else 1  # A large block is solved to a looser tolerance.
    return rough * float(genes * degree * (3e-9 * genes + descent) + 1.5e-11 * genes**3)
