"""What kind of feedback a turn carries, by rules alone."""

import re
from dataclasses import dataclass

from reflectord.records.turns import Turn
from reflectord.text.sentences import sentences

_CORRECTION = re.compile(r"^no\b|\b(?:wrong|still|instead|why did you|i said|i told|didn'?t|doesn'?t|not work|revert|stop)\b|不对|还是|报错", re.I)
_RULE = re.compile(r"\b(?:always|never|don'?t|do not|make sure|remember|from now on|before|instead of|should)\b|不要|必须|记得", re.I)
_STANDING = re.compile(r"^(?:please )?(?:always|never|from now on|remember)\b", re.I)
_PRAISE = re.compile(r"^(?:great|perfect|nice|awesome|excellent|looks good)\b|很好", re.I)


@dataclass(frozen=True)
class Reading:
    """What one turn says about the agent's work."""

    quality: str | None = None  # correction, edit, praise or instruction; None for an ordinary request.
    durable: bool = False  # It states a preference worth carrying into later work.
    standing: bool = False  # It does so outright: "always", "never", "remember".
    rules: tuple[str, ...] = ()  # Each sentence that says how to work.
    lesson: str | None = None  # What was wanted; None for a bare complaint.


def read_turn(turn: Turn) -> Reading:
    said = sentences(turn.text)
    rules = tuple(filter(_RULE.search, said))
    quality = "instruction" if rules else None
    if turn.rejected or any(map(_CORRECTION.search, said)):
        quality = "correction"
    elif any(map(_PRAISE.search, said)):
        quality = "praise"
    return Reading(quality, bool(rules), any(map(_STANDING.search, said)), rules, rules[0] if rules else None)
