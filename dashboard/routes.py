"""What the server answers beside Dash's own requests."""

from threading import Lock
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from dashboard.components.panels import PANELS, TABLE
from dashboard.components.tables import downloadable
from dashboard.jobs.runs import start_run
from dashboard.pages import FIRST_PAGE, PAGES
from dashboard.site import Site
from dashboard.view import View, Waiting
from engine.messages import InputError
from engine.methods import METHODS

SUBJECTS = {"run", "data", "job"}


def register_routes(server: Flask, site: Site) -> None:
    landing = Lock()

    @server.before_request
    def land() -> AnyResponse | None:
        """Send a visit that names nothing to the latest run. With none, learn the demo."""
        page = request.path.strip("/") or FIRST_PAGE
        if page not in PAGES or SUBJECTS & request.args.keys():
            return None
        with landing:
            query = request.args.to_dict(flat=False) | _latest(site)
        return redirect(f"{page}?{urlencode(query, doseq=True)}")

    @server.get("/download/table/<name>.<suffix>")
    def download_table(name: str, suffix: str) -> Response:
        from engine.results import tables

        writers = {"csv": tables.to_csv, "xlsx": tables.to_excel}
        if name not in PANELS or PANELS[name].kind is not TABLE or suffix not in writers:
            abort(404)
        frame = PANELS[name].draw(View(site, request.args.to_dict(flat=False)))
        return Response(writers[suffix](downloadable(frame)), mimetype="application/octet-stream")

    @server.errorhandler(InputError)
    def refuse(error: InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @server.errorhandler(Waiting)
    def wait(_: Waiting) -> Response:
        return Response(
            "This is still being computed. Try again in a moment.", 503, mimetype="text/plain"
        )


def _latest(site: Site) -> dict[str, str]:
    view = View(site, {"data": [site.workspace.demo().id]})
    jobs = [job.id for job in site.pool.active(view.visitor) if not (job.background or job.slot)]
    followed = {"job": jobs[-1]} if jobs else {}
    if kept := [run for run in view.runs if not run.draft]:
        return {"run": max(kept, key=lambda run: run.created).id} | followed
    parameters = METHODS["shine"].parameters()
    return {"data": view.data.id} | (
        followed or start_run(view, "shine", parameters, name="Breast cancer subtypes (SHINE)")
    )
