"""Tell visitors apart: an owner by their link, members by their account, and guests by a cookie."""

import logging
import os
import secrets
from contextlib import suppress
from hmac import compare_digest
from pathlib import Path
from threading import Lock
from urllib.parse import urlencode

from cachetools import TTLCache
from flask import Flask, Response, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from dashboard.access import Access
from dashboard.limits import GUEST
from dashboard.pages import FIRST_PAGE, PAGES
from dashboard.serving.accounts import SESSION, Accounts, account_name
from dashboard.store.entries import new_id
from dashboard.store.workspace import ADMINISTRATOR
from engine.execution import fingerprint
from engine.messages import InputError

log = logging.getLogger("condnet")

MOST_FAILURES = 10
PAUSE_MINUTES = 5
OPEN_PATHS = ("/sign-in", "/health", "/assets/")


class LoginThrottle:
    """Checks passwords one at a time, and makes an address wait after too many wrong ones."""

    def __init__(self, access: Access, accounts: Accounts) -> None:
        self._access, self._accounts = access, accounts
        self._failures: TTLCache[str, int] = TTLCache(10_000, 60 * PAUSE_MINUTES)
        self._lock = Lock()

    def admit(self, address: str, name: str, password: str, lab_password: str | None) -> None:
        """With the lab's password, the account is a new one."""
        with self._lock:
            if self._failures.get(address, 0) >= MOST_FAILURES:
                raise InputError(f"Too many wrong passwords. Try again in {PAUSE_MINUTES} minutes.")
            if lab_password is None:
                right, wrong = self._accounts.verify(name, password), "The name or the password"
            else:
                right, wrong = self._is_labs(lab_password), "The lab's password"
            if not right:
                self._failures[address] = self._failures.get(address, 0) + 1
                log.warning("A wrong password for %r from %s", name, address)
                raise InputError(f"{wrong} is wrong.")
            if lab_password is not None:
                if name == ADMINISTRATOR:
                    raise InputError("That name is reserved. Choose another.")
                self._accounts.join(name, password)
        log.info("%s signed in from %s", name, address)

    def _is_labs(self, typed: str) -> bool:
        password = self._access.password
        return password is not None and compare_digest(typed.encode(), password.encode())


class Tokens:
    """What makes a visitor the owner of a personal dashboard.

    The `lasting` token is printed. The browser is started with another, which works once, since
    every account on the computer can read a program's command line.
    """

    def __init__(self, accounts: Accounts) -> None:
        self.lasting = accounts.token(ADMINISTRATOR)
        self._unused: dict[str, bool] = {}

    def for_one_use(self) -> str:
        self._unused[token := secrets.token_hex(16)] = True
        return token

    def accept(self, token: str) -> bool:
        return compare_digest(token.encode(), self.lasting.encode()) or self._unused.pop(
            token, False
        )


def register_sign_in(server: Flask, access: Access, accounts: Accounts) -> None:
    server.secret_key = accounts.secret_key()
    server.config.update(
        # Cookies ignore ports, so two servers on one machine need a name each.
        SESSION_COOKIE_NAME=f"condnet-{fingerprint(server.secret_key)[:8]}",
        SESSION_COOKIE_PATH=access.prefix or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=access.origin.startswith("https:"),
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION,
    )
    throttle = LoginThrottle(access, accounts)
    tokens = server.extensions["tokens"] = Tokens(accounts)

    def begin(name: str) -> None:
        end()
        session.update(member=name, key=accounts.open_session(name))
        session.permanent = True

    def end() -> None:
        """On the server too, since a copy of the cookie may be anywhere."""
        own_file().unlink(missing_ok=True)
        session.clear()

    def own_file() -> Path:
        return accounts.session(session.get("member", ""), session.get("key", ""))

    @server.before_request
    def identify() -> ResponseReturnValue | None:
        if request.path.startswith(OPEN_PATHS):
            return None
        page = request.path.strip("/") or FIRST_PAGE
        if access.personal and tokens.accept(request.args.get("token", "")):
            g.visitor = ADMINISTRATOR
            if page in PAGES and not (session.get("member") == g.visitor and own_file().exists()):
                begin(g.visitor)
        elif own_file().exists():
            g.visitor = session["member"]
        elif access.password is None:
            g.visitor = session.setdefault("guest", f"{GUEST}{new_id()}")
        elif page in PAGES:
            return redirect(f"{request.script_root}/sign-in?{_query()}&page={page}")
        else:
            return Response("Sign in first.", 401, mimetype="text/plain")
        if page not in PAGES:
            return None
        session.permanent = True  # Each visit renews the session.
        with suppress(FileNotFoundError):
            os.utime(own_file())
        return redirect(f"{page}?{_query()}") if "token" in request.args else None

    if access.personal:
        return

    @server.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        """The query is that of the page to go on to."""
        form, problem = request.form, ""
        if request.method == "POST":
            try:
                name = account_name(form["name"])
                throttle.admit(str(request.remote_addr), name, form["password"], form.get("lab"))
            except InputError as error:
                problem = str(error)
            else:
                begin(name)
                page = request.args.to_dict(flat=False).get("page", [""])[-1]
                return redirect(f"{page if page in PAGES else FIRST_PAGE}?{_query()}", 303)
        shown = render_template("sign_in.html", form=form, problem=problem, lab=not access.public)
        return shown, 403 if problem else 200

    @server.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        end()
        return redirect("./", 303)


def _query() -> str:
    """The view that was asked for. A token must not stay in the address, where links are copied."""
    pairs = request.args.items(multi=True)
    return urlencode([(key, value) for key, value in pairs if key not in ("page", "token")])
