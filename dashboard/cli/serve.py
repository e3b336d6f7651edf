"""Learn and explore one gene network per condition. With no command, start the dashboard."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from platformdirs import user_data_path

DEFAULT_PORT = 8050


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (%(default)s)"
    )
    parser.add_argument("--port", type=int, help=f"the port ({DEFAULT_PORT}, or any free one)")
    parser.add_argument(
        "--workspace",
        type=Path,
        metavar="DIR",
        default=user_data_path("condnet", appauthor=False),
        help="where runs are kept (%(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: Namespace, page: str = "") -> None:
    from dashboard.server import serve

    ports = [DEFAULT_PORT, 0] if arguments.port is None else [arguments.port]
    serve(arguments.workspace, arguments.host, ports, page, browser=not arguments.no_browser)
