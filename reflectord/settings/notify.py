"""The `[notify]` table."""

from reflectord.settings.base import Section


class NotifySettings(Section):
    """Where the weekly summary is announced."""
