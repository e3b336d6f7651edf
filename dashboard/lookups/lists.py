"""Gene sets, gene lists, gene scores and interactions: the bundled ones, and visitors' own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dashboard.jobs.analyses import Stored
from dashboard.store.entries import Entry
from dashboard.store.memory import open_dataset, open_list, open_sets
from dashboard.store.workspace import Workspace
from dashboard.view import View
from engine import bundled
from engine.files import read_json, write_json
from engine.messages import InputError
from engine.reading.lists import read_gene_sets, read_genes, read_pairs, read_scores


@dataclass(frozen=True)
class ListKind:
    read: Callable[[Path], Any]
    bundled: dict[str, tuple[str, Path]]


KINDS = {
    "sets": ListKind(
        read_gene_sets,
        {
            name: ({"go": "GO processes"}.get(name, name.title()), path)
            for name, path in bundled.GENE_SETS.items()
        },
    ),
    "pairs": ListKind(read_pairs, {"biogrid": ("BioGRID", bundled.INTERACTIONS)}),
    "genes": ListKind(
        read_genes, {"breast": ("Breast cancer pathway", bundled.DATA / "breast_cancer_genes.txt")}
    ),
    "scores": ListKind(read_scores, {}),
}
CONTENT = "list.json"
FORMAT = 1


def add_list(workspace: Workspace, entry: Entry, content: Any) -> None:
    with workspace.lists.add(entry) as folder:
        write_json(folder / CONTENT, FORMAT, {"content": content})


def list_options(view: View, kind: str) -> dict[str, str]:
    """The titles of the lists that the visitor can use, by id."""
    own = view.workspace.lists.entries(view.visitor)
    if view.query.get("run") and not view.site.access.personal:
        with suppress(InputError):
            went_along = view.run.metadata.get("lists", ())
            own += [e for e in view.workspace.lists.labels() if e.shared and e.id in went_along]
    titles = {id_: title for id_, (title, _) in KINDS[kind].bundled.items()}
    return titles | {entry.id: entry.name for entry in own if entry.metadata["kind"] == kind}


def stored_list(view: View, kind: str, id_: str) -> Stored:
    """A list, as an argument of `view.analysis`. Gene sets come matched to the genes in view."""
    listed = unmatched_list(view, kind, id_)
    return Stored(open_sets, view.dataset_folder, *listed.arguments) if kind == "sets" else listed


def read_list(view: View, kind: str, id_: str) -> Any:
    """A list's content. The same object comes back each time, so it must not be changed."""
    return unmatched_list(view, kind, id_).open()


def unmatched_list(view: View, kind: str, id_: str) -> Stored:
    if kind == "pairs" and id_ in KINDS[kind].bundled:
        return Stored(_interactions, view.dataset_folder)
    if id_ in KINDS[kind].bundled:
        return Stored(open_list, KINDS[kind].bundled[id_][1], KINDS[kind].read)
    if view.workspace.lists.entry(id_, view.visitor).metadata["kind"] != kind:
        raise InputError("That list is of another kind. Choose one from the menu.")
    return Stored(open_list, view.workspace.lists.folder(id_) / CONTENT, _read_upload)


def _interactions(dataset: Path) -> Any:
    return open_dataset(dataset).interactions


def _read_upload(path: Path) -> Any:
    return read_json(path, FORMAT)["content"]


def chosen_id(view: View, key: str, kind: str, *, optional: bool = False) -> str:
    """The list that the URL names, or else the first that there is, unless it is `optional`."""
    options = list_options(view, kind)
    return "" if optional and view.state[key] not in options else view.choice(key, options)


def any_sets(view: View, key: str) -> Stored:
    """The chosen gene sets, for an analysis that goes on even if none fits the genes."""
    return unmatched_list(view, "sets", chosen_id(view, key, "sets"))


def chosen_list(view: View, key: str, kind: str, *, optional: bool = False) -> Any:
    """That list as `stored_list` gives it, or None."""
    id_ = chosen_id(view, key, kind, optional=optional)
    return stored_list(view, kind, id_) if id_ else None
