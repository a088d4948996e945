"""Finding the groups of evidence that teach one lesson, by rules alone. docs/themes.md describes the method.

Lessons are found without looking at the principles or at last week's themes, and only then matched to them. So a rule
is noticed as readily after its adoption as before, and a second run finds what the first did.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reflectord.records.principles import Principle
from reflectord.records.themes import Draft, Evidence
from reflectord.refine.attach import Bearing, bearing
from reflectord.refine.drafting import draft
from reflectord.refine.material import Group, Material
from reflectord.refine.remarks import Remark, remarks_of
from reflectord.refine.said import withdrawn
from reflectord.refine.sides import split_by_mind
from reflectord.refine.similarity import Space
from reflectord.refine.support import Index, nominate
from reflectord.refine.verify import Lesson, verify
from reflectord.text.embedding import Embedder

CONFLICT = "it goes against a principle, and waits for evidence of its own"


def find_groups(material: Material, embedder: Embedder | None) -> list[Group]:
    """New lessons, and one group for each principle that has evidence."""
    remarks = remarks_of(material)
    index, space = Index(remarks), Space(remarks, embedder)
    groups = list(_discover(index, space, embedder))
    usable = {outcome.id for outcome in material.outcomes} - withdrawn(material)
    for principle in material.principles:
        kept = [item for theme in material.themes if theme.principle == principle.id for item in theme.evidence]
        found = bearing(principle, index, space, embedder)
        groups = _beside(principle, groups, [item for item in kept if item.id in usable], found)
    return groups


def _discover(index: Index, space: Space, embedder: Embedder | None) -> Iterator[Group]:
    for nominee in nominate(index, space):
        earlier: Lesson | None = None
        sides = split_by_mind(nominee.members)
        for side in sides:
            if lesson := verify(side, space, embedder, turned=len(sides) > 1):
                opposes = frozenset(remark.id for remark in earlier.members) if earlier else frozenset()
                yield Group(lesson.draft, _evidence(lesson.members), lesson.kind, lesson.loose, opposes=opposes)
            earlier = lesson


def _beside(principle: Principle, groups: Sequence[Group], kept: Sequence[Evidence], found: Bearing) -> list[Group]:
    """The groups, marked where they are for or against the principle, and its evidence that is in none of them."""
    backing = {item.id: item for item in (*_evidence(found.backing), *kept)}
    against = {remark.evidence for remark in found.against if remark.id not in backing}
    marked = [_marked(group, principle, set(backing.values()), against) for group in groups]
    opposing = {item.id for group in marked if principle.id in group.opposes for item in group.evidence}
    # What went before a change of mind is no evidence for the principle that came of it.
    opposing |= {key for group in marked if group.principle == principle.id for key in group.opposes}
    if own := tuple(item for item in backing.values() if item.id not in opposing):
        words = Draft(name=principle.name, statement=principle.statement, in_practice=principle.in_practice)
        marked.append(Group(words, own, principle=principle.id))
    grouped = {item for group in groups for item in group.evidence}
    since = principle.adopted or max((item.timestamp for item in own), default=None)
    lone = [one for one in found.against if one.evidence in against - grouped and (not since or one.timestamp > since)]
    if lone and principle.status == "active":
        words = draft(min(lone[0].instructions, key=len))
        marked.append(Group(words, _evidence(lone), loose=CONFLICT, opposes=frozenset({principle.id})))
    return marked


def _marked(group: Group, principle: Principle, backing: set[Evidence], against: set[Evidence]) -> Group:
    if group.principle:
        return group
    reversed_ = sum(item.id in group.opposes for item in backing)
    if 2 * reversed_ > len(backing) or 2 * len(against.intersection(group.evidence)) > len(group.evidence):
        return replace(group, opposes=group.opposes | {principle.id})
    shared = len(backing.intersection(group.evidence))
    if 2 * shared > len(group.evidence) or (not group.loose and 2 * shared > len(backing) > 2):
        return replace(group, principle=principle.id)
    return group


def _evidence(remarks: Iterable[Remark]) -> tuple[Evidence, ...]:
    """One for each turn, in the words that insist most."""
    best = {remark.id: remark for remark in sorted(remarks, key=lambda remark: (not remark.cites, remark.insists))}
    return tuple(sorted((remark.evidence for remark in best.values()), key=lambda item: (item.timestamp, item.id)))
