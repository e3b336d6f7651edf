"""What a run will take, estimated in milliseconds. Expect to be off by a factor of three."""

from dataclasses import dataclass

from engine.data.dataset import Dataset
from engine.execution import cores

PARALLEL_SHARE = 0.85


@dataclass(frozen=True)
class Cost:
    """CPU seconds with nothing cached, and the peak of memory in bytes."""

    seconds: float
    memory: float

    @property
    def wall_seconds(self) -> float:
        return self.seconds * (1 - PARALLEL_SHARE + PARALLEL_SHARE / cores())

    def then(self, seconds: float, memory: float) -> "Cost":
        """This step, followed by another."""
        return Cost(self.seconds + seconds, max(self.memory, memory))


def modules_estimate(dataset: Dataset) -> Cost:
    """The overlap multiplies two matrices of genes × genes, and holds about two at once."""
    samples, genes = dataset.values.shape
    seconds = genes**2 * (1e-7 + 2e-11 * samples + 1e-11 * genes)
    return Cost(seconds, 9.0 * genes**2 + 40.0 * samples * genes)


def duration(seconds: float) -> str:
    """Write 'about 40 s' or 'about 3 min'."""
    unit, length = ("h", 3600) if seconds > 5400 else ("min", 60) if seconds > 90 else ("s", 1)
    return "under 1 s" if seconds < 1 else f"about {seconds / length:,.0f} {unit}"
