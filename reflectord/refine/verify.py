"""From nominated remarks to a lesson: one direction, a statement that they support, and the reason if it is loose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reflectord.records.themes import Draft
from reflectord.refine.drafting import draft
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import agreement, leanings, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import occasions, spread
from reflectord.refine.vocabulary import telling
from reflectord.refine.wording import Wording, Wordings
from reflectord.text.embedding import Embedder
from reflectord.text.words import clip

ERRAND = "you ask for it often, but not as a rule; accept it if the agent should do it unasked"
UNWORDED = "you never said in general words what you want"
PARTICULAR = "each wording of it is about one particular case"
TWO_WAYS = "some of these remarks ask for the opposite"
LOOSE = "these remarks share a subject, but may not teach one lesson"

# How much of the statement the other members must say. The agent's words are a second witness, so less will do.
_ECHO, _ECHO_WITNESSED = 0.5, 0.15
_INSISTING = 0.25  # The share of the occasions on which a request must have been more than a request.
_ONE_WAY = 0.5  # How far the members must lean together on some word; a mere subject is spoken of both ways.


@dataclass(frozen=True)
class Lesson:
    draft: Draft
    members: tuple[Remark, ...]
    loose: str = ""

    @property
    def kind(self) -> Literal["correction", "reminder", "praise"]:
        if _mostly(remark.praise for remark in self.members):
            return "praise"
        return "correction" if _mostly(remark.reacts for remark in self.members) else "reminder"


def verify(members: Sequence[Remark], space: Space, embedder: Embedder | None, *, turned: bool) -> Lesson | None:
    """None if it is not worth showing. `turned` is for either side of a change of mind, where even one remark is."""
    if not turned and occasions(members) < 3 and sum(remark.insists for remark in members) < 2:
        return None
    wordings = Wordings(members, space)
    chosen = wordings.best(embedder)
    if chosen is None:
        return _unworded(members, wordings.subject)
    sides = stated(chosen.text)
    agreeing = tuple(one for one in members if one is chosen.source or agreement(sides, one, wordings.subject) >= 0)
    against = sum(remark.insists for remark in members) - sum(remark.insists for remark in agreeing)
    loose = TWO_WAYS if 3 * against > len(members) else _doubt(agreeing, chosen, wordings.subject)
    if not agreeing or (not turned and _is_noise(agreeing, chosen, loose)):
        return None
    # "Don't write code" would be absurd as a blanket rule, when it was only ever said beside a question.
    scoped = {*sides.values()} == {-1} and _mostly(remark.beside_question for remark in agreeing)
    words = draft(chosen.text, wordings.example(chosen), scope="when asked a question" if scoped else "")
    return Lesson(words, agreeing, loose)


def _mostly(marks: Iterable[bool]) -> bool:
    return sum(1 if mark else -1 for mark in marks) > 0


def _doubt(members: Sequence[Remark], chosen: Wording, subject: frozenset[str]) -> str:
    """Why they should not make a principle yet, or nothing."""
    total, terms = occasions(members), telling(chosen.text)
    witnessed = _mostly(remark.logged or bool(remark.context) for remark in members)
    if _insistence(members, terms, witnessed) < max(min(2, total), _INSISTING * total):
        return ERRAND if not witnessed and chosen.echo >= _ECHO else LOOSE
    if not chosen.clean:
        return PARTICULAR
    if total > 1 and chosen.echo < (_ECHO_WITNESSED if witnessed else _ECHO):
        return LOOSE
    if witnessed and chosen.echo < _ECHO and not _lean_together(spread(members), subject):
        return LOOSE
    # With the bare minimum of evidence, one stray remark would make the principle.
    firm = [one for one in members if subject.intersection(one.words) and (one.insists or one.echoed or not witnessed)]
    return LOOSE if occasions(firm) < min(3, total) else ""


def _insistence(members: Sequence[Remark], terms: frozenset[str], witnessed: bool) -> int:
    """On how many occasions it was more than a request. A request tacked on to three others counts as one."""
    if witnessed:
        return occasions(remark for remark in members if remark.insists)
    # Without the agent's words, only a remark that repeats the statement shows what it insists on.
    ruling = [one for one in members if one.rules and 2 * len(terms.intersection(one.terms)) >= len(terms)]
    riding = occasions(remark for remark in members if remark.rides and not remark.rules)
    return occasions(ruling) + (riding // 3 if ruling else 0)


def _lean_together(members: Sequence[Remark], subject: frozenset[str]) -> bool:
    leans = (sum(leanings(remark).get(term, 0) for remark in members) for term in subject)
    return any(abs(lean) >= _ONE_WAY * len(members) for lean in leans)


def _is_noise(members: Sequence[Remark], chosen: Wording, loose: str) -> bool:
    """The tasks themselves, their templates, and mere mentions of a rule file."""
    if len({remark.id for remark in members}) < 2:
        return True
    if loose == ERRAND:
        return not chosen.clean or occasions(members) < 3 or _mostly(remark.opens for remark in members)
    insisting = sum(remark.insists and not remark.cites for remark in members)
    return bool(loose) and (insisting < 2 or 3 * insisting < len(members) or chosen.echo < _ECHO_WITNESSED / 2)


def _unworded(members: Sequence[Remark], subject: frozenset[str]) -> Lesson | None:
    """The person's shortest remark stands in for a statement."""
    spoken = [one for one in members if (one.insists or one.praise) and not one.cites and subject & {*one.terms}]
    if not spoken or occasions(spoken) < min(3, len(members)):
        return None
    return Lesson(draft(clip(min((remark.text for remark in spoken), key=len), 120)), tuple(members), UNWORDED)
