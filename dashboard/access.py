"""Who may reach a server, and under which names. Light to import."""

import ipaddress
import socket
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

import psutil

from engine.messages import InputError

PASSWORD_VARIABLE = "CONDNET_PASSWORD"
SHORTEST_PASSWORD = 8


@dataclass(frozen=True)
class Access:
    """A server is personal, a lab's (it has a `password`), or a `public` demo.

    It listens on `host`. `url` is its address as visitors see it, if that is a proxy's or an alias.
    """

    host: str = "127.0.0.1"
    url: str = ""
    password: str | None = field(default=None, repr=False)
    public: bool = False

    def __post_init__(self) -> None:
        if self.personal and (self.url or not is_loopback(self.host)):
            raise InputError(
                "Others could reach this server, so it needs a password: set "
                f"{PASSWORD_VARIABLE}, or give --password-file. Or give --public, for a demo "
                "that takes no uploads."
            )
        if self.password is not None:
            check_password(self.password)
            if self.public:
                raise InputError(
                    f"A public demo has no password. Drop --public, or {PASSWORD_VARIABLE} and "
                    "--password-file."
                )
        if self.url and not (self.origin.startswith(("http://", "https://")) and _name(self.url)):
            raise InputError("--url must be a whole address, such as https://example.org/condnet.")

    @property
    def personal(self) -> bool:
        return self.password is None and not self.public

    @property
    def prefix(self) -> str:
        """The path that the server is under: '' or '/condnet', say."""
        return urlsplit(self.url).path.rstrip("/")

    @property
    def origin(self) -> str:
        """The origin of `url`, as browsers write it."""
        scheme, _, rest = self.url.lower().partition("://")
        usual_port = ":443" if scheme == "https" else ":80"
        return f"{scheme}://{rest.partition('/')[0].removesuffix(usual_port)}"

    def answers_to(self, host: str) -> bool:
        """Whether a request's Host is ours. Any other name may be a web page's, pointed here."""
        name = _name(f"//{host}")
        return is_loopback(name) or (bool(name) and name in self._names)

    @cached_property
    def _names(self) -> set[str]:
        names = {_name(self.url)}
        if not is_loopback(self.host):
            machine = socket.gethostname()
            names |= {self.host, machine, f"{machine}.local"}
            names |= {own.address for card in psutil.net_if_addrs().values() for own in card}
        return {name.lower() for name in names}


def check_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"A password needs at least {SHORTEST_PASSWORD} characters.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
