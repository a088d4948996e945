"""Turns and outcomes in one form. A turn may have no outcome, and an outcome may have outlived its turn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from reflectord.records.outcomes import CORRECTIVE, Outcome, outcome_id
from reflectord.records.turns import Turn
from reflectord.refine.material import Material
from reflectord.text.sentences import fingerprint, sentences

_SHORT = 200  # Characters. A reply this short is about one thing, and so is an agent's message.
_FIRST, _LAST = 30, 10  # How many sentences of a very long prompt are read.


@dataclass(frozen=True)
class Said:
    id: str  # The outcome's, whether or not there is one.
    timestamp: datetime
    session: str
    sentences: list[str]
    previous: str
    quality: str
    rules: tuple[str, ...]
    fingerprint: str
    logged: bool = False
    is_lesson: bool = False  # The words were logged as the lesson.

    @property
    def short(self) -> bool:
        return self.logged or sum(map(len, self.sentences)) <= _SHORT

    @property
    def context(self) -> str:
        """What the words react to. A long message covers many things, and a reply to a question is an answer."""
        asked = self.previous.endswith(("?", "？")) and self.quality not in CORRECTIVE
        return self.previous if self.short and len(self.previous) <= _SHORT and not asked else ""

    @property
    def occasion(self) -> str:
        return self.fingerprint or (f"{self.session} {self.timestamp.date()}" if self.session else self.id)


def everything_said(material: Material) -> Iterator[Said]:
    turns = {outcome_id(turn.key): turn for turn in material.turns}
    for outcome in material.outcomes:
        turn = turns.pop(outcome.id, None)
        if _is_evidence(outcome):
            yield _from_turn(outcome.id, turn, outcome) if turn else _from_outcome(outcome)
    for key, turn in turns.items():
        yield _from_turn(key, turn, None)


def withdrawn(material: Material) -> set[str]:
    """The ids of the outcomes that are no evidence."""
    return {outcome.id for outcome in material.outcomes if not _is_evidence(outcome)}


def _is_evidence(outcome: Outcome) -> bool:
    """Silence is never negative, and a person who relabels a turn `unknown` says that it was misread."""
    return outcome.quality != "silence" and not (outcome.quality == "unknown" and outcome.via == "user")


def _reading(outcome: Outcome | None) -> tuple[str, tuple[str, ...]]:
    """A turn that was only recognised beside a theme is still read as a bare turn, so a second run finds the same."""
    return (outcome.quality, outcome.rules) if outcome and outcome.via != "theme" else ("", ())


def _from_turn(key: str, turn: Turn, outcome: Outcome | None) -> Said:
    said, previous = sentences(turn.text), turn.previous.strip()
    del said[_FIRST:-_LAST]
    return Said(key, turn.timestamp, turn.session, said, previous, *_reading(outcome), fingerprint(turn.text))


def _from_outcome(outcome: Outcome) -> Said:
    logged, previous = outcome.source != "transcript", outcome.delta or ""
    if logged:
        words = outcome.lesson or outcome.quote or previous
        said, previous = sentences(words) or [words], previous if previous != words else ""
    else:  # The quote is only the turn's beginning.
        later = (rule for rule in (*outcome.rules, outcome.lesson) if rule and rule not in outcome.quote)
        said = [*sentences(outcome.quote), *dict.fromkeys(later)]
    read = Said(outcome.id, outcome.timestamp, outcome.session, said, previous, *_reading(outcome), outcome.fingerprint)
    return replace(read, logged=True, is_lesson=bool(outcome.lesson)) if logged else read
