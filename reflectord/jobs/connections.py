"""Which agents the principles reach, and keeping the blocks that carry them current."""

from datetime import datetime

from reflectord.jobs.run import Run
from reflectord.store.connections import connections
from reflectord.store.workspace import Workspace


def connected(workspace: Workspace) -> list[str]:
    """The agents that principles reach by any channel."""
    return sorted(connected_since(workspace))


def connected_since(workspace: Workspace) -> dict[str, datetime | None]:
    """The same, each with the time from which they have, where that is known."""
    return {agent: connection.since for agent, connection in connections(workspace).items()}


def refresh_blocks(run: Run) -> None:
    """Rewrite the inline blocks that `connect` made."""
