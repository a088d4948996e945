"""Which principle a group belongs to, and which of last week's themes it continues."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reflectord.records.base import make_id
from reflectord.records.themes import Theme
from reflectord.refine.material import Group, Material
from reflectord.text.relation import Match, relate

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

_SURELY_THE_SAME = 0.8


def told_apart(via: str, match: Match) -> bool:
    """A model saw both rules and kept them apart. Only a very close match overrules it."""
    return via == "llm" and match.relation == "duplicate" and match.score < _SURELY_THE_SAME


class _Members:
    """Finds the themes that share evidence with a group. One turn can serve several themes, by different words."""

    def __init__(self, themes: Sequence[Theme]) -> None:
        self._themes: dict[tuple[str, str], list[str]] = defaultdict(list)
        for theme in themes:
            for item in theme.evidence:
                self._themes[item.id, item.quote].append(theme.id)

    def shared(self, group: Group | Theme) -> Counter[str]:
        return Counter(key for item in group.evidence for key in self._themes.get((item.id, item.quote), ()))


def join_by_principle(material: Material, groups: Sequence[Group], embedder: "Embedder | None") -> list[Group]:
    """A paraphrase's evidence goes to the principle that it repeats, so each principle has at most one group."""
    linked = {theme.id: theme for theme in material.themes if theme.principle}
    members = _Members(list(linked.values()))
    principles = sorted(material.principles, key=lambda principle: principle.status != "active")
    statements = [principle.statement for principle in principles]
    founded = {group.principle for group in groups if group.principle and not group.loose}

    def owner(group: Group) -> str | None:
        if group.loose:
            return None
        for key, shared in members.shared(group).most_common(1):
            if 2 * shared > len(linked[key].evidence) and linked[key].principle not in group.opposes:
                return linked[key].principle
        for principle, match in zip(principles, relate(group.draft.statement, statements, embedder), strict=True):
            apart = principle.status == "active" and told_apart(group.via, match)
            # Two groups that were each found firm teach two lessons, unless their statements are nearly the same.
            apart |= principle.id in founded and match.score < _SURELY_THE_SAME
            if match.relation == "duplicate" and principle.id not in group.opposes and not apart:
                return principle.id
        return None

    free: list[Group] = []
    owned: dict[str, Group] = {}
    for group in (group for group in groups if group.evidence):
        if (key := group.principle or owner(group)) is None:
            free.append(group)
        else:
            first = owned.get(key, group)
            evidence = {item.id: item for item in (*group.evidence, *first.evidence)}
            owned[key] = dataclasses.replace(first, principle=key, evidence=tuple(evidence.values()))
    return [*owned.values(), *sorted(free, key=lambda group: -len(group.evidence))]


def assign_ids(groups: Sequence[Group], material: Material) -> dict[str, Group]:
    """A group keeps the id of its principle's theme, or of the old theme that it shares most with."""
    live = [theme for theme in material.themes if theme.status != "merged"]
    members = _Members(live)
    by_principle = {theme.principle: theme.id for theme in live if theme.principle}
    by_principle |= {principle.id: principle.theme for principle in material.principles if principle.theme}
    reserved = set(by_principle.values())
    assigned: dict[str, Group] = {}
    for group in groups:
        continued = [key for key, _ in members.shared(group).most_common() if key not in reserved]
        first = min(group.evidence, key=lambda item: (item.timestamp, item.id))
        options = [by_principle.get(group.principle or ""), *continued]
        key = next((key for key in options if key and key not in assigned), None)
        if key is None:
            key = make_id("theme", first.id, first.quote)
            while key in assigned or key in reserved:
                key = make_id("theme", key)
        assigned[key] = group
    return assigned


def leftovers(old: Sequence[Theme], current: Mapping[str, Theme]) -> list[Theme]:
    """Old themes that no group continued. Decisions are kept; the others have merged into a theme, or dissolved."""
    members, kept = _Members(list(current.values())), []
    for theme in old:
        if theme.id in current:
            continue
        if theme.status != "waiting":
            kept.append(theme)
        elif shared := members.shared(theme):
            kept.append(replace(theme, status="merged", merged_into=shared.most_common(1)[0][0], evidence=()))
    return kept
