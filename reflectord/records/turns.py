"""What a person typed."""

from datetime import datetime

from reflectord.records.base import Value


class Turn(Value, frozen=True, kw_only=True):
    """One thing a person typed, and what the agent had just said and done. All its text is already redacted."""

    key: str  # The same for every copy of this turn: forks, exports, second readings.
    session: str
    agent: str  # "claude-code", "codex", ...
    timestamp: datetime  # In UTC. Without turn times, the conversation's start plus the turn's position.
    text: str
    cwd: str = ""
    task: str = ""  # The start of the request that the agent was working on; empty for a conversation's first turn.
    previous: str = ""  # The end of the agent's last words.
    commands: tuple[str, ...] = ()  # The last few that the agent ran since the turn before.
    files: tuple[str, ...] = ()  # The last few that it edited since then.
    rejected: bool = False  # The person had just refused a tool call.
    interrupted: bool = False  # The person had just stopped the agent.
    failed: bool = False  # The agent's last tool call had failed.
    channel: str | None = None  # Slack, Telegram and the like, for agents that have channels.
