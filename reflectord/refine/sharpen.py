"""A sharper wording, from how the user has put it since, for a principle that keeps being corrected."""

import dataclasses
from collections.abc import Collection
from typing import TYPE_CHECKING

from reflectord.records.outcomes import outcome_id
from reflectord.records.principles import Principle
from reflectord.records.themes import Draft
from reflectord.refine import gates
from reflectord.refine.grouping import find_groups
from reflectord.refine.material import Material
from reflectord.text.relation import relate
from reflectord.text.words import terms

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder


def sharpen(
    principle: Principle, new: Collection[str], material: Material, embedder: "Embedder | None"
) -> Draft | None:
    """`new` are the ids of the outcomes since its start. None if they say nothing that it does not say already."""
    since = dataclasses.replace(
        material,
        outcomes=[outcome for outcome in material.outcomes if outcome.id in new],
        turns=[turn for turn in material.turns if outcome_id(turn.key) in new],
        principles=(),
        themes=(),
    )
    said = set(terms(f"{principle.statement} {principle.in_practice}"))
    for group in sorted(find_groups(since, embedder), key=lambda group: -len(group.evidence)):
        for words in filter(None, (group.draft.statement, group.draft.in_practice)):
            if (
                not group.loose
                and set(terms(words)) - said
                and gates.specificity(words, embedder).passed
                and relate(words, [principle.statement], embedder)[0].relation != "opposite"
            ):
                return Draft(name=principle.name, statement=principle.statement, in_practice=words)
    return None
