"""From nominated remarks to a lesson: one direction, a statement that they support, and the reason if it is loose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reflectord.records.themes import Draft
from reflectord.refine.drafting import draft
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import agreement, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import occasions
from reflectord.refine.vocabulary import EVERYDAY, content
from reflectord.refine.wording import Wording, Wordings
from reflectord.text.embedding import Embedder
from reflectord.text.words import clip

ERRAND = "you ask for it each time, but never as a rule; accept it if the agent should do it unasked"
UNWORDED = "you objected each time, but never said in general words what you want"
PARTICULAR = "each wording of it is about one particular case"
TWO_WAYS = "some of these remarks ask for the opposite"
LOOSE = "these remarks share a subject, but may not teach one lesson"

# How much of the statement the other members must say. The agent's words are a second witness, so less will do.
_ECHO, _ECHO_WITH_CONTEXT = 0.5, 0.2
_INSISTING = 0.25  # The share of the occasions on which a request must have been more than a request.


@dataclass(frozen=True)
class Lesson:
    draft: Draft
    members: tuple[Remark, ...]
    loose: str = ""

    @property
    def kind(self) -> Literal["correction", "reminder", "praise"]:
        if _mostly([remark.praise for remark in self.members]):
            return "praise"
        return "correction" if _mostly([remark.reacts for remark in self.members]) else "reminder"


def verify(
    members: Sequence[Remark], space: Space, embedder: Embedder | None, *, turned: bool = False
) -> Lesson | None:
    """None if it is not worth showing. `turned` says that they follow a change of mind, when even one remark is."""
    if not turned and not _worth_wording(members):
        return None
    wordings = Wordings(members, space)
    chosen = wordings.best(embedder)
    if chosen is None:
        return _unworded(members, wordings) if turned or wordings.subject else None
    sides = stated(chosen.text)
    agreeing = tuple(one for one in members if one is chosen.source or agreement(sides, one, wordings.subject) >= 0)
    against = sum(remark.insists for remark in members) - sum(remark.insists for remark in agreeing)
    loose = TWO_WAYS if 3 * against > len(members) else _doubt(agreeing, chosen)
    if not turned and (len({remark.id for remark in agreeing}) < 2 or _is_noise(agreeing, chosen, loose)):
        return None
    asking = (
        sides and max(sides.values()) < 0 and sum(remark.beside_question for remark in agreeing) > 0.6 * len(agreeing)
    )
    words = draft(chosen.text, _example(chosen, wordings), scope="when asked a question" if asking else "")
    return Lesson(words, agreeing, loose)


def _mostly(marks: Sequence[bool]) -> bool:
    return 2 * sum(marks) > len(marks)


def _worth_wording(members: Sequence[Remark]) -> bool:
    return occasions(members) > 2 or sum(remark.insists or remark.praise for remark in members) > 1


def _doubt(members: Sequence[Remark], chosen: Wording) -> str:
    total = occasions(members)
    witnessed = _mostly([bool(remark.context) for remark in members])
    terms = set(content(chosen.text)) - EVERYDAY
    # Without the agent's words, only a remark that repeats the statement shows what it insists on.
    insisting = [
        one for one in members if one.insists and (witnessed or 2 * len(terms.intersection(one.terms)) > len(terms) - 1)
    ]
    insisted = occasions(insisting) + occasions(one for one in members if one.rides and not one.insists) // 3
    if not insisting or insisted < max(min(2, total), _INSISTING * total):
        return ERRAND if not witnessed and chosen.echo >= _ECHO else LOOSE
    if not chosen.clean:
        return PARTICULAR
    if chosen.echo < (_ECHO_WITH_CONTEXT if witnessed else _ECHO) and total > 1:
        return LOOSE
    # With the bare minimum of evidence, one stray remark would make the principle.
    firm = [one for one in members if terms.intersection(one.terms) and (one.insists or one.instructions or one.echoed)]
    return LOOSE if occasions(firm) < min(3, total) else ""


def _is_noise(members: Sequence[Remark], chosen: Wording, loose: str) -> bool:
    """The tasks themselves, their templates, and mere mentions of a rule file."""
    if loose == ERRAND:
        return not chosen.clean or occasions(members) < 3 or _mostly([remark.opens for remark in members])
    insisting = [remark for remark in members if remark.insists and not remark.cites]
    return bool(loose) and (len(insisting) < 2 or 3 * len(insisting) < len(members))


def _unworded(members: Sequence[Remark], wordings: Wordings) -> Lesson | None:
    """The person's shortest remark stands in for a statement."""
    spoken = [
        one
        for one in members
        if (one.insists or one.praise) and not one.cites and wordings.subject.intersection(one.terms)
    ]
    if occasions(spoken) < min(3, len(members)):
        return None
    text = clip(min((remark.text for remark in spoken), key=len), 120)
    return Lesson(draft(text), tuple(members), UNWORDED)


def _example(chosen: Wording, wordings: Wordings) -> str:
    """Another clean instruction that adds something."""
    said, sides = set(content(chosen.text)), stated(chosen.text)
    for other in wordings.ranked:
        added = set(content(other.text)) - said - EVERYDAY
        same_way = all(
            stated(other.text).get(term, side) == side for term, side in sides.items() if term in wordings.subject
        )
        if (
            other.clean
            and added
            and same_way
            and other.echo >= 0.25
            and other.source not in (None, chosen.source)
            and len(other.text.split()) <= 16
        ):
            return other.text
    return ""
