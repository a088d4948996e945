"""The `[git]` table."""

from reflectord.settings.base import Section


class GitSettings(Section):
    """Committing what the jobs wrote."""
