"""From groups to themes, and from themes to the edits that the gates and the caps allow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median_low
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reflectord.records.principles import Edit, Principle
from reflectord.records.themes import Draft, Gates, Theme, Uniqueness
from reflectord.refine import gates
from reflectord.refine.evidence import EvidenceCounter
from reflectord.refine.identity import assign_ids, join_by_principle, leftovers, told_apart
from reflectord.refine.material import Group, Material
from reflectord.refine.written import WrittenRules
from reflectord.text.relation import relate

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

_REFUSED = ("rejected", "missing")


@dataclass(frozen=True)
class Decision:
    themes: list[Theme]  # All of them, most repeated first. One that is absent has dissolved.
    edits: list[Edit] = field(default_factory=list)


def decide(material: Material, groups: Sequence[Group], embedder: "Embedder | None") -> Decision:
    judge = _Judge(material, embedder)
    joined = assign_ids(join_by_principle(material, groups, embedder), material)
    themes = {key: judge.theme(key, group) for key, group in joined.items()}
    ranked = sorted(themes.values(), key=lambda theme: (-theme.count, theme.timestamp, theme.id))
    edits: list[Edit] = []
    for theme in ranked:
        if theme.status == "waiting" and not theme.held and not theme.gates.failed():
            held = _outdated(theme, joined, themes) or judge.clash(theme, ranked, edits) or judge.cap(theme, edits)
            if held:
                themes[theme.id] = replace(theme, held=held)
            else:
                edits.append(judge.adoption(theme))
    return Decision([themes[theme.id] for theme in ranked] + leftovers(material.themes, themes), edits)


def _middle(theme: Theme) -> datetime:
    return median_low(item.timestamp for item in theme.evidence)


def _outdated(theme: Theme, groups: dict[str, Group], themes: dict[str, Theme]) -> str:
    """Whether a later theme says the opposite. Even one remark is reason enough not to adopt the old position."""
    for other in themes.values():
        opposed = _opposes(groups[other.id], theme) or _opposes(groups[theme.id], other)
        if opposed and other.id != theme.id and _middle(other) > _middle(theme):
            return f'you later said the opposite: "{other.draft.name}"'
    return ""


def _opposes(group: Group, theme: Theme) -> bool:
    return bool(group.opposes) and 2 * sum(item.id in group.opposes for item in theme.evidence) > len(theme.evidence)


class _Judge:
    def __init__(self, material: Material, embedder: "Embedder | None") -> None:
        self._material, self._embedder = material, embedder
        self._counter = EvidenceCounter(material)
        self._principles = {principle.id: principle for principle in material.principles}
        self._active = [principle for principle in material.principles if principle.status == "active"]
        self._old = {theme.id: theme for theme in material.themes}
        self._dismissed = [theme.draft.statement for theme in material.themes if theme.status == "dismissed"]
        self._written = WrittenRules(material.instructions, embedder)

    def theme(self, key: str, group: Group) -> Theme:
        evidence = tuple(sorted(group.evidence, key=lambda item: (item.timestamp, item.id)))
        principle = self._principles.get(group.principle or "")
        statement = principle.statement if principle and principle.status == "active" else group.draft.statement
        theme = Theme(
            id=key,
            timestamp=evidence[0].timestamp,
            draft=group.draft,
            evidence=evidence,
            count=len(self._counter.counted(evidence)),
            gates=Gates(
                evidence=self._counter.gate(evidence, since=principle.ended if principle else None),
                tension=group.tension or gates.tension(statement, self._embedder),
                specificity=group.specificity or gates.specificity(statement, self._embedder),
                uniqueness=self._uniqueness(group, principle),
            ),
            kind=group.kind,
            principle=group.principle,
            held=group.loose,
            written_in=self._written.stating(statement),
            via=group.via,
        )
        if principle and principle.status == "active":
            words = Draft(name=principle.name, statement=principle.statement, in_practice=principle.in_practice)
            return replace(theme, status="adopted", held="", draft=words)
        if self._is_dismissed(theme) or (principle and principle.status == "rejected"):
            return replace(theme, status="dismissed", held="")
        if group.principle and (principle is None or principle.status in _REFUSED):
            return replace(theme, held="its principle is missing from PRINCIPLES.md, so it is not added again")
        return theme

    def clash(self, theme: Theme, themes: Iterable[Theme], edits: list[Edit]) -> str:
        """Whether the principle that it opposes is still meant, or it repeats one adopted in this same run."""
        if opposed := self._principles.get(theme.gates.uniqueness.principle or ""):
            said = [item.timestamp for other in themes if other.principle == opposed.id for item in other.evidence]
            if not said and opposed.adopted and _middle(theme) < opposed.adopted:
                return f'the newer principle "{opposed.name}" says the opposite'
            # An exception to a rule is said now and then; a change of mind ends the old remarks.
            if sum(moment > theme.evidence[1].timestamp for moment in said) > 1:
                return f'it goes against "{opposed.name}", which you have asked for since'
        drafts = [edit.draft for edit in edits if edit.draft]
        matches = relate(theme.draft.statement, [draft.statement for draft in drafts], self._embedder)
        for draft, match in zip(drafts, matches, strict=True):
            if match.relation != "distinct" and not told_apart(theme.via, match):
                return f'"{draft.name}" {"covers it" if match.relation == "duplicate" else "says the opposite"}'
        return ""

    def cap(self, theme: Theme, edits: list[Edit]) -> str:
        settings, room = self._material.settings, self._material.room
        if room is not None and len(edits) >= room:
            return f"the limit of {settings.max_changes} changes a week is reached"
        active = len(self._active) + sum(edit.replaces is None for edit in edits)
        if active >= settings.max_active and theme.gates.uniqueness.relation != "opposite":
            return f"the limit of {settings.max_active} active principles is reached"
        return ""

    def adoption(self, theme: Theme) -> Edit:
        return Edit(
            action="add",
            reason=theme.gates.evidence.reason,
            draft=theme.draft,
            theme=theme.id,
            replaces=theme.gates.uniqueness.principle,
        )

    def _uniqueness(self, group: Group, own: Principle | None) -> Uniqueness:
        if own and own.status == "active":
            return Uniqueness(passed=True, reason=f'it is the principle "{own.name}"', relation="distinct")
        opposed = next((principle for principle in self._active if principle.id in group.opposes), None)
        if opposed is None:
            matches = relate(group.draft.statement, [one.statement for one in self._active], self._embedder)
            apart = {one.id for one, match in zip(self._active, matches, strict=True) if told_apart(group.via, match)}
            judged = gates.uniqueness(group.draft.statement, self._active, self._embedder)
            if judged.principle in apart:
                return Uniqueness(
                    passed=True, reason="the model found no principle that covers it", relation="distinct"
                )
            if judged.relation != "opposite":
                return judged if judged.relation == "duplicate" else replace(judged, principle=None)
            opposed = self._principles[judged.principle or ""]
        reason = f'a change of mind: it says the opposite of "{opposed.name}"'
        return Uniqueness(passed=True, reason=reason, relation="opposite", principle=opposed.id)

    def _is_dismissed(self, theme: Theme) -> bool:
        if (old := self._old.get(theme.id)) and old.status == "dismissed":
            return True
        matches = relate(theme.draft.statement, self._dismissed, self._embedder)
        return any(match.relation == "duplicate" for match in matches)
