"""Notes that are recalled when they are relevant: `learnings.jsonl`."""

from typing import Literal

from reflectord.records.base import Record, Value

Kind = Literal["pattern", "pitfall", "preference", "discovery"]
Confidence = Literal["high", "medium", "low"]


class ApplyWhen(Value, frozen=True, kw_only=True):
    task_types: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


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
    source: str = ""  # add | reflect | capture | review | import:<tool>
    trigger: str = ""  # The kind of struggle, for a captured one.
    old_id: str = ""  # The id that a predecessor gave it.

    @property
    def shown_id(self) -> str:
        return self.old_id or self.id
