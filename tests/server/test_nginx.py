"""A lab server behind nginx, with the manual's configuration."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from engine import bundled
from tests.driver import CHECKOUT, PATIENCE, Server
from tests.visitor import Visitor

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d;
    scgi_temp_path e;
    server {{ listen 127.0.0.1:{port}; {documented} }}
}}
"""


@pytest.fixture
def proxied(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/condnet"
    (password := tmp_path / "password").write_text("the lab's password\n")
    manual = (CHECKOUT / "docs/deployment.md").read_text(encoding="utf-8")
    with Server(tmp_path / "workspace", "--password-file", password, "--url", url) as server:
        documented = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        documented = documented.replace(":8050", f":{server.port}")
        (file := tmp_path / "nginx.conf").write_text(
            CONFIGURATION.format(port=port, documented=documented)
        )
        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", file, "-e", "stderr"]) as nginx:
            deadline = time.monotonic() + PATIENCE
            while nginx.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield url
            nginx.terminate()


@pytest.mark.skipif(not NGINX, reason="This needs nginx.")
def test_sign_in_long_links_uploads_and_pages_pass_through(proxied):
    visitor, genes = Visitor(proxied), [f"GENE{number}" for number in range(2000)]
    stranger = visitor.request("GET", "network", params={"genes": genes}, allow_redirects=False)
    assert stranger.headers["Location"].startswith("/condnet/sign-in")
    visitor.sign_in("ana", lab="the lab's password")
    assert "<title>condnet" in visitor.request("GET", "network", params={"genes": genes}).text
    matrix = bundled.DEMO_EXPRESSION.read_bytes() * 2
    sent = visitor.request("POST", "upload/file", params={"name": "x.tsv.gz"}, data=matrix)
    assert len(matrix) > 2**20
    assert sent.json()["id"]
    assert visitor.reload().open("data").answers["data-loading-loader"]["state"] == "ready"
