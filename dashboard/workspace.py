"""The folder that holds a dashboard's data, runs and caches."""

import shutil
from pathlib import Path
from threading import Lock
from typing import Any, Self

from diskcache import Cache

from dashboard.parameters import changed, spell
from dashboard.shelf import Entry, Shelf
from engine import bundled
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation
from engine.data.source import Source, read_source, save_source
from engine.execution import fingerprint
from engine.results.result import Result
from engine.results.storage import DATASET, write_dataset, write_run

ADMINISTRATOR = "administrator"
"""The owner of everything on a personal dashboard."""

DEMO = "demo"
CACHE_BYTES = 2**31
DRAFTS_KEPT = 30


class Workspace:
    """Uploaded `sources`, the `datasets` prepared from them, `runs`, and gene `lists`."""

    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root = root.resolve()
        self.sources = Shelf(self.root / "sources", "upload")
        self.datasets = Shelf(self.root / "datasets", "dataset")
        self.runs = Shelf(self.root / "runs", "run")
        self.lists = Shelf(self.root / "lists", "list")
        self.stages = Cache(self.root / "cache" / "stages", size_limit=CACHE_BYTES)
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stages.close()

    def demo(self) -> Entry:
        """The demo dataset, prepared on first use."""
        label: dict[str, Any] = {"id": DEMO, "owner": ADMINISTRATOR, "published": True}
        with self._lock:
            if DEMO not in self.datasets:
                source = read_source(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
                if DEMO not in self.sources:
                    self.add_source(source, Entry(name="Breast cancer demo", **label))
                dataset = source.prepare(Preparation(by=bundled.DEMO_LEVELS))
                self.add_dataset(dataset, Entry(name="Breast cancer demo", source=DEMO, **label))
        return self.datasets.entry(DEMO, ADMINISTRATOR)

    def add_source(self, source: Source, entry: Entry) -> None:
        with self.sources.add(entry) as folder:
            save_source(source, folder)

    def add_dataset(self, dataset: Dataset, entry: Entry) -> None:
        with self.datasets.add(entry) as folder:
            (folder / DATASET).mkdir()
            write_dataset(dataset, folder / DATASET)

    def add_run(self, result: Result, entry: Entry, dataset: Path | None = None) -> None:
        """Store a run. If its `dataset` is stored already, those files are shared."""
        entry = entry.model_copy(update={"facts": entry.facts | _facts(result)})
        with self.runs.add(entry) as folder:
            write_run(result, folder)
            if dataset:
                shutil.copytree(dataset, folder / DATASET, copy_function=_share)
            else:
                (folder / DATASET).mkdir()
                write_dataset(result.dataset, folder / DATASET)
        drafts = [e for e in self.runs.entries(entry.owner) if e.draft and e.owner == entry.owner]
        for old in drafts[DRAFTS_KEPT:]:
            self.runs.remove(old.id, entry.owner)

    def import_run(self, result: Result, name: str, owner: str) -> Entry:
        """Store a run from elsewhere, unless the owner has it already."""
        dataset = result.dataset
        content = fingerprint(dataset.key, result.method, result.parameters, result.diagnostics)
        for entry in self.runs.entries(owner):
            if entry.owner == owner and entry.facts.get("imported") == content:
                return entry
        entry = Entry(owner=owner, name=name, facts={"imported": content, "data": name})
        self.add_run(result, entry)
        return entry


def _share(stored: str, new: str) -> None:
    try:
        Path(new).hardlink_to(stored)
    except OSError:
        shutil.copyfile(stored, new)  # FAT and some network drives have no hard links.


def _facts(result: Result) -> dict[str, Any]:
    settings = changed(result.parameters).items()
    return {
        "method": result.method,
        "settings": ", ".join(f"{p.name} {spell(p, value)}" for p, value in settings) or "defaults",
        "genes": len(result.genes),
        "networks": len(result.networks),
        "edges": sum(len(network.edges) for network in result.networks.values()),
    } | {
        key: result.diagnostics.get(key) for key in ("score", "score_name", "seconds", "converged")
    }
