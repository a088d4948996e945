"""The `[retro]` table."""

from reflectord.settings.base import Section


class RetroSettings(Section):
    """The git retro."""
