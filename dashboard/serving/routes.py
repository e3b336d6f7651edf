"""What the server answers beside Dash's own requests."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request, send_file
from werkzeug.utils import secure_filename
from werkzeug.wrappers import Response as AnyResponse

from dashboard.components.panels import PANELS, TABLE
from dashboard.components.starting import REST_OF_DEMO, start_demo
from dashboard.components.tables import downloadable
from dashboard.exports.formats import FORMATS, export
from dashboard.jobs.analyses import Waiting
from dashboard.limits import DISK_IS_FULL
from dashboard.lookups.cohorts import chosen_cohort, replicated
from dashboard.pages import FIRST_PAGE, PAGES
from dashboard.site import Site
from dashboard.store.entries import DEMO
from dashboard.store.housekeeping import RESERVE_BYTES
from dashboard.view import View
from engine import RunSummary, __version__, summarise_replication, summarise_run
from engine.files import disk_is_full
from engine.messages import InputError

SUBJECTS = {"run", "data", "job"}


def register_routes(server: Flask, site: Site) -> None:
    @server.before_request
    def land() -> AnyResponse | None:
        """Send a visit that names nothing to the latest run. With none, learn the demo."""
        page = request.path.strip("/") or FIRST_PAGE
        if page not in PAGES or SUBJECTS & request.args.keys():
            return None
        query = request.args.to_dict(flat=False) | _latest(site)
        return redirect(f"{request.script_root}/{page}?{urlencode(query, doseq=True)}")

    @server.get("/health")
    def health() -> tuple[dict[str, object], int]:
        """Open to all, so it holds counts alone."""
        report: dict[str, object] = {"status": "ok", "version": __version__, **site.pool.health()}
        if not report["workers"]:
            return report | {"status": "no workers"}, 503
        if shutil.disk_usage(site.workspace.root).free < RESERVE_BYTES:
            return report | {"status": "disk full"}, 503
        return report, 200

    @server.get("/download/table/<name>.<suffix>")
    def download_table(name: str, suffix: str) -> Response:
        from engine.results import tables

        writers = {"csv": tables.to_csv, "xlsx": tables.to_excel}
        if name not in PANELS or PANELS[name].kind is not TABLE or suffix not in writers:
            abort(404)
        frame = PANELS[name].draw(View(site, request.args.to_dict(flat=False)))
        try:
            filters, order = json.loads(request.args.get("grid", "[{}, []]"))
            frame = downloadable(frame, filters, order)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError("That filter does not fit this table.") from None
        return Response(writers[suffix](frame), mimetype="application/octet-stream")

    @server.get("/download/run/<name>")
    def download_run(name: str) -> Response:
        if name not in FORMATS:
            abort(404)
        view = View(site, request.args.to_dict(flat=False))
        network = view.state.network if view.state.network in view.result.networks else None
        findings, samples = (
            _findings(view) if name == "report" else None,
            view.state.samples == "yes",
        )
        content = export(view.result, name, network, with_samples=samples, findings=findings)
        words = [
            view.run.name or view.result.method,
            None if FORMATS[name].whole_run else network,
            None if view.cut == view.learned.edge_rule[1] else f"cut {view.cut:g}",
            name,
        ]
        stem = secure_filename("-".join(filter(None, words)))
        return send_file(
            BytesIO(content), "application/octet-stream", True, stem + FORMATS[name].suffix
        )

    @server.errorhandler(InputError)
    def refuse(error: InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @server.errorhandler(OSError)
    def out_of_space(error: OSError) -> Response:
        if not disk_is_full(error):
            raise error
        return Response(DISK_IS_FULL, 507, mimetype="text/plain")

    @server.errorhandler(Waiting)
    def wait(_: Waiting) -> Response:
        return Response(
            "This is still being computed. Try again in a moment.", 503, mimetype="text/plain"
        )


def _findings(view: View) -> RunSummary:
    """A download cannot ask again as a panel does, so it waits for the worker."""
    while True:
        with suppress(Waiting):
            checked = replicated(view, summarise_replication) if chosen_cohort(view) else None
            return replace(view.analysis(summarise_run), replication=checked)


def _latest(site: Site) -> dict[str, str]:
    view = View(site, {"data": [DEMO]})
    active = site.pool.active(view.visitor)
    jobs = [job.id for job in active if job.kind == "run" and job.title != REST_OF_DEMO]
    followed = {"job": jobs[-1]} if jobs else {}
    if kept := [run for run in view.runs if not run.draft]:
        latest = max(kept, key=lambda run: (run.owner == view.visitor, run.created))
        return {"run": latest.id} | followed
    site.workspace.demo()
    if not followed:
        with suppress(InputError):  # With no room for the job, the page still opens.
            followed = start_demo(view)
    return {"data": DEMO} | followed
