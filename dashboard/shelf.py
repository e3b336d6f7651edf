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

from pydantic import BaseModel, Field

from engine.files import PARTIAL, new_folder, reading, replace_file
from engine.messages import InputError

ENTRY = "entry.json"
LONGEST_NAME = 120


def new_id() -> str:
    return secrets.token_hex(12)


class Entry(BaseModel, frozen=True):
    """The label on a stored thing. The thing itself never changes; its label may.

    A `draft` may be evicted. `source` is the uploaded data that a dataset or run came from, and
    `facts` is what a listing shows without opening anything.
    """

    id: str = Field(default_factory=new_id)
    owner: str
    name: str = ""
    created: float = Field(default_factory=time.time)
    draft: bool = False
    pinned: bool = False
    published: bool = False
    source: str | None = None
    facts: dict[str, Any] = {}


class Shelf:
    """Each thing is a folder named by its id. Several processes may use a shelf at once."""

    def __init__(self, root: Path, noun: str) -> None:
        root.mkdir(exist_ok=True)
        self.root, self.noun = root, noun
        self._lock = Lock()

    def folder(self, id_: str) -> Path:
        """The only place where an id becomes a path."""
        if not re.fullmatch(r"[a-z0-9]{1,32}", id_):
            raise self._missing()
        return self.root / id_

    def __contains__(self, id_: str) -> bool:
        return self.folder(id_).exists()

    @contextmanager
    def add(self, entry: Entry) -> Iterator[Path]:
        """Give a folder to fill, which then appears whole or not at all."""
        with new_folder(self.folder(entry.id)) as scratch:
            yield scratch
            (scratch / ENTRY).write_text(entry.model_dump_json(), encoding="utf-8")

    def entry(self, id_: str, visitor: str) -> Entry:
        """A thing's label, if the visitor may see it."""
        entry = self._read(id_)
        if entry.owner != visitor and not entry.published:
            raise self._missing()
        return entry

    def entries(self, visitor: str) -> list[Entry]:
        """What the visitor may see: the pinned first, then the newest."""
        found = []
        for folder in self.root.iterdir():
            with suppress(InputError):
                found.append(self.entry(folder.name, visitor))
        return sorted(found, key=lambda entry: (not entry.pinned, -entry.created))

    def relabel(self, id_: str, visitor: str, **changes: Any) -> None:
        with self._lock:
            entry = self._owned(id_, visitor).model_copy(update=changes)
            replace_file(self.folder(id_) / ENTRY, entry.model_dump_json().encode())

    def remove(self, id_: str, visitor: str) -> None:
        with self._lock:
            self._owned(id_, visitor)
            gone = self.folder(id_).rename(self.root / f"{PARTIAL}{new_id()}")
        shutil.rmtree(gone, ignore_errors=True)

    def _read(self, id_: str) -> Entry:
        if id_ not in self:
            raise self._missing()
        with reading(f"This {self.noun}"):
            return Entry.model_validate_json((self.folder(id_) / ENTRY).read_bytes())

    def _owned(self, id_: str, visitor: str) -> Entry:
        entry = self.entry(id_, visitor)
        if entry.owner != visitor:
            raise InputError(f"Only its owner can change this {self.noun}.")
        return entry

    def _missing(self) -> InputError:
        return InputError(f"This {self.noun} is not here. It was deleted, or is someone else's.")
