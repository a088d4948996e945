"""From nominated remarks to a lesson: one direction, a statement that they support, and the reason if it is loose."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reflectord.records.themes import Draft
from reflectord.refine.drafting import draft, name, sentence, spelt_as_in
from reflectord.refine.islands import stands_apart
from reflectord.refine.phrasing import phrase
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import agreement, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import INSISTING, SLIGHT, Nominee, occasions, spread
from reflectord.refine.tidying import Force, tidy
from reflectord.refine.vocabulary import telling
from reflectord.refine.wording import OFTEN, Wording, Wordings
from reflectord.text.embedding import Embedder
from reflectord.text.words import clip

ERRAND = "you ask for it often, but not as a rule; accept it if the agent should do it unasked"
UNWORDED = "you never said in general words what you want"
PARTICULAR = "each wording of it is about one particular case"
TWO_WAYS = "some of these remarks ask for the opposite"
LOOSE = "these remarks share a subject, but may not teach one lesson"

# How much of the statement the other members must say. The agent's words are a second witness, so less will do.
_ECHO, _ECHO_WITNESSED = 0.5, 0.15
# In a request, "the page should ..." is about the product, and "add a ..." asks for a piece of it.
_NAMES_A_PART = re.compile(
    r"(?:add|create|build|implement) an? |(?!we |you |every |each |all )(?:\S+ ){1,3}should ", re.I
)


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


def verify(nominee: Nominee, space: Space, embedder: Embedder | None, *, turned: bool) -> Lesson | None:
    """None if it is not worth showing. `turned` is for either side of a change of mind, where even one remark is."""
    members = nominee.members
    if not turned and not _worth_wording(members):
        return None
    wordings = Wordings(members, space)
    chosen = wordings.best(embedder)
    if chosen is None:
        return _unworded(members, wordings.subject)
    agreeing, divided = _agreeing(members, chosen, wordings.subject)
    if turned:  # The cut has told their side. "X is on its way out" mentions X, and does not ask for it.
        agreeing = tuple(one for one in members if one in agreeing or (one.context and not one.instructions))
    doubt = _doubt(agreeing, chosen, wordings.subject) or (LOOSE if _is_blurred(nominee) else "")
    loose = TWO_WAYS if divided else doubt
    if not agreeing or (not turned and _is_noise(agreeing, chosen, loose)):
        return None
    return Lesson(_draft(agreeing, chosen, wordings.example(chosen)), agreeing, loose)


def _is_blurred(nominee: Nominee) -> bool:
    """An island has been judged on this already."""
    apart = nominee.island or stands_apart(occasions(nominee.members), nominee.likeness, nominee.rival)
    return nominee.likeness < SLIGHT and not apart


def _draft(members: Sequence[Remark], chosen: Wording, example: str) -> Draft:
    sample = spread(members)
    text, example = (
        spelt_as_in(words, (f"{one.text} {one.context}" for one in sample)) for words in (chosen.text, example)
    )
    # A ban that was only ever said beside a question would be absurd as a blanket rule.
    scoped = {*stated(text).values()} == {-1} and _mostly(remark.beside_question for remark in sample)
    checks = sum(phrase(remark.text).force == Force.CHECK for remark in sample)
    return draft(text, example, scope="when asked a question" if scoped else "", checked=checks > 1)


def _worth_wording(members: Sequence[Remark]) -> bool:
    if occasions(members) < 3:
        return sum(remark.insists for remark in members) > 1
    return any(remark.insists or remark.rides or remark.praise for remark in members)


def _agreeing(members: Sequence[Remark], chosen: Wording, subject: frozenset[str]) -> tuple[tuple[Remark, ...], bool]:
    """Those that do not contradict the statement, and whether too many do.

    They are compared on the words where most agree with it. Its other words only set the scene: "in tests".
    """
    sides, sample = stated(chosen.text), spread(members)
    pivots = [term for term in subject if sum(agreement(sides, one, [term]) for one in sample) >= len(sample) / 3]
    agreeing = tuple(one for one in members if one is chosen.source or agreement(sides, one, pivots or subject) >= 0)
    # A plain request that does not speak of the subject merely came near it.
    agreeing = tuple(one for one in agreeing if one.insists or not one.instructions or subject.intersection(one.terms))
    against = sum(remark.insists for remark in members) - sum(remark.insists for remark in agreeing)
    disputed = any(_disputes(term, sample) >= max(len(sample) / 4, 2) for term in subject.intersection(sides))
    return agreeing, disputed or 3 * against >= len(members) > 2


def _disputes(term: str, members: Sequence[Remark]) -> int:
    """How many rules ask for the thing, or how many refuse it, whichever are fewer."""
    said = Counter(stated("; ".join(one.instructions)).get(term) for one in members if one.rules)
    return min(said[1], said[-1])


def _mostly(marks: Iterable[bool]) -> bool:
    return sum(1 if mark else -1 for mark in marks) > 0


def _doubt(members: Sequence[Remark], chosen: Wording, subject: frozenset[str]) -> str:
    """Why they should not make a principle yet, or nothing."""
    total, terms = occasions(members), telling(chosen.text)
    witnessed = _mostly(remark.logged or bool(remark.context) for remark in members)
    if _insistence(members, terms, witnessed) < max(min(2, total), INSISTING * total):
        return ERRAND if not witnessed and chosen.echo >= _ECHO else LOOSE
    if _mostly(remark.cites for remark in members) and not (chosen.source and chosen.source.rules):
        return ERRAND
    if not witnessed and _NAMES_A_PART.match(chosen.text):
        return ERRAND
    if not chosen.clean:
        return PARTICULAR
    # The more often something was said, the more its wordings must agree.
    needed = min(_ECHO_WITNESSED * max(total / 5, 1), _ECHO) if witnessed else _ECHO
    if total > 1 and chosen.echo < needed:
        return LOOSE
    # One shared word, said often or spoken of both ways, is a subject with several lessons.
    if chosen.echo < _ECHO and len(subject) < 2 and (total >= OFTEN or any(_disputes(one, members) for one in subject)):
        return LOOSE
    # With the bare minimum of evidence, one stray remark would make the principle.
    firm = [
        one
        for one in members
        if (one.insists and witnessed) or subject.intersection(one.echoed if witnessed else one.terms)
    ]
    return LOOSE if total <= 3 and occasions(firm) < total else ""


def _insistence(members: Sequence[Remark], terms: frozenset[str], witnessed: bool) -> int:
    """On how many occasions it was more than a request. A request tacked on to three others counts as one."""
    if witnessed:
        return occasions(remark for remark in members if remark.insists)
    # Without the agent's words, only a remark that repeats the statement shows what it insists on.
    ruling = [one for one in members if one.rules and 2 * len(terms.intersection(one.terms)) >= len(terms)]
    riding = occasions(remark for remark in members if remark.rides and not remark.rules)
    return occasions(ruling) + (riding // 3 if ruling else 0)


def _is_noise(members: Sequence[Remark], chosen: Wording, loose: str) -> bool:
    """The tasks themselves, their templates, and mere mentions of a rule file."""
    if len({remark.id for remark in members}) < 2:
        return True
    if loose == ERRAND:
        tasks = _mostly(one.opens or one.cites for one in members) or not any(one.rides or one.rules for one in members)
        return tasks or not chosen.clean or occasions(members) < (3 if any(one.rules for one in members) else 4)
    insisting = sum(remark.insists and not remark.cites for remark in members)
    return bool(loose) and (
        len(members) < 3
        or occasions(members) == 2
        or insisting < 2
        or 3 * insisting < len(members)
        or chosen.echo < _ECHO_WITNESSED / 2
    )


def _unworded(members: Sequence[Remark], subject: frozenset[str]) -> Lesson | None:
    """The person's shortest remark stands in for a statement."""
    spoken = [one for one in members if (one.insists or one.praise) and not one.cites and subject & {*one.terms}]
    if not spoken or occasions(spoken) < min(3, len(members)):
        return None
    text = clip(min((tidy(remark.text) for remark in spoken), key=len), 120) or "…"
    return Lesson(Draft(name=name(text), statement=sentence(text)), tuple(members), UNWORDED)
