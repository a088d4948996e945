"""From what a person typed to a clean instruction: "ugh, why didn't you run the tests??" gives "Run the tests"."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from reflectord.refine.vocabulary import FOREIGN_WORDS, VERBS, base_verb
from reflectord.text.words import STOP_WORDS, is_cjk

LONGEST = 300  # Characters of a sentence that are read.


class Force(IntEnum):
    """How strongly words say how to work, rather than what to do next."""

    QUESTION = 0  # "what does this do?"
    REMARK = 1  # "that goes to stdout"
    REQUEST = 2  # "run the tests"
    CHECK = 3  # "did you run the tests?"
    RULE = 4  # "always run the tests", "why didn't you run the tests?"


class Phrasing(NamedTuple):
    force: Force
    instruction: str = ""  # Empty if the words cannot be made into one.
    outright: bool = False  # It can only be about the way to work: "never ...", "remember to ...", "did you ...?"
    praises: bool = False  # It approves of a habit: "thanks for asking first".
    reproaches: bool = False  # It names what the agent did, not what is wanted: "you edited the lock file".


def _any(words: str) -> str:
    return "(?:" + "|".join(word.strip() for word in words.replace("\n", " ").split(",")) + ")"


_FILLER = _any(
    """ok(?:ay)?, k, yes, yeah, yep, nope, nah, ugh+, argh+, hmm+, oh, hey, wow, whoa, well, sure, cool, great, awesome,
    thanks, sorry, dude, man, cmon, come on, seriously, honestly, actually, again, also, and, but, so, then, now, just,
    please, pls, plz, kindly, instead, for now, right now, at least, finally, btw, really, simply, definitely, maybe,
    feel free to, go ahead and, try (?:to|and), i think, i said, i mean, porfa, por favor, bitte"""
)
_INSISTS = _any(
    """from now on, next time, in (?:the )?future, going forwards?, as always, as usual, for the (?:last|\\w+th) time,
    (?:as|like) i (?:said|told you), i(?:'ve| have)? (?:already )?told you(?: before| already)?(?: to)?,
    (?:make|making|be) sure to, remember to, don't forget to, remember(?=[:\\x2c]), important(?=:), no matter what,
    (?:make|making) sure (?:that )?you(?!'), you (?:really )?(?:should|must|need to|have to|forgot to)(?! not| never| have),
    we (?:should|must)(?= always| never), (?:we|i)(?= always(?! want)| never(?! want| like| need)| only ever)"""
)
_ASKS = _any(
    """(?:can|could|would|will) (?:you|u|we)(?: help me)?, let's, let us, i(?: want| need|'d like| would like) you to,
    (?:i|we)(?: really| specifically)?(?: want| need|'d like| would like) to, we should(?! not)"""
)
_OPENING = re.compile(
    rf"(?:(?P<rule>{_INSISTS})|(?P<ask>{_ASKS})|{_FILLER}|(?:no|wait|stop|wrong)(?=[,.!:]))(?![\w'-])[ ,.!:]*", re.I
)
_CLOSING = re.compile(
    r"[ ,]+"
    + _any(
        """please, pls, plz, thanks, thank you, thx, tho, though, lol, man, dude, (?<=\\x2c )ok, again, too, as well, for me,
        from now on, next time, going forwards?, in (?:the )?future, anymore, any more, now, for now, instead, then, btw,
        really, already, thus far, so far, this time, just now, rn, tbh, remember, like i said, as i said, right"""
    )
    + "$",
    re.I,
)
_SWEARING = re.compile(
    r"\b(?:the )?(?:(?:mother)?f[u*]+ck\w*|god ?damn\w*|damn\w*|bloody|freaking|effing|ffs|wtf|shit\w*|crap\w*|stupid)\b,? ?|他妈的?|卧槽",
    re.I,
)
_CITATION = re.compile(
    r",? ?\b(?:as per|per|according to|as (?:is )?(?:specified|described|stated) (?:by|in)|see|following|like in) @\S+|(?<=\w) @\S+\.mdc?$",
    re.I,
)
_APOSTROPHE = re.compile(
    r"\b(do|did|does|is|are|was|should|would|could|ca|wo|have|has|had)nt\b|\b(let|that|there|where|what|it(?=s (?:a|an|the|not|just|all|always|\w+$)))s\b",
    re.I,
)
_SHORTHAND = {
    "u": "you",
    "ur": "your",
    "youre": "you're",
    "im": "I'm",
    "ive": "I've",
    "i": "I",
    "bc": "because",
    "til": "until",
    "thru": "through",
}
_WORD = re.compile(r"(?<![\w./`@-])[A-Za-z']+(?![\w/`(-]|\.\w)")
_QUESTION = re.compile(
    r"(?:what|which|who|where|when|how|why|is|are|was|were|does|do (?:you|we|i)|did|should|would|can|could|will|has|have|any)(?:'s|n't)?\b",
    re.I,
)
_NORM = re.compile(
    r"\b(?:must|should(?:n't)?(?! I\b)|ha(?:s|ve) to|needs? to be|belongs? (?:in|to)|always|never|only ever|(?:go|goes|lives?|stays?) (?:in|into|through|to|under)|^(?:every|each|all) .{1,40} (?:needs?|gets?))\b",
    re.I,
)
_MANNER = re.compile(
    r"\b(?:instead of|rather than|without|before|until|unless|always|never|not|only|every|each time|whenever|yourself|as you go|as (?:much|little) as)\b|n't\b|\bfirst$",
    re.I,
)
_PERSONAL = re.compile(
    r"(?:I|I'\w+|it|it's|that|that's|this|these|those|they|there|there's|you|you'\w+|he|she|we'\w+)\b", re.I
)
_FINITE = re.compile(r"^(?:\S+ ){1,4}(?:is|are|was|were|has|have|does|did|will|can|would|\w+n't|\w+'s|\w+'re)\b", re.I)
_REPROACH = re.compile(
    r"(?:why are )?you(?:'re| are)? (?:in|on) |you(?:'re| are)? (?:just |still |always )?(\w+)", re.I
)
_PRAISED = re.compile(
    r"\b(?:(?:thanks|thank you) for|(?:good|great|nice|smart) (?:call|job|idea|move|work)(?: on| to)?"
    r"|(?:like|love|appreciate|glad|nice|great|good) (?:it )?(?:that |how |when |the way )?you|^keep(?= \w+ing\b)(?! going| working| trying))"
    r" (?:always )?(\w+)( .+)",
    re.I,
)
_FOREIGN_RULE = re.compile(
    r"不要|不用|不能|不许|不准|禁止|必须|一律|统一|应该|记得|以后|都要|别[用再写加放改存把]|ないで|必ず|ください"
    r"|\b(?:siempre|nunca|nada de|tienen? que|debe[ns]?|no (?:uses|usamos|pongas|hagas)|sempre|não use|toujours|jamais"
    r"|il faut|immer|niemals|nie|keine?n?|nicht|bitte|всегда|никогда|не надо)\b",
    re.I,
)
_CJK_OPENING = re.compile(r"^(?:不对|不是|不行|好的?|嗯|不过|但是|还有|另外|请你?|麻烦你?|以后|记得|记住)[，,、：]?")
_SPLIT = re.compile(r"(; | [-–—] |: |, (?:and |but |so )?(?:then )?| and then | then | but |，)", re.I)


def _verb(form: str, rest: str, refused: bool = False) -> str:
    verb = base_verb(form) or (form if not form.endswith(("ing", "ed")) else "")
    if verb:
        return f"don't {verb}{rest}" if refused else verb + rest
    return f"avoid {form}{rest}" if refused and form.endswith("ing") else ""


# Indirect ways to give an instruction, each with its direct form. The first that fits is taken.
_FORMS: list[tuple[re.Pattern[str], Force, Callable[..., str | None]]] = [
    (re.compile(pattern, re.I), force, direct)
    for pattern, force, direct in (
        (r"why (?:didn't|don't|aren't|haven't|did|are) you(?:(?<=n't you)| not) (\w+)(.*)", Force.RULE, _verb),
        (
            r"why (?:did|do|are|would) (?:you|we) (?:keep |still )?(\w+)(.*)",
            Force.RULE,
            lambda verb, rest: _verb(verb, rest, True) if base_verb(verb) else "",
        ),
        (r"you(?: didn't| did not| haven't|'re not| are not| aren't) (\w+)(.*)", Force.RULE, _verb),
        (
            r"(?:stop|quit|no more|you keep|hold off on) (\w+ing)\b(.*)",
            Force.RULE,
            lambda verb, rest: _verb(verb, rest, True),
        ),
        (
            r"(?:you|we) (?:should not|shouldn't|must not|mustn't|can't|cannot) (?:just |be )?(\w+)(.*)",
            Force.RULE,
            lambda verb, rest: _verb(verb, rest, True),
        ),
        (r"(?:you|we) (?:should|must) never (.+)", Force.RULE, "never {}".format),
        (r"I (?:don't|never) want (?:you )?to (.+)", Force.RULE, "don't {}".format),
        (r"(?:I|we) (?:don't|never) (?:want|like|need)(?: any)? (?!to )(.+)", Force.RULE, "avoid {}".format),
        (
            r"(?:no more|stop with(?: the)?|enough with(?: the)?|I'm done with|we're done with) (.+)",
            Force.RULE,
            "no {}".format,
        ),
        (r"(?:I|we)(?:'d| would)? (?:much )?prefer (?:to |that you )(.+)", Force.RULE, str),
        (r"(?:I|we)(?:'d| would)? (?:much )?prefer (.+)", Force.RULE, "prefer {}".format),
        (
            r"we (?:stopped using|dropped|no longer use|moved off|are moving off) (.+)",
            Force.RULE,
            "don't use {}".format,
        ),
        (r"(?:I|we) always want (?!to )(.+)", Force.RULE, "prefer {}".format),
        (r"I(?:'d| would)? (?:much )?rather (?:have )?((?!it|you).+?) than (.+)", Force.RULE, "prefer {} to {}".format),
        (r"hands off (.+)", Force.RULE, "don't touch {}".format),
        (r"we (don't .+)", Force.RULE, str),
        (r"we (?:only )?(\w+)( .+)", Force.RULE, lambda verb, rest: verb + rest if verb in VERBS else ""),
        (r"did (?:you|we) (?:even |actually |remember to )?(\w+)(.*)", Force.CHECK, _verb),
        (r"have (?:you|we) (\w+)(.*)", Force.CHECK, _verb),
        (r"(?:are|is|have|has|do) (?:all|every\w*|our|the) .{0,60}(?:ed|pass|passing)\b.*", Force.CHECK, lambda: ""),
        (r"((?:make sure|ensure) .+)", Force.CHECK, str),
        (
            r"(?!do not)([\w.+#/-]+(?: [\w.+#/-]+)?)(?: please| pls)?,? not ([\w.+#/-]+(?: [\w.+#/-]+)?)",
            Force.RULE,
            lambda one, other: _choice(one, other),
        ),
    )
]


def _choice(wanted: str, unwanted: str) -> str | None:
    """ "tabs, not spaces"."""
    first = wanted.split()[0].lower()
    if first in VERBS or first in STOP_WORDS or wanted.split()[-1].lower() in STOP_WORDS or "'" in wanted:
        return None
    return f"use {wanted}, not {unwanted}"


@lru_cache(maxsize=8192)
def phrase(words: str) -> Phrasing:
    """How a clause or sentence bears on the way to work, and the instruction that it gives."""
    asked = words.rstrip().endswith(("?", "？"))
    text, force = _strip(_tidy(words))
    if not text:
        return Phrasing(Force.QUESTION)
    if is_foreign(text):
        ruled = bool(_FOREIGN_RULE.search(words))
        return (
            Phrasing(Force.QUESTION)
            if asked and not ruled
            else Phrasing(Force.RULE if ruled else Force.REMARK, text * ruled)
        )
    if (found := _PRAISED.search(_tidy(words).rstrip(".! "))) and (
        habit := _verb(found[1].lower(), _strip(f"x{found[2]}")[0][1:])
    ):
        return Phrasing(Force.RULE, habit, outright=True, praises=True)
    for pattern, own, direct in _FORMS:
        if (found := pattern.fullmatch(text)) and (instruction := direct(*found.groups())) is not None:
            return Phrasing(
                max(own, force), instruction, own == Force.RULE or not text.lower().startswith(("make", "ensure"))
            )
    if (found := _REPROACH.match(text)) and (found[1] is None or (base_verb(found[1]) and found[1] not in VERBS)):
        return Phrasing(Force.RULE, reproaches=True)
    if is_imperative(text) and (not asked or force > Force.REMARK):
        ruled = bool(_MANNER.search(text) or re.match(r"no |avoid |prefer ", text, re.I))
        outright = force == Force.RULE or bool(re.match(r"(?:don't|do not|never|always|avoid) ", text, re.I))
        return Phrasing(Force.RULE if ruled else max(force, Force.REQUEST), text, outright)
    if asked or (_QUESTION.match(text) and not re.match(r"when ", text, re.I)):
        return Phrasing(Force.QUESTION)
    if found := _NORM.search(text):
        whole = (found.start() > 0 and found.end() < len(text)) or text.lower().startswith(("every", "each", "all"))
        return (
            Phrasing(Force.REMARK)
            if _PERSONAL.match(text)
            or not whole
            or re.search(r"\b(?:is|are|was|were) (?:always|never)|\bnever \w+(?:ed|me)\b", text)
            else Phrasing(Force.RULE, text)
        )
    return Phrasing(min(force, Force.REMARK))


def is_imperative(text: str) -> bool:
    words = text.lower().split()
    if len(words) > 3 and words[0] in ("when", "whenever", "if", "before", "after", "for") and ", " in text:
        return is_imperative(_strip(text.split(", ", 1)[1])[0])
    if len(words) < 2:
        return False
    first, second = words[0].rstrip(","), words[1]
    if first in ("don't", "never", "always", "only", "no") or (first, second) == ("do", "not"):
        return second not in ("know", "worry", "mind", "idea", "problem", "thanks", "need", "i", "it", "that's", "the")
    if first.endswith("ly") and first not in VERBS:
        return second in VERBS
    finite = second in (
        "is",
        "are",
        "was",
        "were",
        "has",
        "have",
        "looks",
        "seems",
        "works",
        "failed",
        "does",
        "should",
        "like",
        "of",
    ) or second.endswith(":")
    verb = first.split("/")[0] in VERBS or first.removeprefix("re-") in VERBS or first.endswith(("ize", "ify"))
    return verb and not finite and not re.match(r"do (?:you|we|i|all|they)\b", text, re.I)


def is_foreign(text: str) -> bool:
    """Not English, so that neither the grammar here nor the embedding model can read it."""
    if any(is_cjk(letter) or "\u0370" <= letter <= "\u0e7f" for letter in text):
        return True
    words = re.findall(r"[^\W\d_]+", text.lower())
    return sum(word in FOREIGN_WORDS or not word.isascii() for word in words) > sum(
        word in STOP_WORDS and word not in ("no", "a", "me", "in", "so", "was", "also", "do", "on", "as")
        for word in words
    )


def clauses(sentence: str) -> list[str]:
    """The sentence, cut wherever what follows gives an instruction of its own."""
    first, *rest = _SPLIT.split(sentence[:LONGEST])
    found = [first]
    for joint, part in zip(rest[::2], rest[1::2], strict=True):
        leading = re.match(r"(?:when|whenever|if|before|after)\b", _strip(found[-1])[0], re.I) and "," not in found[-1]
        if joint == "，" or leading or not _stands_alone(part, joint):
            found[-1] += joint + part
        else:
            found.append(part)
    return found


def _stands_alone(part: str, joint: str) -> bool:
    text = _tidy(part)
    if re.match(r"(?:not|only|like|same|unless|until|if|when)\b", text, re.I):
        return False
    return bool(phrase(part).instruction or _PERSONAL.match(text) or _FINITE.search(text) or joint.strip() in "-–—;")


def _tidy(words: str) -> str:
    """Ordinary spelling, without shouting, swearing or citations."""
    text = " ".join(words[:LONGEST].replace("’", "'").replace("**", "").split())
    shouted = sum(map(str.isupper, text)) > 0.6 * sum(map(str.isalpha, text)) and len(text.split()) > 2

    def spell(found: re.Match[str]) -> str:
        word, lower = found[0], found[0].lower()
        calm = word.isupper() and len(word) > 1 and (shouted or lower in STOP_WORDS)
        return _SHORTHAND.get(lower) or (lower if calm else word)

    text = _APOSTROPHE.sub(lambda found: f"{found[1]}n't" if found[1] else f"{found[2]}'s", _WORD.sub(spell, text))
    return _CITATION.sub("", _SWEARING.sub("", text))


def _strip(text: str) -> tuple[str, Force]:
    """Without the words around an instruction, and what they said of its force."""
    force = Force.REMARK
    text = _CJK_OPENING.sub("", text.strip(" ,;:.!?…。！？，；-"), count=1)
    while found := _OPENING.match(text):
        force = max(force, Force.RULE if found["rule"] else Force.REQUEST if found["ask"] else force)
        text = text[found.end() :]
    while found := _CLOSING.search(text):
        text = text[: found.start()]
    return re.sub(r" (?:please|pls)\b", "", text).rstrip(" ,.!?吧啊呀哦"), force
