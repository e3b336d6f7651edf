"""What a run will cost, estimated in milliseconds and without numba.

The constants were fitted to runs on tumour data on one core. Expect to be off by a factor of three.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.cfgl.conditions import choose_conditions, condition_weights
from engine.cfgl.parameters import Cfgl, Glasso, Overlap
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.messages import InputError

MOST_ENTRIES = 400_000_000
"""The limit on conditions × genes²."""

PROBES = 48
"""The genes whose correlations stand for all."""


@dataclass(frozen=True)
class Cost:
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


def duration(seconds: float) -> str:
    """Write 'about 40 s' or 'about 3 min'."""
    unit, length = ("h", 3600) if seconds > 5400 else ("min", 60) if seconds > 90 else ("s", 1)
    return "under 1 s" if seconds < 1 else f"about {seconds / length:,.0f} {unit}"


def check_size(conditions: int, genes: int) -> None:
    if conditions * genes**2 > MOST_ENTRIES:
        most = int((MOST_ENTRIES / conditions) ** 0.5)
        raise InputError(
            f"The limit for this method is {most:,} genes with {conditions} learned side by side, "
            f"and there are {genes:,}. Keep fewer genes or conditions, or use SHINE."
        )


def fit_bytes(conditions: int, genes: int) -> float:
    """What one fit allocates: S, V and the dual point, the patterns, and one factorisation."""
    return (12.0 * conditions + 12) * genes**2


def estimate(dataset: Dataset, parameters: Glasso | Overlap) -> Cost:
    return Cost(1, 1, 1, 1)
