"""Choosing a group's statement: the most general of the person's own instructions, trimmed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from reflectord.refine import gates
from reflectord.refine.drafting import sentence
from reflectord.refine.phrasing import Force, is_foreign, phrase
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import agreement, leanings, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import occasions, spread
from reflectord.refine.vocabulary import EVERYDAY, base_verb, content
from reflectord.text.embedding import Embedder

_READ = 60  # The most members whose words are considered.
_TRIED = 5  # How many wordings are taken to the gates.
_PARTICULAR = re.compile(
    r"https?://\S{1,200}|@\S{1,200}|#\w{1,20}|\b\d[\d.]{0,20}\b"
    r"|(?<![\w./-])(?:[\w./-]{1,80}\.[a-z]{1,4}\b|\w{1,80}[/_][\w./-]{0,80})"
)
_POINTING = re.compile(
    r"\b(?:this|these|those|them|there|here|the above|the other|the rest|it(?! yourself)|that(?=,|$))\b", re.I
)
_OF_THE_MOMENT = [
    (re.compile(pattern, re.I), general)
    for pattern, general in (
        (r"^(don't .+) yet$", r"\1 until told to"),
        (
            r" (?:for|with|in|on) (?:this|that|these|those)(?: one)?(?=,|$| and)| (?:right )?(?:here|there)(?=,|$| in)",
            "",
        ),
        (r",? like (?:the rest|all|the other|everywhere|everything)\b.*| and stick with it$", ""),
        (r"\b(?:this|these) (?=new )", ""),
        (r"\b(?:this|these) changes?\b", "your changes"),
        (r"\b(?:this|these|those) (?!repo|project|codebase|is\b|with\b|to\b|in\b|and\b|as\b|for\b)(?=\w)", "the "),
    )
]
_SCOPED = re.compile(r"\b(?:until|unless|before|after|when|whenever|without|every|each)\b", re.I)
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
        self._occasions = occasions(self._members)
        self._held = _count(self._members, spoken=False)
        spoken = _count(self._members, spoken=True)
        enough = (term for term, count in self._held.items() if 2 * count >= self._occasions and spoken[term])
        self.subject = frozenset(
            term for term in enough if term not in EVERYDAY and self._held[term] >= min(2, self._occasions)
        )
        found = {wording.text.lower(): wording for wording in sorted(self._each(), key=lambda wording: wording.score)}
        self.ranked = sorted(found.values(), key=lambda wording: (-wording.score, wording.text))

    def best(self, embedder: Embedder | None) -> Wording | None:
        """The first that stands on its own and passes the gates, or else the first."""
        clean = [wording for wording in self.ranked[:_TRIED] if wording.clean]
        passing = (
            wording
            for wording in clean
            if all(gate(sentence(wording.text), embedder).passed for gate in (gates.specificity, gates.tension))
        )
        return next(passing, self.ranked[0] if self.ranked else None)

    def _each(self) -> Iterator[Wording]:
        for remark in self._members:
            texts = [self._general(instruction) for instruction in remark.instructions]
            if remark.reacts:  # "No X" and "do Y" are two halves of one lesson.
                halves = pairwise(texts)
                texts += [f"{a}; {b}" for a, b in halves if _refuses(a) != _refuses(b) and not is_foreign(a + b)]
            yield from (self._judge(text, remark) for text in texts if self.subject.intersection(content(text)))
        if choice := self._choice():
            yield self._judge(choice, None)

    def _judge(self, text: str, source: Remark | None) -> Wording:
        terms, sides, length = sorted(set(content(text))), stated(text), len(text.split())
        others = max(self._occasions - 1, 1)
        shares = [max(self._held[term] - 1, 0) / others for term in terms]
        echo = fmean(shares, [self._space.weight(term) for term in terms])
        agreed = fmean(max(-1, min(1, agreement(sides, remark, self.subject))) for remark in self._members)
        flaws = sum(not self._shared(name) for name in _PARTICULAR.findall(text)) + len(_POINTING.findall(text))
        score = (
            0.5 * echo
            + 0.25 * min(sum(share for term, share in zip(terms, shares, strict=True) if term not in EVERYDAY), 2)
            + 0.8 * min(agreed + 0.2, 0.3)
            + 0.2 * (phrase(text).force == Force.RULE)
            + 0.15 * ({*sides.values()} == {1, -1})
            + 0.25 * bool(_SCOPED.search(text))
            + 0.1 * bool(source and source.insists)
            - 0.4 * flaws
            - 0.03 * max(length - 11, 0)
            - 0.15 * (length < 3 and text.isascii())
        )
        return Wording(text, echo, not flaws, round(score, 4), source)

    def _shared(self, words: str) -> bool:
        """A name that comes up on other occasions too belongs to the lesson."""
        terms = content(words)
        return bool(terms) and words[0] not in "@#" and all(self._held[term] > 1 for term in terms)

    def _general(self, text: str) -> str:
        for pattern, general in _OF_THE_MOMENT:
            text = pattern.sub(general, text)
        for name in _PARTICULAR.findall(text):
            if not self._shared(name):
                place = rf"(?:in|for|from|on|at|en|like)(?: line| task| the)? `?{re.escape(name)}[^\s,]{{0,9}}"
                text = re.sub(rf",? {place}(?=,|$| and | to | as )|^{place} ", "", text)
        return text

    def _choice(self) -> str:
        """ "Use X, not Y", where the agent keeps reaching for one thing and the person keeps naming another."""
        if any(is_foreign(remark.text) for remark in self._members):
            return ""
        total: Counter[str] = Counter()
        for remark in self._members:
            total.update({term: side for term, side in leanings(remark).items() if term in self.subject})
        ranked = sorted(total, key=lambda term: (total[term], term))
        if len(ranked) < 2 or min(-total[ranked[0]], total[ranked[-1]]) < max(0.6 * len(self._members), 2):
            return ""
        wanted, unwanted = self._name(ranked[-1]), self._name(ranked[0])
        verbs = any(base_verb(name.split()[0]) for name in (wanted, unwanted) if name)
        return f"use {wanted}, not {unwanted}" if wanted and unwanted and wanted != unwanted and not verbs else ""

    def _name(self, term: str) -> str:
        """The word as the person writes it, with a neighbour that mostly goes with it: "css modules"."""
        alone: Counter[str] = Counter()
        paired: Counter[str] = Counter()
        for remark in self._members:
            words = _NAME.findall(remark.text)
            for at, word in enumerate(words):
                if term in content(word) and self._shared(word):
                    alone[word] += 1
                    pairs = (
                        " ".join(words[start : start + 2]) for start in (at - 1, at) if 0 <= start < len(words) - 1
                    )
                    paired.update(
                        pair
                        for pair in pairs
                        if pair in remark.text and len(self.subject.intersection(content(pair))) == 2
                    )
        names = paired if paired.total() >= max(alone.total() / 2, 2) else alone
        return max(names, key=lambda name: (names[name], name), default="")


def _count(members: Sequence[Remark], spoken: bool) -> Counter[str]:
    """On how many occasions each word comes up."""
    uses = dict.fromkeys((one.occasion, term) for one in members for term in (one.terms if spoken else one.words))
    return Counter(term for _, term in uses)


def _refuses(text: str) -> bool:
    return -1 in stated(text).values()
