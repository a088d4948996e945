"""Notes that are recalled when they are relevant: `learnings.jsonl`."""

from datetime import datetime
from typing import Literal

from reflectord.records.base import Record, Value

Kind = Literal["pattern", "pitfall", "preference", "discovery"]
Confidence = Literal["high", "medium", "low"]
RANK: dict[Confidence, int] = {"low": 0, "medium": 1, "high": 2}


class ApplyWhen(Value, frozen=True, kw_only=True):
    task_types: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


class Sighting(Value, frozen=True, kw_only=True):
    """One occasion on which a learning was stated. An origin counts once a day."""

    origin: str  # A conversation, a logged outcome, a command or an import.
    timestamp: datetime


class Learning(Record, frozen=True, kw_only=True):
    kind: Kind = "discovery"
    confidence: Confidence = "medium"
    context: str = ""  # The problem or circumstance.
    learning: str
    action: str = ""
    apply_when: ApplyWhen = ApplyWhen()
    category: str = "general"
    skill: str | None = None
    status: str = "active"
    source: str = ""  # add | reflect | daily | capture | review | agent | theme | import:<tool>
    trigger: str = ""  # The kind of struggle, for a captured one.
    old_id: str = ""  # The id that a predecessor gave it.
    aliases: tuple[str, ...] = ()  # The old ids of the duplicates that were merged into it.
    task: str = ""  # What was being attempted, for a captured one, whose `context` is the root cause.
    seen: tuple[Sighting, ...] = ()  # Oldest first.
    undated: bool = False  # Its source had no usable date, so `timestamp` is a guess.
    kept: datetime | None = None  # When the user last vouched for it.
    by_model: bool = False  # A model worded it.
    promoted: str = ""  # The instruction file that carries it.

    @property
    def shown_id(self) -> str:
        return self.old_id or self.id

    @property
    def type(self) -> str:
        """As Taku spells it: `pitfall/high`."""
        return f"{self.kind}/{self.confidence}"
