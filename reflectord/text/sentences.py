"""A person's own words in a prompt, sentence by sentence."""

import hashlib
import re

from reflectord.text.pasted import typed_lines
from reflectord.text.words import tokens

LONG_PROMPT_WORDS = 80  # Nobody retypes this many words exactly.

_BOUNDARY = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.) +|(?<=[。！？；])(?![。！？；”）])")
_LIST_MARK = re.compile(r"^(?:[-*•+>#]{1,6} +|\(?\d{1,2}(?:[.)] +|[、）])|\[[ x]\] +){1,3}")


def own_words(text: str) -> str:
    """The text without pasted logs, code, quotations, button texts and hook feedback."""
    return "\n".join(typed_lines(text))


def sentences(text: str) -> list[str]:
    """The sentences that the person wrote, without list marks. A line break always ends one."""
    parts = (part.strip() for line in typed_lines(text) for part in _BOUNDARY.split(_LIST_MARK.sub("", line)))
    return [part for part in parts if any(map(str.isalpha, part))]


def fingerprint(text: str) -> str:
    """The same for every sending of a long prompt, whatever its spacing and numbers. Empty for a short one."""
    if len(text) < LONG_PROMPT_WORDS:
        return ""
    words = [word for word in tokens(own_words(text)) if not word.isdigit()]
    if len(words) < LONG_PROMPT_WORDS:
        return ""
    return hashlib.sha256(" ".join(words).encode("utf-8", "replace")).hexdigest()[:12]
