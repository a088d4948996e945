"""The `[sources]` table."""

from reflectord.settings.base import Section


class SourceSettings(Section):
    """Which transcripts are read."""
