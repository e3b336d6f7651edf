"""What every request must pass, before anyone asks who sent it."""

import logging
from typing import NoReturn

from flask import Flask, Response, abort, request

from dashboard.access import Access

log = logging.getLogger("condnet")

HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # A shared run's link is its key.
}
MESSAGE_BYTES = 16 * 2**20
"""Of any request but an upload."""


def register_guards(server: Flask, access: Access) -> None:
    @server.before_request
    def guard() -> None:
        if not access.answers_to(request.headers.get("Host", "")):
            _refuse(400, "This server does not answer to that name. Start it with --url ADDRESS.")
        if _from_another_site(access):
            _refuse(403, "Requests from other sites are refused. Behind a proxy, give --url.")
        if not request.path.startswith("/upload/"):
            request.max_content_length = MESSAGE_BYTES

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        if not request.path.startswith(("/assets/", "/_dash-component-suites/")):
            response.headers["Cache-Control"] = "no-store"
        return response


def _from_another_site(access: Access) -> bool:
    """Another site may link here, and do nothing else."""
    if (origin := request.headers.get("Origin")) is not None:
        same = origin.partition("://")[2].lower() == request.headers["Host"].lower()
        return not same and not (access.url and origin == access.origin)
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    followed_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return foreign and not followed_link


def _refuse(status: int, message: str) -> NoReturn:
    sender = {name: request.headers.get(name) for name in ("Host", "Origin")}
    log.warning("Refused %r from %s %s: %s", request.path, request.remote_addr, sender, message)
    abort(Response(message, status, mimetype="text/plain"))
