"""What recurs, and how it stands at the gates: `themes.jsonl`."""

from datetime import datetime
from typing import Literal

from reflectord.records.base import Record, Value

Relation = Literal["distinct", "duplicate", "opposite"]


class Gate(Value, frozen=True, kw_only=True):
    passed: bool
    reason: str  # For a person to read. It reaches tracked files, so it quotes no conversation.


class Uniqueness(Gate, frozen=True, kw_only=True):
    relation: Relation
    principle: str | None = None  # The id of the principle that it repeats or opposes.


class Gates(Value, frozen=True, kw_only=True):
    evidence: Gate
    tension: Gate
    specificity: Gate
    uniqueness: Uniqueness

    def named(self) -> dict[str, Gate]:
        return {name: getattr(self, name) for name in self.__struct_fields__}

    def failed(self) -> dict[str, Gate]:
        return {name: gate for name, gate in self.named().items() if not gate.passed}


class Evidence(Value, frozen=True, kw_only=True):
    """One outcome's part in a theme."""

    id: str  # The outcome's.
    timestamp: datetime
    session: str
    quote: str  # The words that bear on this theme.


class Draft(Value, frozen=True, kw_only=True):
    """The words of a principle."""

    name: str
    statement: str
    in_practice: str = ""


class Theme(Record, frozen=True, kw_only=True):
    """Outcomes that teach one lesson. `timestamp` is its first evidence, and its id is stable from week to week."""

    draft: Draft
    evidence: tuple[Evidence, ...]  # Oldest first.
    count: int  # The evidence as the gate counts it.
    gates: Gates
    status: Literal["waiting", "adopted", "dismissed", "merged"] = "waiting"
    kind: Literal["correction", "reminder", "praise"] = "correction"
    principle: str | None = None  # The principle that it became, or that it is evidence for.
    merged_into: str | None = None
    held: str = ""  # Why it waits though no gate failed: it hangs together loosely, or a cap is reached.
    written_in: str = ""  # An instruction file that states it already.
    via: Literal["rules", "llm"] = "rules"

    def why_waiting(self) -> str:
        failed = [f"{name}: {gate.reason}" for name, gate in self.gates.failed().items()]
        return "; ".join(failed or [self.held]) if self.status == "waiting" else ""

    def quotes(self, most: int) -> list[Evidence]:
        """The latest evidence, each in different words."""
        distinct = {" ".join(item.quote.casefold().split()): item for item in self.evidence}
        return sorted(distinct.values(), key=lambda item: item.timestamp)[-most:]
