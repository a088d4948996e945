"""Taking the noise out of a typed sentence: shouting, swearing, filler, and the words that wrap a request."""

import re
from enum import IntEnum

from reflectord.refine.vocabulary import FOREIGN_WORDS
from reflectord.text.words import STOP_WORDS

LONGEST = 300  # Characters of a sentence that are read.


class Force(IntEnum):
    """How strongly words say how to work, rather than what to do next."""

    QUESTION = 0  # "what does this do?"
    REMARK = 1  # "that goes to stdout"
    REQUEST = 2  # "run the tests"
    CHECK = 3  # "did you run the tests?"
    RULE = 4  # "always run the tests", "why didn't you run the tests?"


_FILLER = (
    "ok(?:ay)?|k|yes|yeah|yep|nope|nah|ugh+|omg|ew|meh|lol|argh+|hmm+|oh|hey|wow|whoa|well|sure|cool|great|awesome|thanks|sorry|dude"
    "|man|cmon|come on|seriously|honestly|actually|again|also|and|but|so|then|now|just|please|pls|plz|kindly|instead"
    "|for now|right now|at least|finally|btw|really|simply|definitely|maybe|feel free to|go ahead and|try (?:to|and)"
    "|i think|i said|i mean|porfa|por favor|bitte|(?:no|wait|stop|wrong)(?=[,.!:])"
)
_INSISTS = (
    r"from now on|next time(?= (?!an? |the |you ))|in (?:the )?future|going forwards?|as always|as usual"
    r"|for the (?:last|\w+th) time|(?:as|like) i (?:said|told you)|(?:i(?:'ve| have)? )?(?:already )?told you"
    r"(?: before| already)?(?: to)?|(?:make|making|be) sure to|remember to|don't forget to|remember(?=[:,])"
    r"|important(?=:)|no matter what|(?:make|making) sure (?:that )?you(?!')"
    r"|you (?:really )?(?:should|must|need to|have to|forgot to)(?! not| never| have)"
    r"|we (?:should|must)(?= always| never)|(?:we|i)(?= always(?! want)| never(?! want| like| need)| only ever)"
)
_ASKS = (
    "(?:can|could|would|will) (?:you|u|we)(?: help me)?|let's|let us|i(?: want| need|'d like| would like) you to"
    "|(?:i|we)(?: really| specifically)?(?: want| need|'d like| would like) to|we should(?! not)"
)
_OPENING = re.compile(rf"(?:(?P<rule>{_INSISTS})|(?P<ask>{_ASKS})|{_FILLER})(?![\w'-])[ ,.!:]*", re.I)
_CJK_OPENING = re.compile(r"^(?:不对|不是|不行|好的?|嗯|不过|但是|还有|另外|请你?|麻烦你?|以后都?|记得|记住)[，,、：]?")
_CLOSING = re.compile(
    r"(?:,? (?:please|pls|plz|thanks|thank you|thx|tho|though|lol|man|dude|again|too|as well|for me|from now on"
    r"|next time|going forwards?|in (?:the )?future|any ?more|(?:just |for )?now|instead|then|btw|really|already"
    r"|(?:thus|so) far|this time|rn|tbh|remember|(?:like|as) i said)|, (?:ok|right|no|yes))$",
    re.I,
)
_SWEARING = re.compile(
    r"\b(?:the (?=f[u*]+ck |hell ))?(?:(?:mother)?f[u*]+ck\w*|(?:god ?)?damn\w*|bloody|freaking|effing|ffs|wtf|hell"
    r"|shit\w*|crap\w*|stupid)\b,? ?|他妈的?|卧槽",
    re.I,
)
_CITATION = re.compile(
    r",? ?\b(?:as per|per|according to|as (?:is )?(?:specified|described|stated) (?:by|in)|see|following|like in) @\S+"
    r"|(?<=\w) @\S+\.mdc$",
    re.I,
)
_APOSTROPHE = re.compile(
    r"\b(do|did|does|is|are|was|were|should|would|could|ca|wo|have|has|had)nt\b"
    r"|\b(let|that|there|where|what|it(?=s (?:an?|the|not|just|all|always|\w+$|\w+ for)))s\b",
    re.I,
)
_SHORTHAND = {
    "u": "you", "youre": "you're", "theyre": "they're", "im": "I'm", "ive": "I've", "i": "I", "bc": "because",
    "til": "until", "thru": "through",
}  # fmt: skip
_WORD = re.compile(r"(?<![\w./`@-])[A-Za-z']+(?![\w/`(-]|\.\w)")
_ONLY_ENGLISH = STOP_WORDS - {"no", "a", "me", "in", "so", "was", "also", "do", "on", "as", "an", "am", "will"}
_OTHER_SCRIPT = re.compile("[\u0370-\u0e7f\u3040-\ud7af]")


def tidy(words: str) -> str:
    """Ordinary spelling, without shouting, swearing or citations."""
    text = " ".join(words[:LONGEST].replace("’", "'").replace("**", "").split())
    shouted = sum(map(str.isupper, text)) > 0.6 * sum(map(str.isalpha, text)) and text.count(" ") > 1

    def spell(found: re.Match[str]) -> str:
        word, lower = found[0], found[0].lower()
        calmed = word.isupper() and len(word) > 1 and (shouted or lower in STOP_WORDS)
        return _SHORTHAND.get(lower) or (lower if calmed else word)

    text = _APOSTROPHE.sub(lambda found: f"{found[1]}n't" if found[1] else f"{found[2]}'s", _WORD.sub(spell, text))
    return _CITATION.sub("", _SWEARING.sub("", text))


def unwrap(text: str) -> tuple[str, Force]:
    """Without the words around an instruction, and what they said of its force."""
    force = Force.REMARK
    text = _CJK_OPENING.sub("", text.strip(" ,;:.!?…。！？，；-"), count=1)
    while found := _OPENING.match(text):
        force = max(force, Force.RULE if found["rule"] else Force.REQUEST if found["ask"] else force)
        text = text[found.end() :]
    return trim(text), force


def trim(text: str) -> str:
    """Without closing filler."""
    text = text.rstrip(" ,.!?")
    while found := _CLOSING.search(text):
        text = text[: found.start()]
    return re.sub(r" (?:please|pls)\b", "", text).rstrip(" ,.!?吧啊呀哦")


def is_foreign(text: str) -> bool:
    """Not English, so that neither the grammar here nor the embedding model can read it."""
    if _OTHER_SCRIPT.search(text):
        return True
    words = re.findall(r"[^\W\d_]+", text.lower())
    foreign = sum(word in FOREIGN_WORDS or not word.isascii() for word in words)
    return foreign > sum(word in _ONLY_ENGLISH for word in words)
