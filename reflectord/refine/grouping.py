"""Finding the groups of evidence that teach one lesson, by rules alone. docs/themes.md describes the method.

Lessons are found without looking at the principles or at last week's themes, and only then matched to them. So a rule
is noticed as readily after its adoption as before, and a second run finds what the first did.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reflectord.refine.attach import attach
from reflectord.refine.material import Group, Material
from reflectord.refine.remarks import Remark, evidence_of, remarks_of
from reflectord.refine.sides import split_by_mind
from reflectord.refine.similarity import Space
from reflectord.refine.support import Index, nominate
from reflectord.refine.verify import verify
from reflectord.text.embedding import Embedder


def find_groups(material: Material, embedder: Embedder | None) -> list[Group]:
    """The lessons in the material, and the evidence for each principle."""
    return Grouping(material, embedder).beside(material)


class Grouping:
    """The slow part, kept so that it can be matched again once the principles have changed."""

    def __init__(self, material: Material, embedder: Embedder | None) -> None:
        remarks = remarks_of(material)
        self._embedder, self._index, self._space = embedder, Index(remarks), Space(remarks, embedder)
        self._lessons = list(self._discover(remarks))

    def beside(self, material: Material) -> list[Group]:
        """`material` has the same turns and outcomes, apart from those that were only recognised beside a theme."""
        return attach(self._lessons, material, self._index, self._space, self._embedder)

    def _discover(self, remarks: Sequence[Remark]) -> Iterator[Group]:
        for nominee in nominate(remarks, self._index, self._space):
            sides = split_by_mind(nominee.members)
            parts = (replace(nominee, members=tuple(side)) for side in sides)
            lessons = [verify(part, self._space, self._embedder, turned=len(sides) > 1) for part in parts]
            for number, lesson in enumerate(lessons):
                if lesson:
                    neighbours = sides[max(number - 1, 0) : number] + sides[number + 1 : number + 2]
                    opposes = frozenset(remark.id for side in neighbours for remark in side)
                    yield Group(lesson.draft, evidence_of(lesson.members), lesson.kind, lesson.loose, opposes=opposes)
