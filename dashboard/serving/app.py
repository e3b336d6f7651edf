"""Put the Dash app together."""

import mimetypes

from dash import ClientsideFunction, Dash, Input, _dash_renderer

from dashboard.components.actions import register_actions
from dashboard.components.controls import register_controls
from dashboard.components.follower import ThreadedManager, register_follower
from dashboard.components.panels import register_panels
from dashboard.pages.shell import shell
from dashboard.serving.accounts import Accounts
from dashboard.serving.guards import register_guards
from dashboard.serving.routes import register_routes
from dashboard.serving.signin import register_sign_in
from dashboard.serving.uploads import register_uploads
from dashboard.site import Site
from engine.bundled import ASSETS

REACT_VERSION = "19.2.4"
"""Mantine 3 needs React 19, and Dash loads 18 unless told."""

TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Windows' registry may call these plain text, and a browser then refuses them."""


def create_app(site: Site) -> Dash:
    for ending, kind in TYPES.items():
        mimetypes.add_type(kind, ending)
    _dash_renderer._set_react_version(REACT_VERSION)
    manager = ThreadedManager(site.workspace.root / "cache" / "callbacks", site.visitor)
    app = Dash(
        "dashboard",
        title="condnet",
        update_title="",
        assets_folder=str(ASSETS),
        requests_pathname_prefix=f"{site.access.prefix}/",
        suppress_callback_exceptions=True,
        background_callback_manager=manager,
    )
    app.layout = shell()
    register_guards(app.server, site.access)
    register_sign_in(app.server, site.access, Accounts(site.workspace.root))
    register_panels(app, site)
    register_actions(app, site)
    register_controls(app)
    register_follower(app, site, manager)
    register_routes(app.server, site)
    register_uploads(app.server, site)
    app.clientside_callback(ClientsideFunction("condnet", "boot"), Input("boot", "data"))
    return app
