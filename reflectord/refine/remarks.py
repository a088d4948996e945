"""Cutting outcomes and turns into remarks: the stretches of a person's words that can each teach one lesson."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from reflectord.records.outcomes import CORRECTIVE, Outcome, outcome_id
from reflectord.records.themes import Evidence
from reflectord.records.turns import Turn
from reflectord.refine.material import Material
from reflectord.refine.phrasing import LONGEST, Force, Phrasing, clauses, phrase
from reflectord.refine.vocabulary import content
from reflectord.text.sentences import fingerprint, sentences
from reflectord.text.words import clip

_SHORT = 200  # Characters. A reply this short is about one thing, and so is an agent's message.
_MOST_REMARKS = 12  # Of one turn; the most forceful are kept.
_RULE_FILE = re.compile(r"@(?:[\w./-]{0,80}/)?([\w-]{3,60})\.mdc\b")
_REFERS_BACK = re.compile(r"\b(?:it|them|those|that|instead)\b", re.I)
_ENQUIRY = re.compile(r"\b(?:why|what|how|which|any ideas?|explain|(?:talk|walk) me through)\b", re.I)
_AGAIN = re.compile(r"(?<!try )(?<!it )\bagain\b|\bnext time\b|\bfrom now on\b", re.I)
_BREAKAGE = re.compile(r"\b(?:errors?|fail\w*|broken|issues?|bugs?|working|seeing|getting|debug|fix)\b|报错|失败", re.I)


@dataclass(frozen=True, slots=True, eq=False)
class Remark:
    id: str  # The outcome's.
    timestamp: datetime
    session: str
    occasion: str  # Remarks with the same one count once.
    text: str
    terms: tuple[str, ...]
    instructions: tuple[str, ...]  # What it asks for, in direct words.
    context: str = ""  # What the agent had just done, if the remark reacts to that.
    context_terms: tuple[str, ...] = ()  # Those that the remark does not repeat.
    echoed: tuple[str, ...] = ()  # Those that it does.
    insists: bool = False  # It objects, reminds or checks. A plain request may be wanted only this once.
    reacts: bool = False  # It is a whole short reply to the agent's work, so all of it is about one thing.
    rides: bool = False  # It was added to a request for something else.
    praise: bool = False
    cites: bool = False  # It only names a rule file.
    opens: bool = False  # It is the first request of a conversation.
    beside_question: bool = False  # The same turn asks for an answer.

    @property
    def words(self) -> tuple[str, ...]:
        return self.terms + self.context_terms

    @property
    def gist(self) -> str:
        """The words that are compared. The asides of a reaction are about its subject; those of a request are not."""
        return self.text if self.reacts else ", ".join(self.instructions) or self.text.removesuffix(".mdc")

    @property
    def weight(self) -> float:
        """How likely it is to be feedback at all."""
        return 1.0 if self.insists else 0.8 if self.reacts else 0.6

    @property
    def evidence(self) -> Evidence:
        return Evidence(id=self.id, timestamp=self.timestamp, session=self.session, quote=self.text)


@dataclass(frozen=True)
class _Said:
    """A turn and its outcome, either of which may be absent."""

    id: str
    timestamp: datetime
    session: str
    sentences: list[str]
    previous: str
    quality: str
    rules: tuple[str, ...]
    fingerprint: str
    logged: bool = False

    @property
    def short(self) -> bool:
        return self.logged or sum(map(len, self.sentences)) <= _SHORT

    @property
    def context(self) -> str:
        """A long message covers many things, and a reply to a question is an answer."""
        asked = self.previous.endswith(("?", "？")) and self.quality not in CORRECTIVE
        return self.previous if self.short and len(self.previous) <= _SHORT and not asked else ""


def remarks_of(material: Material) -> list[Remark]:
    """Oldest first. Recognising a turn beside a theme does not change its remarks, so a second run finds the same."""
    remarks = [remark for said in _everything_said(material) for remark in _remarks(said)]
    return sorted(remarks, key=lambda remark: (remark.timestamp, remark.id))


def is_evidence(outcome: Outcome) -> bool:
    """Silence is never negative, and a person who relabels a turn `unknown` says that it was misread."""
    return outcome.quality != "silence" and not (outcome.quality == "unknown" and outcome.via == "user")


def evidence_ids(material: Material) -> set[str]:
    """The outcomes and turns that may still be cited."""
    ids = {outcome_id(turn.key) for turn in material.turns} | {outcome.id for outcome in material.outcomes}
    return ids - {outcome.id for outcome in material.outcomes if not is_evidence(outcome)}


def as_remark(rule: str) -> Remark:
    """A principle's sentence, in the form in which remarks are compared."""
    return Remark("", datetime.min.replace(tzinfo=UTC), "", "", rule, _terms(rule), (rule,), insists=True)


