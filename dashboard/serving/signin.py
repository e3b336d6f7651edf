"""Tell the visitors of a shared server apart: members by their account, and guests by a cookie."""

import logging
from datetime import timedelta
from hmac import compare_digest
from threading import Lock
from urllib.parse import urlencode

from cachetools import TTLCache
from flask import Flask, Response, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from dashboard.pages import FIRST_PAGE, PAGES
from dashboard.serving.access import Access
from dashboard.serving.accounts import Accounts, account_name
from dashboard.site import GUEST
from dashboard.store.shelf import new_id
from dashboard.store.workspace import ADMINISTRATOR
from engine.execution import fingerprint
from engine.messages import InputError

log = logging.getLogger("condnet")

SESSION = timedelta(days=90)
MOST_FAILURES = 10
PAUSE_MINUTES = 5
OPEN_PATHS = ("/sign-in", "/health", "/assets/")


class Doorkeeper:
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
    doorkeeper = Doorkeeper(access, accounts)

    @server.before_request
    def identify() -> ResponseReturnValue | None:
        if request.path.startswith(OPEN_PATHS):
            return None
        page = request.path.strip("/") or FIRST_PAGE
        if "member" in session and session.get("stamp") == accounts.stamp(session["member"]):
            g.visitor = session["member"]
        elif access.public:
            g.visitor = session.setdefault("guest", f"{GUEST}{new_id()}")
        elif page in PAGES:
            query = request.query_string.decode(errors="replace")
            return redirect(f"{request.script_root}/sign-in?{query}&page={page}")
        else:
            return Response("Sign in first.", 401, mimetype="text/plain")
        if page in PAGES:
            session.permanent = True  # Each visit renews the cookie.
        return None

    @server.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        """The query is that of the page to go on to."""
        form, problem = request.form, ""
        if request.method == "POST":
            try:
                name = account_name(form["name"])
                doorkeeper.admit(str(request.remote_addr), name, form["password"], form.get("lab"))
            except InputError as error:
                problem = str(error)
            else:
                session.update(member=name, stamp=accounts.stamp(name))
                session.permanent = True
                return redirect(_wanted(), 303)
        shown = render_template("sign_in.html", form=form, problem=problem, lab=not access.public)
        return shown, 403 if problem else 200

    @server.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        session.clear()
        return redirect("./", 303)


def _wanted() -> str:
    query = request.args.to_dict(flat=False)
    page = query.pop("page", [""])[-1]
    return f"{page if page in PAGES else FIRST_PAGE}?{urlencode(query, doseq=True)}"
