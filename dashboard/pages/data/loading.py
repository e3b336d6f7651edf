"""Bring data in: the visitor's files, a run from elsewhere, a simulation or the demo."""

import json
from collections.abc import Mapping
from contextlib import suppress

import pandas as pd
from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import Effect, button, cards, element, fold, row
from dashboard.components.forms import form, read_form
from dashboard.components.panels import content, table
from dashboard.components.starting import start_loading
from dashboard.jobs import loading
from dashboard.jobs.tasks import Changes
from dashboard.store.entries import DEMO, Entry
from dashboard.view import Empty, View
from engine.data.parameters import Preparation, Reading
from engine.messages import InputError
from engine.reading.sheets import is_sheet
from engine.results.archive import is_archive
from engine.simulate.parameters import Scenario

FILES = {
    "matrix": (
        "Expression matrix",
        "A table, GEO series, R or h5ad file. Or a file for each sample: all, their folder or zip.",
    ),
    "sheet": ("Sample sheet", "A row for each sample, with its name and its conditions. Optional."),
    "probes": ("Probe table", "For an array: each probe and the symbol of its gene. Optional."),
}


def _source(view: View) -> Entry | None:
    """The upload behind the data in view, if it is the visitor's and still here."""
    with suppress(InputError):
        return view.workspace.sources.entry(view.data.source or "", view.visitor)
    return None


def named_files(view: View, otherwise: Mapping[str, str] = {}) -> dict[str, Entry]:
    """The uploaded files that the URL names, by role."""
    ids, files = {role: view.state[role] for role in FILES}, {}
    for role, id_ in (ids if any(ids.values()) else otherwise).items():
        with suppress(InputError):
            files[role] = view.workspace.sources.owned(id_, view.visitor)
    return files


def naming(files: Mapping[str, Entry]) -> Changes:
    return {role: files[role].id if role in files else None for role in FILES}


def _files(view: View) -> dict[str, Entry]:
    """The files that the URL names, or else those of the data in view."""
    source = _source(view)
    return named_files(view, source.metadata.get("files", {}) if source else {})


def _read_source(view: View) -> Entry | None:
    """The source in view, if it was read from exactly those files."""
    source, ids = _source(view), {role: file.id for role, file in _files(view).items()}
    return source if source and source.metadata.get("files") == ids else None


def _reading(view: View) -> Reading:
    source = _read_source(view)
    return Reading.build(**source.metadata["reading"]) if source else Reading()


def drop_zone(title: str, hint: str, effect: Effect, file: Entry | None = None) -> Component:
    words = [html.Strong(title), html.Span(file.name if file else hint)]
    classes = "drop filled" if file else "drop"
    return element("button", words, classes, tool="file", then=json.dumps(effect))


@content(
    "data-loading-loader",
    "Load data",
    "Drop your files on a box, or click it. Earlier data and runs stay as they are.",
)
def loader(view: View) -> list[Component]:
    files = _files(view)
    zones = [
        drop_zone(*words, does(add_files, role), files.get(role)) for role, words in FILES.items()
    ]
    elsewhere = "Or a run from elsewhere", "A .condnet file from the Export page."
    zones.append(drop_zone(*elsewhere, does(add_files, "run")))
    hint = "Data with known networks. Learn shows precision and recall as you tune."
    start = row(button("Simulate", does(simulate), "primary"))
    simulation = [html.P(hint, className="hint"), form(view, Scenario()), start]
    on_demo = (source := _source(view)) and source.id == DEMO
    others = [] if on_demo else [button("Back to the demo", does(load_demo), "link")]
    if "sheet" in files:
        others.append(button("Do without the sheet", does(add_files, "sheet"), "link"))
    uploads = element("div", zones, "drops")
    if reason := view.site.why_no_uploads():
        uploads = html.P(reason)
    return [uploads, element("div", [fold("Simulate data", *simulation), *others], "alternatives")]