def _everything_said(material: Material) -> Iterator[_Said]:
    turns = {outcome_id(turn.key): turn for turn in material.turns}
    for outcome in material.outcomes:
        turn = turns.pop(outcome.id, None)
        if is_evidence(outcome):
            yield _from_turn(outcome.id, turn, outcome) if turn else _from_outcome(outcome)
    for key, turn in turns.items():
        yield _from_turn(key, turn, None)


def _reading(outcome: Outcome | None) -> tuple[str, tuple[str, ...]]:
    return (outcome.quality, outcome.rules) if outcome and outcome.via != "theme" else ("", ())


def _from_turn(key: str, turn: Turn, outcome: Outcome | None) -> _Said:
    said, previous = sentences(turn.text), turn.previous.strip()
    return _Said(key, turn.timestamp, turn.session, said, previous, *_reading(outcome), fingerprint(turn.text))


def _from_outcome(outcome: Outcome) -> _Said:
    logged, previous = outcome.source != "transcript", outcome.delta or ""
    if logged:
        words = outcome.lesson or outcome.quote or previous
        said, previous = [words] if words else [], previous if previous != words else ""
    else:
        said = sentences(outcome.quote)
        said += [rule for rule in (*outcome.rules, outcome.lesson) if rule and rule not in outcome.quote]
    return _Said(
        outcome.id, outcome.timestamp, outcome.session, said, previous, *_reading(outcome), outcome.fingerprint, logged
    )


def _remarks(said: _Said) -> list[Remark]:
    cited = dict.fromkeys(name for sentence in said.sentences for name in _RULE_FILE.findall(sentence))
    remarks = [_remark(said, f"@{name}.mdc", _terms(name), insists=True, cites=True) for name in cited]
    objects = said.quality in CORRECTIVE and (said.logged or bool(said.context) or not _reports_breakage(said))
    whole = said.short and bool(said.logged or said.context or (objects and said.previous))
    asked, questions = False, any(map(_ENQUIRY.search, said.sentences))
    for parts in [_parts(said.sentences)] if whole else _passages(said):
        text, read = _joined(parts), [phrase(part) for part in parts]
        force = max((_force(part, said, whole) for part in parts), default=Force.QUESTION)
        insists = force >= Force.CHECK or (
            whole and (objects or said.logged or bool(said.rules) or bool(_AGAIN.search(text)))
        )
        praise = said.quality == "praise" and (said.logged or force == Force.REMARK or any(one.praises for one in read))
        wanted = " ".join(one.instruction for one in read)
        terms = _terms(_RULE_FILE.sub("", text if whole or not wanted.strip() else wanted))
        if terms and (insists or force == Force.REQUEST or (force == Force.REMARK and (whole or praise))):
            marks = {"insists": insists, "reacts": whole, "praise": praise, "beside_question": questions and not whole}
            remarks.append(
                _remark(
                    said, text, terms, read, rides=asked, opens=not (asked or said.previous or said.logged), **marks
                )
            )
        asked |= force == Force.REQUEST and bool(terms)
    return sorted(remarks, key=lambda remark: not remark.insists)[:_MOST_REMARKS]


def _remark(said: _Said, text: str, terms: tuple[str, ...], read: Sequence[Phrasing] = (), **marks: bool) -> Remark:
    context = said.context if marks.get("reacts") else ""
    done = _terms(context)
    return Remark(
        id=said.id,
        timestamp=said.timestamp,
        session=said.session,
        occasion=said.fingerprint or (f"{said.session} {said.timestamp:%F}" if said.session else said.id),
        text=clip(text, LONGEST),
        terms=terms,
        instructions=tuple(one.instruction for one in read if one.instruction),
        context=context,
        context_terms=tuple(term for term in done if term not in terms),
        echoed=tuple(term for term in done if term in terms),
        **marks,
    )


def _force(clause: str, said: _Said, whole: bool) -> Force:
    """In a long request, "should" and "only" mostly describe the thing to be built, so the daily review must agree."""
    read = phrase(clause)
    if read.force >= Force.CHECK and not (read.outright or whole or any(clause in rule for rule in said.rules)):
        return Force.REQUEST if read.instruction else Force.REMARK
    return read.force


def _reports_breakage(said: _Said) -> bool:
    """ "It still fails" objects to a result, and says nothing about the way to work."""
    return any(map(_BREAKAGE.search, said.sentences))


def _parts(said: Sequence[str]) -> list[str]:
    return [clause for sentence in said for clause in clauses(sentence)]


def _passages(said: _Said) -> Iterator[list[str]]:
    """Each sentence, cut before each further instruction that has an object of its own."""
    for sentence in said.sentences:
        held: list[str] = []
        for clause in clauses(sentence):
            if held and phrase(clause).force >= Force.REQUEST and not _REFERS_BACK.search(clause):
                yield held
                held = []
            held.append(clause)
        yield held


def _joined(parts: Sequence[str]) -> str:
    return " ".join([*(part if part[-1:] in ".!?。！？；" else f"{part}," for part in parts[:-1]), *parts[-1:]])


def _terms(text: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, dict.fromkeys(content(text))))
