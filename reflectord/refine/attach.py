"""Matching what was found to the principles that exist, the person's own too."""

from collections.abc import Sequence
from dataclasses import replace

from reflectord.records.principles import Principle
from reflectord.records.themes import Draft, Evidence
from reflectord.refine.bearing import Bearing, bearing
from reflectord.refine.drafting import draft
from reflectord.refine.material import Group, Material
from reflectord.refine.remarks import evidence_of
from reflectord.refine.said import withdrawn
from reflectord.refine.similarity import Space
from reflectord.refine.support import Index
from reflectord.text.embedding import Embedder

CONFLICT = "it goes against a principle, and waits for evidence of its own"


def attach(
    lessons: Sequence[Group], material: Material, index: Index, space: Space, embedder: Embedder | None
) -> list[Group]:
    """The lessons, marked where they are for or against a principle, and each principle's other evidence."""
    usable = {outcome.id for outcome in material.outcomes} - withdrawn(material)
    groups = list(lessons)
    for principle in sorted(material.principles, key=lambda principle: principle.status != "active"):
        themes = [theme for theme in material.themes if theme.principle == principle.id]
        earlier = [item for theme in themes for item in theme.evidence if item.id in usable]
        found = bearing(principle, index, space, embedder)
        groups = _beside(principle, groups, earlier, found, by_model=any(theme.via == "llm" for theme in themes))
    return groups


def _beside(
    principle: Principle, groups: Sequence[Group], earlier: Sequence[Evidence], found: Bearing, *, by_model: bool
) -> list[Group]:
    direct = evidence_of(found.backing)
    backing, against = {*direct, *earlier}, {remark.evidence for remark in found.against}.difference(earlier)
    fitting = {*direct, *(remark.evidence for remark in found.plausible)}
    # Which side of a change of mind a principle is on is told by the evidence that it was adopted for.
    founding = {item for item in earlier if principle.adopted and item.timestamp <= principle.adopted} or backing
    marked = [
        replace(group, opposes=group.opposes | {principle.id})
        if _reverses(group, founding, against)
        else replace(group, principle=principle.id)
        if _continues(group, backing)
        else group
        for group in groups
    ]
    own = [group for group in marked if group.principle == principle.id]
    # Evidence stays with its principle, unless the rules now know the lesson better and it does not fit.
    if not by_model and any(not group.loose for group in own):
        earlier = [item for item in earlier if item in fitting]
    # A loose group lends a principle only the members that fit it.
    marked = [_only(group, fitting) if group.loose and group.principle == principle.id else group for group in marked]
    opposite = {item.id for group in marked if principle.id in group.opposes for item in group.evidence}
    rest = {item.id: item for item in (*direct, *earlier) if item.id not in opposite}
    if rest:
        words = Draft(name=principle.name, statement=principle.statement, in_practice=principle.in_practice)
        marked.append(Group(words, tuple(rest.values()), principle=principle.id))
    grouped = {item for group in groups for item in group.evidence}
    return marked + _conflict(principle, found, against - grouped)


def _reverses(group: Group, founding: set[Evidence], against: set[Evidence]) -> bool:
    if group.opposes and sum(item.id in group.opposes for item in founding) > len(founding & {*group.evidence}):
        return True
    return group.principle is None and 2 * len(against.intersection(group.evidence)) > len(group.evidence)


def _continues(group: Group, backing: set[Evidence]) -> bool:
    shared = len(backing.intersection(group.evidence))
    return group.principle is None and (2 * shared > len(group.evidence) or 2 * shared > len(backing) > 2)


def _only(group: Group, fitting: set[Evidence]) -> Group:
    return replace(group, evidence=tuple(item for item in group.evidence if item in fitting))


def _conflict(principle: Principle, found: Bearing, ungrouped: set[Evidence]) -> list[Group]:
    """What has been said against an active principle since its adoption, too seldom to have made a group."""
    since = principle.adopted
    lone = [one for one in found.against if one.evidence in ungrouped and (since is None or one.timestamp > since)]
    if not lone or principle.status != "active":
        return []
    words = draft("; ".join(lone[0].instructions))
    return [Group(words, evidence_of(lone), loose=CONFLICT, opposes=frozenset({principle.id}))]
