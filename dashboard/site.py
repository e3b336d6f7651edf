"""What one running dashboard shares between its requests."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flask import g

from dashboard.access import Access
from dashboard.jobs.pool import Pool
from dashboard.limits import GUEST
from dashboard.store.workspace import Workspace


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    pool: Pool
    access: Access = field(default_factory=Access)
    require_room: Callable[[int], None] = lambda _: None
    """Refuses if the disk has no room for so many more bytes."""

    def visitor(self) -> str:
        """Who is making the current request."""
        return g.visitor

    def why_no_uploads(self) -> str:
        """Nothing, if the visitor may upload."""
        if self.access.public:
            return "This public demo takes no uploads. Install condnet to use your own data."
        return "Guests cannot upload." if self.visitor().startswith(GUEST) else ""
