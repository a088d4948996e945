"""Keeping the principles few: what to ask the user about twins, a full list, and a section that has gone."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reflectord.records.principles import Edit, Principle
from reflectord.records.themes import Theme
from reflectord.refine.material import Material
from reflectord.text.relation import relate

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder


def questions(material: Material, embedder: "Embedder | None") -> list[Edit]:
    """Edits that only the user may decide on."""
    active = [principle for principle in material.principles if principle.status == "active"]
    twins = list(_twins(active, embedder))
    missing = [
        Edit(action="archive", principle=principle.id, reason="it is gone from PRINCIPLES.md; did you delete it?")
        for principle in material.principles
        if principle.status == "missing" and principle.theme
    ]
    return missing + (twins or list(_to_make_room(material, active)))


def _twins(active: Sequence[Principle], embedder: "Embedder | None") -> Iterator[Edit]:
    """Two clones can each adopt a lesson in their own words."""
    for index, principle in enumerate(active):
        earlier = [other for other in active[:index] if principle.theme or other.theme]
        matches = relate(principle.statement, [other.statement for other in earlier], embedder)
        for other, match in zip(earlier, matches, strict=True):
            if match.relation == "duplicate":
                spare, kept = (principle, other) if principle.theme else (other, principle)
                yield Edit(action="archive", principle=spare.id, reason=f'merge it into "{kept.name}", its twin')
                break


def _to_make_room(material: Material, active: Sequence[Principle]) -> Iterator[Edit]:
    ready = [theme for theme in material.themes if theme.status == "waiting" and _only_lacks_room(theme)]
    # Without evidence on this machine there is nothing to weigh a principle by.
    counts = {theme.principle: theme.count for theme in material.themes if theme.principle and theme.count}
    weighed = [principle for principle in active if principle.id in counts]
    if len(active) >= material.settings.max_active and ready and weighed:
        weakest = min(weighed, key=lambda principle: counts[principle.id])
        best = max(ready, key=lambda theme: theme.count)
        reason = f'the list is full, and it has the least evidence; that makes room for "{best.draft.name}"'
        yield Edit(action="archive", principle=weakest.id, reason=reason)


def _only_lacks_room(theme: Theme) -> bool:
    return not theme.gates.failed() and theme.held.startswith("the limit of")
