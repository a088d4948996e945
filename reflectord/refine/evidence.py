"""Counting evidence so that it cannot be inflated."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta

from reflectord.records.outcomes import outcome_id
from reflectord.records.themes import Evidence, Gate
from reflectord.refine.material import Material
from reflectord.text.sentences import fingerprint
from reflectord.text.words import plural


class EvidenceCounter:
    def __init__(self, material: Material) -> None:
        self._settings = material.settings
        self._outcomes = {outcome.id: outcome for outcome in material.outcomes}
        self._turns = {outcome_id(turn.key): turn for turn in material.turns}

    def counted(self, evidence: Iterable[Evidence]) -> list[Evidence]:
        """One for each conversation and day, one for each long prompt, and each logged outcome. Oldest first."""
        seen: set[object] = set()
        kept = []
        for item in sorted(evidence, key=lambda item: (item.timestamp, item.id)):
            marks = {(item.session, item.timestamp.date()) if item.session else item.id, self._fingerprint(item)}
            marks.discard("")
            if not marks & seen:
                kept.append(item)
                seen |= marks
        return kept

    def gate(self, evidence: Iterable[Evidence], since: datetime | None = None) -> Gate:
        counted = self.counted(item for item in evidence if since is None or item.timestamp > since)
        needed, days = self._settings.evidence, self._settings.evidence_days
        times = [item.timestamp for item in counted]
        spans = [counted[start : bisect_right(times, moment + timedelta(days))] for start, moment in enumerate(times)]
        best = max(map(len, spans), default=0)
        if best < needed:
            when = " since it was archived" if since else f" within {days} days" if best < len(counted) else ""
            return Gate(passed=False, reason=f"came up on {plural(best, 'separate occasion')}{when}; needs {needed}")
        if not any(len(span) >= needed and any(map(self._is_a_persons, span)) for span in spans):
            return Gate(passed=False, reason="only agents and captured struggles report it; it needs a person's word")
        return Gate(passed=True, reason=f"came up on {plural(best, 'separate occasion')} within {days} days")

    def _fingerprint(self, item: Evidence) -> str:
        if outcome := self._outcomes.get(item.id):
            return outcome.fingerprint
        return fingerprint(self._turns[item.id].text) if item.id in self._turns else ""

    def _is_a_persons(self, item: Evidence) -> bool:
        return item.id not in self._outcomes or self._outcomes[item.id].source in ("transcript", "log")
