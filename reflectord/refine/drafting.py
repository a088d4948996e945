"""From a chosen instruction to the three parts of a principle. They reach tracked files, so they quote no turn."""

import re
from collections import Counter
from collections.abc import Iterable

from reflectord.records.themes import Draft
from reflectord.text.stance import stance
from reflectord.text.words import STOP_WORDS, clip, is_cjk

_NAME_WORDS = 8
_NAME_LETTERS = 60
_THING = r"(?:the )?([^\s,;]+(?: [^\s,;]+)?)"
_CHOICE = re.compile(rf"(?:always )?(?:use|prefer) {_THING}(?:, not| instead of| rather than| over) {_THING}", re.I)
_CLAUSE = re.compile(r"[;，；(]|, (?!not )")
_TAIL = re.compile(r" (?:as (?:much|little|you)|so that|because|when|like|if|and|for|to) .*", re.I)
_LEADS_IN = re.compile(r"(?:when|whenever|if|before|after) ", re.I)
_MARKUP = re.compile(r"[`\"<>\[\]|~@]|(?<!\w)#")
_WORD = re.compile(r"(?<![\w`./-])[A-Za-z]{2,}(?![\w`/-]|\.\w)")


def draft(text: str, example: str = "", *, scope: str = "", checked: bool = False) -> Draft:
    """`example` is another of the person's instructions to the same end, and `scope` says when the rule applies.

    `checked` is for a step that the person keeps asking about afterwards: "did you update the changelog?"
    """
    statement = f"{scope}, {text[0].lower()}{text[1:]}" if scope else text
    practice = sentence(example) if example else _practice(text, checked)
    return Draft(name=name(text), statement=sentence(statement), in_practice=practice)


def sentence(text: str) -> str:
    """With a capital and a full stop. A name such as `yarn.lock` or `iOS` keeps its case."""
    plain = re.fullmatch(r"[^\W\d_]+(?:['/-][a-z]+)?[,;:]?", text.split()[0]) and not text[1:2].isupper()
    opened = text[0].upper() + text[1:] if plain else text
    return opened if text[-1] in ".!?。！？…" else opened + ("。" if any(map(is_cjk, text)) else ".")


def name(text: str) -> str:
    """The heart of the instruction, in a few words."""
    if choice := _CHOICE.fullmatch(text):
        return _MARKUP.sub("", f"Use {choice[1]} over {choice[2]}")
    parts = [part.strip() for part in _CLAUSE.split(_MARKUP.sub("", text)) if part.strip()] or ["Unnamed"]
    head = parts[1] if len(parts) > 1 and _LEADS_IN.match(parts[0]) else parts[0]
    words = head.split()
    if len(words) > _NAME_WORDS:
        words = [*words[:3], *_TAIL.sub("", " " + " ".join(words[3:])).split()][:_NAME_WORDS]
        while len(words) > 2 and words[-1].lower().strip(",") in STOP_WORDS:
            words.pop()
    return clip(sentence(" ".join(words)).rstrip(".。,:"), _NAME_LETTERS)


def spelt_as_in(text: str, sources: Iterable[str]) -> str:
    """With "PR" for "pr" and "GitHub" for "github", if that is how they are written more than once."""
    marked = Counter(word for source in sources for word in _WORD.findall(source) if not word[1:].islower())
    usual = {
        word.lower(): word
        for word, count in marked.items()
        if count > 1 and word.lower() not in STOP_WORDS and (len(word) <= 3 or not word.isupper())
    }
    return _WORD.sub(lambda found: usual.get(found[0], found[0]), text)


def _practice(text: str, checked: bool) -> str:
    """What follows from the instruction's form, when the person never put it another way."""
    if any("\u4e00" <= letter <= "\u9fff" for letter in text) and not re.search("[\u3040-\u30ff]", text):
        return "默认就这样做，不必等人提醒。"
    if choice := _CHOICE.fullmatch(text):
        return f"Wherever {choice[2]} would be the default, choose {choice[1]}."
    if stance(text).forbids:
        return "This holds in every task, also when it looks like the quicker way."
    if checked:
        return "Do it before calling the work done, without being asked."
    return "This is the default; do not wait to be reminded."
