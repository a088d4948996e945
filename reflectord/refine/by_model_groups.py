"""The groups that a model has made: taken up again from the themes, and put together with those of the rules.

This needs no model, so what one has found stays when it is down or turned off.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reflectord.records.outcomes import outcome_id
from reflectord.records.sorting import Sorting
from reflectord.records.themes import Draft
from reflectord.records.turns import Turn
from reflectord.refine import gates
from reflectord.refine.by_model_remarks import Sources, all_said, evidence_ids, key_of
from reflectord.refine.grouping import Grouping
from reflectord.refine.material import Group, Material
from reflectord.text.relation import relate

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

_UNRELATED = "the model's wording has little in common with what you said"
_VAGUE = "by the rules it is too vague, whatever the model thinks"


def standing_groups(material: Material) -> list[Group]:
    """One for each principle, evidence or none, and for each theme that a model made or the user dismissed."""
    usable, groups = evidence_ids(material), []
    themes = [theme for theme in material.themes if theme.status != "merged"]
    owners = {principle.theme: principle.id for principle in material.principles if principle.theme}
    drafts = {
        one.id: Draft(name=one.name, statement=one.statement, in_practice=one.in_practice)
        for one in material.principles
    }
    for theme in themes:
        owner, by_model = theme.principle or owners.get(theme.id), theme.via == "llm"
        evidence = tuple(item for item in theme.evidence if item.id in usable)
        if evidence and (owner or by_model or theme.status == "dismissed"):
            group = Group(drafts.get(owner or "", theme.draft), evidence, theme.kind, principle=owner, via=theme.via)
            judged = replace(group, tension=theme.gates.tension, specificity=theme.gates.specificity)
            groups.append(judged if by_model else group)
    have = {group.principle for group in groups}
    return groups + [Group(draft, (), principle=key) for key, draft in drafts.items() if key not in have]


def marks(group: Group) -> list[str]:
    """What a group is known by from week to week."""
    return [*filter(None, [group.principle]), *map(key_of, group.evidence)]


@dataclass
class Nominator:
    """It serves both passes of a refinement, so that the rules group at most once, and only if they are needed."""

    sorting: Sorting
    unread: Callable[[], Sequence[Turn]]  # The turns that no model has read.
    embedder: "Embedder | None"
    _grouping: Grouping | None = None

    def nominate(self, material: Material, groups: Sequence[Group]) -> list[Group]:
        """The model's groups, and the rules' for whatever it has not covered."""
        if not self.sorting.places and not any(group.via == "llm" for group in groups):
            return self._by_rules(material)
        sources, opposed = Sources(material), _opposed(groups, self.sorting)
        own = [_vetted(group, material, sources, self.embedder) for group in opposed if group.evidence]
        # A bad model's theme must not hide from the rules what they would have found.
        doubted = {item.id for group in own if group.loose in (_UNRELATED, _VAGUE) for item in group.evidence}
        covered = _covered(material, own, self.sorting, self.unread()) - doubted
        if evidence_ids(material) <= covered:
            return own
        taken = covered | ({item.id for group in own for item in group.evidence} - doubted)
        for group in self._by_rules(material):
            rest = tuple(item for item in group.evidence if item.id not in taken)
            if not group.principle and 2 * len(rest) > len(group.evidence):
                own.append(group)
            elif len(rest) > 1 or (rest and group.principle):
                own.append(replace(group, evidence=rest))
        return own

    def _by_rules(self, material: Material) -> list[Group]:
        self._grouping = self._grouping or Grouping(material, self.embedder)
        return self._grouping.beside(material)


def _covered(material: Material, groups: Sequence[Group], sorting: Sorting, unread: Sequence[Turn]) -> set[str]:
    """The outcomes and turns on which the model has had its say."""
    placed = {key_of(item) for group in groups if group.via == "llm" for item in group.evidence}
    settled = placed | {key for key, place in sorting.places.items() if place != "left"}
    open_ = {said.evidence.id for said in all_said(material) if said.key not in settled}
    unseen = {outcome_id(turn.key) for turn in unread}
    return evidence_ids(material) - open_ - unseen


def _opposed(groups: Sequence[Group], sorting: Sorting) -> Iterator[Group]:
    known = [set(marks(group)) for group in groups]

    def find(side: list[str]) -> int | None:
        shared = [len(keys.intersection(side)) for keys in known]
        return shared.index(max(shared)) if any(shared) else None

    pairs = {(find(one), find(other)) for one, other in sorting.opposites}
    for index, group in enumerate(groups):
        rivals = [groups[other] for pair in pairs if index in pair for other in pair if other is not None]
        rivals = [rival for rival in rivals if rival is not group]
        said = {item.id for rival in rivals for item in rival.evidence}
        yield replace(group, opposes=frozenset(said | {rival.principle for rival in rivals if rival.principle}))


def _vetted(group: Group, material: Material, sources: Sources, embedder: "Embedder | None") -> Group:
    """A model's word is not enough for a group that code can see no ground for."""
    if group.via != "llm" or group.principle:
        return group
    if 3 * sum(sources.bears_on(item, group.draft) for item in group.evidence) < 2 * len(group.evidence):
        return replace(group, loose=_UNRELATED)
    words = group.draft.statement
    if not (gates.tension(words, embedder).passed or gates.specificity(words, embedder).passed):
        return replace(group, loose=_VAGUE)
    others = [one for one in material.principles if one.status == "active" and one.id not in group.opposes]
    matches = relate(words, [one.statement for one in others], embedder)
    for principle, match in zip(others, matches, strict=True):
        if match.relation == "opposite":  # The model saw no change of mind, so it must not replace that principle.
            return replace(group, loose=f'it may go against "{principle.name}", or be an exception to it')
    return group
