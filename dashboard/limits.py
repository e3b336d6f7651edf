"""What a server lets its visitors use. Light to import."""

from dataclasses import dataclass, replace

import psutil

GUEST = "guest:"
"""How the names of visitors with no account begin. No member's name holds a colon."""
GIGABYTE = 10**9
MEMORY_SHARE = 0.8
DISK_IS_FULL = "The disk is full. Delete runs or free some space, and try again."


@dataclass(frozen=True)
class Limits:
    """`jobs` long jobs run at once, each in `memory` bytes and `seconds`. None is no limit.

    `disk` bounds the workspace. A visitor may have `each` jobs of a kind waiting or running, and
    all visitors together `queue`.
    """

    jobs: int = 1
    memory: float | None = None
    seconds: float | None = None
    disk: float | None = None
    each: int = 8
    queue: int = 200

    @property
    def job_memory(self) -> float:
        """Unless it was given, the long jobs share most of the machine's memory."""
        return self.memory or MEMORY_SHARE * psutil.virtual_memory().total / self.jobs

    def of(self, visitor: str) -> "Limits":
        """Where jobs may take any time, a guest's are still capped as in a public demo."""
        capped = visitor.startswith(GUEST) and not self.seconds
        return replace(self, seconds=PUBLIC.seconds, each=PUBLIC.each) if capped else self


PERSONAL = Limits()
LAB = Limits(jobs=2)
PUBLIC = Limits(jobs=2, seconds=120, disk=10 * GIGABYTE, each=2, queue=50)
