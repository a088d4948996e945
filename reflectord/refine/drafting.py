"""From a chosen instruction to the three parts of a principle. They reach tracked files, so they quote no turn."""

import re

from reflectord.records.themes import Draft
from reflectord.text.stance import stance
from reflectord.text.words import STOP_WORDS, clip, is_cjk

_NAME_WORDS = 7
_NAME_LETTERS = 60
_CHOICE = re.compile(
    r"(?:always )?(?:use|prefer) (?:the )?(\S+(?: \S+)?)(?:, not| instead of| rather than| over) (?:the )?(\S+(?: \S+)?)",
    re.I,
)
_ASIDE = re.compile(r"[;，；(]|, (?!not )| (?:as (?:much|little|you)|so that|because|when|unless|like|if) ", re.I)
_PADDING = re.compile(r"\b(?:always|ever|an?|any|the|your|make sure|ensure) (?=\w)", re.I)
_MARKUP = re.compile(r"[`\"<>\[\]|~@]|(?<!\w)#")


def draft(text: str, example: str = "", *, scope: str = "") -> Draft:
    """`example` is another of the person's instructions to the same end; `scope` says when the rule applies."""
    statement = f"{scope}, {text[0].lower()}{text[1:]}" if scope else text
    return Draft(
        name=name(text), statement=sentence(statement), in_practice=sentence(example) if example else _practice(text)
    )


def sentence(text: str) -> str:
    """With a capital and a full stop. A name such as `pnpm.lock` keeps its case."""
    opened = text[0].upper() + text[1:] if re.fullmatch(r"[^\W\d_]+(?:['/-][a-z]+)?[,;:]?", text.split()[0]) else text
    return opened if text[-1] in ".!?。！？…" else opened + ("。" if any(map(is_cjk, text)) else ".")


def name(text: str) -> str:
    """The heart of the instruction, in a few words."""
    if choice := _CHOICE.fullmatch(text):
        return _MARKUP.sub("", f"Use {choice[1]} over {choice[2]}")
    parts = [part.strip() for part in _ASIDE.split(_MARKUP.sub("", text)) if part.strip()] or ["Unnamed"]
    head = (
        max(parts, key=len)
        if is_cjk(parts[0][0]) or re.match(r"(?:when|if|before|after) ", parts[0], re.I)
        else parts[0]
    )
    words = _PADDING.sub("", head).split()
    if len(words) > _NAME_WORDS:
        words = words[:_NAME_WORDS]
        while len(words) > 2 and words[-1].lower().strip(",") in STOP_WORDS:
            words.pop()
    return clip(sentence(" ".join(words).rstrip(",:")).rstrip(".。"), _NAME_LETTERS)


def _practice(text: str) -> str:
    """What follows from the instruction's form, when the person never put it another way."""
    if choice := _CHOICE.fullmatch(text):
        return f"Wherever {choice[2]} would be the default, reach for {choice[1]}."
    if stance(text).forbids:
        return "If a task seems to need it, say so and ask first."
    return "Do it without waiting to be reminded."
