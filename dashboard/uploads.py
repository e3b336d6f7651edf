"""Receive files. The browser streams each as a request's body, with its name in the query."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Flask, abort, request

from dashboard.lists import KINDS, add_list
from dashboard.shelf import LONGEST_NAME, Entry, new_id
from dashboard.site import Site
from engine.data.limits import check_limit
from engine.files import PARTIAL
from engine.messages import InputError

MAX_LIST_BYTES = 200 * 10**6


@dataclass(frozen=True)
class Upload:
    """A received file. Its `path` is ours, and the `name` that the browser gave is only text."""

    path: Path
    name: str


@contextmanager
def received(site: Site, most_bytes: int) -> Iterator[Upload]:
    """The current request's file, for as long as the block lasts. Refusals use its own name."""
    name = request.args.get("name", "The file")[:LONGEST_NAME]
    check_limit(name, request.content_length or 0, most_bytes, "bytes")
    with TemporaryDirectory(dir=site.workspace.root, prefix=PARTIAL) as folder:
        path = Path(folder) / new_id()
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file, 2**20)
        try:
            yield Upload(path, name)
        except InputError as error:
            raise InputError(str(error).replace(path.name, name)) from None


def register_uploads(server: Flask, site: Site) -> None:
    @server.post("/upload/list/<kind>")
    def upload_list(kind: str) -> dict[str, Any]:
        """Answers with the option that the list's menu gains."""
        if kind not in KINDS:
            abort(404)
        with received(site, MAX_LIST_BYTES) as upload:
            entry = Entry(owner=site.visitor(), name=upload.name, facts={"kind": kind})
            add_list(site.workspace, entry, KINDS[kind].read(upload.path))
        return {"option": {"value": entry.id, "label": entry.name}}
