"""Whether a turn finds fault with the agent's work, or praises it.

Each family of cue counts once, however often it occurs. A weight of 0.9 is enough alone; lesser cues need company.
"""

import re
from collections.abc import Sequence

from reflectord.observe.cues.families import Cue
from reflectord.observe.cues.match import Sentence
from reflectord.records.turns import Turn

ENOUGH = 0.84
FAULTS = {
    Cue.PERSISTS: 1.3, Cue.VERDICT: 1.2, Cue.BLAME: 1.2, Cue.CHALLENGE: 1.2, Cue.REMINDS: 1.1, Cue.REFUSAL: 1.0,
    Cue.UNDO: 1.0, Cue.MALFUNCTION: 0.9, Cue.OBSERVES: 1.0, Cue.EXASPERATION: 0.75, Cue.DOUBT: 0.7,
    Cue.SHORTFALL: 0.6, Cue.TROUBLE: 0.3, Cue.REMARK: 0.25,
}  # fmt: skip
WISHES = {
    Cue.OWN_EDIT: 1.0, Cue.DISLIKE: 0.9, Cue.CONTRAST: 0.65, Cue.PROHIBITION: 0.55, Cue.OBJECTION: 0.4,
    Cue.REWORK: 0.3, Cue.OUGHT: 0.2, Cue.STANDING: 0.2, Cue.CONVENTION: 0.2,
}  # fmt: skip
_WEIGHTS = FAULTS | WISHES
_ONLY_IF_ASSERTED = frozenset({Cue.MALFUNCTION, Cue.SHORTFALL, Cue.TROUBLE, Cue.CONTRAST, Cue.OUGHT})
_ASKS_FOR_SOMETHING = re.compile(r"please (?:provide|share|paste|send)|(?:could|can) you|请(?:提供|把)", re.I)
_AT_THE_AGENT = frozenset({Cue.BLAME, Cue.CHALLENGE, Cue.REMINDS})
_OPENING = 3  # People react first, and go on to new work afterwards.


def fault_in(said: Sequence[Sentence], turn: Turn, *, pasted_failure: bool) -> str | None:
    """`correction` if the work was wrong, `edit` if it is only wanted otherwise."""
    found = _weighed(said, answering=_asked(turn))
    if not _follows_agent(turn) and len(_AT_THE_AGENT & found.keys()) < 2:
        return None
    if said and sum(found.values()) + _circumstance(said, turn, pasted_failure) >= ENOUGH:
        wrong = sum(weight for cue, weight in found.items() if cue in FAULTS) + turn.rejected + pasted_failure
        return "correction" if wrong >= ENOUGH or wrong > sum(found.values()) / 2 else "edit"
    return None


def praises(said: Sequence[Sentence], turn: Turn) -> bool:
    """Whether it opens or closes with approval of what the agent did. A wish that it "looks great" is none."""
    if not _follows_agent(turn) or turn.rejected:
        return False
    wishful = {Cue.QUESTION, Cue.SUPPOSING, Cue.OUGHT, Cue.REMINDER}
    return any(
        not sentence.cues & wishful
        and (Cue.PRAISE in sentence.cues or (Cue.APPROVAL in sentence.cues and not _asked(turn)))
        for sentence in said[:2]
    )


def weight_of(sentence: Sentence) -> float:
    """How strongly one sentence finds fault."""
    return sum(_WEIGHTS.get(cue, 0) for cue in sentence.cues)


def _weighed(said: Sequence[Sentence], *, answering: bool) -> dict[Cue, float]:
    found: dict[Cue, float] = {}
    for position, sentence in enumerate(said):
        for cue in sentence.cues & _WEIGHTS.keys():
            weight = _WEIGHTS[cue] * (1 if position < _OPENING else 0.6)
            if cue in _ONLY_IF_ASSERTED and sentence.cues & {Cue.SUPPOSING, Cue.REMINDER, Cue.QUESTION}:
                weight *= 0.5  # It is imagined or asked about, not seen.
            elif cue is Cue.REFUSAL and (answering or position):
                weight *= 0.6
            found[cue] = max(weight, found.get(cue, 0))
    return found


def _circumstance(said: Sequence[Sentence], turn: Turn, pasted_failure: bool) -> float:
    """What speaks for or against a correction, apart from the words."""
    words = sum(sentence.words for sentence in said)
    resumes = Cue.NEW_WORK in said[0].cues
    return (
        (0 if resumes else 1.0 * turn.rejected + 0.6 * turn.interrupted)
        + 0.4 * pasted_failure
        + 0.1 * bool(turn.files or turn.failed)
        + 0.25 * (words <= 25 and not _asked(turn))  # A short remark on work just done is about that work.
        - 0.3 * resumes
        - 0.15 * (Cue.DIRECTIVE in said[0].cues)
        - 0.3 * (Cue.PRAISE in said[0].cues)
        - min(words / 250, 1.5) * (words > 60)  # A long brief gathers stray cues.
    )


def _follows_agent(turn: Turn) -> bool:
    return bool(turn.previous or turn.task or turn.commands or turn.files or turn.rejected or turn.interrupted)


def _asked(turn: Turn) -> bool:
    """Whether the turn answers the agent, in which case "no" and a pasted error are only what it asked for."""
    last_words = turn.previous[-160:].rstrip("*_ \n)")
    return last_words.endswith(("?", "？")) or bool(_ASKS_FOR_SOMETHING.search(last_words))
