"""Serve the dashboard until it is interrupted."""

import gc
import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

from waitress.server import create_server

from dashboard.access import Access, is_loopback
from dashboard.components.starting import DEMO_RUN
from dashboard.jobs import tasks
from dashboard.jobs.job import Job
from dashboard.jobs.pool import Pool
from dashboard.limits import Limits
from dashboard.serving.app import create_app
from dashboard.serving.guards import MESSAGE_BYTES
from dashboard.site import Site
from dashboard.startup import start_logging
from dashboard.store.entries import Entry
from dashboard.store.housekeeping import Housekeeper
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from engine.cluster import Cluster
from engine.data.annotation import load_names
from engine.data.limits import MAX_FILE_BYTES
from engine.messages import InputError
from engine.methods import MAIN
from engine.results.storage import DATASET

log = logging.getLogger("condnet")

THREADS = 16
CONNECTIONS = 400
"""A browser holds six. Windows can watch 512 sockets at most."""
OPEN_FILES = 1024
"""For the connections, each thread's caches and the jobs' locks. macOS allows 256 unless asked."""
EVERY_ADDRESS = ("0.0.0.0", "::", "")


def serve(
    root: Path,
    access: Access,
    limits: Limits,
    *,
    ports: Sequence[int],
    scheduler: str | None,
    page: str,
    browser: bool,
) -> None:
    """Listen on the first of `ports` that is free (0 is any), and show `page`."""
    start_logging(verbose=not access.personal)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _allow_open_files()
    if scheduler:
        with Cluster(scheduler) as cluster:
            log.warning("Long jobs go to %s, which has %d threads now", scheduler, cluster.threads)
    if access.password and not is_loopback(access.host) and not access.url.startswith("https:"):
        log.warning("Passwords and data cross the network unencrypted. Use an HTTPS proxy.")
    with _listen(access.host, ports) as listener, _site(root, access, limits, scheduler) as site:
        app = create_app(site).server
        server = create_server(app, sockets=[listener], **_options(access))
        url = f"{_address(access, listener.getsockname()[1])}/{page}"
        if access.personal:
            tokens, link = app.extensions["tokens"], f"{url}{'&' if '?' in page else '?'}token="
            url = link + tokens.lasting
            if browser:
                once = link + tokens.for_one_use()
                Thread(target=webbrowser.open, args=(once,), daemon=True).start()
        print(f"condnet is at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if access.url:
            log.info("Visitors reach it at %s", access.url)
        # A full collection stalls every request, and a network's payload is enough to start one.
        gc.freeze()
        Thread(target=load_names, daemon=True).start()  # While the browser loads its scripts.
        server.run()
    log.info("Stopped")


@contextmanager
def _site(root: Path, access: Access, limits: Limits, scheduler: str | None) -> Iterator[Site]:
    with Workspace(root) as workspace:
        pool = Pool(workspace.root, tasks.WARM_UPS, limits, scheduler)
        housekeeper = Housekeeper(workspace, limits.disk, pool.inputs)
        with closing(pool), housekeeper.on_duty():
            site = Site(workspace, pool, access, housekeeper.require_room)
            pool.resume()
            if not access.personal:
                with suppress(InputError):  # A full workspace must still open, to be cleared.
                    _publish_demo(site)
            yield site


def _publish_demo(site: Site) -> None:
    """Give the visitors of a shared server runs to start from, unless one is published."""
    if any(run.published for run in site.workspace.runs.labels()):
        return
    demo = site.workspace.demo()
    dataset = site.workspace.datasets.folder(demo.id) / DATASET
    entry = Entry(
        owner=ADMINISTRATOR,
        source=demo.id,
        metadata={"data": demo.name},
        shared=True,
        published=True,
        with_samples=True,
    )
    arguments = (dataset, list(MAIN), entry)
    site.require_room(0)
    site.pool.submit(Job(ADMINISTRATOR, DEMO_RUN, tasks.learn_demo, arguments, entry.id))


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < allowed < OPEN_FILES:
            with suppress(ValueError):  # The administrator has set a lower bound.
                resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, most))


def _options(access: Access) -> dict[str, Any]:
    """Waitress's settings. `--url` gives the public address, so no header is trusted for that."""
    options: dict[str, Any] = {
        "threads": THREADS,
        "connection_limit": CONNECTIONS,
        "max_request_body_size": MESSAGE_BYTES if access.public else MAX_FILE_BYTES,
        "url_prefix": access.prefix,
    }
    if access.url:
        # The visitor's address, for the log and for the pause after wrong passwords.
        proxy = "::1" if ":" in access.host else "127.0.0.1"
        options |= {"trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-for"}}
    return options


def _address(access: Access, port: int) -> str:
    host = socket.gethostname() if access.host in EVERY_ADDRESS else access.host
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{access.prefix}"


def _listen(host: str, ports: Sequence[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, ports[0]), family=family)
    except (OSError, OverflowError) as error:
        if ports[1:]:
            return _listen(host, ports[1:])
        raise InputError(f"Cannot listen on {host}, port {ports[0]}: {error}") from None
