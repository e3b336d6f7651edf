"""Receive files. The browser streams each as a request's body, with its name in the query."""

import shutil
from functools import partial
from typing import Any

from flask import Flask, Response, abort, request

from dashboard.jobs.loading import own_names, uploaded
from dashboard.lookups.lists import KINDS, add_list
from dashboard.site import Site
from dashboard.store.entries import LONGEST_NAME, Entry
from engine.data.limits import MAX_FILE_BYTES, check_limit
from engine.messages import InputError, Note
from engine.reading.lists import read_scores

MAX_LIST_BYTES = 200 * 10**6


def _receive(site: Site, most_bytes: int) -> Entry:
    """Store the request's body. The workspace clears it after a day, unless data come from it."""
    if reason := site.why_no_uploads():
        abort(Response(reason, 403, mimetype="text/plain"))
    name = request.args.get("name", "The file")[:LONGEST_NAME]
    check_limit(name, request.content_length or 0, most_bytes, "bytes")
    site.require_room(request.content_length or 0)
    entry = Entry(owner=site.visitor(), name=name)
    with site.workspace.sources.add(entry) as folder, (folder / entry.id).open("wb") as file:
        shutil.copyfileobj(request.stream, file, 2**20)
    return entry


def register_uploads(server: Flask, site: Site) -> None:
    workspace = site.workspace

    @server.post("/upload/file")
    def upload_file() -> dict[str, Any]:
        return {"id": _receive(site, MAX_FILE_BYTES).id}

    @server.delete("/upload/list/<id_>")
    def remove_list(id_: str) -> dict[str, Any]:
        if any(id_ in kind.bundled for kind in KINDS.values()):
            raise InputError("That list comes with condnet. Choose one of your own to remove.")
        workspace.lists.remove(id_, site.visitor())
        return {}

    @server.post("/upload/list/<kind>")
    def upload_list(kind: str) -> dict[str, Any]:
        """Answers with the option that the list's menu gains."""
        if kind not in KINDS:
            abort(404)
        file = _receive(site, MAX_LIST_BYTES)
        entry = Entry(owner=file.owner, name=file.name, metadata={"kind": kind})
        notes: list[Note] = []
        read = partial(read_scores, notes=notes) if kind == "scores" else KINDS[kind].read
        try:
            with own_names([file]):
                add_list(workspace, entry, read(uploaded(workspace, file)))
        finally:
            workspace.sources.remove(file.id, file.owner)
        said = [note.text.replace(file.id, file.name) for note in notes]
        return {"option": {"value": entry.id, "label": entry.name}, "notes": said}
