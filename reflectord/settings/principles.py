"""The `[principles]` table."""

from reflectord.settings.base import Section, setting


class PrincipleSettings(Section):
    """When a theme becomes a principle."""

    evidence: int = setting(3, "How many outcomes a theme needs.", project=True, ge=2)
    evidence_days: int = setting(90, "They must fall within a span of this many days.", project=True, ge=1, le=36500)
    max_active: int = setting(20, "At this many principles, a merge or an archive is proposed.", project=True, ge=1)
    max_changes: int = setting(5, "The most changes in a week, after the first run.", project=True, ge=0)
    approve: bool = setting(False, "Let every change wait in `reflectord review`.")
