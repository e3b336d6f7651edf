"""Gene sets, gene lists, gene scores and interactions: the bundled ones, and visitors' own."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dashboard.memory import remembered
from dashboard.view import View
from engine import bundled
from engine.data.lists import read_gene_sets, read_genes, read_pairs, read_scores
from engine.messages import InputError


@dataclass(frozen=True)
class ListKind:
    read: Callable[[Path], Any]
    bundled: dict[str, tuple[str, Path]]


KINDS = {
    "sets": ListKind(
        read_gene_sets,
        {
            "hallmark": ("Hallmark", bundled.DATA / "hallmark.gmt.gz"),
            "reactome": ("Reactome", bundled.DATA / "reactome.gmt.gz"),
        },
    ),
    "pairs": ListKind(read_pairs, {"biogrid": ("BioGRID (demo genes)", bundled.INTERACTIONS)}),
    "genes": ListKind(
        read_genes, {"breast": ("Breast cancer pathway", bundled.DATA / "breast_cancer_genes.txt")}
    ),
    "scores": ListKind(read_scores, {}),
}
CONTENT = "list.json"


def list_options(view: View, kind: str) -> dict[str, str]:
    """The titles of the lists that the visitor can use, by id."""
    view.texts("_lists")  # The page changes this after an upload.
    own = view.workspace.lists.entries(view.visitor)
    titles = {id_: title for id_, (title, _) in KINDS[kind].bundled.items()}
    return titles | {entry.id: entry.name for entry in own if entry.facts["kind"] == kind}


def read_list(view: View, kind: str, id_: str) -> Any:
    """A list's content. The same object comes back each time, so it must not be changed."""
    if id_ in KINDS[kind].bundled:
        return _bundled(kind, id_)
    if view.workspace.lists.entry(id_, view.visitor).facts["kind"] != kind:
        raise InputError("That list is of another kind. Choose one from the menu.")
    return _stored(view.workspace.lists.folder(id_))


@remembered(8)
def _bundled(kind: str, id_: str) -> Any:
    return KINDS[kind].read(KINDS[kind].bundled[id_][1])


@remembered(8)
def _stored(folder: Path) -> Any:
    return json.loads((folder / CONTENT).read_bytes())["content"]
