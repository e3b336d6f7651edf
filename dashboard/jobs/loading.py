"""Tasks that bring data in. The last argument of each is the label of what it makes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dashboard.jobs.tasks import Changes, learn
from dashboard.store.entries import Entry, new_id
from dashboard.store.memory import cached, open_dataset
from dashboard.store.workspace import TRUTH, Workspace
from engine.data.dataset import Dataset
from engine.data.parameters import Preparation, Reading
from engine.data.regrouping import regroup
from engine.execution import Context
from engine.messages import InputError
from engine.modules.parameters import ModuleSettings
from engine.reading.lists import read_pairs
from engine.reading.source import Source, load_source, read_source, save_source
from engine.results.storage import DATASET, load
from engine.simulate.parameters import Scenario

PREVIEW_GENES, PREVIEW_SAMPLES = 6, 4

_open_source = cached(1)(load_source)


def uploaded(workspace: Workspace, file: Entry) -> Path:
    """Where an uploaded file is. It is called by its id, and its own name is only ever text."""
    return workspace.sources.folder(file.id) / file.id


def _named(text: str, files: list[Entry]) -> str:
    for file in files:
        text = text.replace(file.id, file.name)
    return text


@contextmanager
def own_names(files: list[Entry]) -> Iterator[None]:
    """Let a refusal call the files what the visitor calls them."""
    try:
        yield
    except InputError as error:
        raise InputError(_named(str(error), files)) from None


def _add(workspace: Workspace, dataset: Dataset, entry: Entry) -> Changes:
    workspace.add_dataset(dataset, entry)
    return {"data": entry.id, "run": None}


def _label(entry: Entry, **metadata: object) -> Entry:
    """The label of the source that the dataset `entry` comes from."""
    return Entry(id=entry.source or entry.id, owner=entry.owner, name=entry.name, metadata=metadata)


def read(
    workspace: Workspace,
    context: Context,
    files: dict[str, Entry],
    reading: Reading,
    earlier: Preparation,
    old_sheet: bool,
    entry: Entry,
) -> Changes:
    """Keep the `earlier` settings, and an `old_sheet` of another matrix, as far as they fit."""
    context.part(0.05, 1, "Reading the files").report(0)
    paths, both = (
        {role: uploaded(workspace, file) for role, file in files.items()},
        list(files.values()),
    )
    plain = Preparation()
    if "probes" in files:
        with own_names(both):
            plain = Preparation(id_table=read_pairs(paths["probes"]))
        earlier = earlier.replace({"id_table": plain.id_table})
    try:
        with own_names(both):
            source = read_source(paths["matrix"], paths.get("sheet"), reading)
    except InputError:
        if not old_sheet:
            raise
        alone = {role: file for role, file in files.items() if role != "sheet"}
        changes = read(workspace, context, alone, reading, Preparation(), False, entry)
        return changes | {
            "_toast": f"Set {files['sheet'].name} aside, as it is not about these samples."
        }
    names = {
        "expression": files["matrix"].name,
        "samples": files["sheet"].name if "sheet" in files else None,
    }
    notes = tuple(replace(note, text=_named(note.text, both)) for note in source.notes)
    source = replace(source, notes=notes, origin=source.origin | names)

    context.part(0.6, 1, "Preparing the data").report(0)
    metadata = {
        "files": {role: file.id for role, file in files.items()},
        "reading": source.reading.model_dump(mode="json"),
        "corrected": source.origin["reading"],
        "shape": source.expression.shape,
        "preview": source.expression.iloc[:PREVIEW_GENES, :PREVIEW_SAMPLES].to_dict("split"),
    }
    workspace.add_source(source, _label(entry, **metadata))
    said = (
        {"_toast": f"Kept {files['sheet'].name}, which lists these samples."} if old_sheet else {}
    )
    for settings in (earlier, plain.replace({"by": earlier.by})):
        try:
            return _add(workspace, source.prepare(settings), entry) | said
        except InputError as error:
            said = {"_toast": f"The earlier settings do not all fit these files. {error}"}
            if settings == plain:
                raise
    return _add(workspace, source.prepare(plain), entry) | said


def read_cohort(
    workspace: Workspace, context: Context, files: dict[str, Entry], entry: Entry
) -> Changes:
    """Read a second cohort, and leave the run in view."""
    read(workspace, context, files, Reading(), Preparation(), False, entry)
    return {"cohort": entry.id, "matrix": None, "sheet": None, "probes": None}


def learn_again(
    workspace: Workspace,
    context: Context,
    origin: str | Path,
    settings: Preparation,
    method: str,
    parameters: ModuleSettings,
    run: Entry,
) -> Changes:
    """Prepare a run's data in another way, and learn from it."""
    entry = Entry(owner=run.owner, name=run.metadata["data"], source=new_id(), draft=True)
    prepare(workspace, context.part(0, 0.2), origin, settings, entry)
    run = run.model_copy(update={"source": workspace.datasets.label(entry.id).source})
    dataset = workspace.datasets.folder(entry.id) / DATASET
    return learn(workspace, context.part(0.2, 1), dataset, method, parameters, run)


def prepare(
    workspace: Workspace, context: Context, origin: str | Path, settings: Preparation, entry: Entry
) -> Changes:
    """Prepare a source anew. If `origin` is a dataset's folder, that becomes a source first."""
    context.part(0.1, 1, "Preparing the data").report(0)
    if isinstance(origin, str):
        entry = entry.model_copy(update={"source": origin})
    elif (label := _label(entry)).id not in workspace.sources:
        with workspace.sources.add(label) as folder:
            shutil.copytree(origin, folder / DATASET)
    folder = workspace.sources.folder(entry.source or "")
    if (folder / DATASET).exists():
        return _add(workspace, regroup(open_dataset(folder / DATASET), settings), entry)
    return _add(workspace, _open_source(folder).prepare(settings), entry)


def simulate(workspace: Workspace, context: Context, scenario: Scenario, entry: Entry) -> Changes:
    from engine.simulate.simulation import simulate as draw

    context.part(0.1, 1, "Simulating").report(0)
    simulation = draw(scenario)
    source, label = Source.of(simulation.expression, simulation.sheet), _label(entry)
    if label.id not in workspace.sources:
        with workspace.sources.add(label) as folder:
            save_source(source, folder)
            simulation.truth.to_parquet(folder / TRUTH)
    return _add(workspace, source.prepare(Preparation(by=simulation.by)), entry)


def open_archive(workspace: Workspace, context: Context, file: Entry, entry: Entry) -> Changes:
    context.part(0.1, 1, "Opening the run").report(0)
    with own_names([file]):
        result = load(uploaded(workspace, file))
    run = workspace.import_run(result, file.name.removesuffix(".condnet"), entry.owner)
    return {"run": run.id, "data": None, "page": "network"}
