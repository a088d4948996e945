"""Choosing a group's statement: the most general of the person's own instructions, trimmed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from reflectord.refine import gates
from reflectord.refine.drafting import sentence
from reflectord.refine.phrasing import phrase
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import agreement, leanings, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import occasions, spread
from reflectord.refine.tidying import Force, is_foreign, trim, unwrap
from reflectord.refine.vocabulary import EVERYDAY, base_verb, content, telling
from reflectord.text.embedding import Embedder

_READ = 40  # The most members whose words are considered.
_SUBJECT = 0.4  # The share of the occasions on which a word of the subject comes up.
OFTEN = 7  # Occasions. By then a lesson has been put in the same words more than once.
_BLANK = 0.1
_TRIED = 5  # How many wordings are taken to the gates.
_EXAMPLE_ECHO = 0.25
_PARTICULAR = re.compile(
    r"https?://\S{1,200}|@\S{1,200}|#\w{1,20}|(?<![\w-])\d[\d.]{0,20}\b"
    r"|(?<![\w./-])(?:[\w./-]{1,80}\.[a-z]{1,4}\b|\w{1,80}[/_][\w./-]{0,80})"
)
_POINTING = re.compile(
    r"\b(?:this(?! repo| project)|these|those|there|here|the (?:above|other|rest)|if so|that(?=,|$))\b", re.I
)
_PRONOUN = re.compile(r"^(?:\S+ ){1,2}(?:it|them|that)\b(?! yourself)|\b(?:through|to|in|into|with) (?:it|them)$", re.I)
_OF_THE_MOMENT = [
    (re.compile(pattern, re.I), general)
    for pattern, general in (
        (r"^(\w+(?: (?!do |and |but |to |is |should |must )[^\s,;]+){1,3}) not (?=\S+(?: \S+){0,2}$)", r"\1, not "),
        (r"^(don't .+) yet$", r"\1 until told to"),
        (r" (?:for|with|in|on) (?:this|that|these|those)(?: one)?(?=,|$| and)", ""),
        (r" (?:right )?(?:here|there)(?=,|$| in| must| should)", ""),
        (r",? like (?:the rest|all|the other|everywhere|everything)\b.*| and stick with it$", ""),
        (r"\b(?:this|these) (?=new )", ""),
        (r"\b(?:this|these) changes?\b", "your changes"),
        (r"\b(?:this|it) works\b", "your change works"),
        (
            r"\b(?:this|these|those) (?!repo|project|(?:is|are|with\w*|to|in|on|and|as|for|again|from|big)\b)(?=\w)",
            "the ",
        ),
        # An aside after the instruction: "no tabs, they break the build". Conditions, contrasts and lists stay.
        (
            r"^(?!(?:when|whenever|if|before|after|for|next time) )([^,]+ [^,]+), "
            r"(?!(?:not|never|only|unless|until|when|if|even|and|or)\b)(?![^,]{0,30}(?:,| or | and \S+$)).+",
            r"\1",
        ),
    )
]
_SCOPED = re.compile(r"\b(?:until|unless|before|after|without|first)\b", re.I)
_NAME = re.compile(r"\.?[^\W_][\w.+#-]{0,40}(?<![.-])")


@dataclass(frozen=True)
class Wording:
    text: str
    echo: float  # How much of it the other members say, on average, from 0 to 1.
    clean: bool  # It stands on its own: it names nothing of the moment, and points at nothing.
    score: float
    source: Remark | None  # None if it was put together from the group's words.


class Wordings:
    """The ways to state what a group of remarks asks for."""

    def __init__(self, members: Sequence[Remark], space: Space) -> None:
        self._members, self._space = spread(members, _READ), space
        # The remarks of a single sitting are all that a group may have to go by.
        several = occasions(self._members) > 1
        units = {remark: remark.occasion if several else remark.id for remark in self._members}
        self._units = len(set(units.values()))
        uses = dict.fromkeys((unit, term) for remark, unit in units.items() for term in remark.words)
        self._held = Counter(term for _, term in uses)
        spoken = {term for remark in self._members for term in remark.terms} - EVERYDAY
        # The words that the group is about.
        self.subject = frozenset(
            term for term in spoken if self._held[term] >= max(_SUBJECT * self._units, min(2, self._units))
        )
        found = {wording.text.lower(): wording for wording in sorted(self._each(), key=lambda wording: wording.score)}
        self._ranked = sorted(found.values(), key=lambda wording: (-wording.score, wording.text))

    def best(self, embedder: Embedder | None) -> Wording | None:
        """The first that stands on its own and passes the gates, or else the first."""
        passing = (
            wording
            for wording in self._ranked[:_TRIED]
            if wording.clean
            and all(gate(sentence(wording.text), embedder).passed for gate in (gates.specificity, gates.tension))
        )
        return next(passing, self._ranked[0] if self._ranked else None)

    def example(self, chosen: Wording) -> str:
        """Another clean rule of the person's that points the same way and adds something."""
        said, sides = telling(chosen.text), stated(chosen.text)
        for other in self._ranked:
            same_way = all(stated(other.text).get(term, sides[term]) == sides[term] for term in self.subject & {*sides})
            general = other.clean and other.echo >= _EXAMPLE_ECHO and phrase(other.text).force == Force.RULE
            if general and same_way and other.source not in (None, chosen.source) and telling(other.text) - said:
                return other.text
        return ""

    def _each(self) -> Iterator[Wording]:
        for remark in self._members:
            texts = [self._general(instruction) for instruction in remark.instructions]
            if remark.reacts:  # "No X" and "do Y" are two halves of one lesson.
                texts += [f"{a}; {b}" for a, b in pairwise(texts) if _refuses(a) != _refuses(b) and a.isascii()]
            yield from (self._judge(text, remark) for text in texts if self.subject.intersection(content(text)))
        if choice := self._choice():
            yield self._judge(choice, None)

    def _judge(self, text: str, source: Remark | None) -> Wording:
        terms, sides, length = sorted(set(content(text))), stated(text), len(text.split())
        shares = {term: max(self._held[term] - 1, 0) / max(self._units - 1, 1) for term in terms}
        echo = fmean(shares.values(), [self._space.weight(term) for term in terms])
        agreed = fmean(max(-1, min(1, agreement(sides, remark, self.subject))) for remark in self._members)
        flaws = sum(not self._shared(name) for name in _PARTICULAR.findall(text))
        flaws += len(_POINTING.findall(text)) + sum(bool(_PRONOUN.search(half)) for half in text.split("; "))
        # Among many repeats, a word that hardly any share is a blank in a template.
        flaws += self._units >= OFTEN and any(shares[term] < _BLANK for term in telling(text))
        flaws += text.count("(") != text.count(")")
        flaws += len(terms) < 3 and len(content(text)) > len(terms)  # It goes in a circle.
        score = (
            0.5 * echo
            + 0.25 * min(sum(share for term, share in shares.items() if term not in EVERYDAY), 2)
            + 0.8 * min(agreed + 0.2, 0.3)
            + 0.2 * (phrase(text).force == Force.RULE)
            + 0.15 * ({*sides.values()} == {1, -1})
            + 0.25 * bool(_SCOPED.search(text))
            + 0.1 * bool(source and source.insists)
            - 0.4 * flaws
            - 0.2 * (text.isascii() and phrase(text).force < Force.REQUEST)
            - 0.05 * (";" in text)
            - 0.03 * max(length - 11, 0)
            - 0.15 * (length < 3 and text.isascii())
        )
        return Wording(text, echo, not flaws, round(score, 4), source)

    def _shared(self, words: str) -> bool:
        """A name that comes up on other occasions too belongs to the lesson."""
        terms = content(words)
        return bool(terms) and words[0] not in "@#" and all(self._held[term] > 1 for term in terms)

    def _general(self, text: str) -> str:
        """Without what belonged to the moment."""
        if "，" in text:  # Chinese runs its reasons and its instruction into one sentence.
            text = "，".join(part for part in text.split("，") if self.subject.intersection(content(part))) or text
        for pattern, general in _OF_THE_MOMENT:
            text = pattern.sub(general, text)
        for name in _PARTICULAR.findall(text):
            if not self._shared(name):
                place = rf"(?:in|for|from|on|at|en|like)(?: line| task| the)? `?{re.escape(name)}[^\s,]{{0,9}}"
                text = re.sub(rf",? {place}(?=,|$| and | to | as )|^{place} ", "", text)
        return unwrap(text)[0] if is_foreign(text) else trim(text)

    def _choice(self) -> str:
        """ "Use X, not Y", where the agent keeps reaching for one thing and the person keeps naming another."""
        if any(is_foreign(remark.text) for remark in self._members):
            return ""
        total: Counter[str] = Counter()
        for remark in self._members:
            total.update({term: side for term, side in leanings(remark).items() if term in self.subject})
        # Of words that lean alike, the one that the person uses most.
        spoken = Counter(term for remark in self._members for term in remark.terms)
        enough = max(0.5 * len(self._members), 2)
        sides = ([term for term in sorted(total) if sign * total[term] >= enough] for sign in (1, -1))
        wanted, unwanted = (self._name(max(terms, key=spoken.__getitem__, default="")) for terms in sides)
        things = wanted and unwanted and not any(map(_is_verb, (wanted, unwanted)))
        both = telling(wanted), telling(unwanted)
        together = sum(all(terms.intersection(remark.words) for terms in both) for remark in self._members)
        return f"use {wanted}, not {unwanted}" if things and wanted != unwanted and together > enough else ""

    def _name(self, term: str) -> str:
        """The word as the person writes it, with a neighbour that mostly goes with it: "feature flags"."""
        alone: Counter[str] = Counter()
        paired: Counter[str] = Counter()
        for remark in self._members:
            words = [word for word in _NAME.findall(remark.text) if telling(word) & self.subject and self._shared(word)]
            alone.update(word for word in words if term in content(word))
            pairs = (f"{first} {second}" for first, second in pairwise(words))
            paired.update(pair for pair in pairs if pair in remark.text and term in content(pair))
        names = paired if paired.total() >= max(alone.total() / 2, 2) else alone
        return max(names, key=lambda name: (names[name], name), default="")


def _is_verb(name: str) -> bool:
    return name.endswith("ed") or base_verb(name.split()[0]) is not None


def _refuses(text: str) -> bool:
    return -1 in stated(text).values()
