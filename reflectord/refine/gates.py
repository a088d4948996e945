"""The three gates that judge a wording. Reasons reach tracked files, so they never quote the wording."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reflectord.records.principles import Principle
from reflectord.records.themes import Gate, Uniqueness
from reflectord.text.relation import relate
from reflectord.text.stance import stance

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder


def tension(text: str, embedder: "Embedder | None") -> Gate:
    """Does it settle a choice that a competent agent could make the other way?"""
    if text.rstrip().endswith(("?", "？")):
        return Gate(passed=False, reason="It asks a question and settles nothing.")
    return Gate(passed=True, reason="It settles a choice that could go the other way.")


def specificity(text: str, embedder: "Embedder | None") -> Gate:
    """Would it change behaviour that one can observe?"""
    read = stance(text)
    if len(read.topic) < 2 and not read.unwanted:
        return Gate(passed=False, reason="It names no concrete action and object.")
    return Gate(passed=True, reason="It names a concrete action and object.")


def uniqueness(text: str, principles: Sequence[Principle], embedder: "Embedder | None") -> Uniqueness:
    """Does none of these principles cover it? An opposite passes: it is a change of mind, and names what it replaces."""
    matches = relate(text, [principle.statement or principle.name for principle in principles], embedder)
    related = [pair for pair in zip(matches, principles, strict=True) if pair[0].relation != "distinct"]
    if not related:
        return Uniqueness(passed=True, relation="distinct", reason="No active principle covers it.")
    match, principle = max(related, key=lambda pair: (pair[0].score, pair[0].relation == "duplicate"))
    if match.relation == "duplicate":
        reason = f"“{principle.name}” already covers it."
    else:
        reason = f"It is the opposite of “{principle.name}”: a change of mind, not a duplicate."
    return Uniqueness(
        passed=match.relation == "opposite", relation=match.relation, principle=principle.id, reason=reason
    )
