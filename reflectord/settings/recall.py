"""The `[recall]` table."""

from reflectord.settings.base import Section, setting


class RecallSettings(Section):
    """What is handed back to the agent."""

    threshold: float = setting(
        0.05, "How well a learning must fit, from 0 to 1, for `inject`.", project=True, ge=0, le=1
    )
    prompt_threshold: float = setting(
        0.2, "The same for the prompt hook, which nobody asked.", project=True, ge=0, le=1
    )
    per_prompt: int = setting(3, "The most learnings given with one prompt; 0 for none.", project=True, ge=0, le=3)
    # Claude Code shows only a preview past 10,000 characters, and Codex cuts near 2,500 tokens.
    budget: int = setting(
        6000, "The most characters of principles that an agent is given.", project=True, ge=500, le=9000
    )
