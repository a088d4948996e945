"""Nominating groups: remarks that share a key of one or two words, less those that are unlike the rest.

Chains of merely similar remarks drift from one lesson to the next, so every group starts from a shared object. How
alike its members must be depends on the key: a rare word that only this group uses says much, a common one little.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reflectord.refine.islands import LARGEST, islands
from reflectord.refine.remarks import Remark
from reflectord.refine.sides import leanings
from reflectord.refine.similarity import Space
from reflectord.refine.vocabulary import EVERYDAY
from reflectord.text.embedding import Vectors

CLOSE = 0.44  # This alike, remarks say nearly the same.
INSISTING = 0.25  # The share of a group that must be more than plain requests, if it is to be a rule.
_RELIEF = 0.28  # How much less will do for reactions that have a rare word to themselves.
_RELIEF_APART = 0.1
_RARE = 6  # Uses of a word, by weight. More than this may well be a subject with several lessons.
_PAIR = 0.5
_KEYLESS = 0.28  # The least for a reaction that lacks the key.
_MOST = 1000  # Weaker groups than these would never be read.
_FIRM = 1.7  # The strength from which a shared word is trusted over likeness alone.
SLIGHT = 0.35  # Members that are less alike than this may share no more than a subject.
_FREE = 0.7  # The share of a nominee that stronger ones must have left it.
_WIDENING_TERMS = 8
_NEVER = math.inf
_STRETCH = 300  # The uses of one word that are compared with each other at once.
_CORE = 40  # The most members that a group is compared by.

Key = frozenset[str]


@dataclass(frozen=True)
class Nominee:
    members: tuple[Remark, ...]  # Oldest first.
    likeness: float  # Between two members, on average.
    rival: float = 0.0  # How like them the nearest objection is that stayed outside.
    island: bool = False

    @property
    def strength(self) -> float:
        best: dict[str, float] = {}
        for remark in self.members:
            best[remark.occasion] = max(best.get(remark.occasion, 0), remark.weight)
        return round(sum(best.values()) * math.sqrt(self.likeness), 4)


class Index:
    """Which remarks hold which words, oldest first."""

    def __init__(self, remarks: Iterable[Remark]) -> None:
        self.holders: dict[str, list[Remark]] = defaultdict(list)
        for remark in remarks:
            # What the agent said matters only where the person objected to it.
            for term in remark.words if remark.insists or not remark.instructions else remark.terms:
                self.holders[term].append(remark)

    def holding_any(self, terms: Iterable[str]) -> list[Remark]:
        return list(dict.fromkeys(remark for term in sorted(terms) for remark in self.holders.get(term, ())))


def nominate(remarks: Sequence[Remark], index: Index, space: Space) -> list[Nominee]:
    """The strongest first. A remark is seldom in two."""
    found = [nominee for term in sorted(index.holders.keys() - EVERYDAY) for nominee in _around(term, index, space)]
    apart = [Nominee(tuple(members), likeness, island=True) for members, likeness in islands(remarks, space)]
    islanders = {remark for nominee in apart for remark in nominee.members}
    taken: set[Remark] = set()
    kept = []
    for nominee in sorted(found + apart, key=lambda nominee: _precedence(nominee, islanders)):
        free = tuple(remark for remark in nominee.members if remark not in taken)
        if len(free) >= (len(nominee.members) if nominee.island else max(_FREE * len(nominee.members), 2)):
            settled = islanders if nominee.island or not _leads(nominee, islanders) else set()
            kept.append(_widened(replace(nominee, members=free), index, space, taken, settled))
            taken.update(_claimed(kept[-1].members))
            if len(kept) == _MOST:
                break
    return kept


def _precedence(nominee: Nominee, islanders: set[Remark]) -> tuple[int, float]:
    return 1 if nominee.island else 0 if _leads(nominee, islanders) else 2, -nominee.strength


def _leads(nominee: Nominee, islanders: set[Remark]) -> bool:
    """Whether a shared word is trusted over the islands. They know better if its group is slight, or lies in one."""
    size, shared = len(nominee.members), len(islanders.intersection(nominee.members))
    slight = nominee.likeness < SLIGHT and size <= 2 * LARGEST and shared > 1
    return nominee.strength >= _FIRM and not slight and not shared == size < LARGEST


def _claimed(members: Sequence[Remark]) -> Sequence[Remark]:
    """Errands, however many, do not carry off the corrections that mention their subject."""
    errands = sum(remark.insists for remark in members) < INSISTING * len(members)
    return [remark for remark in members if not (errands and remark.reacts and remark.insists)]


def occasions(remarks: Iterable[Remark]) -> int:
    return len({remark.occasion for remark in remarks})


def spread(remarks: Sequence[Remark], most: int = _CORE) -> Sequence[Remark]:
    """At most so many, evenly from first to last."""
    return remarks[:: -(-len(remarks) // most) or 1]


def in_order(remarks: Iterable[Remark]) -> tuple[Remark, ...]:
    return tuple(sorted(remarks, key=lambda remark: (remark.timestamp, remark.id, remark.text)))


def _around(term: str, index: Index, space: Space) -> Iterator[Nominee]:
    """The groups whose key is this word, alone or with a commoner one."""
    holders = index.holders[term]
    if sum(term in remark.terms for remark in holders) < 2:
        return
    by_key: dict[Key, list[Nominee]] = defaultdict(list)
    size = -(-len(holders) // -(-len(holders) // _STRETCH))
    for start in range(0, len(holders), size):
        stretch = holders[start : start + size]
        alike = space.between(stretch, stretch)
        for key, rows in _keys(term, stretch, index).items():
            some = [stretch[row] for row in rows]
            if nominee := _choosing(key, some) or _peel(key, some, alike[np.ix_(rows, rows)]):
                by_key[key].append(nominee)
    for parts in by_key.values():
        best = max(parts, key=lambda part: part.strength)
        same = [
            part
            for part in parts
            if part is best or space.between(spread(part.members), spread(best.members)).mean() > 0.8 * best.likeness
        ]
        yield Nominee(tuple(remark for part in same for remark in part.members), best.likeness)


def _keys(term: str, holders: Sequence[Remark], index: Index) -> dict[Key, list[int]]:
    def rank(word: str) -> tuple[bool, int, str]:
        return word in EVERYDAY, len(index.holders[word]), word

    rows: dict[str, list[int]] = defaultdict(list)
    for row, remark in enumerate(holders):
        if term in remark.terms:
            for other in remark.terms:
                rows[other].append(row)
    pairs = {
        frozenset((term, other)): found for other, found in rows.items() if len(found) > 2 and rank(other) > rank(term)
    }
    return {frozenset((term,)): list(range(len(holders)))} | pairs


def _choosing(key: Key, holders: Sequence[Remark]) -> Nominee | None:
    """Remarks that set the same two words against each other are about one choice, whatever else they say."""
    if len(key) < 2 or key & EVERYDAY or sum(remark.rules for remark in holders) < 3:
        return None
    members = tuple(one for one in holders if one.rules and {leanings(one).get(term) for term in key} == {1, -1})
    return Nominee(members, CLOSE) if occasions(members) >= max(_FREE * occasions(holders), 3) else None


def _peel(key: Key, holders: Sequence[Remark], alike: Vectors) -> Nominee | None:
    """Drop the least alike until all that remain are alike enough."""
    # Remarks of one sitting are alike for other reasons, so they vouch for each other only if there is little else.
    several = occasions(holders) > 2
    ids = np.array([remark.occasion if several else remark.id for remark in holders])
    apart = (ids[:, None] != ids).astype(np.float32)
    alike = alike * apart
    mass = np.array([remark.weight**3 for remark in holders])
    relief = np.array([_relief(remark, key) for remark in holders]) * (_PAIR if len(key) > 1 else 1)
    inside = np.ones(len(holders), np.float32)
    while inside.sum() > 1:
        likeness = alike @ inside / np.maximum(apart @ inside, 1)
        own = mass @ inside / mass.sum() * min(1, (_RARE / mass.sum()) ** 0.5)
        margin = np.where(inside > 0, likeness - CLOSE + relief * own, np.inf)
        if margin.min() >= 0:
            members = tuple(remark for remark, kept in zip(holders, inside, strict=True) if kept)
            spoken = sum(key.issubset(remark.terms) for remark in members)
            return Nominee(members, float(likeness[inside > 0].mean())) if spoken >= max(len(members) / 3, 2) else None
        inside[margin.argsort(kind="stable")[: 1 + int((margin < 0).sum()) // 8]] = 0
    return None


def _relief(remark: Remark, key: Key) -> float:
    """A reaction is surely about the key if it objects, or if the agent had just named it too."""
    if not remark.reacts:
        return _RELIEF_APART * remark.weight
    return _RELIEF if remark.insists or key & {*remark.echoed, *remark.context_terms} else 0.75 * _RELIEF


def _widened(nominee: Nominee, index: Index, space: Space, taken: set[Remark], settled: set[Remark]) -> Nominee:
    """With the remarks that use another of the group's words, and are about as alike as its members."""
    core, known = spread(nominee.members), set(nominee.members)
    shared = Counter(term for remark in core for term in remark.words if term not in EVERYDAY)
    common = {term for term, count in shared.most_common(_WIDENING_TERMS) if count >= max(len(core) / 4, 2)}
    rare = (term for term in common if len(index.holders[term]) <= _STRETCH)
    others = [remark for remark in index.holding_any(rare) if remark not in known]
    members, rival = list(nominee.members), 0.0
    scores = space.between(others, core).mean(axis=1).tolist() if others else []
    for remark, score in zip(others, scores, strict=True):
        bar = _NEVER if remark in settled else _bar(remark, nominee.likeness, common, shared)
        if nominee.island:  # It was offered its nearest remarks already.
            bar = max(bar, min(nominee.likeness, SLIGHT))
        # A word of two meanings may have drawn a reaction into another group first.
        if score >= (bar if remark not in taken else max(bar, nominee.likeness) if remark.context else _NEVER):
            members.append(remark)
        elif remark.insists and remark.reacts:
            rival = max(rival, score)
    return replace(nominee, members=in_order(members), rival=rival)


def _bar(remark: Remark, likeness: float, common: set[str], shared: Counter[str]) -> float:
    if remark.reacts and remark.insists:
        return min(max(_KEYLESS, 0.7 * likeness), 0.9 * likeness if common.intersection(remark.terms) else CLOSE)
    # Without an objection, both sides of the exchange must speak of the group's subject.
    witnessed = common.intersection(remark.terms) and shared.keys() & {*remark.echoed, *remark.context_terms}
    return min(0.8 * likeness, CLOSE) if witnessed else CLOSE if common.intersection(remark.terms) else _NEVER
