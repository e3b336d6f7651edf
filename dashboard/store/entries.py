"""A folder of stored things of one kind, each with an owner and a random id."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from engine.files import PARTIAL, move, new_folder, replace_file
from engine.messages import InputError

ENTRY = "entry.json"
LONGEST_NAME = 120
DEMO = "demo"
"""The id of the demo's source and dataset, which are everyone's."""

_ID = re.compile(r"[a-z0-9]{1,32}")


def new_id() -> str:
    return secrets.token_hex(12)


class Entry(BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    """The label on a stored thing. The thing itself never changes; its label may.

    A `draft` may be evicted. Whoever has the id can open what is `shared`, and what is `published`
    is listed for all. Others see a run's samples only `with_samples`. `source` is the uploaded data
    that a dataset or run came from, and `metadata` is what a listing shows without opening it.
    What is `deleted` is gone for every visitor, and stays on disk for the jobs that still read it.
    """

    id: str = Field(default_factory=new_id)
    owner: str
    name: str = ""
    created: float = Field(default_factory=time.time)
    draft: bool = False
    pinned: bool = False
    shared: bool = False
    published: bool = False
    with_samples: bool = False
    deleted: bool = False
    source: str | None = None
    metadata: dict[str, Any] = Field(
        default={}, validation_alias="facts", serialization_alias="facts"
    )

    def seen_by(self, visitor: str) -> "Entry":
        """An upload holds more than what was shared of it, so only its owner learns its id."""
        if visitor == self.owner:
            return self
        source = DEMO if self.source == DEMO else None
        return self.model_copy(update={"source": source, "pinned": False})


class DamagedLabel(InputError):
    """Nothing says whose the thing is."""


class Store:
    """Each thing is a folder named by its id. Several processes may use a store at once."""

    def __init__(self, root: Path, noun: str) -> None:
        root.mkdir(mode=0o700, exist_ok=True)
        self.root, self.noun = root, noun
        self._changing = FileLock(root / ".lock")
        self._listing = Lock()
        self._labels: dict[str, Entry] = {}
        self._revision = b""

    def folder(self, id_: str) -> Path:
        """The only place where an id becomes a path. It checks no one's rights: `entry` does."""
        if not _ID.fullmatch(id_):
            raise self._missing()
        return self.root / id_

    def __contains__(self, id_: str) -> bool:
        return bool(_ID.fullmatch(id_)) and self.folder(id_).exists()

    def ids(self) -> list[str]:
        return [path.name for path in self.root.iterdir() if _ID.fullmatch(path.name)]

    @contextmanager
    def add(self, entry: Entry) -> Iterator[Path]:
        """Give a folder to fill, which then appears whole or not at all."""
        with new_folder(self.folder(entry.id)) as scratch:
            yield scratch
            (scratch / ENTRY).write_text(entry.model_dump_json(), encoding="utf-8")

    def entry(self, id_: str, visitor: str) -> Entry:
        """A thing's label, if the visitor may see it."""
        entry = self.label(id_)
        if entry.deleted or not (entry.owner == visitor or entry.shared or entry.published):
            raise self._missing()
        return entry.seen_by(visitor)

    def owned(self, id_: str, visitor: str) -> Entry:
        entry = self.entry(id_, visitor)
        if entry.owner != visitor:
            raise InputError(f"Only its owner can change this {self.noun}.")
        return entry

    def entries(self, visitor: str) -> list[Entry]:
        """The visitor's own and the published: the pinned first, then the newest."""
        present = (entry for entry in self.labels() if not entry.deleted)
        listed = [e.seen_by(visitor) for e in present if e.owner == visitor or e.published]
        return sorted(listed, key=lambda entry: (not entry.pinned, -entry.created))

    def relabel(self, id_: str, visitor: str, **changes: Any) -> None:
        with self._changing:
            self.write_label(self.owned(id_, visitor).model_copy(update=changes))

    def remove(self, id_: str, visitor: str, *, only_draft: bool = False) -> None:
        with self._changing:
            if not self.owned(id_, visitor).draft and only_draft:
                return
            self.discard(id_)

    def discard(self, id_: str) -> None:
        """Delete a thing, whoever's it is. It vanishes whole."""
        move(self.folder(id_), gone := self.root / f"{PARTIAL}{new_id()}")
        shutil.rmtree(gone, ignore_errors=True)

    def label(self, id_: str) -> Entry:
        """A label, whoever's it is."""
        try:
            entry = Entry.model_validate_json((self.folder(id_) / ENTRY).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            if not self.folder(id_).is_dir():
                raise self._missing() from None
            raise DamagedLabel(f"This {self.noun} is damaged: its label is unreadable.") from None
        except OSError as error:  # Another user wrote it, say. That must not stop every listing.
            raise InputError(f"This {self.noun} cannot be read: {error.strerror}.") from None
        return entry if entry.id == id_ else entry.model_copy(update={"id": id_})

    def labels(self) -> list[Entry]:
        """Every readable label. They are read again only after some process has changed one."""
        with self._listing:
            revision = b""
            with suppress(FileNotFoundError):
                revision = (self.root / ".revision").read_bytes()
            known = self._labels if revision == self._revision else {}
            found = {}
            for id_ in self.ids():
                with suppress(InputError):
                    found[id_] = known.get(id_) or self.label(id_)
            self._labels, self._revision = found, revision
        return list(found.values())

    def unlabelled(self) -> list[str]:
        """The ids of the things whose label is lost or damaged."""
        lost = []
        for id_ in set(self.ids()) - {entry.id for entry in self.labels()}:
            try:
                self.label(id_)
            except DamagedLabel:
                lost.append(id_)
            except InputError:  # It has just been deleted, or may be readable later.
                continue
        return lost

    def write_label(self, entry: Entry) -> None:
        replace_file(self.folder(entry.id) / ENTRY, entry.model_dump_json().encode())
        replace_file(self.root / ".revision", new_id().encode())

    def _missing(self) -> InputError:
        return InputError(f"This {self.noun} is not here. It was deleted, or is someone else's.")
