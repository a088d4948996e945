"""Whether a principle helped."""

from datetime import datetime
from typing import Literal

from reflectord.records.base import Value

Verdict = Literal["helping", "not_helping", "too_early", "dormant"]


class Occasion(Value, frozen=True, kw_only=True):
    """One conversation, on one day, in which a principle's subject came up."""

    timestamp: datetime
    corrected: bool  # The user corrected the agent on it, or reminded it.
    session: str = ""
    agent: str = ""


class Rate(Value, frozen=True, kw_only=True):
    corrected: int
    conversations: int


class Effect(Value, frozen=True, kw_only=True, omit_defaults=False):
    verdict: Verdict
    summary: str  # "corrected in 6 of 20 conversations before, 1 of 25 since"
    before: Rate
    since: Rate
    start: datetime | None = None  # The adoption, or the last rewording.
    ratio: float | None = None  # The rate since, over the rate before.
    interval: tuple[float, float] | None = None  # The ratio's 80% interval.
    needed: int | None = None  # About how many more relevant conversations a verdict takes.
    ignored_by: tuple[str, ...] = ()  # When it is not helping: the agents that had it, and those that do not.
    unreached: tuple[str, ...] = ()
    advice: str = ""
    tokens: int = 0  # What the principle costs in every conversation.

    def change(self) -> str:
        if self.ratio is None or self.interval is None:
            return ""
        return f"{self.ratio:.0%} of the earlier rate (80% interval: {self.interval[0]:.0%} to {self.interval[1]:.0%})."
