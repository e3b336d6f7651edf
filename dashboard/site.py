"""What one running dashboard shares between its requests."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flask import g

from dashboard.jobs.pool import Pool
from dashboard.serving.access import Access
from dashboard.store.workspace import ADMINISTRATOR, Workspace

GUEST = "guest:"
"""How the names of a public demo's visitors begin. No member's name holds a colon."""


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    pool: Pool
    access: Access = field(default_factory=Access)
    require_room: Callable[[int], None] = lambda _: None
    """Refuses if the disk has no room for so many more bytes."""

    def visitor(self) -> str:
        """Who is making the current request."""
        return ADMINISTRATOR if self.access.personal else g.visitor
