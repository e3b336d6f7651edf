"""Serve the dashboard until it is interrupted."""

import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from threading import Thread

from waitress.server import create_server

from dashboard.app import create_app
from dashboard.jobs.pool import Pool
from dashboard.jobs.tasks import WARM_UPS
from dashboard.site import Site
from dashboard.workspace import Workspace
from engine.data.limits import MAX_FILE_BYTES
from engine.messages import InputError

THREADS = 16


def serve(root: Path, host: str, ports: Sequence[int], page: str, *, browser: bool) -> None:
    """Listen on the first of `ports` that is free (0 is any), and show `page`."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listen(host, ports) as listener, Workspace(root) as workspace:
        pool = Pool(workspace.root, WARM_UPS)
        try:
            app = create_app(Site(workspace, pool))
            server = create_server(
                app.server,
                sockets=[listener],
                threads=THREADS,
                max_request_body_size=MAX_FILE_BYTES,
            )
            url = (
                f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/{page}"
            )
            print(f"condnet is at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
            if browser:
                Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            server.run()
        finally:
            pool.close()


def _listen(host: str, ports: Sequence[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, ports[0]), family=family)
    except (OSError, OverflowError) as error:
        if ports[1:]:
            return _listen(host, ports[1:])
        raise InputError(f"Cannot listen on {host}, port {ports[0]}: {error}") from None
