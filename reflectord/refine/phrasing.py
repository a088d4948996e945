"""From what a person typed to a direct instruction: "ugh, why didn't you run the linter??" gives "run the linter"."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from reflectord.refine.tidying import LONGEST, Force, is_foreign, tidy, trim, unwrap
from reflectord.refine.vocabulary import VERBS, base_verb
from reflectord.text.words import STOP_WORDS


class Phrasing(NamedTuple):
    force: Force
    instruction: str = ""  # Empty if the words cannot be made into one.
    outright: bool = False  # It can only be about the way to work: "never ...", "remember to ...", "did you ...?"
    praises: bool = False  # It approves of a habit: "thanks for asking first".
    reproaches: bool = False  # It names what the agent did, not what is wanted: "you edited the lock file".


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


_QUESTION = _pattern(
    r"(?:what|which|who|where|how|why|is|are|was|were|does|do (?:you|we|i)|did|should|would|can|could|will|has|have"
    r"|when (?:did|does|is|was|will))(?:'s|n't)?\b"
)
_NORM = _pattern(
    r"\S \b(?:must|should(?:n't)?|ha(?:s|ve) to|needs? to be|belongs? (?:in|to)|always|never|only ever) \S"
    r"|^(?:\S+ ){1,2}(?:go|goes|lives?|stays?) (?:in|into|through|to|under) "
    r"|^(?:every|each|all) .{1,40} (?:needs?|gets?) "
)
_OBSERVATION = _pattern(r"\b(?:is|are|was|were) (?:always|never)|\b(?:always|never) \w+(?:ed|me|es)\b|\bshould have\b")
_MANNER = _pattern(
    r"\b(?:instead of|rather than|without|before|until|unless|always|never|not|only|every|each time|whenever|yourself"
    r"|as you go|as (?:much|little) as)\b|n't\b|\bfirst$|^(?:no|avoid|prefer) "
)
_OUTRIGHT = _pattern(r"(?:don't|do not|never|always|avoid) ")
_PERSONAL = _pattern(r"(?:I|it|that|this|these|those|they|there|you|he|she|we(?='))\b")
_FINITE = _pattern(r"(?:\S+ ){1,4}(?:is|are|was|were|has|have|does|did|will|can|would|\w+n't|\w+'s|\w+'re)\b")
_NOT_AN_ORDER = _pattern(
    r"\S+ (?:is|are|was|were|has|have|looks|seems|works|failed|does|should|like|of|matches)\b"
    r"|\S+ \S+:|do (?:you|we|i|all|they)\b"
    r"|(?:don't|never|no|only) (?:know|worry|mind|idea|problem|thanks|change|rush|seen)\b(?! \w+ \w)"
    r"|no (?:such|i|it|that's|the|need)\b|(?:don't|never) (?:know|worry|bother|mind|gave|said|\w+ed)\b"
)
_CONDITION = _pattern(r"(?:when|whenever|if|before|after|for|next time) ")
_REPROACH = _pattern(r"(?:why are )?you(?:'re| are)? (?:in|on) |you(?:'re| are)? (?:just |still |always )?(\w+)")
_PRAISED = _pattern(
    r"(?:\b(?:thanks|thank you) for|\b(?:good|great|nice|smart) (?:call|job|idea|move|work)(?: on| to)?"
    r"|\b(?:like|love|appreciate|glad|nice|great|good) (?:it )?(?:that |how |when |the way )?you"
    r"|^keep(?= \w+ing\b)(?! going| working| trying| debugging| moving)) (?:always )?(\w+)( .+)"
)
_FOREIGN_RULE = _pattern(
    r"不要|不用|不能|不许|不准|禁止|必须|一律|统一|应该|记得|以后|都要"
    r"|(?<![分特区类级识个性告])别(?![的人名])|[改换][成用]|ないで|必ず|ください|지 ?마"
    r"|\b(?:siempre|nunca|nada de|tienen? que|debe[ns]?|no (?:uses|usamos|pongas|hagas)|sempre|não use|toujours|jamais"
    r"|il faut|immer|niemals|nie|keine?n?|nicht|bitte|всегда|никогда|не надо)\b"
)
_JOINT = _pattern(r"(; | [-–—] |: |, (?:and |but |so )?(?:then )?| and then | then | but )")
_DEPENDENT = _pattern(r"(?:not|only|like|same|unless|until|if|when)\b")
# A wish without a verb: "short names please", "dates in ISO form, not local".
_FRAGMENT = _pattern(r"(?:\S+ ){2,6}(?:please|pls)\.?|(?:\S+ ){1,5}\S+, not \S+(?: \S+)?")
_THING = r"[\w.+#/-]+(?: [\w.+#/-]+)?"


def _do(form: str, rest: str) -> str:
    verb = base_verb(form) or (form if not form.endswith(("ing", "ed")) else "")
    return verb + rest if verb else ""


def _dont(form: str, rest: str) -> str:
    rest = re.sub(r",? not (?!to )", "; use ", rest, count=1)  # "why did you edit A, not B?"
    if instruction := _do(form, rest):
        return f"don't {instruction}"
    return f"avoid {form}{rest}" if form.endswith("ing") else ""


def _choice(wanted: str, unwanted: str) -> str | None:
    words = wanted.lower().split()
    return None if words[0] in VERBS or STOP_WORDS.intersection(words) else f"use {wanted}, not {unwanted}"


# Indirect ways to give an instruction, each with its direct form. The first that fits and gives no None is taken.
_Form = tuple[str, Callable[..., str | None]]
_RULES: list[_Form] = [
    (r"why (?:didn't you|don't you|aren't you|haven't you|did you not|are you not) (\w+)(.*)", _do),
    (r"why (?:did|do|are|would) (?:you|we) (?:keep |still )?(\w+)(.*)", lambda *s: base_verb(s[0]) and _dont(*s)),
    (r"you(?: didn't| did not| haven't|'re not| are not| aren't) (\w+)(.*)", _do),
    (r"(?:stop|quit|no more|you keep|hold off on) (\w+ing)\b(.*)", _dont),
    (r"(?:you|we) (?:should not|shouldn't|must not|mustn't|can't|cannot|do not) (?:just |be )?(\w+)(.*)", _dont),
    (r"(?:you|we) (?:should|must) never (.+)", "never {}".format),
    (r"I (?:don't|never) want (?:you )?to (.+)", "don't {}".format),
    (r"(?:I|we) (?:don't|never) (?:want|like|need)(?: any)? (?!to )(.+)", "avoid {}".format),
    (r"(?:no more|(?:stop|enough) with(?: the)?|(?:I'm|we're) done with) (.+)", "no {}".format),
    (r"(?:I|we)(?:'d| would)? (?:much )?prefer (?:to |that you )(.+)", str),
    (r"(?:I|we)(?:'d| would)? (?:much )?(?:prefer|always want(?! to)) (.+)", "prefer {}".format),
    (r"I(?:'d| would)? (?:much )?rather (?:have )?((?!it|you).+?) than (.+)", "prefer {} to {}".format),
    (r"we(?: stopped using| dropped| no longer use| moved off|(?:'re| are) moving off) (.+)", "don't use {}".format),
    (r"I thought we(?: were|'re| are) (\w+ing)(.*)", _do),
    (r"hands off (.+)", "don't touch {}".format),
    (r"we (don't .+)", str),
    (r"we (?:only )?(\w+)( .+)", lambda verb, rest: verb + rest if verb in VERBS else None),
    (r"we (\w+ (\w+))", lambda words, verb: f"always {words}" if verb in VERBS else None),
    (
        rf"always ({_THING})(,.*|)",
        lambda thing, rest: None if base_verb(thing.split()[0]) else f"always use {thing}{rest}",
    ),
    (rf"({_THING})(?: please| pls)?,? not ({_THING})", _choice),
]
_CHECKS: list[_Form] = [
    (r"did (?:you|we) (?:even |actually |remember to )?(\w+)(.*)", _do),
    (r"have (?:you|we) (\w+)(.*)", _do),
    (r"(prove|demonstrate|show(?= me that))(?: to me| for me| me)?(?: again)?( .+)", _do),
    (r"(?:are|is|have|has|do) (?:all|every\w*|our|the) .{0,60}(?:ed|pass|passing)\b.*", lambda: ""),
]
_FORMS = [
    (_pattern(pattern), force, direct)
    for force, forms in ((Force.RULE, _RULES), (Force.CHECK, _CHECKS))
    for pattern, direct in forms
]


@lru_cache(maxsize=4096)
def phrase(words: str) -> Phrasing:
    """How a clause or sentence bears on the way to work, and the instruction that it gives."""
    asked, tidied = words.rstrip().endswith(("?", "？")), tidy(words)
    text, force = unwrap(tidied)
    if not text:
        return Phrasing(Force.QUESTION)
    if is_foreign(text):
        if _FOREIGN_RULE.search(words):
            return Phrasing(Force.RULE, text)
        return Phrasing(Force.QUESTION if asked else Force.REMARK)
    return _indirect(tidied, text, force) or _direct(tidied, text, force, asked)


def _indirect(tidied: str, text: str, force: Force) -> Phrasing | None:
    if (found := _PRAISED.search(tidied)) and base_verb(found[1]):
        return Phrasing(Force.RULE, _do(found[1], trim(found[2])), outright=True, praises=True)
    for pattern, own, direct in _FORMS:
        if (found := pattern.fullmatch(text)) and (instruction := direct(*found.groups())) is not None:
            return Phrasing(max(own, force), instruction, outright=True)
    if (found := _REPROACH.match(text)) and (found[1] is None or (base_verb(found[1]) and found[1] not in VERBS)):
        return Phrasing(Force.RULE, outright=True, reproaches=True)
    return None


def _direct(tidied: str, text: str, force: Force, asked: bool) -> Phrasing:
    if _is_imperative(text) and (not asked or force > Force.REMARK):
        outright = force == Force.RULE or bool(_OUTRIGHT.match(text))
        own = Force.CHECK if text.lower().startswith(("make sure", "ensure")) else Force.REQUEST
        return Phrasing(Force.RULE if _MANNER.search(text) else max(force, own), text, outright)
    if asked or _QUESTION.match(text):
        return Phrasing(Force.QUESTION)
    if _FRAGMENT.fullmatch(tidied) and not (_PERSONAL.match(text) or _FINITE.match(text)) and " " in text:
        return Phrasing(Force.RULE, text)
    if _NORM.search(text) and not _PERSONAL.match(text) and not _OBSERVATION.search(text):
        return Phrasing(Force.RULE, text)
    return Phrasing(Force.REMARK)


def _is_imperative(text: str) -> bool:
    if _CONDITION.match(text) and ", " in text:
        return _is_imperative(unwrap(text.split(", ", 1)[1])[0])
    words = text.lower().split()
    if len(words) < 2 or _NOT_AN_ORDER.match(text):
        return False
    first = words[0].rstrip(",").split("/")[0].removeprefix("re-")
    if first in VERBS or first in ("don't", "never", "always", "only", "no") or first.endswith(("ize", "ify")):
        return True
    return first.endswith("ly") and words[1] in VERBS


def clauses(sentence: str) -> list[str]:
    """The sentence, cut wherever what follows can stand alone."""
    first, *rest = _JOINT.split(sentence[:LONGEST])
    found = [first]
    for joint, part in zip(rest[::2], rest[1::2], strict=True):
        awaits_its_end = _CONDITION.match(unwrap(found[-1])[0]) and "," not in found[-1]
        if awaits_its_end or not _stands_alone(part, joint):
            found[-1] += joint + part
        else:
            found.append(part)
    return [part for part in found if part.strip()]


def _stands_alone(part: str, joint: str) -> bool:
    text = tidy(part)
    if _DEPENDENT.match(text):
        return False
    return bool(joint.strip() in "-–—;" or phrase(part).instruction or _PERSONAL.match(text) or _FINITE.match(text))
