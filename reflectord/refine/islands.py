"""Nominating small groups of objections that keep to each other, though they may share no one word.

People object to one habit in many words ("too long", "so verbose", "just the gist"). Two of them may be little alike,
but they have the same neighbours. Groups are grown by that, and one score says how likely each is to be one lesson.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from reflectord.refine.remarks import Remark
from reflectord.refine.similarity import Space, unit
from reflectord.refine.tidying import is_foreign
from reflectord.refine.vocabulary import EVERYDAY
from reflectord.text.embedding import Vectors

LARGEST = 5  # A lesson that comes up more often repeats its words too, and is found by them.
_STRETCH = 600  # Objections that are compared with each other at once.
_ARGUED = 5  # With so many content words, a reply may be an objection though it has no cue.
_STEP = 0.25  # How much of its neighbourhood a newcomer must share.
# The least purity. Among three, one stray remark would make the principle; among more, three others remain.
_SURE, _LIKELY = 0.75, 0.25
_SIZE = 0.1  # Of two islands that overlap, the larger may be this much less pure for each further member.
_EVEN = 0.7  # No member may be much less alike than the average.
_CHANCE = 0.85  # Divided by the size, since chance seldom brings many remarks together.
_LEAST = 0.18
_APART = 0.05  # How much less alike the nearest outsider must be.
_CROWD = 50, 200  # The numbers of objections that the weights of `_purity` were fitted for.


def islands(remarks: Sequence[Remark], space: Space) -> list[tuple[list[Remark], float]]:
    """Each with its members' mean likeness, the best first. No remark is in two."""
    objections = [one for one in remarks if space.reads_meaning and _may_object(one)]
    stretches = (objections[max(end - _STRETCH, 0) : end] for end in range(len(objections), 2, -_STRETCH))
    found = (island for stretch in stretches for island in _candidates(stretch, space))
    taken: set[Remark] = set()
    kept = []
    for members, likeness, _ in sorted(found, key=lambda island: -island[2] - _SIZE * len(island[0])):
        if taken.isdisjoint(members):
            kept.append((members, likeness))
            taken.update(members)
    return kept


def _candidates(stretch: Sequence[Remark], space: Space) -> Iterator[tuple[list[Remark], float, float]]:
    """The members, mean likeness and purity of each group that is pure enough."""
    alike = space.between(stretch, stretch)
    near = _shared_neighbours(alike)
    occasions = np.unique([remark.occasion for remark in stretch], return_inverse=True)[1]
    foreign = [is_foreign(remark.text) for remark in stretch]
    for rows in map(list, sorted({rows for seed in range(len(stretch)) for rows in _grow(seed, near, occasions)})):
        members, towards = [stretch[row] for row in rows], alike[rows].sum(axis=0)
        within = (towards[rows] - alike[rows, rows]) / (len(rows) - 1)
        outside = (occasions[rows, None] != occasions).all(axis=0)
        likeness, weakest = float(within.mean()), float(within.min())
        rival = float(towards[outside].max(initial=0)) / len(rows)
        share = fmean(foreign[row] for row in rows)
        purity = _purity(members, space, weakest=weakest, rival=rival, foreign=share, crowd=len(stretch))
        # The score leans on a word of their own. Four or five that plainly stand apart need none.
        plain = len(rows) > 3 and weakest >= _EVEN * likeness and stands_apart(len(rows), likeness, rival)
        if plain or purity >= (_SURE if len(rows) == 3 else _LIKELY):
            yield members, likeness, purity


def stands_apart(size: int, likeness: float, rival: float) -> bool:
    """Whether so many remarks are too alike for chance, and well clear of the nearest outsider."""
    return likeness >= max(_CHANCE / size, _LEAST, rival + _APART)


def _may_object(remark: Remark) -> bool:
    argues = remark.insists or (len(remark.terms) >= _ARGUED and not remark.praise)
    return bool(remark.context) and argues and not EVERYDAY.issuperset(remark.terms)


def _shared_neighbours(alike: Vectors) -> Vectors:
    """From 0 to 1, how far two remarks are near the same others. Each counts as its own nearest."""
    pull = np.maximum(alike, 0) ** 2
    np.fill_diagonal(pull, 0)
    np.fill_diagonal(pull, pull.max(axis=1))
    pull = unit(pull)
    return pull @ pull.T


def _grow(seed: int, near: Vectors, occasions: np.ndarray) -> Iterator[tuple[int, ...]]:
    """Add the nearest remark of another occasion, one at a time, and give each size from three."""
    rows, total = [seed], np.where(occasions == occasions[seed], -np.inf, near[seed])
    while len(rows) < LARGEST and total.max() >= _STEP * len(rows):
        rows.append(int(total.argmax()))
        total += near[rows[-1]]
        total[occasions == occasions[rows[-1]]] = -np.inf
        if len(rows) > 2:
            yield tuple(sorted(rows))


def _purity(
    members: Sequence[Remark], space: Space, *, weakest: float, rival: float, foreign: float, crowd: int
) -> float:
    """How likely all are to teach one lesson: a logistic regression, fitted on model-labelled histories."""
    uses = Counter(term for remark in members for term in remark.terms if term not in EVERYDAY)
    own = max(count * count / space.uses(term) for term, count in uses.items()) / len(members)
    odds = (
        4.1 * math.log(max(weakest, 0.02))  # How like the others its least alike member is.
        - 9.6 * rival  # How like them the nearest outsider is.
        + 6.0 * own  # How far they all use one word, and nobody else does.
        + 3.7 * foreign  # Another language is compared by its words alone, and so seems less alike.
        + 2.4 * fmean(remark.insists for remark in members)
        + math.log(min(max(crowd, _CROWD[0]), _CROWD[1]))  # It is harder to stand out among many.
        - 1.0 * (len(members) == 3)
        - 1.6
    )
    return round(1 / (1 + math.exp(-odds)), 4)
