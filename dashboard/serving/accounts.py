"""The members of a lab server. Their work is kept under their name, whatever browser they use."""

import re
import secrets
import time
import unicodedata
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from filelock import FileLock
from werkzeug.security import check_password_hash, generate_password_hash

from dashboard.access import check_password
from engine.execution import fingerprint
from engine.files import replace_file
from engine.messages import InputError

SESSION = timedelta(days=90)


def account_name(typed: str) -> str:
    """Letter case and spacing do not tell names apart."""
    name = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    if not re.fullmatch(r"\w[\w .'@-]{0,63}", name):
        raise InputError("A name has up to 64 letters, digits, spaces and . ' @ - signs.")
    return name


class Accounts:
    """A file for each member, which holds the scrypt hash of their password.

    A session lasts while an empty file is named after it, so a full disk keeps no one in or out.
    """

    def __init__(self, root: Path) -> None:
        self._folder = root / "accounts"
        self._lock = FileLock(self._folder / ".lock")

    def secret_key(self) -> str:
        """What signs the cookies. It is kept, so that a restart signs no one out."""
        path = self._folder / "secret"
        with self._lock:
            if not path.exists() or not path.read_bytes():
                replace_file(path, secrets.token_hex(32).encode())
        return path.read_text()

    def join(self, name: str, password: str) -> None:
        with self._lock:
            if self._hash(name):
                raise InputError("That name is taken. Sign in, or choose another.")
            self.set_password(name, password)

    def set_password(self, name: str, password: str) -> None:
        check_password(password)
        replace_file(self._path(name), generate_password_hash(password).encode())

    def verify(self, name: str, password: str) -> bool:
        return bool(stored := self._hash(name)) and check_password_hash(stored, password)

    def token(self, name: str) -> str:
        """What a link carries in place of a password. A new password changes it."""
        return fingerprint(self.secret_key(), name, self._hash(name))

    def open_session(self, name: str) -> str:
        """Returns the key that the member's cookie holds."""
        for path in self._folder.glob("*.session"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - SESSION.total_seconds():
                    path.unlink()
        key = secrets.token_hex(16)
        self.session(name, key).touch()
        return key

    def session(self, name: str, key: str) -> Path:
        """The session's file. A new password ends all of a member's, since their names change."""
        return self._folder / f"{fingerprint(name, key, self._hash(name))}.session"

    def _hash(self, name: str) -> str:
        try:
            return self._path(name).read_text()
        except FileNotFoundError:
            return ""

    def _path(self, name: str) -> Path:
        return self._folder / fingerprint(name)
