"""Cutting what was said into remarks: the stretches of a person's words that can each teach one lesson."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from reflectord.records.outcomes import CORRECTIVE
from reflectord.records.themes import Evidence
from reflectord.refine.material import Material
from reflectord.refine.phrasing import Phrasing, clauses, phrase
from reflectord.refine.said import Said, everything_said
from reflectord.refine.tidying import LONGEST, Force, trim
from reflectord.refine.vocabulary import base_verb, content, removed, telling
from reflectord.text.words import clip

_MOST_REMARKS = 12  # Of one turn; those that insist are kept first.
_RULE_FILE = re.compile(r"@(?:[\w./-]{0,80}/)?([\w-]{3,60})\.mdc\b")
_REFERS_BACK = re.compile(r"\b(?:it|them|those|that|instead)\b", re.I)
_ENQUIRY = re.compile(r"\b(?:why|what|how|which|any ideas?|explain|(?:talk|walk) me through)\b", re.I)
_AGAIN = re.compile(
    r"(?<!try )(?<!it )\b(?:again|next time|from now on|every time|this time|always$|you know this|stick (?:to|with)"
    r"|(?:like|same as) (?:the (?:other|rest)|every\w*|all))\b|\?\?|[又再]是|怎么[都又]|老规矩",
    re.I,
)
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
    rules: bool = False  # Its own grammar does so, whatever the rest of the turn says.
    reacts: bool = False  # It is a whole short reply to the agent's work, so all of it is about one thing.
    rides: bool = False  # It was added to a request for something else.
    opens: bool = False  # It is the first request of a conversation.
    cites: bool = False  # It only names a rule file.
    beside_question: bool = False  # The same turn asks for an answer.
    reproaches: bool = False  # It names what the agent did.
    praise: bool = False
    logged: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return self.terms + self.context_terms

    @property
    def gist(self) -> str:
        """The words that are compared. Asides count only where it is known what they react to."""
        whole = self.reacts and (self.context or self.reproaches)
        return self.text if whole else ", ".join(self.instructions) or self.text.removesuffix(".mdc")

    @property
    def weight(self) -> float:
        """How likely it is to be feedback at all."""
        return 1.0 if self.insists else 0.8 if self.reacts else 0.6

    @property
    def evidence(self) -> Evidence:
        return Evidence(id=self.id, timestamp=self.timestamp, session=self.session, quote=self.text)


def remarks_of(material: Material) -> list[Remark]:
    """Oldest first."""
    remarks = [remark for said in everything_said(material) for remark in _remarks(said)]
    return sorted(remarks, key=lambda remark: (remark.timestamp, remark.id))


def evidence_of(remarks: Iterable[Remark]) -> tuple[Evidence, ...]:
    """One for each turn, oldest first, in the words that insist most."""
    best = {remark.id: remark for remark in sorted(remarks, key=lambda remark: (not remark.cites, remark.insists))}
    return tuple(sorted((remark.evidence for remark in best.values()), key=lambda item: (item.timestamp, item.id)))


def as_remark(rule: str) -> Remark:
    """A principle's sentence, in the form in which remarks are compared."""
    return Remark("", datetime.min.replace(tzinfo=UTC), "", "", rule, _terms(rule), (rule,), insists=True)


def _remarks(said: Said) -> list[Remark]:
    cited = dict.fromkeys(name for sentence in said.sentences for name in _RULE_FILE.findall(sentence))
    remarks = [_remark(said, f"@{name}.mdc", _terms(name), insists=True, rules=True, cites=True) for name in cited]
    # "It still fails" objects to a result, and says nothing about the way to work.
    objects = said.quality in CORRECTIVE and bool(said.context or not any(map(_BREAKAGE.search, said.sentences)))
    if said.logged or said.context or (objects and said.short and said.previous):
        remarks += _reaction(said, objects)
    else:
        remarks += _requests(said)
    return sorted((remark for remark in remarks if remark.terms), key=lambda remark: not remark.insists)[:_MOST_REMARKS]


