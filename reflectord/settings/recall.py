"""The `[recall]` table."""

from reflectord.settings.base import Section


class RecallSettings(Section):
    """What is handed back to the agent."""
