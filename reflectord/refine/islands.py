"""Nominating groups that share no one word: objections that are far more like each other than like any other.

People object to one habit in many words ("too long", "so verbose", "just the gist"). Their likeness is then slight,
so it counts only with the agent's words as a second witness, and only where nothing else comes near.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from reflectord.refine.remarks import Remark
from reflectord.refine.similarity import Space
from reflectord.refine.vocabulary import EVERYDAY
from reflectord.text.embedding import Vectors

_STRETCH = 600  # Objections that are compared with each other at once.
_LARGEST = 5  # A lesson that comes up more often repeats its words too, and is found by them.
_LIKENESS = 0.85  # Divided by the size, since chance seldom brings many remarks together.
_LEAST = 0.18
_ARGUED = 5  # With so many content words, a reply may be an objection though it has no cue.
_STEP = 0.15  # The least likeness of a newcomer, or two lessons would be bridged.
_EVEN = 0.7  # No member may be much less alike than the average.
_APART = 0.05  # How much less alike the nearest outsider must be.


def islands(remarks: Sequence[Remark], space: Space) -> Iterator[tuple[list[Remark], float]]:
    """Each with its members' mean likeness. They may overlap."""
    objections = [one for one in remarks if space.reads_meaning and _may_object(one)]
    for end in range(len(objections), 2, -_STRETCH):
        stretch = objections[max(end - _STRETCH, 0) : end]
        alike = space.between(stretch, stretch)
        occasions = np.unique([remark.occasion for remark in stretch], return_inverse=True)[1]
        seeds = (row for row, remark in enumerate(stretch) if remark.instructions)
        found = {rows: likeness for seed in seeds for rows, likeness in _grow(seed, alike, occasions)}
        yield from (([stretch[row] for row in rows], likeness) for rows, likeness in found.items())


def _may_object(remark: Remark) -> bool:
    argues = remark.insists or (len(remark.terms) >= _ARGUED and not remark.praise)
    return bool(remark.context) and argues and not EVERYDAY.issuperset(remark.terms)


def stands_apart(size: int, likeness: float, rival: float) -> bool:
    """Whether so many remarks are too alike for chance, and well clear of the nearest outsider."""
    return likeness >= max(_LIKENESS / size, _LEAST) and likeness - rival >= _APART


def _grow(seed: int, alike: Vectors, occasions: np.ndarray) -> Iterator[tuple[tuple[int, ...], float]]:
    """Add the nearest remark of another occasion, one at a time, and give each size at which they stand apart."""
    rows, total = [seed], alike[seed].copy()
    barred = np.where(occasions == occasions[seed], -np.inf, 0)
    while len(rows) < _LARGEST:
        nearest = int((total + barred).argmax())
        if barred[nearest] or total[nearest] / len(rows) < _STEP:
            return
        rows.append(nearest)
        total += alike[nearest]
        barred[occasions == occasions[nearest]] = -np.inf
        rival = float((total + barred).max()) / len(rows)
        within = (total[rows] - alike[rows, rows]) / (len(rows) - 1)
        likeness = float(within.mean())
        if len(rows) > 2 and within.min() >= _EVEN * likeness and stands_apart(len(rows), likeness, rival):
            yield tuple(sorted(rows)), likeness
