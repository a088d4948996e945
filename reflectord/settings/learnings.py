"""The `[learnings]` table."""

import re

from pydantic import field_validator

from reflectord.records.learnings import Confidence
from reflectord.settings.base import Section, setting

CATEGORIES = (
    "component-usage", "api-patterns", "testing", "deployment", "security", "database", "naming", "architecture",
    "general",
)  # fmt: skip


class LearningSettings(Section):
    """Learnings and proposals."""

    auto: bool = setting(False, "Save learnings at or above `confidence` without asking. See `reflectord auto`.")
    confidence: Confidence = setting("medium", "The least that `reflect` keeps: high, medium or low.", project=True)
    max_per_session: int = setting(10, "The most learnings from one conversation.", project=True, ge=1)
    retention_days: int = setting(
        90, "A proposal expires this long after it last came up.", project=True, ge=1, le=36500
    )
    categories: tuple[str, ...] = setting(CATEGORIES, "Each gets a file in learnings/.", project=True)
    category_words: dict[str, list[str]] = setting(
        {}, 'More words that select a category, such as { billing = ["invoice", "refund"] }.', project=True
    )
    skill_memory: bool = setting(True, "Keep a block in the MEMORY.md of each installed skill that has learnings.")

    @field_validator("categories", "category_words")
    @classmethod
    def _file_names(cls, names: tuple[str, ...] | dict[str, list[str]]) -> object:
        for name in names:
            if not re.fullmatch(r"[^\W_][\w-]{0,63}", name):
                raise ValueError(f"{name!r} cannot name a category; use letters, digits and hyphens")
        return names
