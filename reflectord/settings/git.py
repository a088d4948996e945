"""The `[git]` table."""

from reflectord.settings.base import Section, setting


class GitSettings(Section):
    """Committing what the jobs wrote."""

    commit: bool = setting(False, "Commit reflectord's own files after a run. What you have staged is left alone.")
    push: bool = setting(False, "Push those commits too, unless commits of your own would go with them.")