def in_roles(view: View, request: Request, files: dict[str, Entry]) -> dict[str, Entry]:
    """The files, with those just uploaded in their roles, or with none their box emptied."""
    new = [view.workspace.sources.owned(id_, view.visitor) for id_ in request.value or ()]
    paths = {file.id: loading.uploaded(view.workspace, file) for file in new}
    if len(new) > 2:  # The browser packs more into one.
        raise InputError(f"That is {len(new)} files. Give one matrix, and one sample sheet.")
    if runs := [file for file in new if is_archive(paths[file.id])]:
        if len(new) > 1:
            raise InputError(f"{runs[0].name} is a run, which holds its own data. Give it alone.")
        return {"run": runs[0]}
    box, *beside = request.arguments
    table = {"probes": view.workspace.sources.owned(beside[0], view.visitor)} if beside else {}
    if len(new) == 2:
        new.sort(key=lambda file: (is_sheet(paths[file.id]), -paths[file.id].stat().st_size))
        return {"matrix": new[0], "sheet": new[1]} | table
    if new and (box == "matrix" or table):
        box = "sheet" if is_sheet(paths[new[0].id]) else "matrix"
    # A table of probes goes with the matrix that it was for.
    replaced = {box, "probes"} if box == "matrix" and box in files else {box}
    others = {role: file for role, file in files.items() if role not in replaced}
    return others | dict(zip([box], new, strict=False)) | table


@action
def add_files(view: View, request: Request) -> Changes:
    if run := (files := in_roles(view, request, _files(view))).get("run"):
        return start_loading(view, f"Opening {run.name}", "", loading.open_archive, run)
    return _read(view, files, Reading())


@action
def read_again(view: View, request: Request) -> Changes:
    """Only the visitor's own corrections are passed on, so that the rest is understood afresh."""
    source, understood = _read_source(view), _reading(view)
    typed = read_form(view, request, understood)
    corrected = {name: value for name, value in typed if value != getattr(understood, name)}
    earlier = source.metadata["corrected"] if source else {}
    return _read(view, _files(view), Reading.build(**earlier | corrected))


def _read(view: View, files: dict[str, Entry], reading: Reading) -> Changes:
    changes = naming(files)
    if "matrix" not in files:
        return changes | {"_toast": "Now add the expression matrix."}
    # What was set for a file still holds when only the other one is replaced.
    source, name = _source(view), files["matrix"].name
    before = source.metadata.get("files", {}) if source else {}
    kept = [
        role for role in ("matrix", "sheet") if role in files and files[role].id == before.get(role)
    ]
    earlier = view.dataset.preparation if kept else Preparation()
    if "probes" in before:
        earlier = earlier.replace({"id_table": ()})
    arguments = files, reading, earlier, kept == ["sheet"]
    return changes | start_loading(view, f"Reading {name}", name, loading.read, *arguments)


@action
def simulate(view: View, request: Request) -> Changes:
    scenario = read_form(view, request, Scenario())
    name = f"Simulation ({scenario.design}, seed {scenario.seed})"
    return start_loading(view, "Simulating", name, loading.simulate, scenario)


@action
def load_demo(view: View, _: Request) -> Changes:
    return dict.fromkeys([*FILES, "run"]) | {"data": view.workspace.demo().id}


@content("data-loading-preview-place")
def preview_place(view: View) -> Component | None:
    return cards(preview(view), corrections(view)) if "matrix" in _files(view) else None


@table(
    "data-loading-preview",
    "What was understood",
    "The first genes and samples, before any transform. Genes should run down.",
    7,
)
def preview(view: View) -> pd.DataFrame:
    if not (source := _read_source(view)):
        if view.state.job:
            raise Empty("The preview appears once the files are read.")
        raise Empty("These files were not read. Correct the layout here, or the files themselves.")
    genes, samples = source.metadata["shape"]
    view.say(f"{genes:,} genes × {samples:,} samples")
    return pd.DataFrame(**source.metadata["preview"]).reset_index(names="name")


@content("data-loading-corrections", "Correct it", "Empty fields are understood from the files.", 5)
def corrections(view: View) -> list[Component]:
    return [form(view, _reading(view)), row(button("Read again", does(read_again)))]
