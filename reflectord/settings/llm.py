"""The `[llm]` table."""

from reflectord.settings.base import Section, setting


class LlmSettings(Section):
    """The language model."""

    engine: str = setting("auto", "Which model to ask.")
