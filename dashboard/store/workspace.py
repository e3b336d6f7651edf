"""The folder that holds a dashboard's data, runs and caches."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from dashboard.parameters import summarise
from dashboard.store.caches import ForgivingCache
from dashboard.store.entries import DEMO, Entry, Store
from engine import bundled
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation
from engine.execution import fingerprint
from engine.files import new_folder
from engine.messages import InputError
from engine.reading.source import Source, read_source, save_source
from engine.results.result import Result
from engine.results.storage import DATASET, load, write_dataset, write_run

ADMINISTRATOR = "administrator"
"""The owner of everything on a personal dashboard."""

FOLDERS = ("sources", "datasets", "runs", "lists", "cache", "jobs", "accounts")
TRUTH = "truth.parquet"
WITHOUT_SAMPLES = "without-samples"


class Workspace:
    """Uploaded `sources`, the `datasets` prepared from them, `runs`, and gene `lists`."""

    def __init__(self, root: Path) -> None:
        _make_private(root)
        self.root = root.resolve()
        self.sources = Store(self.root / "sources", "upload")
        self.datasets = Store(self.root / "datasets", "dataset")
        self.runs = Store(self.root / "runs", "run")
        self.lists = Store(self.root / "lists", "list")
        self.stages = ForgivingCache(self.root / "cache" / "stages")
        self._adding = FileLock(self.root / "cache" / "adding.lock")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stages.close()

    def demo(self) -> Entry:
        """The demo dataset, prepared on first use."""
        label: dict[str, Any] = {"id": DEMO, "owner": ADMINISTRATOR, "published": True}
        with self._adding:
            if DEMO not in self.datasets:
                source = read_source(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
                if DEMO not in self.sources:
                    self.add_source(source, Entry(name="Breast cancer demo", **label))
                dataset = source.prepare(Preparation(by=bundled.DEMO_LEVELS))
                self.add_dataset(dataset, Entry(name="Breast cancer demo", source=DEMO, **label))
        return self.datasets.entry(DEMO, ADMINISTRATOR)

    def truth(self, source: str | None) -> Path | None:
        """The table of a source's true edges, if it was simulated."""
        path = self.sources.folder(source) / TRUTH if source else None
        return path if path and path.exists() else None

    def add_source(self, source: Source, entry: Entry) -> None:
        if entry.id not in self.sources:  # A job that is repeated may have got this far before.
            with self.sources.add(entry) as folder:
                save_source(source, folder)

    def add_dataset(self, dataset: Dataset, entry: Entry) -> None:
        if entry.id not in self.datasets:
            with self.datasets.add(entry) as folder:
                _write_dataset(dataset, folder)

    def add_run(self, result: Result, entry: Entry, dataset: Path | None = None) -> None:
        """Store a run. If its `dataset` is stored already, those files are shared."""
        if entry.id not in self.runs:
            entry = entry.model_copy(update={"metadata": entry.metadata | run_metadata(result)})
            with self.runs.add(entry) as folder:
                write_run(result, folder)
                if not (dataset and _linked(dataset, folder / DATASET)):
                    _write_dataset(result.dataset, folder)

    def import_run(self, result: Result, name: str, owner: str) -> Entry:
        """Store a run from elsewhere, unless the owner has it already."""
        dataset = result.dataset
        content = fingerprint(dataset.key, result.method, result.parameters, result.diagnostics)
        with self._adding:
            for entry in self.runs.entries(owner):
                if entry.owner == owner and entry.metadata.get("imported") == content:
                    return entry
            metadata = {"imported": content, "data": dataset.origin.get("expression", name)}
            entry = Entry(owner=owner, name=name, metadata=metadata)
            self.add_run(result, entry)
        return entry

    def run_folder(self, id_: str, visitor: str) -> Path:
        """Where a run is, as the visitor may see it.

        If its samples are withheld, that is a copy which does not hold them. So no page, download
        or worker that starts from this folder can show them.
        """
        run = self.runs.entry(id_, visitor)
        whole = run.owner == visitor or run.with_samples
        return self.runs.folder(id_) / ("" if whole else WITHOUT_SAMPLES)

    def share(self, id_: str, owner: str, *, with_samples: bool, publish: bool = False) -> None:
        """Open a run to whoever has its link, and with `publish` list it for everyone."""
        self.runs.owned(id_, owner)
        if publish and owner != ADMINISTRATOR:
            raise InputError("Only the administrator can publish a run.")
        copy = self.runs.folder(id_) / WITHOUT_SAMPLES
        with self._adding:
            if not with_samples and not copy.exists():
                result = load(copy.parent)
                with new_folder(copy) as folder:
                    bare = replace(result, dataset=result.dataset.without_samples())
                    write_run(bare, folder)
                    _write_dataset(bare.dataset, folder)
        self.runs.relabel(
            id_, owner, shared=True, published=publish, with_samples=with_samples, draft=False
        )


def run_metadata(result: Result) -> dict[str, Any]:
    return {
        "method": result.method,
        "settings": summarise(result.parameters, result.chosen),
        "by": ", ".join(result.dataset.preparation.by),
        "genes": len(result.genes),
        "networks": len(result.networks),
        "edges": sum(len(network.edges) for network in result.networks.values()),
    } | {
        key: result.diagnostics.get(key) for key in ("score", "score_name", "seconds", "converged")
    }


def _make_private(root: Path) -> None:
    """Close our folders to other users. One that holds other things too keeps its own rights."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    ours = all(path.name in FOLDERS or path.name.startswith(".") for path in root.iterdir())
    for folder in [root] * ours + [root / name for name in FOLDERS]:
        folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(PermissionError):  # A mounted volume may be another user's.
            folder.chmod(0o700)


def _write_dataset(dataset: Dataset, folder: Path) -> None:
    (folder / DATASET).mkdir()
    write_dataset(dataset, folder / DATASET)


def _linked(stored: Path, new: Path) -> bool:
    """This fails if the dataset was deleted meanwhile, or on a drive with no hard links."""
    try:
        shutil.copytree(stored, new, copy_function=lambda old, to: Path(to).hardlink_to(old))
    except OSError:
        shutil.rmtree(new, ignore_errors=True)
        return False
    return True
