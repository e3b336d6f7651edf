"""What one visitor is looking at: the URL's query, resolved to runs, conditions and genes."""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args

from dashboard.figures.theme import condition_colours
from dashboard.jobs.analyses import Call, Stored, value_of
from dashboard.jobs.job import Job
from dashboard.site import Site
from dashboard.state import KEYS, Query, State
from dashboard.store.entries import Entry
from dashboard.store.memory import open_at_cut, open_dataset, open_run, titled_modules
from engine.data.dataset import Dataset
from engine.messages import InputError, Note
from engine.results.result import Result
from engine.results.storage import DATASET

Buttons = dict[str, dict[str, Any]]
Value = TypeVar("Value")


class Empty(InputError):
    """There is nothing to show yet. `advice` holds the effects of buttons that help, by label.

    A page's name stands for the button that goes there.
    """

    def __init__(self, message: str, advice: Buttons | str | None = None) -> None:
        super().__init__(message)
        going = isinstance(advice, str) and {f"Go to {advice.capitalize()}": {"page": advice}}
        self.advice: Any = going or advice or {}


class Unconfirmed(Exception):
    """An action goes on only if the visitor agrees to this question."""


class View:
    """The `state` of a page for the length of one request, with what it names opened.

    The page asks a panel again when a key that it read changes. A value that makes no sense here,
    such as a condition of another run, gives way to the default.
    """

    def __init__(self, site: Site, query: Query) -> None:
        self.site, self.query, self.state = site, query, State(query)
        self.workspace, self.visitor = site.workspace, site.visitor()
        self.captions: list[str] = []
        self.advice: Buttons = {}
        self.chosen: dict[str, str] = {}
        self.ask_again: float | None = None
        self.watched: list[str] = []

    def choice(self, key: str, options: Collection[str], default: str | None = None) -> str:
        """The query's value if it is an option, or else a default, or else the first option."""
        candidates = [self.state[key], default, KEYS[key].default, *options]
        self.chosen[key] = next((value for value in candidates if value and value in options), "")
        return self.chosen[key]

    def say(self, *captions: str | Note, advice: Buttons | None = None) -> None:
        """Add lines under the panel's title, and buttons that do what they advise."""
        self.advice |= advice or {}
        self.captions += map(str, filter(None, captions))

    def confirm(self, question: str) -> None:
        """In an action: stop and ask, unless the visitor has agreed already."""
        if not self.state.confirmed:
            raise Unconfirmed(question)

    @property
    def dark(self) -> bool:
        return self.state.theme == "dark"

    @cached_property
    def run(self) -> Entry:
        if id_ := self.state.run:
            return self.workspace.runs.entry(id_, self.visitor)
        if self.state.job:
            raise Empty(
                "condnet is learning one gene network for each condition. They appear here as soon "
                "as they are ready. Meanwhile, the Data page shows what they are learned from."
            )
        raise Empty("There are no networks for this data yet. Learn them first.", "learn")

    @cached_property
    def learned(self) -> Result:
        """The run at its own cut, for what does not follow the cut on screen."""
        return open_run(self.run_folder)

    @cached_property
    def result(self) -> Result:
        """The run, with the edges that pass the cut on screen."""
        return open_at_cut(self.run_folder, self.cut)

    @cached_property
    def run_folder(self) -> Path:
        """The run's files, less the samples if those are withheld from this visitor."""
        return self.workspace.run_folder(self.run.id, self.visitor)

    def other_run(self, id_: str) -> Stored:
        """Any run, as this visitor may see it, for an argument of `analysis`."""
        return Stored(open_run, self.workspace.run_folder(id_, self.visitor))

    @cached_property
    def runs(self) -> list[Entry]:
        self.state.read("_revision")
        return self.workspace.runs.entries(self.visitor)

    @cached_property
    def data(self) -> Entry:
        """The label of whatever holds the dataset in view: the run, if there is one."""
        if self.state.run:
            return self.run
        if id_ := self.state.data:
            return self.workspace.datasets.entry(id_, self.visitor)
        raise Empty("No data is loaded yet.", "data")

    @property
    def data_name(self) -> str:
        return self.data.metadata.get("data", self.data.name)

    @property
    def dataset_folder(self) -> Path:
        if self.state.run:
            return self.run_folder / DATASET
        return self.workspace.datasets.folder(self.data.id) / DATASET

    @cached_property
    def dataset(self) -> Dataset:
        return open_dataset(self.dataset_folder)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Each condition's colour."""
        return condition_colours(self.dataset.hierarchy)

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """The run's networks at each level of the hierarchy, by depth. No two levels are alike."""
        hierarchy = self.learned.dataset.hierarchy
        levels: dict[str, list[str]] = {}
        for depth in range(len(hierarchy.levels) + 1):
            learned = [c for c in hierarchy.level(depth) if c.name in self.learned.networks]
            if any(condition.depth == depth for condition in learned):
                levels[str(depth)] = [condition.name for condition in learned]
        return levels

    @property
    def level(self) -> str:
        return self.choice("level", self.levels, list(self.levels)[-1])

    @property
    def networks(self) -> list[str]:
        """The networks of the level in view."""
        return self.levels[self.level]

    @property
    def conditions(self) -> list[str]:
        """Those of the level's networks that the visitor chose to set side by side."""
        chosen = set(map(self.nearest, self.state.conditions))
        return [name for name in self.networks if name in chosen] or self.networks

    @property
    def largest(self) -> str:
        return max(self.networks, key=lambda name: self.dataset.hierarchy[name].size)

    @property
    def condition(self) -> str:
        """The network in focus: at first, the one with the most samples."""
        return self.nearest(self.state.condition) or self.largest

    def nearest(self, name: str) -> str | None:
        """The network that stands for a condition at this level: itself, or its closest kin."""
        hierarchy = self.dataset.hierarchy
        asked = [condition.path for condition in hierarchy if condition.name == name]
        kin = [
            condition
            for condition in map(hierarchy.__getitem__, self.networks)
            if asked and all(a == b for a, b in zip(asked[0], condition.path, strict=False))
        ]
        return max(kin, key=lambda condition: condition.size).name if kin else None

    def sized(self, condition: str) -> str:
        """A condition's name with its number of samples."""
        return f"{condition} (n = {self.dataset.hierarchy[condition].size:,})"

    def labels(self, conditions: Iterable[str]) -> dict[str, str]:
        return {name: self.sized(name) for name in conditions}

    @property
    def genes(self) -> list[str]:
        """The selected genes that the dataset has."""
        return [self.dataset.genes[at] for at in self.dataset.match(self.state.genes)[0]]

    @property
    def cut(self) -> float:
        """The evidence above which a pair is an edge, in the steps of the Network page's slider."""
        name, own = self.learned.edge_rule
        if (asked := self.state[name]) in (None, own):
            return own
        return max(round(asked, 2), self.learned.lowest_cut)

    @property
    def upper_level(self) -> Buttons:
        """Advice for when there are too few samples, if there is a level above."""
        above = [level for level in self.levels if int(level) < int(self.level)]
        return {"Go up a level": {"level": above[-1]}} if above else {}

    @property
    def more_edges(self) -> Buttons:
        """Advice for when there are too few edges."""
        lower = max(0.5 * (self.cut > 0.5), self.learned.lowest_cut)
        cut = {f"Lower the cut to {lower:g}": {self.learned.edge_rule[0]: lower}}
        return (cut if lower < self.cut else {}) | self.upper_level

    @property
    def subject(self) -> list[str]:
        """The run, conditions and cut that have been read so far, for the name of a download."""
        used, words = set(self.state.used), list[str]()
        if "run" in vars(self):
            words.append(self.run.name or f"{self.run.metadata['method']} {self.run.id[:6]}")
            if "condition" in used:
                words += [self.condition, *filter(None, [self.chosen.get("against")])]
            elif "conditions" in used:
                words += self.conditions if len(self.conditions) < 7 else ["conditions"]
            name, own = self.learned.edge_rule if "learned" in vars(self) else ("", 0)
            if name in used and self.cut != own:
                words.append(f"cut {self.cut:g}")
        return words

    @property
    def module_titles(self) -> list[str]:
        """What the run's modules are called on a page."""
        return titled_modules(self.dataset, self.learned.modules) if self.learned.modules else []

    @property
    def job(self) -> Job | None:
        """The visitor's job that the page follows."""
        job = self.site.pool.get(self.state.job)
        return job if job and job.owner == self.visitor else None

    def analysis(self, function: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
        """The value of one of the engine's analyses. The panel shows progress while it waits.

        The function gets the `result` or the `dataset` in view as its first argument, and a
        `context` if it takes one. Other arguments are plain values, or else `Stored`. The value is
        shared between panels, so it must not be changed.
        """
        signature = inspect.signature(function)
        first = next(iter(signature.parameters.values()))
        subject = (
            Stored(open_dataset, self.dataset_folder)
            if first.name == "dataset"
            or (Dataset in get_args(first.annotation) and not self.state.run)
            else Stored(open_at_cut, self.run_folder, self.cut)
        )
        return self.value(Call(function, signature.bind(subject, *arguments, **options).arguments))

    def value(self, call: Call) -> Any:
        return value_of(call, self.site.pool, self.workspace.stages, self.visitor)
