"""The guards and the sign-in, on a bare Flask app that opens no socket."""

import io
import socket
from urllib.parse import urlsplit

import pytest
from flask import Flask, g, request

from dashboard.access import PASSWORD_VARIABLE, Access
from dashboard.cli import main
from dashboard.serving import signin
from dashboard.serving.accounts import Accounts
from dashboard.serving.guards import MESSAGE_BYTES, register_guards
from dashboard.serving.signin import register_sign_in

LAB, OWN = "the lab's password", "ana's password"
PROXIED = "https://lab.test/tools/condnet"


def app_of(access, workspace=None):
    app = Flask("dashboard")
    register_guards(app, access)
    if workspace:
        register_sign_in(app, access, Accounts(workspace.root))

    @app.route("/<path:_>", methods=["GET", "POST"])
    def who(_):
        request.get_data()
        return g.get("visitor", "")

    return app


def join(client, name="Ana", password=OWN, lab=LAB, path="/sign-in"):
    return client.post(path, data={"name": name, "password": password, "lab": lab})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8050", "Origin": "http://127.0.0.1:8050"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "other.test"}, 400),
        ({"Host": "localhost.other.test"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_other_sites_and_names_are_refused(headers, status):
    assert app_of(Access()).test_client().get("/network", headers=headers).status_code == status


def test_a_personal_dashboard_knows_its_owner_by_the_link_and_then_by_a_cookie(workspace):
    app = app_of(Access(), workspace)
    owner, other, tokens = app.test_client(), app.test_client(), app.extensions["tokens"]
    for query in ("", "?token=", "?token=wrong", "?token=é"):
        assert other.get(f"/network{query}", follow_redirects=True).text.startswith("guest:")
    assert owner.get(f"/learn?run=abc&token={tokens.lasting}").location == "learn?run=abc"

    restarted = app_of(Access(), workspace)
    same, cookie = restarted.test_client(), owner.get_cookie(app.config["SESSION_COOKIE_NAME"])
    same.set_cookie(cookie.key, cookie.value)
    assert same.get("/x").text == "administrator"
    assert restarted.test_client().get(f"/x?token={tokens.lasting}").text == "administrator"

    Accounts(workspace.root).set_password("administrator", OWN)
    assert same.get("/x").text.startswith("guest:")
    assert app_of(Access(), workspace).extensions["tokens"].lasting != tokens.lasting


def test_the_token_on_the_browsers_command_line_works_once(workspace):
    app = app_of(Access(), workspace)
    link = f"/network?token={app.extensions['tokens'].for_one_use()}"
    first, second = (app.test_client().get(link, follow_redirects=True).text for _ in range(2))
    assert (first, second[:6]) == ("administrator", "guest:")


def test_a_shared_server_takes_no_token(workspace):
    app = app_of(Access(password=LAB), workspace)
    assert app.test_client().get(f"/x?token={app.extensions['tokens'].lasting}").status_code == 401


def test_a_lab_server_answers_to_its_own_names():
    access = Access("0.0.0.0", "https://Lab.test:443/condnet/", LAB)
    assert all(map(access.answers_to, ["lab.test", f"{socket.gethostname()}:8050", "localhost"]))
    assert not any(map(access.answers_to, ["other.test", "192.0.2.1", ""]))
    assert (access.origin, access.prefix) == ("https://lab.test", "/condnet")
    client = app_of(access).test_client()
    assert client.post("/x", headers={"Origin": "https://lab.test"}).status_code == 200
    assert client.post("/x", data=bytes(MESSAGE_BYTES + 1)).status_code == 413


@pytest.mark.parametrize(
    ("words", "password", "reason"),
    [
        (["--host", "0.0.0.0"], None, "needs a password"),
        (["--url", PROXIED], None, "needs a password"),
        ([], "", "at least 8"),
        (["--public"], LAB, "has no password"),
        (["--url", "lab.test"], LAB, "whole address"),
        (["--jobs", "0"], None, "from 1 to"),
    ],
)
def test_unsafe_options_are_refused(words, password, reason, monkeypatch, capsys):
    monkeypatch.setattr(
        "dashboard.serving.server.serve", lambda *_, **__: pytest.fail("It listened.")
    )
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    if password is not None:
        monkeypatch.setenv(PASSWORD_VARIABLE, password)
    assert main(words) == 1
    assert reason in capsys.readouterr().err


def test_a_member_is_the_same_on_another_computer_and_after_a_restart(workspace):
    first = app_of(Access(password=LAB), workspace).test_client()
    assert first.get("/download/table/x.csv").status_code == 401
    door = first.get("/learn?run=abc&genes=A&genes=B").location
    assert join(first, path=door).location == "learn?run=abc&genes=A&genes=B"

    restarted = app_of(Access(password="a new lab password"), workspace)
    same, other = restarted.test_client(), restarted.test_client()
    cookie = first.get_cookie(restarted.config["SESSION_COOKIE_NAME"])
    same.set_cookie(cookie.key, cookie.value)
    onward = join(other, " ANA ", lab=None, path="/sign-in?page=//other.test").location
    assert (same.get("/x").text, other.get("/x").text) == ("ana", "ana")
    assert urlsplit(onward).path == "network"
    first.post("/sign-out")
    assert [client.get("/x").status_code for client in (first, same, other)] == [401, 401, 200]
    assert not any(OWN.encode() in p.read_bytes() for p in workspace.root.glob("accounts/*"))


def test_no_one_takes_anothers_name(workspace, monkeypatch):
    monkeypatch.setattr(signin, "MOST_FAILURES", 2)
    app = app_of(Access(password=LAB), workspace)
    join(app.test_client())
    client = app.test_client()
    for form, reason in [
        ({"password": "another password"}, "is taken"),
        ({"name": "Administrator"}, "is reserved"),
        ({"name": "guest:1"}, "A name has"),
        ({"name": '"><b>'}, "&#34;&gt;&lt;b&gt;"),
        ({"name": "ben", "password": "short"}, "at least 8"),
        ({"name": "ben", "lab": "wrong"}, "password is wrong"),
        ({"password": "wrong", "lab": None}, "password is wrong"),
        ({"lab": None}, "Too many wrong"),
    ]:
        assert reason in join(client, **form).text
        assert client.get("/x").status_code == 401


def test_a_new_password_ends_earlier_sessions(workspace, monkeypatch):
    client = app_of(Access(password=LAB), workspace).test_client()
    join(client)
    monkeypatch.setattr("sys.stdin", io.StringIO("a new password\n"))
    assert main(["account", "Ana", "--workspace", str(workspace.root)]) == 0
    assert client.get("/x").status_code == 401
    join(client, password="a new password", lab=None)
    assert client.get("/x").text == "ana"


def test_the_cookie_keeps_to_the_proxys_scheme_and_path(workspace):
    client = app_of(Access(url=PROXIED, password=LAB), workspace).test_client()
    attributes = set(join(client).headers["Set-Cookie"].split("; "))
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/tools/condnet"} <= attributes


def test_a_public_demo_tells_guests_apart_and_takes_no_members(workspace):
    app = app_of(Access(public=True), workspace)
    one, other = app.test_client(), app.test_client()
    assert one.get("/network").text == one.get("/x").text != other.get("/network").text
    assert join(one, lab="").status_code == 403