def _reaction(said: Said, objects: bool) -> Iterator[Remark]:
    parts = [clause for sentence in said.sentences for clause in clauses(sentence)]
    text, read = " ".join(said.sentences), [phrase(part) for part in parts]
    force = max((one.force for one in read), default=Force.QUESTION)
    rules = force >= Force.CHECK or (said.logged and said.quality != "unknown")
    undoes = any(removed(one.instruction) & telling(said.context) for one in read if one.instruction)
    insists = rules or objects or undoes or bool(said.rules or _AGAIN.search(text))
    if text and (insists or force > Force.QUESTION):
        terms, instructions = _terms(_RULE_FILE.sub("", text)), _instructions(read) or _as_lesson(said, text)
        marks = {"praise": _praises(said, read), "reproaches": any(one.reproaches for one in read)}
        yield _remark(said, text, terms, instructions, insists=insists, rules=rules, reacts=True, **marks)


def _requests(said: Said) -> Iterator[Remark]:
    asked, questions = False, any(map(_ENQUIRY.search, said.sentences))
    for parts in _passages(said):
        text, read = ", ".join(parts), [phrase(part) for part in parts]
        force, instructions = max(_force(part, said) for part in parts), _instructions(read)
        terms, praise = _terms(_RULE_FILE.sub("", " ".join(instructions) or text)), _praises(said, read)
        if force >= Force.REQUEST or (praise and force == Force.REMARK):
            marks = {"rides": asked, "opens": not (asked or said.previous), "beside_question": questions}
            rules = force >= Force.CHECK
            yield _remark(said, text, terms, instructions, insists=rules, rules=rules, praise=praise, **marks)
        asked |= force == Force.REQUEST and bool(terms)


def _remark(said: Said, text: str, terms: tuple[str, ...], instructions: tuple[str, ...] = (), **marks: bool) -> Remark:
    context = said.context if marks.get("reacts") else ""
    done = _terms(context)
    return Remark(
        id=said.id,
        timestamp=said.timestamp,
        session=said.session,
        occasion=said.occasion,
        text=clip(text, LONGEST),
        terms=terms,
        instructions=instructions,
        context=context,
        context_terms=tuple(term for term in done if term not in terms),
        echoed=tuple(term for term in done if term in terms),
        logged=said.logged,
        **marks,
    )


def _passages(said: Said) -> Iterator[list[str]]:
    """Each sentence, cut before each further instruction that has an object of its own."""
    for sentence in said.sentences:
        held: list[str] = []
        for clause in clauses(sentence):
            if held and phrase(clause).force >= Force.REQUEST and not _REFERS_BACK.search(clause):
                yield held
                held = []
            held.append(clause)
        if held:
            yield held


def _force(clause: str, said: Said) -> Force:
    """In a request, "should" and "only" mostly describe the thing to be built, so the daily review must agree."""
    read = phrase(clause)
    if read.force >= Force.CHECK and not (read.outright or any(clause in rule for rule in said.rules)):
        return Force.REQUEST if read.instruction else Force.REMARK
    return read.force


def _praises(said: Said, read: Sequence[Phrasing]) -> bool:
    only_remarks = all(one.force <= Force.REMARK for one in read)
    return any(one.praises for one in read) or (said.quality == "praise" and (said.logged or only_remarks))


def _instructions(read: Sequence[Phrasing]) -> tuple[str, ...]:
    return tuple(one.instruction for one in read if one.instruction)


def _as_lesson(said: Said, text: str) -> tuple[str, ...]:
    """What was logged as a lesson is one, whatever its grammar. Logged praise of "asked first" teaches "ask first"."""
    words = trim(clip(text, LONGEST))
    first, _, rest = words.partition(" ")
    if said.logged and said.quality == "praise" and rest and (verb := base_verb(first)):
        return (f"{verb} {rest}",)
    return (words,) if said.is_lesson and words else ()


def _terms(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(content(text[: 2 * LONGEST])))
