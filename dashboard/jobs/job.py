"""The record of one piece of work."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Literal

from dashboard.store.entries import new_id
from engine.execution import Progress

State = Literal["queued", "running", "done", "failed", "cancelled"]
Kind = Literal["run", "step", "loading", "analysis", "warm-up"]
"""A run that someone started, a step of tuning, data being read or prepared, or a panel's work."""


@dataclass(eq=False)
class Job:
    """A call `task(workspace, context, *arguments)` for a worker to make.

    Runs wait in the `batch` queue, and so does a step that will be slow. All else is interactive.
    Jobs with the same `work` compute the same thing.
    """

    owner: str
    title: str
    task: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    id: str = field(default_factory=new_id)
    kind: Kind = "run"
    batch: bool = False
    work: str = field(default_factory=new_id)
    inputs: tuple[str, ...] = ()
    """The ids of the stored things that it reads, which stay on disk until it has ended."""

    state: State = "queued"
    progress: Progress = field(default_factory=lambda: Progress(0.0, "Starting"))
    partial: dict[str, Any] | None = None
    compiling: bool = False
    value: Any = None
    message: str = ""
    ended: Event = field(default_factory=Event)

    turn: int = 0
    asked: float = field(default_factory=time.monotonic)
    """When a page last wanted it."""
    seconds: float = 0.0
    """Time on a worker, compilation aside."""
    crashes: int = 0
    when_done: Callable[[], None] = lambda: None
    _pace_from: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        self.batch |= self.kind == "run"

    def replaces(self, other: "Job") -> bool:
        """Of a visitor's steps, and of the data that they load, only the latest is wanted."""
        alike = (self.owner, self.kind) == (other.owner, other.kind)
        return alike and self.kind in ("step", "loading")

    def advance(self, progress: Progress, compiling: bool) -> None:
        """Note progress. Compilation and cached stages say nothing of the pace from here on."""
        new_stage = progress.stage != self.progress.stage
        if compiling or self.compiling or new_stage or self._pace_from is None:
            self._pace_from = time.monotonic(), progress.fraction
        self.progress, self.compiling = progress, compiling
        self.partial = progress.partial or self.partial

    def end(self, state: State, value: Any = None, message: str = "") -> None:
        if not self.ended.is_set():
            self.value, self.message, self.state = value, message, state
            self.ended.set()

    @property
    def seconds_left(self) -> float | None:
        """An estimate from the pace so far, once there is enough of it to go by."""
        if (pace_from := self._pace_from) is None or self.compiling:
            return None
        since, start = pace_from
        done = self.progress.fraction - start
        if done < 0.02:
            return None
        return (time.monotonic() - since) * (1 - self.progress.fraction) / done
