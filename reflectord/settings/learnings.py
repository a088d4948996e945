"""The `[learnings]` table."""

from reflectord.settings.base import Section


class LearningSettings(Section):
    """Learnings and proposals."""
