"""What one running dashboard shares between its requests."""

from dataclasses import dataclass

from dashboard.jobs.pool import Pool
from dashboard.workspace import ADMINISTRATOR, Workspace


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    pool: Pool

    def visitor(self) -> str:
        """Who is making the current request."""
        return ADMINISTRATOR
