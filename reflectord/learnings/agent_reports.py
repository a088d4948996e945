"""What an agent's own report says was done, and what it says was the cause of a fault."""

import re

from reflectord.learnings.standalone import names_fault, stands_alone, subject
from reflectord.text.sentences import sentences

_DECORATION = re.compile(r"\*\*|[\u2190-\u2bff\ufe0f\U0001f300-\U0001faff] ?")
_LABEL = re.compile(r"^(?:the )?(?:(?:root )?cause|problem|issue|fix|solution) ?: *", re.I)
_DEED = re.compile(
    r"(?:I(?:'ve| have)? )?(?:also |now |just )?(?!created)"
    r"(?:\w{2,20}[^e\W]ed|used|ran|wrote|made|put|set|split|kept|built|took)\b"
    r"|Last command|我?已经?|我[把用]",
    re.I,
)
_CAUSE = re.compile(
    r"^(?:the )?(?:root )?cause ?:|\b(?:was|were|wasn't|weren't|didn't|failed|happened)\b[^.]{0,150}(?:because|, so I )"
    r"|\b(?:caused by|(?:issue|problem|bug|cause|culprit) was)\b|原因是|是因为",
    re.I,
)
_MANNER = re.compile(
    r"\b(?:instead of|rather than|using|with (?!the |your |all |an? )|as (?:an?|one)"
    r"|by \w+ing|so that|before|without)\b|而不是|改用"
)
_LONGEST = 240  # Characters.


def deeds(report: str) -> list[str]:
    return [text for text in _statements(report) if _DEED.match(text)]


def approach(report: str) -> str:
    """The sentence that says how something was done. That it was done teaches nothing."""
    return next((text for text in deeds(report) if _MANNER.search(text) and len(subject(text)) >= 3), "")


def remedy(report: str, problem: str) -> tuple[str, str]:
    """The cause of the problem and the change that was made for it, as far as the report names them."""
    telling = [text for text in _statements(report) if len(subject(text)) >= 3 and stands_alone(text)]
    # A report may be about something else by now. After a plain fault it is less likely to be.
    shared = 0 if names_fault(problem) else 2
    cause = next(
        (text for text in telling if _CAUSE.search(text) and len(subject(problem) & subject(text)) >= shared), ""
    )
    about, shared = subject(f"{problem} {cause}"), 1 if cause else shared + 1
    changes = (text for text in telling if text != cause and _DEED.match(text))
    change = next((text for text in changes if len(about & subject(text)) >= shared), "")
    return _LABEL.sub("", cause), change


def _statements(report: str) -> list[str]:
    """Whole ones. Only the end of a report is kept, so it may begin in the middle of a sentence."""
    said = [_DECORATION.sub("", text).strip() for text in sentences(report)]
    return [text for text in said if len(text) <= _LONGEST and not text[:1].islower() and text[-1:] not in "?？:"]
