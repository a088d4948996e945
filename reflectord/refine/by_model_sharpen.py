"""A model's sharper wording for a principle that keeps being corrected."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from reflectord.llm.model import Model
from reflectord.records.principles import Principle
from reflectord.records.themes import Draft, Evidence
from reflectord.refine import gates
from reflectord.refine.by_model_remarks import Said, Sources, key_of
from reflectord.refine.material import Material
from reflectord.text.relation import relate

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

_MOST_REMARKS = 20


class Sharpened(msgspec.Struct):
    statement: str
    in_practice: str


def sharpen_by_model(
    principle: Principle, since: Sequence[Evidence], material: Material, model: Model, embedder: "Embedder | None"
) -> Draft | None:
    """None if the rules must try: there was no reply, or it changed nothing, turned the rule round or made it vague."""
    outcomes = {outcome.id: outcome for outcome in material.outcomes}
    said = [Said(key_of(item), item, outcomes[item.id]) for item in since if item.id in outcomes][-_MOST_REMARKS:]
    old = Draft(name=principle.name, statement=principle.statement, in_practice=principle.in_practice)
    reply = model.ask("sharpen", Sharpened, principle=old, remarks=[one.shown() for one in said]) if said else None
    if reply is None:
        return None
    sources, words = Sources(material), Draft(name=old.name, statement=reply.statement, in_practice=reply.in_practice)
    draft = sources.checked(words, since, standing=f"{old.name} {old.statement} {old.in_practice}")
    if (
        draft is None
        or draft == old
        or not any(sources.bears_on(item, draft) for item in since)
        or not gates.specificity(draft.statement, embedder).passed
        or relate(draft.statement, [old.statement], embedder)[0].relation == "opposite"
    ):
        return None
    model.used()
    return msgspec.structs.replace(draft, name=old.name)
